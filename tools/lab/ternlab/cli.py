# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The lab's actions, from the parsed command line to the exit status."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator, NoReturn, Optional, Sequence

from . import (cache, folders, kernel, options, project, qemu, root, sandbox,
               stage, terminal)
from .cluster import Cluster
from .report import LabError, say

LAB_FAILED = 125
KEPT_RUNS = 20


@contextmanager
def _run_folder(logs: Optional[Path]) -> Iterator[Path]:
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
            elif logs:
                # A guest may have left a link of that name there.
                (logs / path.name).unlink(missing_ok=True)
                shutil.copy(path, logs)
        with cache.locked(runs / "lock", "tidying up"):
            (run / "ended").touch()
            for old in sorted(runs.glob("*/ended"),
                              key=os.path.getmtime)[:-KEPT_RUNS]:
                shutil.rmtree(old.parent)


def _run_cluster(chosen: argparse.Namespace) -> int:
    folders.check(chosen)
    for folder in (chosen.results, chosen.logs):
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    guest_root = root.for_guests(chosen.arch, chosen.packages)
    guest_kernel = kernel.choose(chosen.kernel, chosen.arch)
    # These two may be slow, and set-up does not count towards --timeout.
    kernel.initramfs(guest_kernel)
    qemu.kvm_works()
    with _run_folder(chosen.logs) as run, ExitStack() as cleanup:
        project.build_ternd(chosen, run)
        stage.prepare(run, chosen, guest_kernel, guest_root,
                      terminal.shell_command() if chosen.action == "shell"
                      else chosen.command)
        return Cluster(chosen, run, cleanup).run(guest_kernel, guest_root)


def _build(chosen: argparse.Namespace) -> NoReturn:
    target = kernel.choose(chosen.kernel, chosen.arch)
    argv = project.enter_toolchain(
        root.with_packages(target.tools, chosen.packages), target, Path.cwd(),
        [path for path in folders.shared(chosen) if path != Path.cwd()])
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(argv[0], [*argv, *chosen.variables, *chosen.command])


def _check_standard_streams() -> None:
    """A closed one would pass its number on to a file that the lab opens."""
    while (fd := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(fd, True)
    os.close(fd)
    if sys.stderr is None:
        sys.stderr = open(2, "w", closefd=False)
    if sys.stdout is None:
        raise LabError("standard output is closed",
                       "to discard the output, redirect it to /dev/null")


def _interrupted(number: int, _frame: object) -> None:
    raise SystemExit(128 + number)


def main(argv: Sequence[str]) -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _interrupted)
    # Users of a guest other than root must be able to read its files.
    os.umask(0o022)
    try:
        _check_standard_streams()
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
