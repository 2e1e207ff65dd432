# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""What each suite of tests/run consists of."""

import os
import random
import re
import sys

LAB = "tools/lab/lab"
# Each run draws other random cases, unless it is told which to repeat.
SEED = os.environ.get("TERN_SEED", "").strip() or str(random.getrandbits(30))
PACKAGES = "fio,nfs-kernel-server"
LONG_PACKAGES = f"{PACKAGES},rdma-core,python3-pyverbs,qperf,ucx-utils," \
    "openmpi-bin,libopenmpi-dev,libfabric-bin"

PROGRAMS = "rping.sh ucmatose.sh pingpong.sh perftest.sh"
# perftest fills its buffer before it accepts, and iWARP waits only 10 s.
IWARP_SIZES = "TERN_SIZES=1,4097,262144"
IWARP_PROGRAMS = f"rping.sh TERN_FAMILIES=IPv4 {IWARP_SIZES} rstream.sh " \
    "perftest.sh TERN_CONNECTIONS=1000 ucmatose.sh"
WIRE_PROGRAMS = f"{PROGRAMS} mtus.sh TERN_FAMILIES=IPv4 nvme.sh"
VERBS = "1:manual 1:verbs_errors 2:verbs_data 2:verbs_objects " \
    "2:verbs_provider 2:completions"
WIDE_VERBS = "1:verbs_memory 2:verbs_queues 1:verbs_transports"
ADVERTISED = "1:advertised 2:advertised_stock.sh"
# These change settings for good, so they come last.
WIDE_PROGRAMS = "TERN_PINGPONGS=ud,uc,srq pingpong.sh " \
    "TERN_PERFTEST=-c,UC TERN_PROGRAMS=write_bw,send_lat perftest.sh " \
    "TERN_PERFTEST=--use-srq TERN_PROGRAMS=send_bw,send_lat perftest.sh " \
    "TERN_PERFTEST=-c,UD TERN_SIZES=1,1024 perftest.sh"
DEBUG = "--kernel debug"
STORAGE = "TERN_FAMILIES=IPv4 nvme.sh nfs.sh"
# Settings that keep "make test" short. The full run leaves them out.
FEW = "TERN_PLACES=between TERN_PICKS=1"
SMALL = f"{FEW} TERN_LARGEST=262144"
NARROWING = re.compile(r"TERN_(FAMILIES|PLACES|PICKS|EXCEPT|FAULTS|LARGEST)=")

# siw's provider takes its 145th page for an error, and siw has no atomics.
STANDARD_IWARP = f"iwarp_peers TERN_PLACES=between {IWARP_SIZES} rping.sh " \
    "TERN_CONNECTIONS=20 ucmatose.sh TERN_PROGRAMS=write_bw,write_lat," \
    "read_bw,read_lat,send_bw,send_lat perftest.sh nvme.sh nfs.sh"

MINIMAL = "--adapter minimal --mode iwarp"

