# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Measure tern and its peers in turns. The results go to build/bench."""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from . import Samples, report
from .plan import LAB, ONCE, PEERS
from .targets import TARGETS

RESULTS = Path("build/bench")
# A run that measures several peers names them.
RESULT = re.compile(r"^(?:\[\d+\] )?result (?:(\w+)/)?(\w+) ([0-9.e+-]+)$",
                    re.M)


def _output(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def _machine() -> dict[str, str]:
    guest = _output(LAB, "run", "--guests", "1", "--", "sh", "-c",
                    "uname -r; grep -m 1 'model name' /proc/cpuinfo")
    model = re.findall("model name.*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "host": f"{len(model)} cores of {model[0]}",
        "accelerator": "TCG" if "TCG" in guest else "KVM",
        "kernel": guest.split()[1],
        "qemu": _output(LAB, "build", "--", "qemu-system-x86_64",
                        "--version").splitlines()[0],
    }


def _measure(peer: str, samples: Samples) -> bool:
    run = subprocess.run(PEERS[peer], stdin=subprocess.DEVNULL, text=True,
                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    for named, measure, value in RESULT.findall(run.stdout):
        measures = samples.setdefault(named or peer, {})
        measures.setdefault(measure, []).append(float(value))
    if run.returncode:
        print(f"{run.stdout}{peer} failed", file=sys.stderr)
    return not run.returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, metavar="N",
                        help="how often each peer is measured (default: 3)")
    parser.add_argument("peers", nargs="*", type=str.lower, metavar="PEER",
                        help=f"some of: {', '.join(PEERS)}")
    options = parser.parse_args()
    for peer in set(options.peers) - set(PEERS):
        parser.error(f"there is no peer {peer!r}")
    os.chdir(Path(__file__).resolve().parents[3])
    if subprocess.call([LAB, "build", "--", "make", "-s", "bench-programs"]):
        return 1

    machine = _machine()
    samples: Samples = {}
    failures = 0
    for number in range(options.rounds):
        for peer in options.peers or PEERS:
            if number and peer in ONCE:
                continue
            print(f"round {number + 1}: {peer}", file=sys.stderr, flush=True)
            failures += not _measure(peer, samples)

    text = "\n".join([", ".join(machine.values()), "",
                      *report.tables(samples), ""])
    (RESULTS / "results.md").write_text(text)
    (RESULTS / "results.svg").write_text("\n".join(report.chart(samples)))
    (RESULTS / "results.json").write_text(json.dumps({
        "machine": machine, "samples": samples, "targets": {
            target.title: target.ratio(samples) for target in TARGETS}},
        indent=1))
    print(f"{text}\nThe tables, the JSON and the chart are in {RESULTS}.")
    return int(bool(failures))
