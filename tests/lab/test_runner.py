# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""tests/run and the selftests' reporting, with scripts in place of suites."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from runner import junit, tap
from runner.results import Status
from runner.step import Step, Workload
from runner.suite import ClusterSuite, PytestSuite, RunOptions, Tier
from runner.topology import Topology
from suites import SUITES
from support import PROJECT, expect, run

TAP = PROJECT / "tests/selftests/lib/tap.sh"
BY_NAME = {suite.name: suite for suite in SUITES}
# A stand-in keeps the topology and the expectations of the real suite. That of
# wire-loss has loss, which must make no difference to what counts as failed.
STAND_INS = """
SCRIPTS = {scripts!r}
class StandIn(ClusterSuite):
    def command(self, options):
        return ["bash", "-c", SCRIPTS[self.name]]
    def builds(self, options):
        return [({build!r},)]
SUITES = [StandIn(**vars(suite)) for suite in SUITES if suite.name in SCRIPTS]
"""


def run_copy(scripts, *arguments, build="true", **variables):
    """Run a copy of tests/run whose only suites are these shell scripts."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "tests")
        shutil.copytree(PROJECT / "tests/runner", copy / "runner")
        for name in ("run", "pytest.ini", "conftest.py", "suites.py",
                     "test_suites.py"):
            shutil.copy(PROJECT / "tests" / name, copy)
        Path(folder, "tools").symlink_to(PROJECT / "tools")
        with (copy / "suites.py").open("a") as suites:
            suites.write(STAND_INS.format(scripts=scripts, build=build))
        done = run("bash", "-o", "pipefail", "-c", '"$@" | tee output', "bash",
                   sys.executable, "-B", copy / "run", *arguments, cwd=folder,
                   env={**os.environ, "TERN_SEED": "", **variables})
        done.files = {path.name: path.read_text()
                      for path in Path(folder).glob("build/test-logs/*")}
        return done


def run_suite(script, name="wire-loss", **options):
    return run_copy({name: script}, name, **options)


def run_output(text, **options):
    return run_suite(f"cat <<'END'\n{text}\nEND", **options)


def closes(done, passed, failed, skipped, *texts):
    expect(done, int(bool(failed)), *texts)
    assert done.stdout.splitlines()[-1] == \
        f"{passed} passed, {failed} failed, {skipped} skipped", done.stdout


def failures_in(text, name="wire-loss"):
    """Return the failed cases of a suite that prints this and exits with 0."""
    results = BY_NAME[name].results(text.splitlines(), 0)
    return {case: result.reason for case, result in results.items()
            if result.status is Status.FAILED}


def command_of(name, full=False):
    return BY_NAME[name].command(RunOptions("1", full))


def test_a_failure_gets_no_second_try():
    closes(run_suite("if [ -e tried ]; then echo ok 1 data; else "
                     "touch tried; echo not ok 1 data; exit 1; fi"),
           0, 2, 0, "failed: data")


def test_a_case_counts_once_at_its_worst():
    closes(run_output("[1] not ok 1 a\n[2] ok 1 a\n[2] ok 2 b\n"
                      "[1] ok 2 b # SKIP why\n[1] ok 3 c\n[2] ok 3 c"),
           2, 1, 1, "skipped 1: why")


def test_a_selftest_that_runs_again_counts_again():
    closes(run_output("# selftest: x\nok 1 a\n# selftest: x\n"
                      "ok 1 a # SKIP why"), 2, 0, 1)


def test_an_excused_case_is_named_and_has_not_passed():
    closes(run_output("[1] ok 1 a\n[2] ok 1 a # XFAIL its flaw"), 1, 0, 1,
           "excused: a: its flaw", "known flaw: 1\n")


def test_an_excuse_hides_no_failure_of_the_other_guest():
    closes(run_output("[1] not ok 1 a\n[2] ok 1 a # XFAIL its flaw"), 1, 1, 0)


def test_a_skip_is_never_a_pass_and_needs_a_reason():
    closes(run_output("ok 1 # SKIP nameless\nok 2 b # SKIP \nok 3 c # SKIP"),
           1, 2, 1)


@pytest.mark.parametrize("reason", [
    "there is no RDMA device ", "there is no such RDMA device",
    "fio is not installed", "eth0 has no IPv4 address",
    "tern_kverbs.ko is not built for this kernel"])
def test_a_selftest_that_lacks_its_device_or_program_fails(reason):
    assert failures_in(f"1..0 # SKIP {reason}") == {"": reason}


def test_a_skip_for_a_feature_fails_only_where_the_cluster_has_it():
    stock = "ok 1 a # SKIP this needs tern's provider"
    closes(run_output(stock, name="roce"), 1, 1, 0)
    assert not failures_in(stock, "roce-stock")
    assert not failures_in("1..0 # SKIP iWARP has no datagrams")


@pytest.mark.parametrize("text", [
    "ok 1 a\n1..2", "ok 1 a\nnoiseok 2 b\n1..2",
    "TAP version 13\nok 1 a\n# exit status 0 after 1 s",
    "ok 1 a\n1..1\n# selftest: empty\n1..0",
    "ok 1 a\n1..1\n# exit status 139 after 1 s",
    "ok 1 a\nBail out! no peer"],
    ids=["short", "garbled", "no plan", "no case", "crash", "bail out"])
def test_missing_results_fail(text):
    (case,) = failures_in(text)
    assert case.endswith("reports in full")


def test_a_suite_without_a_case_fails():
    closes(run_output("no TAP at all"), 0, 1, 0, "no case")


def test_a_failed_build_fails_the_run_and_starts_no_suite():
    closes(run_suite("echo ok 1 a", build="false"), 0, 1, 0,
           "the selftests build")


def test_a_mirror_without_pytest_is_named(tmp_path):
    done = run_suite("echo ok 1 a", XDG_CACHE_HOME=str(tmp_path),
                     TERN_MIRROR=f"file:{tmp_path}")
    closes(done, 0, 1, 0, "cannot put pytest into", "remedy: ")


def test_junit_lists_each_case():
    done = run_output("[1] # selftest: x\n[1] ok 1 a\n[1] not ok 2 <b> \x1b\n"
                      "[1] ok 3 c # SKIP why\n[1] ok 4 d # XFAIL its flaw")
    closes(done, 2, 1, 2)
    cases = ElementTree.fromstring(done.files["junit.xml"]).iter("testcase")
    assert {(case.get("classname"), case.get("name")): [
        (detail.tag, detail.get("message").splitlines()[0]) for detail in case
        if detail.tag != "properties"] for case in cases} == {
        ("wire-loss", "x a"): [],
        ("wire-loss", "x <b> #x1B"): [("failure", "Failed: not ok")],
        ("wire-loss", "x c"): [("skipped", "why")],
        ("wire-loss", "x d"): [("skipped", "its flaw")],
        ("test_suites", "test_ends_cleanly[wire-loss]"): []}
    assert "[1] ok 1 a\n" in done.files["wire-loss.log"]


@pytest.mark.parametrize("option, ran", [
    (None, {"roce"}), ("--long", {"reload"}), ("--full", {"roce", "reload"})])
def test_the_options_choose_the_suites(option, ran):
    done = run_copy({"roce": "echo ok 1 a", "reload": "echo ok 1 a"},
                    *filter(None, [option]), PYTEST_ADDOPTS="-k nothing")
    closes(done, 2 * len(ran), 0, 0)
    assert set(done.files) == {"junit.xml", *(f"{name}.log" for name in ran)}


def test_a_run_without_a_suite_fails():
    closes(run_copy({"roce": "echo ok 1 a"}, "--long"), 0, 1, 0)
    expect(run_copy({"roce": "echo ok 1 a"}, "rocky"), 2, "no suite 'rocky'")


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core runs one suite")
def test_a_suite_is_reported_while_an_earlier_one_still_runs():
    wait = "until grep -q '^faults: 2 of 2' output; do sleep 0.05; done"
    closes(run_copy({"roce": f'timeout 60 sh -c "{wait}" && echo ok 1 a',
                     "faults": "echo ok 1 a"}), 4, 0, 0)


def test_a_pytest_suite_reports_each_test(tmp_path):
    (tmp_path / "test_x.py").write_text(
        "import pytest\n"
        "def test_a(): pass\n"
        "def test_b(): assert 0\n"
        "def test_c(): pytest.skip('why')\n"
        "def test_d(no_such_fixture): pass\n")
    expect(run(sys.executable, "-B", PROJECT / "tests/run", "--pytest",
               "--junit-xml=junit.xml", "test_x.py", cwd=tmp_path), 1)
    results = junit.read(tmp_path / "junit.xml")
    assert {name: result.status for name, result in results.items()} == {
        "a": Status.PASSED, "b": Status.FAILED, "c": Status.SKIPPED,
        "d": Status.FAILED}
    assert not junit.read(tmp_path / "none.xml")


def test_a_step_passes_no_setting_on_to_the_next(tmp_path):
    shutil.copy(TAP.with_name("run_selftests.sh"), tmp_path)
    (tmp_path / "show").write_text(
        '#!/bin/sh\necho "ok 1 ${TERN_ROUNDS-none} ${TERN_DEV-none}"\n')
    (tmp_path / "show").chmod(0o755)
    steps = (Step("show", workload=Workload(rounds=3)), Step("show"))
    words = [word for step in steps for word in step.words({}, full=False)]
    done = run(tmp_path / "run_selftests.sh", *words, "TERN_DEV=a b", "show",
               "TERN_ROUNDS=4", "show", env={"PATH": os.defpath})
    assert list(tap.read(done.stdout.splitlines())) == [
        "show 3 none", "show none none", "show none a b", "show 4 a b"]


def test_the_topology_implies_its_variables():
    assert "TERN_LOSSY=1" in command_of("wire-loss")
    assert "TERN_MINIMAL=1" in command_of("minimal")
    for name in ("roce", "iwarp-siw"):
        assert not {"TERN_LOSSY=1", "TERN_MINIMAL=1"} & {*command_of(name)}


def test_a_step_needs_a_guest_that_exists():
    with pytest.raises(ValueError, match="has no guest 3"):
        ClusterSuite("x", Tier.QUICK, Topology(), (Step("manual", guest=3),))


def test_each_selftest_is_in_a_suite_and_each_step_has_a_selftest():
    listed = run("make", "-s", "--eval=names: ; @echo $(SELFTEST_NAMES)",
                 "names", cwd=PROJECT).stdout.split()
    used = {step.selftest for suite in SUITES
            if isinstance(suite, ClusterSuite) for step in suite.steps}
    assert used - {"answer_late.sh", "base_only.sh"} == set(listed)
    assert len(BY_NAME) == len(SUITES)
    names = [path.name for path in PROJECT.glob("tests/selftests/*/*")]
    assert len(set(names)) == len(names)


def test_each_test_of_the_lab_is_in_a_suite():
    suites = [suite for suite in SUITES if isinstance(suite, PytestSuite)]
    assert {suite.file for suite in suites if not suite.test} == {
        path.name for path in PROJECT.glob("tests/lab/test_*.py")}
    done = run(sys.executable, "-B", "tests/run", "--pytest", "tests/lab",
               "--collect-only", "-q", "-m", "own_suite", cwd=PROJECT)
    assert {line for line in done.stdout.splitlines() if "::" in line} == {
        f"lab/{suite.file}::{suite.test}" for suite in suites if suite.test}


def test_a_suite_cannot_turn_green_by_skipping():
    closes(run_output("ok 1 a # SKIP why", name="pyverbs"), 1, 1, 1,
           "enough cases ran")


def test_the_seed_is_printed_and_repeats_a_run():
    script = 'echo "not ok 1 drew $TERN_SEED."'
    first = run_suite(script).stdout
    seed = first.splitlines()[0].removeprefix("TERN_SEED=")
    assert f"drew {seed}." in first and f"with: TERN_SEED={seed} " in first
    expect(run_suite(script, TERN_SEED=seed), 1, f"drew {seed}.")
    expect(run_suite(script, TERN_SEED="many"), 2, "whole number")


def test_the_full_run_widens_only_what_the_quick_run_narrows():
    assert "TERN_LARGEST=262144" in command_of("wire-loss")
    assert "TERN_LARGEST=262144" not in command_of("wire-loss", full=True)
    assert "TERN_SIZES=1,4097,262144" in command_of("iwarp", full=True)


def test_wrong_data_fails_whatever_the_status_or_the_excuse():
    closes(run_suite(f". {TAP}; f() {{ excuse flaw; printf %s \"$1\"; }}; "
                     "check a f 'invalid data in page 3'; "
                     "check b f 'data mismatch!'; check c true"), 1, 3, 0,
           "failed: a", "failed: b")


def test_an_excuse_covers_one_case_and_no_failure():
    closes(run_suite(f". {TAP}; f() {{ excuse flaw; $1; }}; check a f true; "
                     "check b true; check c f false; check d true"), 2, 2, 1,
           "excused: a: flaw", "failed: c")


def run_pair(function, client, more=""):
    """Run a client, which is a script, beside a server that just ends."""
    return run_suite(f". {TAP}; . {TAP.with_name('pairs.sh')}; "
                     "on() { \"${@:2}\"; }; start_server() { true & "
                     f"server_pid=$!; }}; client=(sh -c '{client}'); {more}\n"
                     f"check pair {function} 18500")


def test_a_client_that_was_cut_short_fails_although_it_exits_with_0():
    closes(run_pair("within", "echo wait for RDMA_WRITE_ADV state 10 >&2"),
           0, 2, 0)
    closes(run_pair("within", "echo client DISCONNECT EVENT >&2"), 2, 0, 0)


def test_perftest_starts_again_only_after_coming_too_early():
    once = "[ -e tried ] || { touch tried; echo \"%s\"; exit 1; }"
    closes(run_pair("perftest_pair within",
                    once % "RDMA_CM_EVENT_REJECTED; error: 8."), 1, 0, 1)
    closes(run_pair("perftest_pair within", once % "Completion with error"),
           0, 2, 0)


def test_a_timeout_is_excused_only_for_mainline_with_an_unread_reply():
    said = "echo RDMA_CM_EVENT_UNREACHABLE, error -110; exit 1"
    between = "run_pair_or_excuse between"
    host = "MODE=iwarp ROLE=client DRIVER=%s; echo 0 >unread; " \
        "unread_closes() { cat unread; }"
    closes(run_pair(between, f"echo 1 >unread; {said}", host % "erdma"),
           1, 0, 1)
    closes(run_pair(between, said, host % "erdma"), 0, 2, 0)
    closes(run_pair(between, f"echo 1 >unread; {said}", host % "tern"),
           0, 2, 0)
