# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""What the tests of the lab and of the packages share."""

import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
LAB = [sys.executable, str(PROJECT / "tools/lab/lab")]
ONE = ["--guests", "1", "--timeout", "600"]


def lab(*args, **options):
    return run(*LAB, *args, **options)


def start(*args, **options):
    return subprocess.Popen([*LAB, *args], stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, text=True, **options)


def expect(done, status, *texts):
    said = done.stdout + done.stderr
    assert done.returncode == status, (done.returncode, said)
    assert "Traceback" not in said, said
    for text in texts:
        assert text in said, (text, said)


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)
