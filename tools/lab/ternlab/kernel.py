# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The guests' kernels, and the test peers built for them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from . import GUEST_FILES, SCRIPTS, apt, cache, host, root, sandbox

DEBUG_TOOLS = ["bc", "bison", "flex", "libelf-dev"]
# The drivers that Debian does not build, and their folders in the source.
PEERS = {"mainline": "hw/erdma", "siw": "sw/siw"}


@dataclass(frozen=True)
class Kernel:
    key: str                    # changes whenever the kernel does
    release: str
    modules: Path               # holds vmlinuz, kernel/ and modules.*
    headers: str                # KDIR, as seen with the mounts below
    mounts: dict[str, Path]


def _run_script(title: str, tools: Path, script: str, args: Sequence[str],
                out: Path, log: Path, mounts: dict[str, Path]) -> None:
    enter = sandbox.prefix(tools, writable={"/out": out},
                           readable={"/scripts": SCRIPTS, **mounts})
    host.step(title, [*enter, f"/scripts/{script}", *args], log,
              "check the free disk space and run again")


def _text(*scripts: str) -> list[str]:
    return [(SCRIPTS / name).read_text() for name in scripts]


def latest() -> Kernel:
    base = root.base()
    modules = next((base / "usr/lib/modules").iterdir())
    return Kernel(base.name, modules.name, modules,
                  f"/usr/src/linux-headers-{modules.name}", {})


def _source() -> Path:
    """Return the source tarball of the latest kernel's series."""
    series = ".".join(re.findall(r"\d+", latest().release)[:2])

    def make(out: Path, log: Path) -> None:
        with apt.archive(out, root.base() / "var/lib/dpkg/status",
                         log) as archive:
            root.extract(archive.download(f"linux-source-{series}"), out, log)

    found = cache.entry("source", [latest().release], make)
    return found / f"usr/src/linux-source-{series}.tar.xz"


def debug() -> Kernel:
    def make(out: Path, log: Path) -> None:
        _run_script("building the debug kernel, some 15 minutes",
                    root.with_packages(DEBUG_TOOLS), "build-debug-kernel",
                    ["/linux.tar.xz", "/scripts/debug.config", "/out"],
                    out, log, {"/linux.tar.xz": _source()})

    built = cache.entry("kernel", [latest().release, *_text(
        "build-debug-kernel", "debug.config")], make)
    return Kernel(built.name, (built / "release").read_text().strip(),
                  built / "modules", "/kernel", {"/kernel": built / "build"})


BY_NAME = {"latest": latest, "debug": debug}


def initramfs(kernel: Kernel) -> Path:
    init = GUEST_FILES / "init"

    def make(out: Path, log: Path) -> None:
        _run_script("making the initramfs", root.base(), "build-initramfs",
                    [kernel.release, "/init", "/out/initramfs"], out, log,
                    {"/init": init,
                     f"/tmp/lib/modules/{kernel.release}": kernel.modules})

    return cache.entry("initramfs", [kernel.key, init.read_text(), *_text(
        "build-initramfs")], make) / "initramfs"


def peer_driver(kernel: Kernel, driver: str) -> Path:
    """Return the module of one of the PEERS."""
    folder = PEERS[driver]

    def make(out: Path, log: Path) -> None:
        _run_script(f"building the {driver} driver", root.base(), "build-peer",
                    ["/linux.tar.xz", folder, kernel.headers, "/out"], out,
                    log, {"/linux.tar.xz": _source(), **kernel.mounts})

    return next(cache.entry("peer", [kernel.key, folder, *_text("build-peer")],
                            make).glob("*.ko"))
