# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The user's cache of roots, kernels and test peers, keyed by their inputs."""

import fcntl
import hashlib
import os
import shutil
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Callable, Iterator, Sequence

from .report import say

DAY = 24 * 3600


def location() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base).resolve() / "tern"


def folder() -> Path:
    path = location()
    # The cache is private, because its roots hold set-id programs and its
    # entries ignore the umask.
    path.mkdir(0o700, parents=True, exist_ok=True)
    return path


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def locked(path: Path, what: str) -> Iterator[None]:
    with path.open("w") as lock:
        if not _try_lock(lock):
            say(f"waiting for another run to finish {what}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def is_locked(path: Path) -> bool:
    with path.open("a") as lock:
        return not _try_lock(lock)


@contextmanager
def _readable_in_guests() -> Iterator[None]:
    """Users of a guest other than root must be able to read its root."""
    users = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(users)


def entry(kind: str, inputs: Sequence[str],
          make: Callable[[Path, Path], None]) -> Path:
    """Return the folder that make(folder, log) fills from these inputs.

    The folder gets its name only when it is complete and never changes
    afterwards, so readers need no lock and an interrupted build starts clean.
    """
    key = hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:12]
    final = folder() / f"{kind}-{key}"
    if final.exists():
        return final
    with locked(final.with_suffix(".lock"), f"making the {kind}"):
        if not final.exists():
            partial = final.with_suffix(".partial")
            if partial.exists():
                shutil.rmtree(partial)
            log = final.with_suffix(".log")
            log.write_text("")
            with _readable_in_guests():
                partial.mkdir()
                make(partial, log)
            partial.rename(final)
    return final


def forget_unfinished() -> None:
    """Remove what is left of set-ups that failed or were killed."""
    for partial in folder().glob("*.partial"):
        with partial.with_suffix(".lock").open("a") as lock:
            if _try_lock(lock):
                shutil.rmtree(partial, ignore_errors=True)


def forget_others(kind: str, kept: Path) -> None:
    """Remove entries of a kind that changes often, once unused for a day."""
    kept.touch()
    for path in folder().glob(f"{kind}-*"):
        with suppress(FileNotFoundError):
            if path.is_dir() and path.stat().st_mtime < time.time() - DAY:
                shutil.rmtree(path)
