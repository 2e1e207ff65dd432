# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Reading a suite's results from the JUnit file that pytest has written."""

from pathlib import Path
from xml.etree import ElementTree

from .results import PASSED, Result, Results, Status

STATUS_OF_TAG = {"failure": Status.FAILED, "error": Status.FAILED,
                 "skipped": Status.SKIPPED}


def _result(detail: ElementTree.Element) -> Result:
    reason = detail.get("message", "").partition("\n")[0]
    if not reason:
        return Result(Status.FAILED, f"{detail.tag} without a reason")
    return Result(STATUS_OF_TAG[detail.tag], reason)


def read(path: Path) -> Results:
    """Return the cases. A pytest that has crashed leaves no file and none."""
    results: Results = {}
    if not path.exists():
        return results
    for case in ElementTree.parse(path).iter("testcase"):
        name = case.attrib.get("name", "").removeprefix("test_")
        # A test whose teardown also fails is listed twice.
        results[name] = max(
            [results.get(name, PASSED),
             *(_result(detail) for detail in case
               if detail.tag in STATUS_OF_TAG)],
            key=lambda item: item.status)
    return results
