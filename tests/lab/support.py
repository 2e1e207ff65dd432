# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""What the tests of the lab and of the packages share. They report in TAP."""

import importlib
import subprocess
import sys
import traceback
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
LAB = [sys.executable, str(PROJECT / "tools/lab/lab")]
ONE = ["--guests", "1", "--timeout", "600"]
TESTS = []
FULL_TESTS = []


class Skip(Exception):
    pass


def internal(name):
    """Return one of the lab's modules, for a test that needs no guest."""
    sys.path.append(str(PROJECT / "tools/lab"))
    return importlib.import_module(f"ternlab.{name}")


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


def main():
    names = [word for word in sys.argv[1:] if word != "--full"]
    tests = TESTS + (FULL_TESTS if names or "--full" in sys.argv else [])
    tests = [test for test in tests if not names or test.__name__ in names]
    failed = False
    print(f"TAP version 13\n1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        line = f"ok {number} {test.__name__.replace('_', ' ')}"
        try:
            test()
        except Skip as reason:
            line += f" # SKIP {reason}"
        except Exception:
            print("#", traceback.format_exc().replace("\n", "\n# "))
            line = f"not {line}"
            failed = True
        print(line, flush=True)
    return failed
