# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The folder of each run, and the logs that remain of it."""

import os
import shutil
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Iterator, Optional

from . import cache
from .report import LabError

KEPT_RUNS = 20


def _was_killed(run: Path) -> bool:
    if (run / "running").exists():
        return not cache.is_locked(run / "running")
    # An older lab takes no lock, and may share the cache.
    return run.is_dir() and not (run / "ended").exists() and \
        run.stat().st_mtime < time.time() - cache.DAY


def _keep_only_logs(run: Path) -> None:
    shutil.rmtree(run / "stage", ignore_errors=True)
    for path in run.iterdir():
        if path.suffix != ".log" and path.name != "running":
            path.unlink()
    (run / "ended").touch()
    (run / "running").unlink(missing_ok=True)


def _tidy(runs: Path) -> None:
    for run in filter(_was_killed, runs.iterdir()):
        _keep_only_logs(run)
    for old in sorted(runs.glob("*/ended"), key=os.path.getmtime)[:-KEPT_RUNS]:
        shutil.rmtree(old.parent)


def _open_folder(path: Path, opened: ExitStack) -> int:
    """Open a path that had no links, whatever guests have since done to it."""
    parent = None
    for name in path.parts:
        with suppress(OSError):
            os.readlink(name, dir_fd=parent)
            os.unlink(name, dir_fd=parent)
        with suppress(FileExistsError):
            os.mkdir(name, dir_fd=parent)
        parent = os.open(name, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW,
                         dir_fd=parent)
        opened.callback(os.close, parent)
    assert parent is not None
    return parent


def copy_logs(run: Path, logs: Path) -> None:
    """Guests may have had that folder, so no link in it is followed."""
    try:
        with ExitStack() as opened:
            parent = _open_folder(logs, opened)
            for log in run.glob("*.log"):
                with suppress(FileNotFoundError):
                    os.unlink(log.name, dir_fd=parent)
                new = os.open(log.name, os.O_WRONLY | os.O_CREAT | os.O_EXCL,
                              0o666, dir_fd=parent)
                with open(new, "wb") as copy, log.open("rb") as original:
                    shutil.copyfileobj(original, copy)
    except OSError as error:
        raise LabError(f"cannot keep the logs in {logs}: {error}",
                       f"take them from {run}") from None


@contextmanager
def folder(logs: Optional[Path]) -> Iterator[Path]:
    """Make a folder for one run. Only logs remain, of the newest runs.

    The run holds a lock for as long as it lives. By that the next run knows
    the folder of one that was killed, and tidies it.
    """
    runs = cache.folder() / "runs"
    runs.mkdir(exist_ok=True)
    with ExitStack() as alive:
        with cache.locked(runs / "lock", "tidying up"):
            _tidy(runs)
            run = Path(tempfile.mkdtemp(dir=runs, prefix=""))
            alive.enter_context(cache.locked(run / "running", "running"))
        try:
            yield run
        finally:
            try:
                if logs:
                    copy_logs(run, logs)
            finally:
                with cache.locked(runs / "lock", "tidying up"):
                    _keep_only_logs(run)
                    _tidy(runs)
