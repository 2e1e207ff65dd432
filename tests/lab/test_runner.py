#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""tests/run and the selftests' reporting, with scripts in place of suites."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from support import PROJECT, TESTS, expect, main, run

TAP = PROJECT / "tests/selftests/lib/tap.sh"
# The options show a peer and loss, which must make no difference.
STAND_IN = """
def suites(*_):
    return {{{name!r}: ["bash", "-c", {script!r}, "--driver", "tern,rxe",
                       "--loss", "5"]}}
def in_toolchain(*_):
    return ["true"]
"""


def run_suite(script, name="wire-loss", **variables):
    """Run a copy of tests/run whose only suite is that script."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "tests"
        copy.mkdir()
        for file in (PROJECT / "tests/run", *PROJECT.glob("tests/*.py")):
            shutil.copy(file, copy)
        with (copy / "suites.py").open("a") as suites:
            suites.write(STAND_IN.format(name=name, script=script))
        return run(sys.executable, "-B", copy / "run", name,
                   env={**os.environ, "TERN_SEED": "", **variables})


def run_output(text, **options):
    return run_suite(f"cat <<'END'\n{text}\nEND", **options)


def closes(done, passed, failed, skipped, *texts):
    expect(done, int(bool(failed)), *texts)
    assert done.stdout.splitlines()[-1] == \
        f"{passed} passed, {failed} failed, {skipped} skipped", done.stdout


def settings_of(name, full):
    return run(sys.executable, "-B", "-c", "from suites import suites; "
               f"print(*suites({full})[{name!r}])",
               cwd=PROJECT / "tests").stdout.split()


@TESTS.append
def a_failure_gets_no_second_try():
    closes(run_suite("if [ -e tried ]; then echo ok 1 data; else "
                     "touch tried; echo not ok 1 data; exit 1; fi"),
           0, 2, 0, "failed: data")


@TESTS.append
def a_case_counts_once_at_its_worst():
    closes(run_output("[1] not ok 1 a\n[2] ok 1 a\n[2] ok 2 b\n"
                      "[1] ok 2 b # SKIP why\n[1] ok 3 c\n[2] ok 3 c"),
           2, 1, 1, "skipped 1: why")


@TESTS.append
def a_selftest_that_runs_again_counts_again():
    closes(run_output("# selftest: x\nok 1 a\n# selftest: x\n"
                      "ok 1 a # SKIP why"), 2, 0, 1)


@TESTS.append
def an_excused_case_is_named_and_has_not_passed():
    closes(run_output("[1] ok 1 a\n[2] ok 1 a # XFAIL its flaw"), 1, 0, 1,
           "excused: a: its flaw", "known flaw: 1\n")


@TESTS.append
def an_excuse_hides_no_failure_of_the_other_guest():
    closes(run_output("[1] not ok 1 a\n[2] ok 1 a # XFAIL its flaw"), 1, 1, 0)


@TESTS.append
def a_skip_is_never_a_pass_and_needs_a_reason():
    closes(run_output("ok 1 # SKIP nameless\nok 2 b # SKIP \nok 3 c # SKIP"),
           1, 2, 1)


@TESTS.append
def a_selftest_that_lacks_its_device_or_program_fails():
    for reason in ("there is no RDMA device ", "there is no such RDMA device",
                   "fio is not installed", "eth0 has no IPv4 address",
                   "tern_kverbs.ko is not built for this kernel"):
        closes(run_output(f"1..0 # SKIP {reason}"), 1, 1, 0, reason)
    stock = "ok 1 a # SKIP this needs tern's provider"
    closes(run_output(stock, name="roce"), 1, 1, 0)
    closes(run_output(stock, name="roce-stock"), 1, 0, 1)
    closes(run_output("1..0 # SKIP iWARP has no datagrams"), 1, 0, 1)


@TESTS.append
def missing_results_fail():
    for text in ("ok 1 a\n1..2", "ok 1 a\nnoiseok 2 b\n1..2",
                 "TAP version 13\nok 1 a\n# exit status 0 after 1 s",
                 "ok 1 a\n1..1\n# selftest: empty\n1..0",
                 "ok 1 a\n1..1\n# exit status 139 after 1 s",
                 "ok 1 a\nBail out! no peer"):
        closes(run_output(text), 2, 1, 0, "reports in full")
    closes(run_output("no TAP at all"), 0, 1, 0, "no case")


@TESTS.append
def a_suite_cannot_turn_green_by_skipping():
    closes(run_output("ok 1 a # SKIP why", name="pyverbs"), 1, 1, 1,
           "enough cases ran")


@TESTS.append
def the_seed_is_printed_and_repeats_a_run():
    script = 'echo "not ok 1 drew $TERN_SEED."'
    first = run_suite(script).stdout
    seed = first.splitlines()[0].removeprefix("TERN_SEED=")
    assert f"drew {seed}." in first and f"with: TERN_SEED={seed} " in first
    expect(run_suite(script, TERN_SEED=seed), 1, f"drew {seed}.")
    expect(run_suite(script, TERN_SEED="many"), 2, "whole number")


@TESTS.append
def the_full_run_widens_only_what_the_quick_run_narrows():
    assert "TERN_LARGEST=262144" in settings_of("wire-loss", False)
    assert "TERN_LARGEST=262144" not in settings_of("wire-loss", True)
    assert "TERN_SIZES=1,4097,262144" in settings_of("iwarp", True)


@TESTS.append
def wrong_data_fails_whatever_the_status_or_the_excuse():
    closes(run_suite(f". {TAP}; f() {{ excuse flaw; printf %s \"$1\"; }}; "
                     "check a f 'invalid data in page 3'; "
                     "check b f 'data mismatch!'; check c true"), 1, 3, 0,
           "failed: a", "failed: b")


@TESTS.append
def an_excuse_covers_one_case_and_no_failure():
    closes(run_suite(f". {TAP}; f() {{ excuse flaw; $1; }}; check a f true; "
                     "check b true; check c f false; check d true"), 2, 2, 1,
           "excused: a: flaw", "failed: c")


def run_pair(judge, client, more=""):
    """Judge a client, which is a script, beside a server that just ends."""
    return run_suite(f". {TAP}; . {TAP.with_name('pairs.sh')}; "
                     "on() { \"${@:2}\"; }; start_server() { true & "
                     f"server_pid=$!; }}; client=(sh -c '{client}'); {more}\n"
                     f"check pair {judge} 18500")


@TESTS.append
def a_client_that_was_cut_short_fails_although_it_exits_with_0():
    closes(run_pair("within", "echo wait for RDMA_WRITE_ADV state 10 >&2"),
           0, 2, 0)
    closes(run_pair("within", "echo client DISCONNECT EVENT >&2"), 2, 0, 0)


@TESTS.append
def perftest_starts_again_only_after_coming_too_early():
    once = "[ -e tried ] || { touch tried; echo \"%s\"; exit 1; }"
    closes(run_pair("perftest_pair within",
                    once % "RDMA_CM_EVENT_REJECTED; error: 8."), 1, 0, 1)
    closes(run_pair("perftest_pair within", once % "Completion with error"),
           0, 2, 0)


@TESTS.append
def a_timeout_is_excused_only_for_mainline_with_an_unread_reply():
    said = "echo RDMA_CM_EVENT_UNREACHABLE, error -110; exit 1"
    between = "judge_pair between"
    host = "MODE=iwarp ROLE=client DRIVER=%s; echo 0 >unread; " \
        "unread_closes() { cat unread; }"
    closes(run_pair(between, f"echo 1 >unread; {said}", host % "erdma"),
           1, 0, 1)
    closes(run_pair(between, said, host % "erdma"), 0, 2, 0)
    closes(run_pair(between, f"echo 1 >unread; {said}", host % "tern"),
           0, 2, 0)


if __name__ == "__main__":
    sys.exit(main())
