# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""A pytest plugin that runs several suites at once and reports their cases.

pytest collects one test for each suite, and selects among those as usual.
Which cases a suite has is known only when it has ended, so each case becomes a
pytest item at that moment.

pytest-xdist would give each worker its next suite in advance, which leaves a
core idle while a suite waits behind a long one. The suites are child
processes, so a pool of threads is enough.
"""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any, Generator, Iterable, Optional

import pytest

from . import PROJECT, execution
from .results import ENDS_CLEANLY, Result, Status
from .suite import RunOptions, Suite, choose_seed

# A cluster keeps little more than one core busy, and takes 2 GiB or more.
MAX_PARALLEL_SUITES = 4
FINISHED = pytest.StashKey[execution.FinishedSuite]()


def report(result: Result, failure_details: str) -> None:
    """End the running pytest item with this result."""
    if result.status is Status.FAILED:
        pytest.fail(f"{result.reason or 'not ok'}\n{failure_details}",
                    pytrace=False)
    if result.status is Status.EXCUSED:
        pytest.xfail(result.reason)
    if result.status is Status.SKIPPED:
        pytest.skip(result.reason)


class Case(pytest.Item):
    """A case that has already run, in a guest or in another process."""

    def __init__(self, *, result: Result, details: str, **node: Any) -> None:
        super().__init__(**node)
        self._result = result
        self._details = details

    def runtest(self) -> None:
        report(self._result, self._details)


def _run_item(item: pytest.Item) -> None:
    item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)


def _report_case(session: pytest.Session, group: str, name: str,
                 result: Result, details: str) -> None:
    _run_item(Case.from_parent(session, name=name, nodeid=f"{group}::{name}",
                               result=result, details=details))


def _report_suite(item: pytest.Item,
                  finished: execution.FinishedSuite) -> None:
    for name, result in finished.results.items():
        if name != ENDS_CLEANLY:
            _report_case(item.session, finished.suite.name, name, result,
                         finished.failure_details)
    item.stash[FINISHED] = finished
    _run_item(item)
    print(finished.summary(), flush=True)


def _build(session: pytest.Session, suites: Iterable[Suite],
           options: RunOptions) -> bool:
    """Build what the suites need, and return whether that has worked."""
    for command in dict.fromkeys(command for suite in suites
                                 for command in suite.builds(options)):
        if exit_status := subprocess.call(command, cwd=PROJECT):
            _report_case(session, "build", "the selftests build",
                         Result(Status.FAILED, f"exit status {exit_status}"),
                         " ".join(command))
            print(f"failed: the selftests build: exit status {exit_status}")
            return False
    return True


def _run_suites(session: pytest.Session, suites: dict[pytest.Item, Suite],
                options: RunOptions) -> None:
    # pytest changes os.environ for each item, while other suites start.
    environment = {**os.environ, "TERN_SEED": options.seed}
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_PARALLEL_SUITES))
    try:
        items = {pool.submit(execution.run, suite, options, environment): item
                 for item, suite in suites.items()}
        for future in as_completed(items):
            items[future].user_properties.append(("TERN_SEED", options.seed))
            _report_suite(items[future], future.result())
            if session.shouldfail:
                break
    finally:
        pool.shutdown(cancel_futures=True)


def _suite_of(item: pytest.Item) -> Optional[Suite]:
    """Return the suite with which a test is parametrised, if there is one."""
    call = getattr(item, "callspec", None)
    suite = call and call.params.get("suite")
    return suite if isinstance(suite, Suite) else None


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tern")
    group.addoption("--full", action="store_true",
                    help="every combination instead of a selection")
    group.addoption("--coverage", action="store_true",
                    help="record the lines that the guests' tests run")


def pytest_runtestloop(session: pytest.Session) -> Optional[bool]:
    """Run the suites, and then any other tests."""
    config = session.config
    suites = {item: suite for item in session.items
              if (suite := _suite_of(item))}
    if not suites or config.option.collectonly or session.testsfailed:
        return None
    try:
        options = RunOptions(choose_seed(), config.option.full,
                             config.option.coverage)
    except ValueError as error:
        raise pytest.UsageError(error) from None
    print(f"TERN_SEED={options.seed}", flush=True)
    if _build(session, suites.values(), options):
        _run_suites(session, suites, options)
    if not session.shouldfail:
        for item in session.items:
            if item not in suites:
                _run_item(item)
    return True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
        item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Give a suite's own test the time that the suite has taken."""
    test_report = yield
    if call.when == "call" and FINISHED in item.stash:
        test_report.duration = item.stash[FINISHED].seconds
    return test_report
