# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The run's ternd, and ternctl for it."""

import argparse
import os
import subprocess
from pathlib import Path
from typing import Sequence

from . import kernel, project, qemu, root, sandbox
from .process import Process
from .report import LabError, tail

ANSWER_SECONDS = 60
MINIMAL = ("blocks=2 gids=4 ahs=16 cq-depth=4096 rq-depth=1024 "
           "mr-size=2147483648 vectors=2 atomics=no multi-level-mtt=no "
           "extended-doorbells=no initialised=yes")


def _command(options: argparse.Namespace, run: Path) -> list[str]:
    # Compat mode is the driver's work, on the adapter's own dialect of iWARP.
    is_compat = options.mode == "compat"
    writable = {"/lab": run}
    argv = ["/lab/ternd", "--dir", "/lab", "--mtu", str(qemu.mtu(options)),
            "--mode", "iwarp" if is_compat else options.mode, "--level",
            "extended" if options.adapter == "extended" else "base",
            "--path", "direct" if is_compat else options.path,
            "--impair", f"loss={options.loss or 0:f}"]
    if options.pcap:
        writable["/frames.pcap"] = options.pcap
        argv += ["--pcap", "/frames.pcap"]
    if options.coverage:
        built = project.output(options, kernel.latest())
        writable[f"/src/{built}"] = project.folder() / built
    if options.uplink:
        argv += ["--uplink", options.uplink]
    for guest in options.numbers:
        argv += [f"--adapter={qemu.adapter_name(guest, i)}="
                 f"{qemu.mac(guest, i)}" for i in range(options.adapters)]
    if options.adapter == "minimal":
        argv += [f"--offer={setting}" for setting in MINIMAL.split()]
    return [*sandbox.prefix(root.base(), writable=writable, own_pids=False,
                            taps=bool(options.uplink)), *argv]


class Ternd:
    def __init__(self, options: argparse.Namespace, run: Path) -> None:
        self._run = run
        self.killed = False
        # After the one line that ternd prints, this is readable once it ends.
        self.output, writer = os.pipe()
        self.process = Process(_command(options, run), run / "ternd.log",
                               stdout=writer)
        os.close(writer)

    def error(self, what: str, remedy: str = "report this bug") -> LabError:
        return LabError(f"ternd {what}: {tail(self.process.log)}", remedy,
                        self.process.log)

    def await_start(self) -> None:
        if not os.read(self.output, 256):
            raise self.error("did not start", "fix the cause above")

    def kill(self) -> None:
        """End ternd as a crash would. The run goes on."""
        self.killed = True
        self.process.kill()

    def end(self, seconds: float) -> bool:
        """Let ternd complete its capture. Return whether it ended cleanly."""
        self.process.terminate()
        return self.process.wait(seconds) == 0

    def stop(self) -> None:
        if not self.killed and not self.end(ANSWER_SECONDS):
            raise self.error("did not end cleanly")

    def control(self, words: Sequence[str]) -> tuple[int, bytes]:
        """Run ternctl, and return its status and its output."""
        try:
            done = subprocess.run(
                [*sandbox.prefix(root.base(), readable={"/lab": self._run}),
                 "/lab/ternctl", "--dir", "/lab", *words],
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT, env={}, timeout=ANSWER_SECONDS)
        except subprocess.TimeoutExpired:
            raise self.error("did not answer ternctl") from None
        return done.returncode, done.stdout
