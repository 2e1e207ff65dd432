# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The guests' kernels, and the test peers built for them."""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

from . import GUEST_FILES, SCRIPTS, apt, cache, host, root, sandbox
from .arch import HOST, Arch
from .report import LabError

SUITES = {"latest": apt.BACKPORTS, "6.12": "trixie", "6.1": "bookworm",
          "5.10": "bullseye", "16k": apt.BACKPORTS}
# Debian adds this to the architecture in the names of the kernel's packages.
FLAVOURS = {"16k": "-16k"}
NAMES = [*SUITES, "debug"]
BUILD_TOOLS = ["bc", "bison", "flex", "libelf-dev"]
# Debian does not build these drivers. The values are their source folders.
PEERS = {"mainline": "hw/erdma", "siw": "sw/siw"}


@dataclass(frozen=True)
class Kernel:
    key: str                    # It changes whenever the kernel does.
    release: str
    modules: Path               # It holds vmlinuz, kernel/ and modules.*.
    tools: Path                 # This root builds for the kernel.
    headers: str                # KDIR, as seen there with the mounts below
    mounts: dict[str, Path] = field(default_factory=dict)
    arch: Arch = HOST

    def has_module(self, name: str) -> bool:
        return any(re.search(rf"/{name}\.k?o$",
                             (self.modules / listing).read_text(), re.M)
                   for listing in ("modules.order", "modules.builtin"))


def _run_script(title: str, tools: Path, script: str, args: Sequence[str],
                out: Path, log: Path, mounts: dict[str, Path]) -> None:
    enter = sandbox.prefix(tools, writable={"/out": out},
                           readable={"/scripts": SCRIPTS, **mounts})
    host.step(title, [*enter, f"/scripts/{script}", *args], log,
              "check the free disk space and run again")


def _text(*scripts: str) -> list[str]:
    return [(SCRIPTS / name).read_text() for name in scripts]


def _installed(tools: Path, release: str, arch: Arch) -> Kernel:
    return Kernel(tools.name, release, tools / "usr/lib/modules" / release,
                  tools, f"/usr/src/linux-headers-{release}", arch=arch)


def latest() -> Kernel:
    base = root.base()
    return _installed(base, next((base / "usr/lib/modules").iterdir()).name,
                      HOST)


def _add_packaged(tools: Path, archive: apt.Archive, suite: str,
                  flavour: str, arch: Arch, log: Path) -> None:
    """Install a kernel's compiler. Unpack the rest, which wants to boot."""
    def of_arch(name: str) -> str:
        return f"{name}:{arch.name}"

    headers = next(name for name in archive.dependencies(
        of_arch(f"linux-headers-{arch.name}{flavour}") + f"/{suite}")
        if name.startswith("linux-headers-"))
    release = headers.removeprefix("linux-headers-")
    needed = archive.dependencies(of_arch(headers))
    compilers = [name for name in needed
                 if re.match("linux-(kbuild|compiler)", name)]
    if arch != HOST:
        compilers += [f"gcc-{arch.triplet}".replace("_", "-"),
                      arch.qemu_package, *map(of_arch, root.LIBRARIES)]
    root.install(tools, archive, compilers, log)
    parts = ["binary", "modules"] if suite == apt.BACKPORTS else ["image"]
    for name in [of_arch(headers),
                 *(name for name in needed if name.endswith("-common")),
                 *(of_arch(name) for name in needed
                   if name.startswith("linux-base-")),
                 *(of_arch(f"linux-{part}-{release}") for part in parts)]:
        root.extract(archive.download(name), tools, log)
    root.trim_modules(tools, release, log)
    (tools / "release").write_text(release)


def _packaged(suite: str, flavour: str, arch: Arch) -> Kernel:
    def make(tools: Path, log: Path) -> None:
        with root.extending(root.base(), tools, log, arch=arch,
                            older_suite=suite) as archive:
            _add_packaged(tools, archive, suite, flavour, arch, log)

    tools = cache.entry("root", [root.base().name, suite, arch.name + flavour],
                        make)
    return _installed(tools, (tools / "release").read_text(), arch)


