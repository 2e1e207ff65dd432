# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The Debian root that is tool chain, QEMU's home and the guests' root."""

import os
import shutil
from pathlib import Path
from typing import Sequence

from . import SCRIPTS, apt, cache, host, sandbox

PACKAGES = """
    apt fakeroot mawk busybox-static cpio kmod xz-utils python3-minimal
    linux-headers-amd64 qemu-system-x86
    gcc libc6-dev make libcmocka-dev libibverbs-dev librdmacm-dev
    libisal-dev libjson-c-dev libpcap-dev
    iproute2 iputils-ping mount procps pciutils netbase socat
    ibverbs-providers ibverbs-utils rdmacm-utils perftest
""".split()
RECIPE = "2"
# libibverbs loads every provider that is listed, which is slow when emulated.
PROVIDERS = ("erdma", "rxe", "siw")
START_CLEAN = "run again; an unfinished root is discarded"


def _install(root: Path, archive: apt.Archive, packages: Sequence[str],
             log: Path, first: bool) -> None:
    """Install what was downloaded.

    The sandbox has one user id, so fakeroot absorbs changes of owner.
    """
    enter = [*sandbox.prefix(root, change_root=True,
                             writable={"/tmp/apt": archive.state}),
             "env", "DEBIAN_FRONTEND=noninteractive", "FAKEROOTDONTTRYCHOWN=1",
             "fakeroot-sysv"]
    if first:
        host.step("installing the base system",
                  [*enter, "sh", "-ec", "cd /tmp/apt/archives; "
                   "for debs in mawk_ base-passwd_ base-files_ ''; do "
                   "dpkg --force-depends --install $debs*.deb; done"],
                  log, START_CLEAN)
    else:
        options = archive.options(Path("/tmp/apt"),
                                  Path("/var/lib/dpkg/status"))
        host.step("installing packages",
                  [*enter, "apt-get", *options, "-y", "--no-download",
                   "install", *packages], log, START_CLEAN)


def extract(deb: Path, root: Path, log: Path) -> None:
    host.step("unpacking packages",
              ["sh", "-c", '"$0" --fsys-tarfile "$1" | tar -x -C "$2" '
               "--no-same-owner --keep-directory-symlink",
               host.program("dpkg-deb", "dpkg"), deb, root], log, START_CLEAN)


def _bootstrap(root: Path, archive: apt.Archive, log: Path) -> None:
    essential = ["?essential", "apt", "fakeroot", "mawk"]
    archive.download_closure(essential)
    for name in ("bin", "sbin", "lib", "lib64"):
        (root / "usr" / name).mkdir(parents=True)
        (root / name).symlink_to(f"usr/{name}")
    for deb in archive.debs.glob("*.deb"):
        extract(deb, root, log)
    (root / "etc/dpkg/dpkg.cfg.d/lab").write_text(
        "force-unsafe-io\npath-exclude=/usr/share/locale/*\n")
    no_daemons = root / "usr/sbin/policy-rc.d"
    no_daemons.write_text("#!/bin/sh\nexit 101\n")
    no_daemons.chmod(0o755)
    _install(root, archive, essential, log, first=True)


def _add_kernel(root: Path, archive: apt.Archive, log: Path) -> None:
    """Unpack the kernel of the headers, without its boot loader plumbing."""
    release = next((root / "usr/lib/modules").iterdir()).name
    for part in ("binary", "modules"):
        extract(archive.download(f"linux-{part}-{release}"), root, log)
    host.step("preparing kernel modules",
              [*sandbox.prefix(root, change_root=True,
                               readable={"/tmp/scripts": SCRIPTS}),
               "/tmp/scripts/trim-modules", release], log, START_CLEAN)


def _make_base(root: Path, log: Path) -> None:
    status = root / "var/lib/dpkg/status"
    status.parent.mkdir(parents=True)
    status.touch()
    with apt.archive(root, status, log) as archive:
        _bootstrap(root, archive, log)
        archive.download_closure(PACKAGES)
        _install(root, archive, PACKAGES, log, first=False)
        _add_kernel(root, archive, log)
    for listing in (root / "etc/libibverbs.d").iterdir():
        if listing.stem not in PROVIDERS:
            listing.unlink()


def base() -> Path:
    """Return the root. Its dpkg database records the resolved versions."""
    trim = (SCRIPTS / "trim-modules").read_text()
    return cache.entry("root", [RECIPE, apt.SUITE, trim, *PACKAGES],
                       _make_base)


def rdma_core_source() -> Path:
    """Return the parts of rdma-core's source that a provider is built with."""
    def make(out: Path, log: Path) -> None:
        with apt.archive(out, base() / "var/lib/dpkg/status", log) as archive:
            host.step("unpacking rdma-core",
                      ["tar", "-xf", archive.download_source("rdma-core"),
                       "-C", out, "--strip-components=1", "--no-same-owner",
                       "--exclude=providers"], log, START_CLEAN)

    return cache.entry("rdma-core", [base().name], make)


def with_packages(packages: Sequence[str]) -> Path:
    """Return a copy of the root that also has these packages."""
    below = base()
    extra = sorted(set(packages) - set(PACKAGES))
    if not extra:
        return below

    def make(root: Path, log: Path) -> None:
        # dpkg replaces files in /usr by renaming, so links are safe there.
        def copy(source: str, target: str) -> None:
            if Path(source).is_relative_to(below / "usr"):
                os.link(source, target)
            else:
                shutil.copy2(source, target)

        with apt.archive(root, below / "var/lib/dpkg/status", log) as archive:
            archive.download_closure(extra)
            shutil.copytree(below, root, symlinks=True, copy_function=copy,
                            dirs_exist_ok=True)
            _install(root, archive, extra, log, first=False)

    return cache.entry("root", [below.name, *extra], make)
