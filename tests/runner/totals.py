# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""A pytest plugin that counts the results for the last line of tests/run."""

import collections
import sys
from typing import TYPE_CHECKING

from .results import Status

if TYPE_CHECKING:
    import pytest


class Totals:
    def __init__(self) -> None:
        self._counts: collections.Counter[Status] = collections.Counter()

    def pytest_runtest_logreport(self, report: "pytest.TestReport") -> None:
        if report.failed:
            self._counts[Status.FAILED] += 1
        elif hasattr(report, "wasxfail"):
            self._counts[Status.EXCUSED] += 1
        elif report.skipped:
            self._counts[Status.SKIPPED] += 1
        elif report.when == "call":
            self._counts[Status.PASSED] += 1

    def pytest_collectreport(self, report: "pytest.CollectReport") -> None:
        if report.failed:
            self.add_failure(report.longreprtext)

    def pytest_keyboard_interrupt(self) -> None:
        self.add_failure("the run was interrupted")

    def add_failure(self, cause: str) -> None:
        """Count a failure that belongs to no case."""
        print(cause, file=sys.stderr, flush=True)
        self._counts[Status.FAILED] += 1

    @property
    def failed(self) -> bool:
        return bool(self._counts[Status.FAILED])

    def __str__(self) -> str:
        """An excused case has not passed, so it counts among the skipped."""
        counts = self._counts
        excused = counts[Status.EXCUSED]
        return (f"cases excused for a peer's known flaw: {excused}\n"
                f"{counts[Status.PASSED]} passed, {counts[Status.FAILED]} "
                f"failed, {counts[Status.SKIPPED] + excused} skipped")