def _source() -> Path:
    """Return the source tarball of the latest kernel's series."""
    series = ".".join(re.findall(r"\d+", latest().release)[:2])

    def make(out: Path, log: Path) -> None:
        with apt.archive(out, root.base() / root.STATUS, log) as archive:
            root.extract(archive.download(f"linux-source-{series}"), out, log)

    found = cache.entry("source", [latest().release], make)
    return found / f"usr/src/linux-source-{series}.tar.xz"


def _debug() -> Kernel:
    def make(out: Path, log: Path) -> None:
        _run_script("building the debug kernel, some 15 minutes",
                    root.with_packages(root.base(), BUILD_TOOLS),
                    "build-debug-kernel",
                    ["/linux.tar.xz", "/scripts/debug.config", "/out"],
                    out, log, {"/linux.tar.xz": _source()})

    built = cache.entry("kernel", [latest().release, *_text(
        "build-debug-kernel", "debug.config")], make)
    return Kernel(built.name, (built / "release").read_text().strip(),
                  built / "modules", root.base(), "/kernel",
                  {"/kernel": built / "build"})


def _own(tree: Path, arch: Arch) -> Kernel:
    """Return the kernel that the user has built in a tree."""
    for name in (arch.image, "modules.order"):
        if not (tree / name).exists():
            raise LabError(f"{tree} has no {name}", "name the folder in which "
                           "a kernel with modules was built (make, or make "
                           "O=FOLDER)")
    release = (tree / "include/config/kernel.release").read_text().strip()
    modules = [Path(line).with_suffix(".ko") for line in
               (tree / "modules.order").read_text().split()]

    def make(out: Path, log: Path) -> None:
        shutil.copy(tree / arch.image, out / "vmlinuz")
        for name in ("order", "builtin", "builtin.modinfo"):
            shutil.copy(tree / f"modules.{name}", out)
        (out / "kernel").mkdir()
        for module in modules:
            (out / "kernel" / module).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(tree / module, out / "kernel" / module)
        host.step("indexing kernel modules", [
            *sandbox.prefix(root.base(),
                            writable={f"/out/lib/modules/{release}": out}),
            "depmod", "-b", "/out", release], log, "check the kernel's tree")

    copy = cache.entry("own-kernel", [str(tree), *(
        str((tree / name).stat().st_mtime_ns)
        for name in [Path(arch.image), *modules])], make)
    cache.forget_others("own-kernel", copy)
    # A tree made with O= finds its source by the path that it had then.
    source = (tree / "source").resolve()
    return Kernel(copy.name, release, copy, choose("latest", arch).tools,
                  "/kernel", {"/kernel": tree, **(
                      {str(source): source} if source.exists() else {})}, arch)


def choose(name: str, arch: Arch) -> Kernel:
    """Return one of the NAMES, or the kernel in the folder of that name."""
    if name not in NAMES:
        return _own(Path(name), arch)
    if name == "debug":
        return _debug()
    if name == "latest" and arch == HOST:
        return latest()
    return _packaged(SUITES[name], FLAVOURS.get(name, ""), arch)


def initramfs(kernel: Kernel) -> Path:
    init = GUEST_FILES / "init"

    def make(out: Path, log: Path) -> None:
        busybox = root.for_guests(kernel.arch, []) / "usr/bin/busybox"
        _run_script("making the initramfs", root.base(), "build-initramfs",
                    [kernel.release, "/init", "/out/initramfs", "/busybox"],
                    out, log,
                    {"/init": init, "/busybox": busybox,
                     f"/tmp/lib/modules/{kernel.release}": kernel.modules})

    return cache.entry("initramfs", [kernel.key, init.read_text(), *_text(
        "build-initramfs")], make) / "initramfs"


def peer_driver(kernel: Kernel, driver: str) -> Path:
    """Return the module of one of the PEERS."""
    folder = PEERS[driver]

    def make(out: Path, log: Path) -> None:
        _run_script(f"building the {driver} driver", kernel.tools,
                    "build-peer",
                    ["/linux.tar.xz", folder, kernel.headers, "/out"], out,
                    log, {"/linux.tar.xz": _source(), **kernel.mounts})

    return next(cache.entry("peer", [kernel.key, folder, *_text("build-peer")],
                            make).glob("*.ko"))
