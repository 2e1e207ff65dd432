# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""What a guest can ask of the lab: ternctl, lab-link and lab-fault."""

import base64
import binascii
import os
from typing import Callable, Sequence

from . import qemu
from .guest import Guest
from .ternd import Ternd

USAGE = 2
Answer = tuple[int, bytes]


def _set_link(guest: Guest, ternd: Ternd, state: str) -> None:
    """Pull or plug a guest's cable: both its frames and its carrier."""
    ternd.control(["link", qemu.adapter_name(guest.number, 0), state])
    guest.command_qemu("set_link", name="net0", up=state == "up")


def _let_leave(guest: Guest, _ternd: Ternd) -> None:
    guest.may_leave = True


def _kill(guest: Guest, _ternd: Ternd) -> None:
    guest.may_leave = True
    guest.qemu.kill()


ACTIONS: dict[str, dict[str, Callable[[Guest, Ternd], None]]] = {
    "lab-link": {
        "up": lambda guest, ternd: _set_link(guest, ternd, "up"),
        "down": lambda guest, ternd: _set_link(guest, ternd, "down"),
    },
    "lab-fault": {
        "pci-error": lambda guest, _: guest.command_qemu(
            "human-monitor-command",
            **{"command-line": "pcie_aer_inject_error slot0 DLP"}),
        "leave": _let_leave,
        "kill": _kill,
        "kill-ternd": lambda _, ternd: ternd.kill(),
    },
}


def _act(program: str, words: Sequence[str], asker: Guest,
         guests: Sequence[Guest], ternd: Ternd) -> Answer:
    names = {f"guest{guest.number}": guest for guest in guests}
    actions = ACTIONS.get(program, {})
    *name, action = [word.strip().lower().replace("_", "-")
                     for word in words] or [""]
    guest = names.get(name[0]) if name else asker
    if len(name) > 1 or not guest or action not in actions:
        return USAGE, os.fsencode(f"usage: {program} [{'|'.join(names)}] "
                                  f"{'|'.join(actions)}\n")
    actions[action](guest, ternd)
    return 0, b""


def serve(line: bytes, asker: Guest, guests: Sequence[Guest],
          ternd: Ternd) -> None:
    """Answer a line of guest/ask: the caller, and its words in base64."""
    caller, _, encoded = line.partition(b" ")
    try:
        words = os.fsdecode(base64.b64decode(encoded)).split("\0")[:-1]
    except binascii.Error:
        words = []
    program, *words = words or [""]
    if program == "ternctl":
        status, text = ternd.control(words)
    else:
        status, text = _act(program, words, asker, guests, ternd)
    asker.channels["ask"].send(
        b"%s %d %s\n" % (caller, status, base64.b64encode(text)))
