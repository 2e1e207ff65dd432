# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""What the lab itself says: errors and progress, all on standard error."""

import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, Optional

QUIET_SECONDS = 3
PROGRESS_SECONDS = 15


class LabError(Exception):
    """A failure of the lab, as opposed to one of the user's command."""

    def __init__(self, cause: str, remedy: str,
                 log: Optional[Path] = None) -> None:
        text = f"{cause}\n  remedy: {remedy}"
        super().__init__(f"{text}\n  log: {log}" if log else text)


def say(text: str) -> None:
    print(f"lab: {text}", file=sys.stderr, flush=True)


def tail(log: Path, count: int = 1) -> str:
    """Return the last lines of a log that are not blank."""
    lines = log.read_text(errors="replace").splitlines()
    return "\n  ".join([line for line in lines if line.strip()][-count:])


@contextmanager
def progress(title: str, log: Path) -> Iterator[None]:
    """Show the newest line of the log for as long as a step is slow."""
    done = threading.Event()
    start = time.monotonic()

    def tick() -> None:
        pause = QUIET_SECONDS
        while not done.wait(pause):
            say(f"{title} ({time.monotonic() - start:.0f} s) {tail(log)[:60]}")
            pause = PROGRESS_SECONDS

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
