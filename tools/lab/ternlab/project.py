# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Building tern for a run, in the lab's tool chain."""

import argparse
import functools
import hashlib
import os
import shutil
from pathlib import Path
from typing import Sequence

from . import PROJECT, cache, host, root, sandbox
from .arch import HOST
from .kernel import Kernel, latest

SOURCES = ("Kbuild", "Makefile", "VERSION", "compat", "drivers", "include",
           "tools/provider", "tools/ternd")
COVERAGE_SETTINGS = ["TERN_COVERAGE=1", "CPPFLAGS=--coverage",
                     "LDFLAGS=--coverage"]


@functools.cache
def folder() -> Path:
    """Return the checkout. An installed lab builds in a copy of its source."""
    if (PROJECT / "tests").exists() and os.access(PROJECT, os.W_OK):
        return PROJECT
    files = sorted(path.relative_to(PROJECT) for name in SOURCES
                   for path in [PROJECT / name, *(PROJECT / name).rglob("*")]
                   if path.is_file())

    def make(out: Path, _log: Path) -> None:
        for name in files:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, out / name)

    return cache.entry("tern", [
        f"{name} {hashlib.sha256((PROJECT / name).read_bytes()).hexdigest()}"
        for name in files], make)


def enter_toolchain(tools: Path, kernel: Kernel, work: Path,
                    shares: Sequence[Path] = ()) -> list[str]:
    """Return the start of a command line that builds in the work folder."""
    arch = kernel.arch
    variables = {"KDIR": kernel.headers, "RDMA_CORE": "/rdma-core"}
    if arch != HOST:
        variables.update(CC=f"{arch.triplet}-gcc", ARCH=arch.kernel,
                         CROSS_COMPILE=f"{arch.triplet}-")
    return sandbox.prefix(tools, writable={"/src": work}, folder="/src",
                          readable={"/rdma-core": root.rdma_core_source(),
                                    **{str(path): path for path in shares},
                                    **kernel.mounts}, variables=variables)


def output(options: argparse.Namespace, kernel: Kernel) -> Path:
    """Return where things are built, relative to the folder."""
    return Path("build/lab", kernel.key + "-coverage" * options.coverage)


def _make(options: argparse.Namespace, kernel: Kernel, target: str,
          products: dict[str, Path], log: Path) -> None:
    """Build, and take copies that a later build cannot disturb."""
    source = folder()
    built = source / output(options, kernel)
    built.mkdir(parents=True, exist_ok=True)
    with cache.locked(built / "lock", "building tern"):
        host.step("building tern",
                  [*enter_toolchain(kernel.tools, kernel, source), "make",
                   f"-j{os.cpu_count()}", f"BUILD={output(options, kernel)}",
                   target, *COVERAGE_SETTINGS * options.coverage],
                  log, "fix the error above")
        for pattern, destination in products.items():
            destination.mkdir(parents=True, exist_ok=True)
            for product in built.glob(pattern):
                shutil.copy(product, destination)


def build_ternd(options: argparse.Namespace, run: Path) -> None:
    _make(options, latest(), "ternd", {"ternd": run, "ternctl": run},
          run / "build.log")


def build_driver(options: argparse.Namespace, kernel: Kernel, modules: Path,
                 log: Path) -> None:
    _make(options, kernel, "module",
          {"tern.ko": modules, "module/tests/*/*.ko": modules}, log)


def build_provider(options: argparse.Namespace, kernel: Kernel,
                   libraries: Path, log: Path) -> None:
    _make(options, latest() if kernel.arch == HOST else kernel, "provider",
          {"provider/libtern-rdmav*.so": libraries}, log)
