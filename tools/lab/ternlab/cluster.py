# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The life of a cluster: boot, run, stop, and report what failed."""

import argparse
import os
import secrets
import select
import shlex
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Callable, Optional

from . import output, qemu, requests, terminal
from .guest import Guest
from .kernel import Kernel
from .report import LabError, say, tail
from .ternd import Ternd

BOOT_SECONDS = 120      # Every two guests add as much again.
STOP_SECONDS = 900      # The debug kernel scans for leaks first.
# When a run is cut short, the lab waits this long for the output that guests
# and ternd still hold, and for the reader of that output.
FLUSH_SECONDS = 10
READER_SECONDS = 2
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
        self._stopping = False
        self._sinks = output.sinks()
        self._deadline = time.monotonic() + (options.timeout or 1e9)
        self._ternd = Ternd(options, run)
        cleanup.callback(self._ternd.process.kill)
        self._ternd.await_start()

    def run(self, kernel: Kernel, guest_root: Path) -> int:
        """Boot, run and stop. Return the run's exit status."""
        try:
            try:
                self._boot(kernel, guest_root)
                if self._options.action == "shell":
                    self._run_shells()
                else:
                    self._run_command()
                self._quit()
            except TimedOut:
                self._cut_short()
                self._report_failures()
                self._say(f"the run took longer than {self._options.timeout:g}"
                          f" s\n  remedy: raise --timeout\n"
                          f"  logs: {self._run}")
                status = TIMED_OUT
            else:
                status = self._report_failures()
        except SystemExit:
            self._deadline = 0
            raise
        finally:
            self._kill_guests()
            self._ternd.end(FLUSH_SECONDS)
            delivered = self._deliver()
        return status if delivered else TIMED_OUT

    def _boot(self, kernel: Kernel, guest_root: Path) -> None:
        options = self._options
        for number in options.numbers:
            relays = {name: output.Relay(
                number, sink, self._run / f"guest{number}.{name}.log"
                if options.logs else None)
                for name, sink in self._sinks.items()}
            guest = Guest(number, self._run, relays, lambda fds: qemu.command(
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
            watched = [*filter(self._has_room, self._streams),
                       *[self._ternd.output] * (not self._ternd.killed),
                       *[0] * self._typing]
            behind = [sink.fd for sink in self._sinks.values() if sink.pending]
            wait = min(limit - now, self._deadline - now, 3600)
            for fd in select.select(watched, behind, [], wait)[0]:
                if fd == self._ternd.output:
                    raise self._ternd.error("ended")
                if fd in self._streams:
                    self._read(fd)
                elif self._terminal:
                    self._typing = self._terminal.forward_input()
            for sink in self._sinks.values():
                sink.write()
        return True

    def _has_room(self, fd: int) -> bool:
        """A slow reader holds up the command, but not the end of the run."""
        name = self._streams[fd][1]
        sink = self._sinks.get("stdout" if name == "terminal" else name)
        return self._stopping or not sink or not sink.full

    def _receive(self, fd: int) -> list[bytes]:
        """Pass output on. Of any other channel, return the new lines."""
        guest, name = self._streams[fd]
        data = guest.channels[name].receive()
        if not data:
            del self._streams[fd]
        if name in guest.relays:
            guest.relays[name].take(data)
        elif name != "terminal":
            return guest.channels[name].lines(data)
        elif self._terminal:
            self._terminal.show(guest, data)
        return []

    def _read(self, fd: int) -> None:
        guest, name = self._streams[fd]
        for line in self._receive(fd):
            self._take_line(guest, name, line)
        if not guest.stopped and not any(
                owner is guest for owner, _ in self._streams.values()):
            if not guest.may_leave:
                raise self._lost(guest)
            guest.stopped = True
            guest.status = guest.status or 0
        self._answer_sync()

    def _take_line(self, guest: Guest, channel: str, line: bytes) -> None:
        if channel == "sync":
            guest.sync_caller = line
        elif channel == "ask":
            requests.serve(line, guest, self._guests, self._ternd)
        elif channel == "agent":
            self._agent_said(guest, line)

    def _agent_said(self, guest: Guest, line: bytes) -> None:
        word, _, value = line.partition(b" ")
        if word == b"failed":
            raise LabError(f"guest {guest.number} "
                           f"{value.decode(errors='replace')}",
                           "read the log", guest.console)
        guest.ready |= word == b"ready"
        guest.stopped |= word == b"stopped"
        # A command that the lab has ended has no status of its own.
        if word == b"exit" and not self._stopping:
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

    def _run_command(self) -> None:
        self._tell_agents("go")
        self._serve(lambda: all(guest.status is not None
                                for guest in self._guests))
        self._end_commands()
        self._await_each(lambda guest: guest.stopped and guest.said_all,
                         "stop", STOP_SECONDS)

    def _run_shells(self) -> None:
        say(terminal.HELP)
        self._tell_agents("go")
        # What is typed before a shell has opened its terminal is lost.
        self._await_each(lambda guest: bool(select.select(
            [guest.channels["terminal"].socket], [], [], STOP_SECONDS)[0]),
            "start its shell", STOP_SECONDS)
        self._terminal = terminal.Terminal(self._guests, self._sinks["stdout"])
        self._typing = True
        with self._terminal.raw():
            self._serve(lambda: any(guest.status is not None
                                    for guest in self._guests))
        self._typing = False

    def _end_commands(self) -> None:
        """Have each guest kill its processes and mark its output's end."""
        if self._stopping:
            return
        self._stopping = True
        mark = secrets.token_hex()
        for guest in self._guests:
            for relay in guest.relays.values():
                relay.expect(mark)
        self._tell_agents(f"stop {mark}")

    def _quit(self) -> None:
        for guest in self._guests:
            guest.stopped = True
            guest.command_qemu("quit")
        self._serve(lambda: not self._streams, STOP_SECONDS)
        self._ternd.stop()

    def _cut_short(self) -> None:
        """Fetch the output that is still inside the guests, if they answer."""
        self._typing = False
        self._deadline = time.monotonic() + FLUSH_SECONDS
        if all(guest.ready for guest in self._guests):
            self._end_commands()
            with suppress(TimedOut, LabError):
                self._serve(lambda: all(guest.said_all
                                        for guest in self._guests))
        self._deadline = 0
        self._kill_guests()

    def _kill_guests(self) -> None:
        """Kill the guests, and keep their output with any unfinished line."""
        for guest in self._guests:
            guest.qemu.kill()
        while self._streams:
            self._receive(next(iter(self._streams)))

    def _deliver(self) -> bool:
        """Wait for the output's readers. Keep what they leave in a log."""
        limit = max(self._deadline, time.monotonic() + READER_SECONDS)
        left = output.finish(set(self._sinks.values()), limit)
        for sink in left:
            log = self._run / f"unread-{sink.name}.log"
            log.write_bytes(sink.pending)
            sink.pending.clear()
            self._say(f"the reader of {sink.name} did not take all of it in "
                      f"time\n  the rest: {log}")
        if left:
            self._sinks["stderr"].write()
        return not left

    def _say(self, text: str) -> None:
        """Queue a message behind the guests' output, without waiting."""
        self._sinks["stderr"].add(self, b"", os.fsencode(f"lab: {text}\n"))

    def _report_failures(self) -> int:
        """Say what went wrong, and return the run's exit status."""
        status = 0
        for guest in self._guests:
            if guest.status:
                self._say(f"the command ended with status {guest.status} in "
                          f"guest {guest.number}")
            report = guest.kernel_report()
            if report:
                self._say(f"the kernel of guest {guest.number} reported: "
                          f"{report}\n  log: {guest.console}")
            status = status or guest.status or int(bool(report))
        return status
