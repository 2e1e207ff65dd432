# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""One guest: its QEMU, its channels to the lab, and its kernel log."""

import json
import re
import socket
from contextlib import suppress
from pathlib import Path
from typing import Callable, Mapping, Optional

from .output import Relay
from .process import Process

# The boot script waits for "agent", so that port comes last.
CHANNELS = ("qmp", "terminal", "stdout", "stderr", "sync", "ask", "agent")
LONGEST_LINE = 1 << 16
SEND_SECONDS = 60
KERNEL_REPORT = re.compile(
    r"WARNING:|BUG:|kernel BUG at|Oops|Kernel panic|general protection fault|"
    r"blocked for more than \d+ seconds|UBSAN:|detected stalls? on CPU|"
    r"unreferenced object 0x|DMA-API: .*(?:device driver|exceeded)")


class Channel:
    """A stream from the guest, cut into lines."""

    def __init__(self) -> None:
        self.socket, self.far_end = socket.socketpair()
        self.socket.settimeout(SEND_SECONDS)
        self._partial = b""

    def send(self, data: bytes) -> None:
        # A guest that died is noticed by the end of its streams.
        with suppress(OSError):
            self.socket.sendall(data)

    def receive(self) -> bytes:
        try:
            return self.socket.recv(LONGEST_LINE)
        except ConnectionResetError:
            return b""

    def lines(self, data: bytes) -> list[bytes]:
        """Return the lines that data completes; no data is the end."""
        *lines, self._partial = (self._partial + data).split(b"\n")
        if self._partial and (not data or len(self._partial) >= LONGEST_LINE):
            lines.append(self._partial)
            self._partial = b""
        return lines


class Guest:
    def __init__(self, number: int, run: Path, relays: Mapping[str, Relay],
                 command: Callable[[Mapping[str, int]], list[str]]) -> None:
        self.number = number
        self.console = run / f"guest{number}.console.log"
        self.console.touch()
        self.channels = {name: Channel() for name in CHANNELS}
        self.relays = relays
        self.ready = False
        self.status: Optional[int] = None
        self.stopped = False
        self.may_leave = False
        self.sync_caller: Optional[bytes] = None

        fds = {name: channel.far_end.fileno()
               for name, channel in self.channels.items()}
        self.qemu = Process(command(fds), run / f"guest{number}.qemu.log",
                            list(fds.values()))
        for channel in self.channels.values():
            channel.far_end.close()
        self.command_qemu("qmp_capabilities")

    @property
    def left(self) -> bool:
        return self.may_leave and self.stopped

    @property
    def said_all(self) -> bool:
        return all(relay.complete for relay in self.relays.values())

    def tell(self, channel: str, line: str) -> None:
        self.channels[channel].send(f"{line}\n".encode())

    def command_qemu(self, command: str, **arguments: object) -> None:
        self.tell("qmp", json.dumps({"execute": command,
                                     "arguments": arguments}))

    def kernel_report(self) -> Optional[str]:
        """Return the first line of the kernel log that reports a bug."""
        with self.console.open(errors="replace") as log:
            return next((line.strip() for line in log
                         if KERNEL_REPORT.search(line)), None)