# One boot for each: the lab's options, and the selftests. Long ones are first.
CLUSTERS = {
    "roce-debug": (f"{DEBUG} --guests 1",
                   "kernel_verbs.sh kunit.sh endpoint.sh verbs_memory "
                   "verbs_queues TERN_ROUNDS=1 reload.sh unload.sh"),
    "iwarp-debug": (f"{DEBUG} --guests 1 --mode iwarp",
                    "kernel_verbs.sh iwarp_cm TERN_EXCEPT=beyond "
                    "verbs_objects TERN_EXCEPT=commands unwinding unload.sh"),
    "roce": ("", f"TERN_PICKS=1 {PROGRAMS} link.sh datagrams.sh {VERBS} "
             f"{WIDE_VERBS} {ADVERTISED} "
             "TERN_ROUNDS=5 1:reload.sh 1:observe.sh "
             f"2:unprivileged.sh 2:netdev.sh {STORAGE} rds.sh"),
    "faults": ("", "1:faults 2:refusals 2:containment 2:unwinding "
               "TERN_ROUNDS=5 2:races "
               "TERN_CASE_SECONDS=120 TERN_FAULTS=reset recovery.sh"),
    "wire-loss": ("--loss 5", f"TERN_LOSSY=1 TERN_FAMILIES=IPv4 {SMALL} "
                  f"{WIRE_PROGRAMS}"),
    "iwarp": ("--mode iwarp", f"{FEW} link.sh {IWARP_PROGRAMS} 1:observe.sh "
              f"2:unprivileged.sh {VERBS} 1:verbs_memory 2:verbs_queues "
              f"{ADVERTISED} 1:netdev.sh {STORAGE}"),
    "iwarp-siw": ("--mode iwarp --driver tern,siw --loss 2",
                  f"iwarp_peers {FEW} rping.sh TERN_FAMILIES=IPv6 nvme.sh"),
    "minimal": (MINIMAL, f"TERN_MINIMAL=1 {FEW} rping.sh nvme.sh "
                "1:verbs_errors 2:verbs_data 2:verbs_objects 1:containment "
                f"1:manual {ADVERTISED} 1:completions 1:refusals "
                "2:unprivileged.sh 2:kernel_verbs.sh "
                "TERN_EXCEPT=thousand 1:iwarp_cm"),
    "wire-tern-rxe": ("--driver tern,rxe", f"{SMALL} {WIRE_PROGRAMS} "
                      "TERN_PINGPONGS=ud,uc,srq pingpong.sh"),
    "wire-rxe-tern": ("--driver rxe,tern", f"{SMALL} {WIRE_PROGRAMS}"),
    "iwarp-tern-mainline": ("--mode iwarp --driver tern,mainline",
                            f"1:answer_late.sh {FEW} {IWARP_PROGRAMS}"),
    "iwarp-mainline-tern": ("--mode iwarp --driver mainline,tern "
                            "--provider stock",
                            f"{FEW} {IWARP_PROGRAMS} 2:advertised"),
    "roce-stock": ("--driver tern,mainline --provider stock",
                   f"{FEW} {PROGRAMS} 1:verbs_errors 1:verbs_objects "
                   "1:advertised 1:completions"),
    "roce-base": ("--adapter base --driver tern,mainline",
                  f"{FEW} {PROGRAMS} 1:provider_choice.sh "
                  "2:provider_choice.sh 1:advertised 1:advertised_stock.sh "
                  "1:kernel_verbs.sh "
                  + VERBS.replace("2:", "1:")),
    "wire": ("--path wire", f"{VERBS} {WIDE_VERBS} 1:kernel_verbs.sh "
             f"2:endpoint.sh {FEW} TERN_FAMILIES=IPv4 TERN_PINGPONGS=xsrq "
             f"pingpong.sh {WIDE_PROGRAMS}"),
    "iommu": ("--iommu --adapters 2", f"{FEW} TERN_FAMILIES=IPv4 rping.sh "
              "1:large_mr TERN_DEV=tern_1 rping.sh nvme.sh"),
    "deaths": ("--guests 3", "deaths.sh"),
    "roce-four-guests": ("--driver tern,tern,mainline,mainline",
                         "all_to_all.sh"),
}

APPLICATIONS = "ucx.sh libfabric.sh datagrams.sh TERN_PINGPONGS=xsrq " \
    f"pingpong.sh {WIDE_PROGRAMS} TERN_QPERF=1 rds.sh"
ERROR_PATHS = "unwinding faults refusals containment TERN_ROUNDS=50 races " \
    "netdev.sh TERN_STRIDE=100 probe.sh unload.sh"
