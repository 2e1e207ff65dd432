# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The lab's own C code, which runs on the host beside QEMU."""

import functools
import subprocess
from pathlib import Path

from . import NATIVE_SOURCES, cache, host, root, sandbox


def _compiled(name: str, *flags: str) -> Path:
    source = NATIVE_SOURCES / f"{name}.c"

    def make(out: Path, log: Path) -> None:
        host.step(f"compiling {source.name}", [
            *sandbox.prefix(root.base(), writable={"/out": out},
                            readable={"/source.c": source}),
            "cc", "-O2", "-Wall", "-Wextra", *flags, "-o", f"/out/{name}",
            "/source.c"], log, "check the free disk space and run again")

    return cache.entry("native", [root.base().name, source.read_text(),
                                  *flags], make) / name


def confinement() -> Path:
    """Return the library that limits what QEMU makes for its guest."""
    return _compiled("confine", "-D_GNU_SOURCE", "-shared", "-fPIC")


@functools.cache
def tsc_khz() -> int:
    """Return the rate of an emulated x86 guest's TSC."""
    return int(subprocess.check_output(
        [*sandbox.prefix(root.base(),
                         readable={"/tsc_rate": _compiled("tsc_rate")}),
         "/tsc_rate"], stdin=subprocess.DEVNULL))
