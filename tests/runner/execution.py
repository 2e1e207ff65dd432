# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Running one suite, and describing how it went."""

import collections
import re
import subprocess
import time
from dataclasses import dataclass
from typing import Mapping

from . import PROJECT
from .results import PASSED, Results, Status
from .suite import RunOptions, Suite

# These lines of a log say nothing about a failure.
ROUTINE_LINE = re.compile(r"(\[\d+\] )?(ok |TAP |1\.\.|# selftest|# TERN_SEED"
                          r"|# exit status [04] |.* PASSED$)")
EXCERPT_LINES = 60


@dataclass(frozen=True)
class FinishedSuite:
    suite: Suite
    results: Results
    seconds: float
    # This is the end of the log, its path, and the command that repeats it.
    failure_details: str

    def summary(self) -> str:
        """Return the counts, and a line for whatever has not passed."""
        counts = collections.Counter(self.results.values())
        lines = [f"{self.suite.name}: {counts[PASSED]} of {len(self.results)} "
                 f"passed in {self.seconds:.0f} s"]
        lines += [f"  skipped {count}: {result.reason}"
                  for result, count in counts.items()
                  if result.status is Status.SKIPPED]
        lines += [f"  {result.status.name.lower()}: {case}"
                  f"{': ' * bool(result.reason)}{result.reason}"
                  for case, result in self.results.items()
                  if result.status >= Status.EXCUSED]
        if any(result.status is Status.FAILED for result in counts):
            lines.append(self.failure_details)
        return "\n".join(lines)


def run(suite: Suite, options: RunOptions,
        environment: Mapping[str, str]) -> FinishedSuite:
    """Run the suite once. Several threads may call this at the same time."""
    log = PROJECT / suite.log
    log.parent.mkdir(parents=True, exist_ok=True)
    suite.remove_results()
    start = time.monotonic()
    with log.open("w") as out:
        exit_status = subprocess.call(
            suite.command(options), cwd=PROJECT, env=environment,
            stdin=subprocess.DEVNULL, stdout=out, stderr=out)
    lines = log.read_text(errors="replace").splitlines()
    excerpt = [f"    {line}" for line in lines if not ROUTINE_LINE.match(line)]
    details = [*excerpt[-EXCERPT_LINES:], f"  log: {suite.log}",
               f"  repeat with: TERN_SEED={options.seed} tests/run "
               f"{'--full ' * options.full}{suite.name}"]
    return FinishedSuite(suite, suite.results(lines, exit_status),
                         time.monotonic() - start, "\n".join(details))
