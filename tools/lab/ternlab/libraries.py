# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The host's shared libraries that a user's programs need and guests lack."""

import re
import shutil
import subprocess
from pathlib import Path
from typing import Iterator, Sequence

from . import host
from .arch import HOST


def _is_program(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as program:
            return program.read(4) == b"\x7fELF"
    except (OSError, ValueError):
        return False


def programs(words: Sequence[str], folders: Sequence[Path]) -> Iterator[Path]:
    """Find the programs that the words name, also in a shell's command."""
    for word in {*words, *re.findall(r"[^\s;&|()<>'\"]+", " ".join(words))}:
        if _is_program(Path(word)):
            path = Path(word).resolve()
            if any(map(path.is_relative_to, folders)):
                yield path


def bring(users: Sequence[Path], guest_root: Path, stage: Path) -> None:
    """Copy what the programs need to where a guest's loader looks last."""
    libraries = Path("usr/lib", HOST.triplet)
    for program in map(Path.resolve, users):
        listing = subprocess.run([host.program("ldd", "libc-bin"), program],
                                 capture_output=True, text=True,
                                 errors="surrogateescape").stdout
        for name, path in re.findall(r"^\t([^\s/]+) => (/.*) \(0x", listing,
                                     re.M):
            if not (guest_root / libraries / name).exists():
                (stage / libraries).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, stage / libraries / name)
