# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The lab's actions, from the parsed command line to the exit status."""

import argparse
import os
import shutil
import signal
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator, NoReturn, Sequence

from . import cache, kernel, options, qemu, root, sandbox, stage, terminal
from .cluster import TIMED_OUT, Cluster, TimedOut
from .report import LabError, say

LAB_FAILED = 125
KEPT_RUNS = 20
# A working directory here would hide the guest's own files.
GUEST_FOLDERS = ("/", "/etc", "/run", "/usr", "/usr/bin", "/usr/lib",
                 "/usr/sbin", "/usr/local", "/usr/local/bin", "/usr/local/lib")
KERNEL_FOLDERS = ("/dev", "/proc", "/sys")


def _check_working_directory() -> None:
    here = Path.cwd()
    if str(here) in GUEST_FOLDERS or (
            any(map(here.is_relative_to, KERNEL_FOLDERS))
            and not here.is_relative_to("/dev/shm")):
        raise LabError(f"guests need their own {here}",
                       "run the lab from another folder")


@contextmanager
def _run_folder() -> Iterator[Path]:
    """Make a folder for one run. Only logs remain, of the newest runs."""
    runs = cache.folder() / "runs"
    runs.mkdir(exist_ok=True)
    run = Path(tempfile.mkdtemp(dir=runs, prefix=""))
    try:
        yield run
    finally:
        shutil.rmtree(run / "stage", ignore_errors=True)
        for path in run.iterdir():
            if path.suffix != ".log":
                path.unlink()
        with cache.locked(runs / "lock", "tidying up"):
            (run / "ended").touch()
            for old in sorted(runs.glob("*/ended"),
                              key=os.path.getmtime)[:-KEPT_RUNS]:
                shutil.rmtree(old.parent)


def _run_cluster(chosen: argparse.Namespace) -> int:
    _check_working_directory()
    interactive = chosen.action == "shell"
    guest_root = root.with_packages(chosen.packages)
    guest_kernel = kernel.BY_NAME[chosen.kernel]()
    kvm = qemu.kvm_works()
    with _run_folder() as run, ExitStack() as cleanup:
        stage.prepare(run, chosen, guest_kernel, terminal.shell_command()
                      if interactive else chosen.command)
        chosen.built = stage.build_folder(chosen, guest_kernel)
        cluster = Cluster(chosen, run, cleanup)
        try:
            cluster.boot(guest_kernel, guest_root, kvm)
            if interactive:
                cluster.run_shells()
            else:
                cluster.run_command()
            cluster.stop()
        except TimedOut:
            cluster.verdict()
            say(f"the run took longer than {chosen.timeout} s\n"
                f"  remedy: raise --timeout\n  logs: {run}")
            return TIMED_OUT
        return cluster.verdict()


def _build(chosen: argparse.Namespace) -> NoReturn:
    argv = stage.enter_toolchain(root.with_packages(chosen.packages),
                                 kernel.BY_NAME[chosen.kernel](), Path.cwd())
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(argv[0], [*argv, *chosen.command])


def _interrupted(number: int, _frame: object) -> None:
    raise SystemExit(128 + number)


def main(argv: Sequence[str]) -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _interrupted)
    # Users of a guest other than root must be able to read its files.
    os.umask(0o022)
    try:
        chosen = options.parse(argv)
        sandbox.check()
        if chosen.action == "build":
            _build(chosen)
        return _run_cluster(chosen)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 128 + signal.SIGPIPE
    except OSError as error:
        say(str(LabError(str(error), "check the rights and the free space "
                         "there; XDG_CACHE_HOME moves the cache")))
    except LabError as error:
        say(str(error))
    return LAB_FAILED
