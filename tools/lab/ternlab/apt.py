# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Fetching Debian packages with the host's apt, into a private state."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Sequence

from . import host
from .report import LabError

SUITE = "trixie"
BACKPORTS = f"{SUITE}-backports"
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
DEBIAN_SUITES = {"bullseye", "bookworm", "trixie", "forky", "sid",
                 "oldstable", "stable", "testing", "unstable"}


def mirror() -> str:
    """Return the Debian mirror that this machine uses."""
    chosen = os.environ.get("TERN_MIRROR", "").strip()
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
                   "set TERN_MIRROR to the URL of one")


def _source_line(kind: str, suite: str) -> str:
    return f"{kind} [signed-by={KEYRING}] {mirror()} {suite} main\n"


class Archive:
    """Debian's archive, as seen by a root with the given dpkg status file."""

    def __init__(self, state: Path, status: Path, log: Path) -> None:
        self.state = state
        self.debs = state / "archives"
        self._status = status
        self._log = log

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
            "APT::Architectures": "amd64",
            "APT::Default-Release": "",
            "APT::Install-Recommends": "false",
            "APT::Sandbox::User": "root",
            "Acquire::Languages": "none",
            "Acquire::GzipIndexes": "false",
            "Acquire::Retries": "3",
        }
        return [f"-o{name}={value}" for name, value in settings.items()]

    def _get(self, title: str, remedy: str, *words: str) -> None:
        host.step(title, [host.program("apt-get", "apt"), "-y", "-c",
                          self.state / "apt.conf",
                          *self.options(self.state, self._status), *words],
                  self._log, remedy, cwd=self.debs)

    def update(self) -> None:
        self._get("reading Debian's package lists",
                  "check the network and TERN_MIRROR, and upgrade the "
                  "package debian-archive-keyring", "--error-on=any", "update")

    def download_closure(self, packages: Sequence[str]) -> None:
        """Fetch the packages and whatever the root lacks to install them."""
        self._get("downloading packages",
                  "check the package names and the network",
                  "--download-only", "install", *packages)

    def download_source(self, package: str) -> Path:
        """Return the upstream tarball of the suite's source package."""
        sources = self.state / "sources.list"
        with sources.open("a") as out:
            out.write(_source_line("deb-src", SUITE))
        self.update()
        self._get(f"downloading the source of {package}", "check the network",
                  "--download-only", "source", package)
        return next(self.debs.glob(f"{package}_*.orig.tar.*z"))

    def download(self, package: str) -> Path:
        self._get(f"downloading {package}",
                  "check the network; if Debian has replaced this version, "
                  f"remove {self.state.parents[1]}", "download", package)
        return next(self.debs.glob(f"{package}_*.deb"))


@contextmanager
def archive(work: Path, status: Path, log: Path) -> Iterator[Archive]:
    """Open the archive, keeping apt's state below the work folder."""
    if not KEYRING.exists():
        raise LabError("Debian's archive keys are not installed",
                       "sudo apt-get install debian-archive-keyring")
    state = work / "apt"
    for name in ("lists/partial", "archives/partial", "empty"):
        (state / name).mkdir(parents=True)
    (state / "sources.list").write_text("".join(
        _source_line("deb", suite) for suite in (SUITE, BACKPORTS)))
    # Backports supply the kernel and QEMU, and what must match them.
    (state / "preferences").write_text(
        "Package: src:linux src:linux-signed-amd64 src:linux-base src:qemu "
        "src:seabios src:elfutils src:dwarves\n"
        f"Pin: release n={BACKPORTS}\nPin-Priority: 600\n")
    # The host's proxies apply. Its hooks concern the host's own packages.
    (state / "apt.conf").write_text(
        "#clear APT::Update;\n#clear DPkg;\n#clear APT::Architectures;\n")
    opened = Archive(state, status, log)
    opened.update()
    yield opened
    shutil.rmtree(state)
