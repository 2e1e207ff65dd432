# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Judge a suite by its output, which is TAP from one or more guests."""

import collections
import re
from typing import NamedTuple

# From best to worst. An excused case has met a known flaw of a peer.
KINDS = ("passed", "skipped", "excused", "failed")
LINE = re.compile(r"(\[\d+\] |)(.*)")
RESULT = re.compile(
    r"(not )?ok \d+(?: -)? ?(.*?)(?: ?# (SKIP|XFAIL)\b ?(.*))?$")
PLAN = re.compile(r"1\.\.(\d+)(?: # SKIP\b ?(.*))?$")
EXIT = re.compile(r"# exit status (\d+) ")


class Result(NamedTuple):
    kind: str
    reason: str = ""


class Report:
    """What one guest has said of one test program."""

    def __init__(self, name):
        self.name = name
        self.cases = []
        self.plans = []
        self.faults = []
        self.speaks_tap = False

    def read(self, text):
        self.speaks_tap |= text.startswith("TAP version")
        if found := RESULT.match(text):
            self.cases.append((found[2], self._result(*found.group(1, 3, 4))))
        elif found := PLAN.match(text):
            self.plans.append(int(found[1]))
            if found[2] is not None:
                self.cases.append(("", self._result(None, "SKIP", found[2])))
                self.plans.append(1)
        elif text.startswith("Bail out!"):
            self.faults.append(text)
        elif found := EXIT.match(text):
            self._end(int(found[1]))

    @staticmethod
    def _result(negation, directive, reason):
        if negation:
            return Result("failed")
        if not directive:
            return Result("passed")
        if not reason:
            return Result("failed", f"{directive} without a reason")
        return Result("skipped" if directive == "SKIP" else "excused", reason)

    def _end(self, status):
        if self.speaks_tap and not self.plans:
            self.faults.append("it ended without a plan")
        if status not in (0, 4) and not any(
                result.kind == "failed" for _, result in self.cases):
            self.faults.append(f"exit status {status}")

    def results(self):
        """Yield each case. A guest that a test has killed gives no plan."""
        yield from self.cases
        faults = list(self.faults)
        if self.plans and sum(self.plans) != len(self.cases):
            faults.append(f"{len(self.cases)} of {sum(self.plans)} results")
        elif self.plans and not self.cases:
            faults.append("it ran no case")
        if faults:
            yield "reports in full", Result("failed", "; ".join(faults))


def _reports(lines):
    guests = collections.defaultdict(lambda: [Report("")])
    for line in lines:
        guest, text = LINE.match(line).groups()
        if text.startswith("# selftest: "):
            guests[guest].append(Report(text.split()[-1]))
        else:
            guests[guest][-1].read(text)
    return guests.values()


def read_results(lines):
    """Merge the guests' reports: each case counts once, at its worst.

    A case that one guest runs again, with other settings, counts again.
    """
    results = {}
    for reports in _reports(lines):
        times = collections.Counter()
        for report in reports:
            for name, result in report.results():
                key = f"{report.name} {name}".strip()
                times[key] += 1
                if times[key] > 1:
                    key += f" ({times[key]})"
                results[key] = max(results.get(key, result), result,
                                   key=lambda item: KINDS.index(item.kind))
    return results


def _check(holds, complaint):
    return Result("passed") if holds else Result("failed", complaint)


def judge(lines, status, wrong_skips=(), least_passed=0):
    """Return the results of a suite's cases, and of the suite as a whole."""
    results = read_results(lines)
    for case, (kind, reason) in results.items():
        if kind == "skipped" and any(text in reason for text in wrong_skips):
            results[case] = Result("failed", reason)
    passed = sum(result.kind == "passed" for result in results.values())
    # This catches crashes, kernel reports and guests that did not start.
    results["ends cleanly"] = _check(
        results and not status,
        f"exit status {status}" if status else "it reported no case")
    if least_passed:
        results["enough cases ran"] = _check(
            passed >= least_passed, f"{passed} of at least {least_passed}")
    return results
