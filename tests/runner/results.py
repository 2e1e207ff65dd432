# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The results of a suite's cases, and what a suite expects of them."""

from dataclasses import dataclass
from enum import IntEnum

ENDS_CLEANLY = "ends cleanly"
ENOUGH_CASES = "enough cases ran"


class Status(IntEnum):
    """The ways in which a case can end, from the best to the worst."""

    PASSED = 0
    SKIPPED = 1
    # The case has met a known flaw of other software.
    EXCUSED = 2
    FAILED = 3


@dataclass(frozen=True)
class Result:
    status: Status
    reason: str = ""


PASSED = Result(Status.PASSED)
# The keys are the names of the cases.
Results = dict[str, Result]


def _require(holds: bool, complaint: str) -> Result:
    return PASSED if holds else Result(Status.FAILED, complaint)


@dataclass(frozen=True)
class Expectations:
    """What a suite must show, besides the absence of failed cases."""

    # A suite must not turn green by skipping.
    least_passed: int = 0
    # A skip is a failure if its reason contains one of these texts.
    forbidden_skips: tuple[str, ...] = ()

    def _check_skip(self, result: Result) -> Result:
        if result.status is Status.SKIPPED and any(
                text in result.reason for text in self.forbidden_skips):
            return Result(Status.FAILED, result.reason)
        return result

    def check(self, cases: Results, exit_status: int) -> Results:
        """Return the results of the cases, and of the suite as a whole."""
        results = {name: self._check_skip(result)
                   for name, result in cases.items()}
        passed = list(results.values()).count(PASSED)
        # This catches crashes, kernel reports and guests that did not start.
        results[ENDS_CLEANLY] = _require(
            bool(cases) and not exit_status,
            f"exit status {exit_status}" if exit_status
            else "it reported no case")
        if self.least_passed:
            results[ENOUGH_CASES] = _require(
                passed >= self.least_passed,
                f"{passed} of at least {self.least_passed}")
        return results
