# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Reading a suite's results from the TAP of one or more guests."""

import collections
import re
from typing import Iterable, Iterator, Optional

from .results import PASSED, Result, Results, Status

GUEST_PREFIX = re.compile(r"\[\d+\] ")
RESULT = re.compile(
    r"(not )?ok \d+(?: -)? ?(.*?)(?: ?# (SKIP|XFAIL)\b ?(.*))?$")
PLAN = re.compile(r"1\.\.(\d+)(?: # SKIP\b ?(.*))?$")
EXIT = re.compile(r"# exit status (\d+) ")
KSFT_PASS, KSFT_SKIP = 0, 4


def _result(directive: Optional[str], reason: str) -> Result:
    """Return the result of a line that begins with "ok"."""
    if not directive:
        return PASSED
    if not reason:
        return Result(Status.FAILED, f"{directive} without a reason")
    return Result(Status.SKIPPED if directive == "SKIP" else Status.EXCUSED,
                  reason)


class _Report:
    """What one guest has printed for one selftest."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._cases: list[tuple[str, Result]] = []
        self._plans: list[int] = []
        self._problems: list[str] = []
        self._has_version = False

    def read(self, text: str) -> None:
        self._has_version |= text.startswith("TAP version")
        if found := RESULT.match(text):
            self._cases.append((found[2], Result(Status.FAILED) if found[1]
                                else _result(found[3], found[4])))
        elif found := PLAN.match(text):
            self._plans.append(int(found[1]))
            if found[2] is not None:
                self._cases.append(("", _result("SKIP", found[2])))
                self._plans.append(1)
        elif text.startswith("Bail out!"):
            self._problems.append(text)
        elif found := EXIT.match(text):
            self._end(int(found[1]))

    def _end(self, exit_status: int) -> None:
        if self._has_version and not self._plans:
            self._problems.append("it ended without a plan")
        if exit_status not in (KSFT_PASS, KSFT_SKIP) and not any(
                result.status is Status.FAILED for _, result in self._cases):
            self._problems.append(f"exit status {exit_status}")

    def results(self) -> Iterator[tuple[str, Result]]:
        """Yield each case. A guest that a test has killed gives no plan."""
        yield from self._cases
        problems = list(self._problems)
        if self._plans and sum(self._plans) != len(self._cases):
            problems.append(
                f"{len(self._cases)} of {sum(self._plans)} results")
        elif self._plans and not self._cases:
            problems.append("it ran no case")
        if problems:
            yield "reports in full", Result(Status.FAILED, "; ".join(problems))


def _reports_by_guest(lines: Iterable[str]) -> Iterable[list[_Report]]:
    guests: dict[str, list[_Report]] = collections.defaultdict(
        lambda: [_Report("")])
    for line in lines:
        guest = found[0] if (found := GUEST_PREFIX.match(line)) else ""
        text = line.removeprefix(guest)
        if text.startswith("# selftest: "):
            guests[guest].append(_Report(text.split()[-1]))
        else:
            guests[guest][-1].read(text)
    return guests.values()


def read(lines: Iterable[str]) -> Results:
    """Merge the guests' reports, so that each case counts once, at its worst.

    A case that one guest runs again, with other settings, counts again.
    """
    results: Results = {}
    for reports in _reports_by_guest(lines):
        times: collections.Counter[str] = collections.Counter()
        for report in reports:
            for name, result in report.results():
                key = f"{report.name} {name}".strip()
                times[key] += 1
                if times[key] > 1:
                    key += f" ({times[key]})"
                results[key] = max(results.get(key, result), result,
                                   key=lambda item: item.status)
    return results
