# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The host's folders that guests see, each at its own path."""

import argparse
import os
import shlex
from pathlib import Path

from . import cache
from .report import LabError

# A folder of the host here would hide the guest's own files.
GUEST_FOLDERS = ("/", "/etc", "/run", "/usr", "/usr/bin", "/usr/lib",
                 "/usr/sbin", "/usr/local", "/usr/local/bin", "/usr/local/lib",
                 "/usr/local/lib/lab")
GUEST_TREES = ("/dev", "/proc", "/sys", "/run/lab")


def shared(options: argparse.Namespace) -> list[Path]:
    """Return the folders seen through an overlay, each after its parents."""
    return sorted({Path.cwd(), *map(Path.resolve, options.shares)})


def _second_names(options: argparse.Namespace) -> list[Path]:
    """Return the folders that the user has named by way of a link."""
    return sorted(path for path in options.named_folders
                  if path != path.resolve())


def for_build(options: argparse.Namespace) -> list[Path]:
    """Return the paths to mount. A link in one of them leads on by itself."""
    paths = [path for path in shared(options) if path != Path.cwd()]
    for name in _second_names(options):
        plain = Path(os.path.normpath(name))
        if plain.resolve() == name.resolve() and \
                not any(map(plain.is_relative_to, paths)):
            paths.append(plain)
    return paths


def check(options: argparse.Namespace) -> None:
    for path in [*shared(options), *filter(None, [options.results]),
                 *map(Path, map(os.path.normpath, _second_names(options)))]:
        if str(path) in GUEST_FOLDERS or (
                any(map(path.is_relative_to, GUEST_TREES))
                and not path.is_relative_to("/dev/shm")):
            raise LabError(f"guests need their own {path}",
                           "run the lab from another folder"
                           if path == Path.cwd() else "name a folder below it")
    # The host runs what is in the cache, and follows the links there.
    if options.results and (cache.folder().is_relative_to(options.results) or
                            options.results.is_relative_to(cache.folder())):
        raise LabError(f"through {options.results} guests could change the "
                       f"lab's cache, {cache.folder()}",
                       "give --results a folder of its own")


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
    calls += [["second_name", str(path.resolve()), str(path)]
              for path in _second_names(options)]
    calls += [["link_src", str(Path.cwd())]]
    return "".join(f"{shlex.join(call)}\n" for call in calls)
