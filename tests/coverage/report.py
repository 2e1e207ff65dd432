#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Print the line coverage that the runs of "lab --coverage" have gathered."""

import collections
import json
import re
import subprocess
from pathlib import Path

BUILDS = list(Path("build/lab").glob("*-coverage"))
FUNCTION = re.compile(r"([0-9a-f]+) <(.+)>:")
PLACE = re.compile(r".*/(drivers/infiniband/hw/tern/[^/]+\.c):(\d+)")
HOOK = re.compile(r"\s+([0-9a-f]+): R_X86_64_PLT32\s+__sanitizer_cov_trace_pc")


def output(*command):
    return subprocess.check_output(command, text=True)


def driver_lines(build):
    """Yield file, line and whether it ran. A hook starts each basic block."""
    visited = {line.split("/")[0] for log in build.glob("*.visits")
               for line in log.read_text(errors="replace").splitlines()}
    ran, place = False, None
    for text in output("objdump", "-dlr", build / "tern.ko").splitlines():
        if found := FUNCTION.match(text):
            start, function, ran = int(found[1], 16), found[2], False
        elif found := HOOK.match(text):
            ran = f"{function}+{int(found[1], 16) + 4 - start:#x}" in visited
        elif text.startswith("/"):
            place = PLACE.match(text)
        else:
            continue
        if place and not FUNCTION.match(text):
            yield place[1], place[2], ran


def model_lines(build):
    for notes in build.glob("objects/tools/ternd/**/*.gcno"):
        for file in json.loads(output("gcov", "-jt", notes))["files"]:
            if file["file"].endswith(".c"):
                for line in file["lines"]:
                    yield file["file"], line["line_number"], line["count"] > 0


def report(title, lines):
    files = collections.defaultdict(dict)
    for file, line, ran in lines:
        files[file][line] = files[file].get(line) or ran
    rows = [(file, list(seen.values())) for file, seen in files.items()]
    rows = [*sorted(rows), (title, sum((seen for _, seen in rows), []))]
    for name, seen in rows:
        print(f"{sum(seen) / max(len(seen), 1):6.1%} of {len(seen):5} {name}")


report("lines of the driver", (
    line for build in BUILDS if (build / "tern.ko").exists()
    for line in driver_lines(build)))
report("lines of the model", (
    line for build in BUILDS for line in model_lines(build)))
