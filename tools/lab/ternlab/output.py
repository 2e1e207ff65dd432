# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Passing the guests' output on, without waiting for whoever reads it."""

import os
import select
import time
from contextlib import suppress
from pathlib import Path
from typing import Collection, Optional

from .report import LabError

# Guests have to wait once this much is unread.
BACKLOG = 4 << 20
# A longer line is passed on before it is complete.
LONGEST_LINE = 1 << 16


class Sink:
    """The lab's standard output or error, and what waits to be written."""

    def __init__(self, fd: int, name: str) -> None:
        self.fd = fd
        self.name = name
        self.pending = bytearray()
        self._inside_line_of: Optional[object] = None

    @property
    def full(self) -> bool:
        return len(self.pending) >= BACKLOG

    def add(self, source: object, prefix: bytes, text: bytes) -> None:
        """Queue text with the prefix on each line. Sources share no line."""
        if not text:
            return
        if self._inside_line_of is not source:
            self.end_line()
            self.pending += prefix
        self.pending += text[:-1].replace(b"\n", b"\n" + prefix) + text[-1:]
        self._inside_line_of = None if text.endswith(b"\n") else source

    def end_line(self) -> None:
        if self._inside_line_of is not None:
            self.pending += b"\n"
            self._inside_line_of = None

    def write(self) -> None:
        """Write as much as the reader takes now."""
        while self.pending and select.select([], [self.fd], [], 0)[1]:
            # A writable pipe takes this much at once, and keeps it together.
            piece = self.pending[:select.PIPE_BUF]
            piece = piece[:piece.rfind(b"\n") + 1] or piece
            try:
                with suppress(BlockingIOError):
                    del self.pending[:os.write(self.fd, piece)]
            except OSError as error:
                self.pending.clear()
                if isinstance(error, BrokenPipeError):
                    raise
                raise LabError(f"cannot write to {self.name}: "
                               f"{error.strerror}",
                               "redirect it elsewhere") from None


def sinks() -> dict[str, Sink]:
    """Return a sink for each channel. Channels to one file share a sink."""
    stdout = Sink(1, "stdout")
    return {"stdout": stdout, "stderr": stdout if os.path.sameopenfile(1, 2)
            else Sink(2, "stderr")}


def finish(open_sinks: Collection[Sink], limit: float) -> list[Sink]:
    """Write everything, until that time. Return the sinks that are behind."""
    while True:
        for sink in sorted(open_sinks, key=lambda sink: sink.fd):
            sink.end_line()
            sink.write()
        behind = [sink for sink in open_sinks if sink.pending]
        wait = limit - time.monotonic()
        if not behind or wait <= 0:
            return behind
        select.select([], [sink.fd for sink in behind], [], min(wait, 3600))


class Relay:
    """One guest's standard output or error, on its way to a sink.

    The guest's channels overtake each other, and QEMU drops what it still
    holds when it quits. So the guest ends this stream with a mark that the lab
    chose, and only that mark shows that everything has arrived.
    """

    def __init__(self, guest: int, sink: Sink, log: Optional[Path]) -> None:
        self._sink = sink
        self.complete = False
        self._prefix = b"[%d] " % guest
        self._log = log
        self._held = b""
        self._mark = b""

    def expect(self, mark: str) -> None:
        self._mark = f"{mark}\n".encode()

    def take(self, data: bytes) -> None:
        """Pass on the lines that data completes; no data is the end."""
        text = self._held + data
        if self._mark and text.endswith(self._mark):
            text, data = text.removesuffix(self._mark), b""
        end = text.rfind(b"\n") + 1
        if not data:
            self.complete = True
            end = len(text)
        elif len(text) - end > LONGEST_LINE:
            # The last bytes may be the beginning of the mark.
            end = len(text) - len(self._mark)
        text, self._held = text[:end], text[end:]
        self._sink.add(self, self._prefix, text)
        if self.complete and text:
            self._sink.end_line()
        if self._log and text:
            with self._log.open("ab") as log:
                log.write(text)
