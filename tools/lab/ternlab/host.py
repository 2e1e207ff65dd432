# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Programs of the host: finding them, and running set-up steps."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Optional, Sequence, Union

from .report import LabError, progress, tail

Argv = Sequence[Union[str, Path]]


def program(name: str, package: str) -> str:
    """Return the path of a host program that comes in the named package."""
    path = shutil.which(name)
    if not path:
        raise LabError(f"the program {name} is not installed",
                       f"sudo apt-get install {package}")
    return path


def step(title: str, argv: Argv, log: Path, remedy: str,
         cwd: Optional[Path] = None) -> None:
    """Run one step of the set-up, with its output added to the log."""
    with log.open("ab") as out, progress(title, log):
        status = subprocess.call(argv, cwd=cwd, stdin=subprocess.DEVNULL,
                                 stdout=out, stderr=out,
                                 env={**os.environ, "LC_ALL": "C.UTF-8"})
    if status:
        raise LabError(f"{title} failed:\n  {tail(log, 8)}", remedy, log)
