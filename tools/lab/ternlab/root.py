# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The Debian root that is tool chain, QEMU's home and the guests' root."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence

from . import SCRIPTS, apt, cache, host, sandbox
from .arch import HOST, Arch

LIBRARIES = """
    libc6-dev libcmocka-dev libibverbs-dev librdmacm-dev
    libisal-dev libjson-c-dev libpcap-dev
""".split()
GUEST_PACKAGES = """
    mawk busybox-static kmod python3-minimal
    iproute2 iputils-ping mount procps pciutils netbase socat
    systemd-standalone-sysusers openssh-server
    ibverbs-providers ibverbs-utils rdmacm-utils perftest
""".split()
PACKAGES = [*"apt fakeroot cpio xz-utils gcc make".split(), HOST.qemu_package,
            f"linux-headers-{HOST.name}", *LIBRARIES, *GUEST_PACKAGES]
RECIPE = "2"
STATUS = "var/lib/dpkg/status"
ARCHITECTURES = "var/lib/dpkg/arch"
# libibverbs loads every provider that is listed, which is slow when emulated.
PROVIDERS = ("erdma", "rxe", "siw")
START_CLEAN = "run again; an unfinished root is discarded"


def _as_root(root: Path, archive: apt.Archive) -> list[str]:
    """The sandbox has one user id, so fakeroot absorbs changes of owner."""
    return [*sandbox.prefix(root, change_root=True,
                            writable={"/tmp/apt": archive.state}),
            "env", "DEBIAN_FRONTEND=noninteractive", "FAKEROOTDONTTRYCHOWN=1",
            "fakeroot-sysv"]


def install(root: Path, archive: apt.Archive, packages: Sequence[str],
            log: Path) -> None:
    archive.download_closure(packages)
    options = archive.options(Path("/tmp/apt"), Path("/", STATUS))
    host.step("installing packages",
              [*_as_root(root, archive), "apt-get", *options, "-y",
               "--no-download", "install", *packages], log, START_CLEAN)


def extract(deb: Path, root: Path, log: Path) -> None:
    host.step("unpacking packages",
              ["sh", "-c", '"$0" --fsys-tarfile "$1" | tar -x -C "$2" '
               "--no-same-owner --keep-directory-symlink",
               host.program("dpkg-deb", "dpkg"), deb, root], log, START_CLEAN)


def _unpack_system(root: Path, archive: apt.Archive, packages: Sequence[str],
                   log: Path) -> None:
    archive.download_closure(["?essential", *packages])
    for name in ("bin", "sbin", "lib", "lib64"):
        (root / "usr" / name).mkdir(parents=True)
        (root / name).symlink_to(f"usr/{name}")
    for deb in archive.debs.glob("*.deb"):
        extract(deb, root, log)


def _empty_status(root: Path) -> Path:
    (root / STATUS).parent.mkdir(parents=True)
    (root / STATUS).touch()
    return root / STATUS


def _bootstrap(root: Path, archive: apt.Archive, log: Path) -> None:
    _unpack_system(root, archive, ["apt", "fakeroot", "mawk"], log)
    (root / "etc/dpkg/dpkg.cfg.d/lab").write_text(
        "force-unsafe-io\npath-exclude=/usr/share/locale/*\n")
    no_daemons = root / "usr/sbin/policy-rc.d"
    no_daemons.write_text("#!/bin/sh\nexit 101\n")
    no_daemons.chmod(0o755)
    host.step("installing the base system",
              [*_as_root(root, archive), "sh", "-ec", "cd /tmp/apt/archives; "
               "for debs in mawk_ base-passwd_ base-files_ ''; do "
               "dpkg --force-depends --install $debs*.deb; done"],
              log, START_CLEAN)


def trim_modules(root: Path, release: str, log: Path) -> None:
    host.step("preparing kernel modules",
              [*sandbox.prefix(root, change_root=True,
                               readable={"/tmp/scripts": SCRIPTS}),
               "/tmp/scripts/trim-modules", release], log, START_CLEAN)


def _add_kernel(root: Path, archive: apt.Archive, log: Path) -> None:
    """Unpack the kernel of the headers, without its boot loader plumbing."""
    release = next((root / "usr/lib/modules").iterdir()).name
    for part in ("binary", "modules"):
        extract(archive.download(f"linux-{part}-{release}"), root, log)
    trim_modules(root, release, log)


def _make_base(root: Path, log: Path) -> None:
    with apt.archive(root, _empty_status(root), log) as archive:
        _bootstrap(root, archive, log)
        install(root, archive, PACKAGES, log)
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
        with apt.archive(out, base() / STATUS, log) as archive:
            host.step("unpacking rdma-core",
                      ["tar", "-xf", archive.download_source("rdma-core"),
                       "-C", out, "--strip-components=1", "--no-same-owner",
                       "--exclude=providers"], log, START_CLEAN)

    return cache.entry("rdma-core", [base().name], make)


@contextmanager
def extending(below: Path, root: Path, log: Path, *, arch: Arch = HOST,
              older_suite: str = apt.SUITE) -> Iterator[apt.Archive]:
    """Make root a copy of below, and open the archive for it."""
    # dpkg replaces files in /usr by renaming, so links are safe there.
    def copy(source: str, target: str) -> None:
        if Path(source).is_relative_to(below / "usr"):
            os.link(source, target)
        else:
            shutil.copy2(source, target)

    known = below / ARCHITECTURES
    names = list(dict.fromkeys([
        HOST.name, arch.name,
        *(known.read_text().split() if known.exists() else [])]))
    with apt.archive(root, below / STATUS, log, architectures=names,
                     older_suite=older_suite) as archive:
        shutil.copytree(below, root, symlinks=True, copy_function=copy,
                        dirs_exist_ok=True)
        (root / ARCHITECTURES).write_text("\n".join([*names, ""]))
        yield archive


def with_packages(below: Path, packages: Sequence[str]) -> Path:
    """Return a copy of a root that also has these packages."""
    extra = sorted(set(packages) - set(PACKAGES))
    if not extra:
        return below

    def make(root: Path, log: Path) -> None:
        with extending(below, root, log) as archive:
            install(root, archive, extra, log)

    return cache.entry("root", [below.name, *extra], make)


def for_guests(arch: Arch, packages: Sequence[str]) -> Path:
    """Return the guests' root, with these packages too."""
    native = with_packages(base(), packages)
    if arch == HOST:
        return native

    # The packages' scripts cannot run here. The native root has their results.
    def make(root: Path, log: Path) -> None:
        with apt.archive(root, _empty_status(root), log,
                         architectures=[arch.name]) as archive:
            _unpack_system(root, archive, [*GUEST_PACKAGES, *packages], log)
        shutil.rmtree(root / "etc")
        shutil.copytree(native / "etc", root / "etc", symlinks=True)
        (root / "etc/ld.so.cache").unlink()
        for link in (native / "usr/bin").iterdir():
            if link.is_symlink() and link.readlink().is_relative_to("/etc"):
                (root / "usr/bin" / link.name).symlink_to(link.readlink())

    return cache.entry("root", [native.name, arch.name], make)
