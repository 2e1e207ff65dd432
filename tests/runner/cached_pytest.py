# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Debian's pytest from the lab's cache, so that the host needs none."""

import compileall
import os
import sys
from pathlib import Path
from typing import Sequence

from ternlab import apt, cache, root
from ternlab.report import LabError, say

# All of these are pure Python. Python 3.9 and 3.10 need the last one.
PACKAGES = ("python3-pytest", "python3-pluggy", "python3-iniconfig",
            "python3-packaging", "python3-exceptiongroup")
MODULES = "usr/lib/python3/dist-packages"


def _unpack(folder: Path, log: Path) -> None:
    (folder / "status").touch()
    with apt.archive(folder, folder / "status", log) as archive:
        for package in PACKAGES:
            root.extract(archive.download(package), folder, log)
    # An entry of the cache never changes, so the byte code is written now.
    compileall.compile_dir(folder / MODULES, quiet=2)


def main(arguments: Sequence[str], plugins: Sequence[object] = ()) -> int:
    """Run pytest in this process, and return its exit status."""
    try:
        folder = cache.entry(
            "pytest", [apt.SUITE, sys.implementation.cache_tag, *PACKAGES],
            _unpack)
    except (LabError, OSError) as error:
        say(f"cannot put pytest into {cache.location()}: {error}")
        return 1
    sys.path.insert(0, str(folder / MODULES))
    # The host's plugins and options must not change what runs or counts.
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    import pytest
    return pytest.main(list(arguments), list(plugins))
