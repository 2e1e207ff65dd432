# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The sandboxed processes of a run, none of which may outlive it."""

import json
import os
import select
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Optional, Sequence


class Process:
    """A sandbox command line, running in the background."""

    def __init__(self, argv: Sequence[str], log: Path,
                 fds: Sequence[int] = (),
                 stdout: Optional[int] = None) -> None:
        self.log = log
        info, info_writer = os.pipe()
        # A group of its own keeps Ctrl-C away. A session of its own would also
        # be scheduled apart, so that niceness had no effect.
        with log.open("wb") as out:
            self._sandbox = subprocess.Popen(
                [argv[0], "--info-fd", str(info_writer), *argv[1:]],
                stdin=subprocess.DEVNULL, stdout=stdout or out, stderr=out,
                pass_fds=(info_writer, *fds), preexec_fn=os.setpgrp, env={})
        os.close(info_writer)
        self._child: Optional[int] = None
        # A sandbox that fails at once has no child; its log says why.
        with open(info) as pipe, suppress(ValueError, ProcessLookupError):
            self._child = os.pidfd_open(json.load(pipe)["child-pid"])

    def _signal(self, number: int) -> None:
        if self._child is not None:
            with suppress(ProcessLookupError):
                signal.pidfd_send_signal(self._child, number)

    def wait(self, seconds: float) -> Optional[int]:
        """Return the exit status, or None if it still runs by then."""
        try:
            return self._sandbox.wait(seconds)
        except subprocess.TimeoutExpired:
            return None

    def terminate(self) -> None:
        self._signal(signal.SIGTERM)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)
        if self._child is not None:
            select.select([self._child], [], [])
            os.close(self._child)
            self._child = None
        self._sandbox.kill()
        self._sandbox.wait()
