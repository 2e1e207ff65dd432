# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""What a guest can ask of the lab: the commands ternctl and lab-link."""

import base64
import binascii
import os
from typing import Sequence

from .guest import Guest
from .ternd import Ternd

USAGE = 2


def _link(words: Sequence[str], asker: Guest, guests: Sequence[Guest],
          ternd: Ternd) -> tuple[int, bytes]:
    """Pull or plug a guest's cable: both its frames and its carrier."""
    names = {f"guest{guest.number}": guest for guest in guests}
    *name, state = [word.lower() for word in words] or [""]
    guest = names.get(name[0]) if name else asker
    if len(name) > 1 or not guest or state not in ("up", "down"):
        return USAGE, f"usage: lab-link [{'|'.join(names)}] up|down\n".encode()
    answer = ternd.control(["link", f"guest{guest.number}", state])
    guest.command_qemu("set_link", name="net", up=state == "up")
    return answer


def serve(line: bytes, asker: Guest, guests: Sequence[Guest],
          ternd: Ternd) -> None:
    """Answer a line of guest/ask: the caller, and its words in base64."""
    caller, _, encoded = line.partition(b" ")
    try:
        words = os.fsdecode(base64.b64decode(encoded)).split("\0")[:-1]
    except binascii.Error:
        words = []
    if words[:1] == ["ternctl"]:
        status, text = ternd.control(words[1:])
    else:
        status, text = _link(words[1:], asker, guests, ternd)
    asker.channels["ask"].send(
        b"%s %d %s\n" % (caller, status, base64.b64encode(text)))
