# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Joining the user's terminal to one guest's shell at a time."""

import os
import shutil
import termios
import tty
from contextlib import contextmanager
from typing import Iterator, Sequence

from .guest import Guest
from .output import Sink

ESCAPE = b"\x1d"        # Ctrl-]
END_OF_FILE = b"\x04"
BACKLOG = 1 << 16
HELP = "Ctrl-] goes to the next guest; leaving a shell ends the run"


def shell_command() -> list[str]:
    size = shutil.get_terminal_size()
    return ["env", f"TERM={os.environ.get('TERM', 'dumb')}", "setsid", "-w",
            "sh", "-c", "exec <>/dev/hvc0 >&0 2>&0; "
            f"stty rows {size.lines} cols {size.columns}; "
            "printf '\\n'; exec bash -l"]


class Terminal:
    def __init__(self, guests: Sequence[Guest], screen: Sink) -> None:
        self._screen = screen
        self._guests = guests
        self._current = 0
        self._unseen = [b""] * len(guests)

    @contextmanager
    def raw(self) -> Iterator[None]:
        if not os.isatty(0):
            yield
            return
        saved = termios.tcgetattr(0)
        tty.setraw(0)
        try:
            yield
        finally:
            termios.tcsetattr(0, termios.TCSADRAIN, saved)

    def show(self, guest: Guest, data: bytes) -> None:
        index = self._guests.index(guest)
        if index == self._current:
            self._screen.add(self, b"", data)
        else:
            self._unseen[index] = (self._unseen[index] + data)[-BACKLOG:]

    def _next_guest(self) -> None:
        self._current = (self._current + 1) % len(self._guests)
        guest = self._guests[self._current]
        self.show(guest, f"\r\nlab: guest{guest.number}\r\n".encode() +
                  self._unseen[self._current])
        self._unseen[self._current] = b""

    def forward_input(self) -> bool:
        """Pass on what was typed. Return whether more may follow."""
        typed = os.read(0, 1024)
        for index, part in enumerate((typed or END_OF_FILE).split(ESCAPE)):
            if index:
                self._next_guest()
            self._guests[self._current].channels["terminal"].send(part)
        return bool(typed)
