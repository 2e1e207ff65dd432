# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The lab's actions, from the parsed command line to the exit status."""

import argparse
import os
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn, Sequence

from . import (cache, folders, kernel, options, project, qemu, root, runs,
               sandbox, stage, terminal)
from .cluster import Cluster
from .report import LabError, say

LAB_FAILED = 125


def _make_destinations(chosen: argparse.Namespace) -> None:
    """Fail now, and not after a run whose results have nowhere to go."""
    for option in ("results", "logs", "pcap"):
        path = getattr(chosen, option)
        if not path:
            continue
        try:
            if option == "pcap":
                os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o666))
            else:
                path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise LabError(f"--{option}: cannot make {path}: {error.strerror}",
                           "name a place in a folder that exists, and that "
                           "you may write to") from None
        if not os.access(path, os.W_OK):
            raise LabError(f"--{option}: you may not write to {path}",
                           "name another folder")


def _run_cluster(chosen: argparse.Namespace) -> int:
    folders.check(chosen)
    _make_destinations(chosen)
    guest_root = root.for_guests(chosen.arch, chosen.packages)
    guest_kernel = kernel.choose(chosen.kernel, chosen.arch)
    qemu.set_up(chosen, guest_kernel)
    with runs.folder(chosen.logs) as run, ExitStack() as cleanup:
        project.build_ternd(chosen, run)
        stage.prepare(run, chosen, guest_kernel, guest_root,
                      terminal.shell_command() if chosen.action == "shell"
                      else chosen.command)
        return Cluster(chosen, run, cleanup).run(guest_kernel, guest_root)


def _build(chosen: argparse.Namespace) -> NoReturn:
    target = kernel.choose(chosen.kernel, chosen.arch)
    argv = project.enter_toolchain(
        root.with_packages(target.tools, chosen.packages), target, Path.cwd(),
        folders.for_build(chosen))
    argv += sandbox.hidden_variables(dict(chosen.variables))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # The shell gives a command that cannot be run its usual status.
    argv += ["/bin/sh", "-c", 'exec "$@"', "lab", *chosen.command]
    os.execve(argv[0], argv, {})


def _check_standard_streams() -> None:
    """A closed stream would pass its number on to a file of the lab."""
    while (fd := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(fd, True)
    os.close(fd)
    if sys.stderr is None:
        sys.stderr = open(2, "w", closefd=False)
    if sys.stdout is None:
        raise LabError("standard output is closed",
                       "to discard the output, redirect it to /dev/null")


def _remedy(error: OSError) -> str:
    remedy = "check the path, its rights and the free space there"
    if isinstance(error.filename, (str, Path)):
        path, kept = Path(error.filename), cache.location()
        if path.is_relative_to(kept) or kept.is_relative_to(path):
            return f"{remedy}; XDG_CACHE_HOME moves the cache"
    return remedy


def _interrupted(number: int, _frame: object) -> None:
    raise SystemExit(128 + number)


def main(argv: Sequence[str]) -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _interrupted)
    try:
        _check_standard_streams()
        chosen = options.parse(argv)
        sandbox.check()
        cache.forget_unfinished()
        if chosen.action == "build":
            _build(chosen)
        return _run_cluster(chosen)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 128 + signal.SIGPIPE
    except OSError as error:
        say(str(LabError(str(error), _remedy(error))))
    except LabError as error:
        say(str(error))
    return LAB_FAILED
