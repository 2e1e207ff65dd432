# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Check that ternd and the driver include and call only downwards.

Usage: python3 tests/layers.py ternd|driver OBJECTS

OBJECTS is the folder with that program's object files. A file calls another
if its object needs a symbol that the other's defines, so a call through a
table of operations counts for the file that fills the table.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

LARGEST_CIRCLE = 4

Calls = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Program:
    """A program's sources, and its layers from the lowest to the highest.

    Each layer lists patterns for its files' names, which have no suffix.
    """

    sources: Path
    layers: dict[str, list[str]]

    def layer_of(self, name: str) -> str | None:
        return next((layer for layer, patterns in self.layers.items()
                     if any(fnmatch(name, each) for each in patterns)), None)

    def is_upwards(self, user: str, used: str) -> bool:
        order: list[str | None] = [None, *self.layers]
        return order.index(self.layer_of(used)) > \
            order.index(self.layer_of(user))


PROGRAMS = {
    "ternd": Program(Path("tools/ternd"), {
        layer: [f"{layer}/*"] for layer in (
            "base", "memory", "net", "proto", "verbs", "transport", "device",
            "host", "ctl")}),
    "driver": Program(Path("drivers/infiniband/hw/tern"), {
        "hardware": [
            "parameters",
            "tern", "caps", "ext_caps", "format", "ext_format", "protocol",
            "function", "counters", "conn_states", "trace", "ids", "ring",
            "mtt", "gated_work", "adapter", "cmdq", "eq", "failure"],
        "commands": ["cmd", "ext_cmd", "queue", "quarantine"],
        "verbs": [
            "verbs", "context", "pd", "xrcd", "mr", "ext_mr", "mw", "ah",
            "cq*", "ext_cq", "overrun", "poll", "srq", "wqe", "post", "flush",
            "qp*", "multicast", "methods", "restrack", "stats"],
        "protocols": ["transitions", "roce", "iwarp*", "mpa", "gsi*",
                      "reserved_ports", "compat_*"],
        "device": [
            "events", "watchdog", "netdev", "limits", "sysfs", "device",
            "ext_device", "instance"],
        "function": ["main"],
    }),
}


def name_of(path: Path, folder: Path) -> str:
    return str(path.relative_to(folder).with_suffix(""))


def symbols(path: Path, *options: str) -> list[str]:
    return subprocess.check_output(
        ["nm", "--extern-only", "--format=just-symbols", *options, path],
        text=True).split()


def read_calls(program: Program, objects: Path) -> Calls:
    """Map each file to the files that it calls, with one of the symbols."""
    names = [name_of(path, program.sources)
             for path in sorted(program.sources.rglob("*.c"))]
    homes = {symbol: name for name in names
             for symbol in symbols(objects / f"{name}.o", "--defined-only")}
    return {name: {homes[symbol]: symbol for symbol in
                   symbols(objects / f"{name}.o", "--undefined-only")
                   if symbol in homes} for name in names}


def reachable(calls: Calls, start: str) -> set[str]:
    found, pending = {start}, [start]
    while pending:
        new = calls[pending.pop()].keys() - found
        found |= new
        pending += new
    return found


def circles(calls: Calls) -> set[frozenset[str]]:
    reach = {name: reachable(calls, name) for name in calls}
    return {frozenset(other for other in reach[name] if name in reach[other])
            for name in calls}


def include_problems(program: Program) -> Iterator[str]:
    for path in sorted(program.sources.rglob("*.[ch]")):
        name = name_of(path, program.sources)
        if not program.layer_of(name):
            yield f"{path} belongs to no layer"
            continue
        for header in re.findall(r'^#include "(.+)\.h"', path.read_text(),
                                 re.MULTILINE):
            if program.is_upwards(name, header):
                yield f"{path} includes {header}.h from a higher layer"


def call_problems(program: Program, calls: Calls) -> Iterator[str]:
    for caller, callees in calls.items():
        for callee, symbol in callees.items():
            if program.is_upwards(caller, callee):
                yield f"{program.sources / caller}.c uses {symbol} from " \
                    f"{callee}.c, which is in a higher layer"
    for circle in circles(calls):
        if len(circle) > LARGEST_CIRCLE:
            yield f"{len(circle)} files of {program.sources} call each " \
                f"other in a circle: {' '.join(sorted(circle))}"


def main(name: str, objects: str) -> int:
    program = PROGRAMS[name]
    problems = [*include_problems(program),
                *call_problems(program, read_calls(program, Path(objects)))]
    for problem in problems:
        print(problem)
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
