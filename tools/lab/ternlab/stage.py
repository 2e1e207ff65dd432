# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Building the project, and laying out the files that one run adds."""

import argparse
import os
import shlex
import shutil
from pathlib import Path

from . import GUEST_FILES, PROJECT, cache, host, root, sandbox
from .kernel import PEERS, Kernel, peer_driver

# Where a guest, and so depmod, finds the kernel's own modules.
KERNEL_MODULES = "/run/lab/modules"
PROVIDER_SWITCH = PROJECT / "tools/provider/tern-provider"
COVERAGE_SETTINGS = ["TERN_COVERAGE=1", "CPPFLAGS=--coverage",
                     "LDFLAGS=--coverage"]


def enter_toolchain(tools: Path, kernel: Kernel, folder: Path) -> list[str]:
    """Return the start of a command line that builds in the given folder."""
    return [*sandbox.prefix(tools, writable={"/src": folder},
                            readable={"/rdma-core": root.rdma_core_source(),
                                      **kernel.mounts}),
            "env", "--chdir=/src", f"KDIR={kernel.headers}",
            "RDMA_CORE=/rdma-core"]


def build_folder(options: argparse.Namespace, kernel: Kernel) -> Path:
    """Return where the project is built, relative to its root."""
    return Path("build/lab", kernel.key + "-coverage" * options.coverage)


def _install_provider(run: Path, built: Path) -> None:
    stage = run / "stage"
    listings = stage / "etc/libibverbs.d"
    libraries = stage / "usr/lib/x86_64-linux-gnu/libibverbs"
    libraries.mkdir(parents=True)
    for library in built.glob("libtern-rdmav*.so"):
        shutil.copy(library, libraries)
    shutil.copytree(root.base() / "etc/libibverbs.d", listings)
    shutil.copy(PROVIDER_SWITCH, stage / "usr/local/bin")
    host.step("choosing the provider", [PROVIDER_SWITCH, "enable", listings],
              run / "build.log", "check the free disk space")


def _build_project(run: Path, extra: Path, kernel: Kernel,
                   options: argparse.Namespace) -> None:
    """Build, and take copies that a later build cannot disturb."""
    with_driver = "tern" in options.drivers
    with_provider = options.provider == "tern"
    output = build_folder(options, kernel)
    (PROJECT / output).mkdir(parents=True, exist_ok=True)
    with cache.locked(PROJECT / output / "lock", "building tern"):
        host.step("building tern",
                  [*enter_toolchain(root.base(), kernel, PROJECT), "make",
                   f"-j{os.cpu_count()}", f"BUILD={output}", "ternd",
                   *["module"] * with_driver, *["provider"] * with_provider,
                   *COVERAGE_SETTINGS * options.coverage],
                  run / "build.log", "fix the error above")
        for program in ("ternd", "ternctl"):
            shutil.copy(PROJECT / output / program, run)
        if with_driver:
            shutil.copy(PROJECT / output / "tern.ko", extra)
            for module in (PROJECT / output).glob("module/tests/*/*.ko"):
                shutil.copy(module, extra)
        if with_provider:
            _install_provider(run, PROJECT / output / "provider")


def _index_modules(run: Path, modules: Path, kernel: Kernel) -> None:
    (modules / "kernel").symlink_to(f"{KERNEL_MODULES}/kernel")
    for name in ("order", "builtin", "builtin.modinfo"):
        shutil.copy(kernel.modules / f"modules.{name}", modules)
    host.step("indexing kernel modules",
              [*sandbox.prefix(root.base(), writable={"/stage": run / "stage"},
                               readable={KERNEL_MODULES: kernel.modules}),
               "depmod", "-b", "/stage/usr", kernel.release],
              run / "build.log", "check the free disk space")


def _hosts(last: int) -> str:
    return "127.0.0.1 localhost\n::1 localhost\n" + "".join(
        f"192.0.2.{n} guest{n}\n" for n in range(1, last + 1))


def prepare(run: Path, options: argparse.Namespace, kernel: Kernel,
            command: list[str]) -> None:
    """Fill run/stage, which guests see on top of their root."""
    stage = run / "stage"
    modules = stage / "usr/lib/modules" / kernel.release
    scripts = stage / "usr/local/lib/lab"
    for folder in (modules / "updates", scripts, stage / "usr/local/bin",
                   stage / "etc"):
        folder.mkdir(parents=True)

    _build_project(run, modules / "updates", kernel, options)
    for driver in PEERS.keys() & options.drivers:
        shutil.copy(peer_driver(kernel, driver), modules / "updates")
    _index_modules(run, modules, kernel)

    shutil.copy(GUEST_FILES / "boot", scripts)
    for name in ("lab-sync", "lab-plug"):
        shutil.copy(GUEST_FILES / name, stage / "usr/local/bin")
    for name in ("ternctl", "lab-link", "lab-fault"):
        shutil.copy(GUEST_FILES / "ask", stage / "usr/local/bin" / name)
    (scripts / "workdir").write_bytes(os.getcwdb())
    (scripts / "job").write_bytes(os.fsencode(f"exec {shlex.join(command)}\n"))
    (stage / "etc/hosts").write_text(_hosts(options.numbers[-1]))
