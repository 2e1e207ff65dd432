# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The life of a cluster: boot, run, stop, and the verdict."""

import argparse
import select
import shlex
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Callable, Optional

from . import qemu, requests, terminal
from .guest import Guest
from .kernel import Kernel
from .report import LabError, say, tail
from .ternd import Ternd

BOOT_SECONDS = 120      # and as much again for every two guests
STOP_SECONDS = 900      # the debug kernel scans for leaks first
TIMED_OUT = 124


class TimedOut(Exception):
    pass


class Cluster:
    def __init__(self, options: argparse.Namespace, run: Path,
                 cleanup: ExitStack) -> None:
        self._options = options
        self._run = run
        self._cleanup = cleanup
        self._guests: list[Guest] = []
        self._streams: dict[int, tuple[Guest, str]] = {}
        self._terminal: Optional[terminal.Terminal] = None
        self._typing = False
        self._deadline = time.monotonic() + (options.timeout or 1e9)
        self._ternd = Ternd(options, run)
        cleanup.callback(self._ternd.process.kill)
        self._ternd.await_start()

    def boot(self, kernel: Kernel, guest_root: Path) -> None:
        options = self._options
        for number in options.numbers:
            guest = Guest(number, self._run, lambda fds: qemu.command(
                guest=number, options=options, kernel=kernel,
                guest_root=guest_root, run=self._run, fds=fds))
            self._cleanup.callback(guest.qemu.kill)
            self._guests.append(guest)
            for name, channel in guest.channels.items():
                self._streams[channel.socket.fileno()] = (guest, name)
        self._await_each(lambda guest: guest.ready, "boot",
                         BOOT_SECONDS * (1 + options.guests // 2))
        for number in options.numbers if options.gdb else ():
            attach = f"target remote {self._run}/guest{number}.gdb"
            say(f"guest {number}: gdb -ex {shlex.quote(attach)} vmlinux")

    def _await_each(self, done: Callable[[Guest], bool], verb: str,
                    seconds: int) -> None:
        if not self._serve(lambda: all(map(done, self._guests)), seconds):
            late = next(guest for guest in self._guests if not done(guest))
            raise LabError(f"guest {late.number} did not {verb} within "
                           f"{seconds} s", "read the log; on a busy host, "
                           "try fewer guests", late.console)

    def _serve(self, done: Callable[[], bool], seconds: float = 1e9) -> bool:
        """Serve the channels until done. Return False after the seconds."""
        limit = time.monotonic() + seconds
        while not done():
            now = time.monotonic()
            if now >= self._deadline:
                raise TimedOut()
            if now >= limit:
                return False
            watched = [*self._streams,
                       *[self._ternd.output] * (not self._ternd.killed)]
            wait = min(limit - now, self._deadline - now, 3600)
            for fd in select.select(watched + [0] * self._typing, [], [],
                                    wait)[0]:
                if fd == self._ternd.output:
                    raise self._ternd.error("ended")
                if fd in self._streams:
                    self._read(fd)
                elif self._terminal:
                    self._typing = self._terminal.forward_input()
        return True

    def _read(self, fd: int) -> None:
        guest, name = self._streams[fd]
        data = guest.channels[name].receive()
        if not data:
            del self._streams[fd]
        if name != "terminal":
            for line in guest.channels[name].lines(data):
                self._take_line(guest, name, line)
        elif self._terminal:
            self._terminal.show(guest, data)
        if not guest.stopped and not any(
                owner is guest for owner, _ in self._streams.values()):
            if not guest.may_leave:
                raise self._lost(guest)
            guest.stopped = True
            guest.status = guest.status or 0
        self._answer_sync()

    def _take_line(self, guest: Guest, channel: str, line: bytes) -> None:
        if channel in ("stdout", "stderr"):
            out = getattr(sys, channel).buffer
            out.write(b"[%d] %s\n" % (guest.number, line))
            out.flush()
            if self._options.logs:
                with (self._run / f"guest{guest.number}.{channel}.log").open(
                        "ab") as log:
                    log.write(line + b"\n")
        elif channel == "sync":
            guest.sync_caller = line
        elif channel == "ask":
            requests.serve(line, guest, self._guests, self._ternd)
        elif channel == "agent":
            self._agent_said(guest, line)

    @staticmethod
    def _agent_said(guest: Guest, line: bytes) -> None:
        word, _, value = line.partition(b" ")
        if word == b"failed":
            raise LabError(f"guest {guest.number} "
                           f"{value.decode(errors='replace')}",
                           "read the log", guest.console)
        guest.ready |= word == b"ready"
        guest.stopped |= word == b"stopped"
        if word == b"exit":
            guest.status = int(value[:3]) if value.isdigit() else 255

    def _answer_sync(self) -> None:
        present = [guest for guest in self._guests if not guest.left]
        waiting = [guest for guest in present if guest.sync_caller]
        ended = [guest for guest in present if guest.status is not None]
        if not ended and len(waiting) < len(present):
            return
        problem = f"the command has ended in guest {ended[0].number}" \
            if ended else ""
        for guest in waiting:
            guest.channels["sync"].send(
                b"%s %s\n" % (guest.sync_caller, problem.encode()))
            guest.sync_caller = None

    @staticmethod
    def _lost(guest: Guest) -> LabError:
        if guest.qemu.wait(STOP_SECONDS):
            return LabError(f"QEMU of guest {guest.number} failed: "
                            f"{tail(guest.qemu.log)} ({guest.qemu.log})",
                            "fix the cause above", guest.console)
        what = "died" if guest.ready else "did not boot"
        return LabError(f"guest {guest.number} {what}: "
                        f"{guest.kernel_report() or tail(guest.console)}",
                        "read the log; if memory ran out, raise --memory",
                        guest.console)

    def _tell_agents(self, line: str) -> None:
        for guest in self._guests:
            guest.tell("agent", line)

    def run_command(self) -> None:
        self._tell_agents("go")
        self._serve(lambda: all(guest.status is not None
                                for guest in self._guests))

    def run_shells(self) -> None:
        say(terminal.HELP)
        self._tell_agents("go")
        # What is typed before a shell has opened its terminal is lost.
        self._await_each(lambda guest: bool(select.select(
            [guest.channels["terminal"].socket], [], [], STOP_SECONDS)[0]),
            "start its shell", STOP_SECONDS)
        self._terminal = terminal.Terminal(self._guests)
        self._typing = True
        with self._terminal.raw():
            self._serve(lambda: any(guest.status is not None
                                    for guest in self._guests))
        self._typing = False
        for guest in self._guests:
            guest.stopped = True

    def stop(self) -> None:
        self._tell_agents("stop")
        self._await_each(lambda guest: guest.stopped, "stop", STOP_SECONDS)
        for guest in self._guests:
            guest.command_qemu("quit")
        self._serve(lambda: not self._streams, STOP_SECONDS)
        self._ternd.stop()

    def verdict(self) -> int:
        """Say what went wrong, and return the run's exit status."""
        status = 0
        for guest in self._guests:
            if guest.status:
                say(f"the command ended with status {guest.status} in guest "
                    f"{guest.number}")
            report = guest.kernel_report()
            if report:
                say(f"the kernel of guest {guest.number} reported: {report}\n"
                    f"  log: {guest.console}")
            status = status or guest.status or int(bool(report))
        return status
