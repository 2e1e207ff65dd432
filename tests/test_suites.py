# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""One pytest test for each suite. The plugin adds one for each case."""

import pytest

from runner.plugin import FINISHED, report
from runner.results import ENDS_CLEANLY
from runner.suite import Suite
from suites import SUITES


@pytest.mark.parametrize("suite", [
    pytest.param(suite, id=suite.name,
                 marks=getattr(pytest.mark, suite.tier.value))
    for suite in SUITES])
def test_ends_cleanly(suite: Suite, request: pytest.FixtureRequest) -> None:
    finished = request.node.stash[FINISHED]
    report(finished.results[ENDS_CLEANLY], finished.failure_details)
