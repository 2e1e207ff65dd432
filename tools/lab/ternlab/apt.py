# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Fetching Debian packages with the host's apt, into a private state."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence
from urllib.parse import quote

from . import host
from .arch import HOST
from .report import LabError, tail

SUITE = "trixie"
BACKPORTS = f"{SUITE}-backports"
BACKPORTED = ("linux", "linux-signed-amd64", "linux-signed-arm64",
              "linux-base", "qemu", "seabios", "elfutils", "dwarves")
HOST_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
DEBIAN_SUITES = {"bullseye", "bookworm", "trixie", "forky", "sid",
                 "oldstable", "stable", "testing", "unstable"}
# Snapshots of the archive, and hosts with a wrong clock, need the last two.
NETWORK_SETTINGS = ("Dir::Etc::netrc", "Dir::Etc::netrcparts",
                    "Acquire::ForceIPv4", "Acquire::ForceIPv6",
                    "Acquire::Check-Date", "Acquire::Check-Valid-Until")


def mirror() -> str:
    """Return the Debian mirror that this machine uses."""
    chosen = os.environ.get("TERN_MIRROR", "").strip()
    if not re.fullmatch(r"([A-Za-z][\w+.-]*:\S+)?", chosen):
        raise LabError(f"TERN_MIRROR is {chosen!r}, which is not one URL",
                       "set it as Debian's list of mirrors gives it")
    if chosen:
        return chosen
    targets = subprocess.run(
        [host.program("apt-get", "apt"), "indextargets", "--no-release-info",
         "--format", "$(RELEASE) $(COMPONENT) $(REPO_URI)"],
        capture_output=True, text=True).stdout
    for suite, uri in re.findall(r"^(\S+) main (\S+)$", targets, re.M):
        if suite in DEBIAN_SUITES:
            return str(uri)
    raise LabError("this machine's apt sources name no Debian mirror",
                   "set TERN_MIRROR to the URL of one, as Debian's list of "
                   "mirrors gives it")


def keyring() -> Path:
    path = Path(os.environ.get("TERN_KEYRING", "").strip() or HOST_KEYRING)
    if not path.is_file():
        raise LabError(f"Debian's archive keys are not in {path}",
                       "sudo apt-get install debian-archive-keyring, or set "
                       "TERN_KEYRING to a copy of its keyring")
    return path


def _network_settings() -> str:
    """Return the host's settings for reaching the mirror, and no others.

    Many of apt's settings weaken its checks or run hooks, so a list of those
    to override would never be complete.
    """
    transports = {"http", "https", *mirror().partition(":")[0].split("+")}
    return subprocess.run(
        [host.program("apt-config", "apt"), "dump", "--no-empty",
         *(f"Acquire::{name}" for name in sorted(transports)),
         *NETWORK_SETTINGS], capture_output=True, text=True).stdout


class Archive:
    """Debian's archive, as seen by a root with the given dpkg status file."""

    def __init__(self, state: Path, status: Path, log: Path,
                 architectures: Sequence[str]) -> None:
        self.state = state
        self.debs = state / "archives"
        self._status = status
        self._log = log
        self._architectures = architectures

    def add_source(self, kind: str, suite: str) -> None:
        keys = quote(str(keyring().resolve()))
        with (self.state / "sources.list").open("a") as out:
            out.write(f"{kind} [signed-by={keys}] {mirror()} {suite} main\n")

    def options(self, state: Path, status: Path) -> list[str]:
        """Return apt's options, given where it sees those two paths."""
        settings = {
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": state / "empty",
            "Dir::Etc::Preferences": state / "preferences",
            "Dir::Etc::PreferencesParts": state / "empty",
            "Dir::State": state,
            "Dir::State::status": status,
            "Dir::Cache": state,
            "Dir::Cache::archives": state / "archives",
            "APT::Architecture": self._architectures[0],
            "APT::Architectures": ",".join(self._architectures),
            "APT::Default-Release": "",
            "APT::Install-Recommends": "false",
            "APT::Sandbox::User": "root",
            # apt would lock the status file's root, which other runs share.
            "Debug::NoLocking": "true",
            "Acquire::Languages": "none",
            "Acquire::GzipIndexes": "false",
            "Acquire::Retries": "3",
        }
        return [f"-o{name}={value}" for name, value in settings.items()]

    def _argv(self, program: str, *words: str) -> list[str]:
        return ["env", f"APT_CONFIG={self.state}/apt.conf",
                host.program(program, "apt"),
                *self.options(self.state, self._status), *words]

    def _get(self, title: str, remedy: str, *words: str) -> None:
        host.step(title, self._argv("apt-get", "-y", *words), self._log,
                  remedy, cwd=self.debs)

    def update(self) -> None:
        try:
            self._get("reading Debian's package lists", "check the network "
                      "and TERN_MIRROR", "--error-on=any", "update")
        except LabError:
            if not re.search("NO_PUBKEY|Missing key", tail(self._log, 20)):
                raise
            raise LabError(
                f"{keyring()} lacks the key that signs Debian's archive",
                "upgrade the package debian-archive-keyring, or set "
                f"TERN_KEYRING to a copy of {HOST_KEYRING} from Debian 12 or "
                "later", self._log) from None

    def dependencies(self, package: str) -> list[str]:
        """Return the names of the packages that it needs or may need."""
        record = subprocess.run(self._argv("apt-cache", "show", package),
                                capture_output=True, text=True).stdout
        found = re.search(r"^Depends: (.*)", record, re.M)
        if not found:
            raise LabError(f"the mirror has no {package}", "check TERN_MIRROR")
        return re.findall(r"(?:^|[,|] )([^\s,]+)", found[1])

    def download_closure(self, packages: Sequence[str]) -> None:
        """Fetch the packages and whatever the root lacks to install them."""
        self._get("downloading packages",
                  "check the package names and the network",
                  "--download-only", "install", *packages)

    def download_source(self, package: str) -> Path:
        """Return the upstream tarball of the suite's source package."""
        self.add_source("deb-src", SUITE)
        self.update()
        self._get(f"downloading the source of {package}", "check the network",
                  "--download-only", "source", package)
        return next(self.debs.glob(f"{package}_*.orig.tar.*z"))

    def download(self, package: str) -> Path:
        self._get(f"downloading {package}",
                  "check the network; if Debian has replaced this version, "
                  f"remove {self.state.parents[1]}", "download", package)
        return next(self.debs.glob(f"{package.split(':')[0]}_*.deb"))


@contextmanager
def archive(work: Path, status: Path, log: Path, *,
            architectures: Sequence[str] = (HOST.name,),
            older_suite: str = SUITE) -> Iterator[Archive]:
    """Open the archive, keeping apt's state below the work folder."""
    state = work / "apt"
    for name in ("lists/partial", "archives/partial", "empty"):
        (state / name).mkdir(parents=True)
    # Backports supply the kernel and QEMU, and what must match them.
    (state / "preferences").write_text(
        "Package: " + " ".join(f"src:{name}:any" for name in BACKPORTED) +
        f"\nPin: release n={BACKPORTS}\nPin-Priority: 600\n")
    # apt reads this file first, and then looks for the host's in vain. A
    # proxy's address may hold a password.
    (state / "apt.conf").touch(0o600)
    (state / "apt.conf").write_text(
        'Dir::Etc::Main "/dev/null";\nDir::Etc::Parts "/dev/null";\n' +
        _network_settings())
    opened = Archive(state, status, log, architectures)
    for suite in sorted({SUITE, BACKPORTS, older_suite}):
        opened.add_source("deb", suite)
    opened.update()
    yield opened
    shutil.rmtree(state)
