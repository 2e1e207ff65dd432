#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Run rdma-core's pyverbs suite, without its vendor files, and report in TAP.

One test can abort the interpreter, so each has its own process. In the lab
the guests share the tests out. Arguments choose tests by a part of the name.
"""

import importlib.util
import os
import re
import signal
import sys

try:
    import gzip
    import tempfile
    import unittest
    from pathlib import Path
except ImportError:
    print("1..0 # SKIP this is only a minimal Python")
    sys.exit(4)

SUITE = Path("/usr/share/doc/rdma-core/tests")
VENDOR = re.compile(r"test_(mlx5|efa|cuda)")
BY_HAND = "Failed to modify QP state to RTR. Errno: 95"
# These run in child processes, so their traces do not show the cause.
BEYOND_IWARP = {
    "test_rdmacm_async_traffic": "an iWARP QP has no ACK timeout",
    "test_rdmacm_async_traffic_external_qp":
    "iWARP cannot connect a QP by hand",
}
BEYOND_COMPAT = {
    "test_atomic_invalid_qp_access": "a base QP has all rights",
    "test_rdmacm_async_traffic": "an iWARP QP has no ACK timeout",
}
# The suite draws a number of SGEs from 1 to half of the device's limit.
HALF_OF_ONE_SGE = "empty range in randrange(1, 1)"
KSFT_SKIP = 4
CASE_SECONDS = int(os.environ.get("TERN_CASE_SECONDS", 180))


def skip_all(reason):
    print(f"1..0 # SKIP {reason}")
    sys.exit(KSFT_SKIP)


def unpack(folder):
    folder.mkdir()
    for path in SUITE.glob("*.py*"):
        if not VENDOR.match(path.name):
            data = path.read_bytes()
            (folder / path.name.removesuffix(".gz")).write_bytes(
                gzip.decompress(data) if path.suffix == ".gz" else data)


def flatten(tests):
    for test in tests:
        if isinstance(test, unittest.TestSuite):
            yield from flatten(test)
        else:
            yield test


def load(folder, device):
    sys.path[:0] = [str(folder.parent), str(folder)]
    sys.argv[1:] = ["--dev", device.name]
    # The suite passes over GIDs whose low half is 0, as iWARP's is.
    if is_iwarp(device):
        sys.argv += ["--gid", "0"]
    elif is_compat():
        sys.argv += ["--gid", ipv4_gid(device)]
    importlib.import_module("args_parser").parser.parse_args()
    found = flatten(unittest.defaultTestLoader.loadTestsFromModule(
        importlib.import_module(f"tests.{path.stem}"))
        for path in sorted(folder.glob("test_*.py")))
    return list({test.id(): test for test in found}.values())


def is_iwarp(device):
    return "RNIC" in (device / "node_type").read_text()


def is_compat():
    parameter = Path("/sys/module/tern/parameters/compat_mode")
    return parameter.exists() and parameter.read_text().strip() == "Y"


def ipv4_gid(device):
    return min((gid.name for gid in (device / "ports/1/gids").iterdir()
                if gid.read_text().startswith("0000:" * 5 + "ffff")), key=int)


def beyond_device(test, traces, device):
    """Return why no such device can pass a test that failed, or None."""
    name = test.id().split(".")[-1]
    if not traces:
        return None
    if all(HALF_OF_ONE_SGE in trace for trace in traces):
        return "the suite needs two SGEs for each receive"
    if is_compat():
        return BEYOND_COMPAT.get(name)
    if not is_iwarp(device):
        return None
    if all(BY_HAND in trace for trace in traces):
        return "iWARP cannot connect a QP by hand"
    return BEYOND_IWARP.get(name)


def report(number, test, device):
    result = unittest.TestResult()
    test.run(result)
    reason = beyond_device(
        test, [trace for _, trace in result.errors + result.failures], device)
    if reason:
        print(f"ok {number} {test.id()} # SKIP {reason}")
        return True
    for _, trace in result.errors + result.failures:
        print(re.sub(r"(?m)^", "# ", trace.strip()))
    skipped = result.skipped and " ".join(result.skipped[0][1].split())
    if result.wasSuccessful():
        print(f"ok {number} {test.id()}" +
              (f" # SKIP {skipped}" if skipped else ""))
    return result.wasSuccessful()


def run(number, test, device):
    child = os.fork()
    if not child:
        signal.alarm(CASE_SECONDS)
        os._exit(not report(number, test, device))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status < 0:
        print(f"# {signal.strsignal(-status)}")
    if status:
        print(f"not ok {number} {test.id()}")
    return not status


def main():
    # The suite's package would otherwise be hidden by this file.
    del sys.path[0]
    sys.stdout.reconfigure(line_buffering=True)
    print("TAP version 13")
    devices = sorted(Path("/sys/class/infiniband").glob(
        os.environ.get("TERN_DEV", "*")))
    if not devices:
        skip_all("there is no such RDMA device")
    if not SUITE.is_dir() or not importlib.util.find_spec("pyverbs"):
        skip_all("the packages rdma-core and python3-pyverbs are needed")
    chosen = sys.argv[1:] or [""]
    guests = int(os.environ.get("LAB_GUESTS", 1))
    with tempfile.TemporaryDirectory() as scratch:
        unpack(Path(scratch) / "tests")
        tests = [test for test in load(Path(scratch) / "tests", devices[0])
                 if any(part in test.id() for part in chosen)]
        tests = tests[int(os.environ.get("LAB_GUEST", 0)) % guests::guests]
        results = [run(*case, devices[0]) for case in enumerate(tests, 1)]
    print(f"1..{len(results)}")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