SOAK = "TERN_CASE_SECONDS=300 TERN_SOAK_SECONDS=1800 recovery.sh unload.sh"
LONG_CLUSTERS = {
    "soak-roce-debug": (DEBUG, SOAK),
    "soak-iwarp-debug": (f"{DEBUG} --mode iwarp", SOAK),
    "errors-roce-debug": (f"{DEBUG} --guests 1 --cpus 2", ERROR_PATHS),
    "errors-iwarp-debug": (f"{DEBUG} --guests 1 --cpus 2 --mode iwarp",
                           ERROR_PATHS),
    "minimal-debug": (f"{DEBUG} {MINIMAL} --cpus 2 --guests 1",
                      "TERN_MINIMAL=1 races containment iwarp_cm unload.sh"),
    "users-roce-debug": (DEBUG, f"TERN_EXCEPT=beyond {VERBS} {WIDE_VERBS} "
                         f"{STORAGE} rds.sh unload.sh"),
    "users-iwarp-debug": (f"{DEBUG} --mode iwarp", "TERN_EXCEPT=beyond "
                          f"{VERBS} {STORAGE} unload.sh"),
    **{f"standard-{drivers.replace(',', '-')}{'-loss' * bool(loss)}": (
        f"--mode iwarp --driver {drivers} --loss {loss}", STANDARD_IWARP)
       for drivers in ("tern,siw", "siw,tern", "tern") for loss in (0, 2)},
    "standard-debug": (f"{DEBUG} --mode iwarp --path wire", "iwarp_peers "
                       "TERN_PLACES=between rping.sh nvme.sh unload.sh"),
    "standard-deaths": ("--mode iwarp --path wire --driver tern,siw,tern",
                        "deaths.sh"),
    "ternd-dies": ("--guests 3", "TERN_KILL_TERND=1 deaths.sh"),
    "recovery": ("", "recovery.sh"),
    "recovery-iwarp": ("--mode iwarp", "recovery.sh"),
    "pyverbs": ("", "pyverbs.py"),
    "pyverbs-wire": ("--path wire", "pyverbs.py"),
    "pyverbs-iwarp": ("--mode iwarp", "pyverbs.py libfabric.sh"),
    "applications": ("", APPLICATIONS),
    "applications-wire": ("--path wire", APPLICATIONS),
    "mpi": ("--guests 4", "mpi.sh"),
    "wide-tern-rxe": ("--driver tern,rxe", f"{SMALL} {WIDE_PROGRAMS}"),
    "wide-rxe-tern": ("--driver rxe,tern", f"{SMALL} {WIDE_PROGRAMS}"),
    "mainline": ("--adapter base --driver mainline", PROGRAMS),
    "iwarp-base": ("--adapter base --mode iwarp --guests 1",
                   "manual verbs_data advertised advertised_stock.sh "
                   "kernel_verbs.sh"),
    "limits": ("--guests 1 --memory 7G",
               "TERN_FULL=1 TERN_CASE_SECONDS=1800 advertised "
               "advertised_stock.sh kernel_verbs.sh"),
    "reload": ("--guests 1", "reload.sh"),
    **{f"{name}-{kernel}": (f"--kernel {kernel} {CLUSTERS[name][0]}",
                            CLUSTERS[name][1])
       for kernel in ("5.10", "6.1", "6.12")
       for name in ("roce", "iwarp", *["faults"] * (kernel == "5.10"))},
}
LONG_INSTALLS = {
    "packages": "the_packages_serve_a_host_and_leave_it_clean",
    "in-tree": "the_driver_builds_in_a_kernel_tree_and_that_kernel_boots",
    "warnings": "each_kernel_builds_the_driver_without_a_warning",
    "arm64": "arm64_guests_run_rping_and_perftest",
    "kselftest": "kselftest_runs_the_selftests_and_a_report_is_written",
}
LONG = [*LONG_CLUSTERS, *LONG_INSTALLS]
WITH_APPLICATIONS = [name for name in LONG_CLUSTERS if re.match(
    "pyverbs|applications|mpi", name)]
# A suite must not turn green by skipping.
LEAST_PASSED = {"pyverbs": 116, "pyverbs-wire": 116, "pyverbs-iwarp": 31}


def kernel_of(name):
    words = {**CLUSTERS, **LONG_CLUSTERS}.get(name, [""])[0].split()
    return words[words.index("--kernel") + 1] if "--kernel" in words \
        else "latest"


def in_toolchain(script, *options):
    return [LAB, "build", *options, "--", "sh", "-ec", script]


def from_outside(topic, *words):
    return [sys.executable, "-B", f"tests/lab/test_{topic}.py", *words]


def cluster(name, full, more):
    options, tests = {**CLUSTERS, **LONG_CLUSTERS}[name]
    words = [word for word in tests.split()
             if not (full and NARROWING.match(word))]
    return [LAB, "run", *options.split(), *more, "--packages",
            LONG_PACKAGES if name in WITH_APPLICATIONS else PACKAGES,
            "--timeout",
            "2400" if name in CLUSTERS and not full else "20000",
            "--hugepages", "64M", "--", "build/selftests/run_selftests.sh",
            f"TERN_FULL={int(full)}", f"TERN_SEED={SEED}", *words]


def suites(full, lab_options=()):
    return {
        "unit": in_toolchain(
            'make -s -j"$(nproc)" unit-tests ternd; status=0; '
            "for test in build/unit/* 'tests/unit/ternd.sh build/ternd'; do "
            'echo "# selftest: ${test%% *}"; '
            "CMOCKA_MESSAGE_OUTPUT=TAP $test || status=1; done; exit $status"),
        "fuzz": ["tests/fuzz/run", "-seed=1", "-runs=2000"],
        "runner": from_outside("runner"),
        "lab": from_outside("lab", *["--full"] * full),
        "lab-host": from_outside("host"),
        "lab-output": from_outside("output"),
        "lab-programs": from_outside("programs"),
        "install": from_outside("install"),
        **{name: from_outside("install", test)
           for name, test in LONG_INSTALLS.items()},
        **{name: cluster(name, full, lab_options)
           for name in [*CLUSTERS, *LONG_CLUSTERS]},
    }
