# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The host's folders that guests see, each at its own path."""

import argparse
import os
import shlex
from pathlib import Path

from .report import LabError

# A folder of the host here would hide the guest's own files.
GUEST_FOLDERS = ("/", "/etc", "/run", "/usr", "/usr/bin", "/usr/lib",
                 "/usr/sbin", "/usr/local", "/usr/local/bin", "/usr/local/lib")
KERNEL_FOLDERS = ("/dev", "/proc", "/sys")


def _spellings(path: Path) -> set[Path]:
    return {Path(os.path.abspath(path)), path.resolve()}


def shared(options: argparse.Namespace) -> list[Path]:
    """Return those seen through an overlay, each after its parents."""
    return sorted({Path.cwd()}.union(*map(_spellings, options.shares)))


def check(options: argparse.Namespace) -> None:
    for path in [*shared(options), *filter(None, [options.results])]:
        if str(path) in GUEST_FOLDERS or (
                any(map(path.is_relative_to, KERNEL_FOLDERS))
                and not path.is_relative_to("/dev/shm")):
            raise LabError(f"guests need their own {path}",
                           "run the lab from another folder"
                           if path == Path.cwd() else "name a folder below it")


def exports(options: argparse.Namespace) -> dict[str, Path]:
    """Return what QEMU's export of read-only folders holds."""
    return {**{str(n): path for n, path in enumerate(shared(options))},
            **({"own": options.root} if options.root else {})}


def mount_script(options: argparse.Namespace) -> str:
    """Return calls of the functions in guest/folders."""
    calls = [["use_own_root"]] * bool(options.root)
    calls += [["share", str(n), str(path)]
              for n, path in enumerate(shared(options))]
    if options.results:
        calls += [["write_through", str(options.results)]]
    calls += [["link_src", str(Path.cwd())]]
    return "".join(f"{shlex.join(call)}\n" for call in calls)
