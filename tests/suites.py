# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""What each suite of tests/run consists of.

Suites start in the order of this file, so the slow ones of each list come
first. Documentation/testing.md says how to add one.
"""

from dataclasses import replace

from runner.results import Expectations
from runner.step import (Family, Perftest, Pingpong, Place, Selection, Step,
                         Workload)
from runner.suite import (STORAGE_PACKAGES, ClusterSuite, CommandSuite,
                          PytestSuite, Suite, Tier, in_toolchain)
from runner.topology import (Adapter, DataPath, Driver, Kernel, Mode, Provider,
                             Topology)

Steps = tuple[Step, ...]
QUICK, LONG = Tier.QUICK, Tier.LONG
TERN, MAINLINE, RXE, SIW = Driver.TERN, Driver.MAINLINE, Driver.RXE, Driver.SIW

# Topologies

ROCE = Topology()
IWARP = Topology(mode=Mode.IWARP)
ROCE_WIRE = replace(ROCE, path=DataPath.WIRE)
IWARP_WIRE = replace(IWARP, path=DataPath.WIRE)
ROCE_DEBUG = replace(ROCE, kernel=Kernel.DEBUG)
IWARP_DEBUG = replace(IWARP, kernel=Kernel.DEBUG)
MINIMAL = replace(IWARP, adapter=Adapter.MINIMAL)
COMPAT = Topology(mode=Mode.COMPAT, adapter=Adapter.BASE)
COMPAT_STOCK = replace(COMPAT, provider=Provider.STOCK)
COMPAT_DEBUG = replace(COMPAT, kernel=Kernel.DEBUG)

# Selections, which keep the quick and the long run short

ALL = Selection()
IPV4 = Selection(family=Family.IPV4)
BETWEEN = Selection(place=Place.BETWEEN_HOSTS)
FEW = replace(BETWEEN, picks=1)
FEW_IPV4 = replace(FEW, family=Family.IPV4)
FEW_SMALL = replace(FEW, largest_size=262144)
# The cases that go beyond a limit are too slow for the debug kernel.
WITHIN_LIMITS = Selection(exclude="beyond")

# Groups of steps

# perftest fills its buffer before it accepts, and iWARP waits only 10 s.
IWARP_SIZES = (1, 4097, 262144)
# Unloading comes last on the debug kernel, so that kmemleak sees what is left.
UNLOAD = Step("unload.sh")


def steps(*selftests: str, selection: Selection = ALL) -> Steps:
    """Return steps that all guests run together."""
    return tuple(Step(selftest, selection) for selftest in selftests)


def on_guest(guest: int, *selftests: str, selection: Selection = ALL) -> Steps:
    """Return steps that one guest runs, while the others run their own."""
    return tuple(Step(selftest, selection, guest=guest)
                 for selftest in selftests)


def verbs(second_guest: int = 2, selection: Selection = ALL) -> Steps:
    return (*on_guest(1, "manual", "verbs_errors", selection=selection),
            *on_guest(second_guest, "verbs_data", "verbs_objects",
                      "verbs_provider", "completions", selection=selection))


def extended_verbs(selection: Selection = ALL) -> Steps:
    return (Step("verbs_memory", selection, guest=1),
            Step("verbs_queues", selection, guest=2),
            Step("verbs_transports", selection, guest=1))


def programs(selection: Selection) -> Steps:
    return steps("rping.sh", "ucmatose.sh", "pingpong.sh", "perftest.sh",
                 selection=selection)


def wire_programs(selection: Selection) -> Steps:
    return (*programs(selection), Step("mtus.sh", selection),
            Step("nvme.sh", IPV4))


def pingpongs(selection: Selection, *kinds: Pingpong) -> Step:
    return Step("pingpong.sh", selection, Workload(pingpongs=kinds))


def extended_pingpongs(selection: Selection) -> Step:
    return pingpongs(selection, Pingpong.UD, Pingpong.UC, Pingpong.SRQ)


def extended_programs(selection: Selection) -> Steps:
    """Return the programs for UD, UC and SRQs."""
    sends = (Perftest.SEND_BW, Perftest.SEND_LAT)
    workloads = (
        Workload(perftest_options=("-c", "UC"),
                 perftest_programs=(Perftest.WRITE_BW, Perftest.SEND_LAT)),
        Workload(perftest_options=("--use-srq",), perftest_programs=sends),
        Workload(perftest_options=("-c", "UD"), perftest_programs=sends,
                 sizes=(1, 1024)))
    return (extended_pingpongs(selection),
            *(Step("perftest.sh", selection, load) for load in workloads))


ADVERTISED = (Step("advertised", guest=1),
              Step("advertised_stock.sh", guest=2))
STORAGE = steps("nvme.sh", "nfs.sh", selection=IPV4)
IWARP_PROGRAMS = (
    Step("rping.sh", FEW),
    Step("rstream.sh", FEW_IPV4),
    Step("perftest.sh", FEW_IPV4, Workload(sizes=IWARP_SIZES)),
    Step("ucmatose.sh", FEW_IPV4, Workload(connections=1000)))
STANDARD_IWARP = (
    Step("iwarp_peers"),
    Step("rping.sh", BETWEEN),
    # siw's provider takes its 145th page for an error.
    Step("ucmatose.sh", BETWEEN, Workload(connections=20)),
    # siw has no atomics.
    Step("perftest.sh", BETWEEN, Workload(
        sizes=IWARP_SIZES,
        perftest_programs=(Perftest.WRITE_BW, Perftest.WRITE_LAT,
                           Perftest.READ_BW, Perftest.READ_LAT,
                           Perftest.SEND_BW, Perftest.SEND_LAT))),
    *steps("nvme.sh", "nfs.sh"))
APPLICATIONS = (
    *steps("ucx.sh", "libfabric.sh", "datagrams.sh"),
    pingpongs(ALL, Pingpong.XSRQ),
    *extended_programs(ALL),
    Step("rds.sh", workload=Workload(with_qperf=True)))
ERROR_PATHS = (
    *steps("unwinding", "faults", "refusals", "containment"),
    Step("races", workload=Workload(rounds=50)),
    Step("netdev.sh"),
    Step("probe.sh", workload=Workload(allocation_stride=100)),
    UNLOAD)
BASE_INTERFACE = (
    Step("rping.sh", FEW),
    Step("nvme.sh", IPV4),
    *verbs(), *ADVERTISED,
    *on_guest(1, "abi", "kernel_verbs.sh"))
UPGRADES = steps("upgrade_users.sh", "upgrade")
# Each program of perftest runs by hand and with rdma_cm, in both places.
COMPAT_PROGRAMS = (
    *steps("rping.sh", "ucmatose.sh", "pingpong.sh"),
    Step("perftest.sh", workload=Workload(sizes=(65537,), at_limits=True)),
    Step("nvme.sh"))
COMPAT_VERBS = (
    *on_guest(1, "compat_qps", "compat_packets", "abi", "endpoint.sh"),
    *verbs(), *ADVERTISED,
    *on_guest(2, "kernel_verbs.sh"))
SOAK = (
    Step("recovery.sh", workload=Workload(soak_seconds=1800),
         case_timeout_seconds=300),
    replace(UNLOAD, case_timeout_seconds=300))

# Suites that do not boot a cluster themselves

UNIT_TESTS = """
make -s -j"$(nproc)" unit-tests ternd
status=0
for test in build/unit/* 'tests/unit/ternd.sh build/ternd'; do
    echo "# selftest: ${test%% *}"
    CMOCKA_MESSAGE_OUTPUT=TAP $test || status=1
done
exit $status
"""

HOST_SUITES = (
    CommandSuite("unit", QUICK, in_toolchain(UNIT_TESTS)),
    CommandSuite("fuzz", QUICK, ("tests/fuzz/run", "-seed=1", "-runs=2000")),
    PytestSuite("runner", QUICK, "test_runner.py", kernels=()),
    PytestSuite("lab", QUICK, "test_lab.py",
                more_kernels_if_full=(Kernel.DEBUG,)),
    PytestSuite("lab-host", QUICK, "test_host.py"),
    PytestSuite("lab-output", QUICK, "test_output.py"),
    PytestSuite("lab-programs", QUICK, "test_programs.py"),
    PytestSuite("install", QUICK, "test_install.py"),
    PytestSuite("packages", LONG, "test_install.py",
                "test_the_packages_serve_a_host_and_leave_it_clean"),
    PytestSuite(
        "in-tree", LONG, "test_install.py",
        "test_the_driver_builds_in_a_kernel_tree_and_that_kernel_boots"),
    PytestSuite("warnings", LONG, "test_install.py",
                "test_each_kernel_builds_the_driver_without_a_warning"),
    PytestSuite("arm64", LONG, "test_install.py",
                "test_arm64_guests_run_rping_and_perftest"),
    PytestSuite("arm64-16k", LONG, "test_install.py",
                "test_guests_with_pages_of_16_kib_carry_traffic"),
    PytestSuite("kselftest", LONG, "test_install.py",
                "test_kselftest_runs_the_selftests_and_a_report_is_written"),
)

# The quick clusters. The long run repeats the first three on older kernels.

ROCE_SUITE = ClusterSuite("roce", QUICK, ROCE, (
    *programs(Selection(picks=1)),
    *steps("link.sh", "datagrams.sh"),
    *verbs(), *extended_verbs(), *ADVERTISED,
    Step("reload.sh", workload=Workload(rounds=5), guest=1),
    Step("observe.sh", guest=1),
    Step("abi", guest=2),
    *on_guest(2, "unprivileged.sh", "netdev.sh"),
    *STORAGE,
    Step("rds.sh", IPV4)))
FAULTS_SUITE = ClusterSuite("faults", QUICK, ROCE, (
    Step("faults", guest=1),
    *on_guest(2, "refusals", "containment", "unwinding"),
    Step("races", workload=Workload(rounds=5), guest=2),
    Step("upgrade", guest=2),
    Step("recovery.sh", Selection(faults=("reset",)),
         case_timeout_seconds=120)))
IWARP_SUITE = ClusterSuite("iwarp", QUICK, IWARP, (
    Step("link.sh"),
    *IWARP_PROGRAMS,
    Step("observe.sh", guest=1),
    Step("abi", guest=2),
    Step("unprivileged.sh", guest=2),
    *verbs(),
    Step("verbs_memory", guest=1),
    Step("verbs_queues", guest=2),
    *ADVERTISED,
    Step("netdev.sh", FEW_IPV4, guest=1),
    *STORAGE))

QUICK_CLUSTERS = (
    ClusterSuite("roce-debug", QUICK, replace(ROCE_DEBUG, guests=(TERN,)), (
        *steps("kernel_verbs.sh", "kunit.sh", "endpoint.sh", "verbs_memory",
               "verbs_queues"),
        Step("reload.sh", workload=Workload(rounds=1)),
        UNLOAD)),
    ClusterSuite("iwarp-debug", QUICK, replace(IWARP_DEBUG, guests=(TERN,)), (
        *steps("kernel_verbs.sh", "iwarp_cm"),
        Step("verbs_objects", WITHIN_LIMITS),
        Step("unwinding", Selection(exclude="commands")),
        UNLOAD)),
    ROCE_SUITE,
    FAULTS_SUITE,
    ClusterSuite("wire-loss", QUICK, Topology(loss_percent=5),
                 wire_programs(replace(FEW_SMALL, family=Family.IPV4))),
    IWARP_SUITE,
    ClusterSuite(
        "iwarp-siw", QUICK, replace(IWARP, guests=(TERN, SIW), loss_percent=2),
        (Step("iwarp_peers"),
         Step("rping.sh", FEW),
         Step("nvme.sh", Selection(family=Family.IPV6)))),
    ClusterSuite("minimal", QUICK, MINIMAL, (
        Step("rping.sh", FEW),
        Step("nvme.sh"),
        Step("verbs_errors", guest=1),
        *on_guest(2, "verbs_data", "verbs_objects"),
        *on_guest(1, "containment", "manual"),
        *ADVERTISED,
        *on_guest(1, "completions", "refusals"),
        *on_guest(2, "unprivileged.sh", "kernel_verbs.sh"),
        Step("iwarp_cm", Selection(exclude="thousand"), guest=1))),
    ClusterSuite("wire-tern-rxe", QUICK, Topology(guests=(TERN, RXE)),
                 (*wire_programs(FEW_SMALL), extended_pingpongs(FEW_IPV4))),
    ClusterSuite("wire-rxe-tern", QUICK, Topology(guests=(RXE, TERN)),
                 wire_programs(FEW_SMALL)),
    ClusterSuite("iwarp-tern-mainline", QUICK,
                 replace(IWARP, guests=(TERN, MAINLINE)),
                 (Step("answer_late.sh", guest=1), *IWARP_PROGRAMS)),
    ClusterSuite(
        "iwarp-mainline-tern", QUICK,
        replace(IWARP, guests=(MAINLINE, TERN), provider=Provider.STOCK),
        (*IWARP_PROGRAMS, Step("advertised", guest=2))),
    ClusterSuite(
        "roce-stock", QUICK,
        Topology(guests=(TERN, MAINLINE), provider=Provider.STOCK),
        (*programs(FEW),
         *on_guest(1, "verbs_errors", "verbs_objects", "advertised",
                   "completions"))),
    ClusterSuite(
        "roce-base", QUICK,
        Topology(guests=(TERN, MAINLINE), adapter=Adapter.BASE),
        (*programs(FEW),
         Step("provider_choice.sh", guest=1),
         Step("provider_choice.sh", guest=2),
         *on_guest(1, "advertised", "advertised_stock.sh", "kernel_verbs.sh",
                   "abi"),
         *verbs(second_guest=1))),
    ClusterSuite("compat", QUICK, COMPAT, (
        *programs(Selection(picks=1, largest_size=262144)),
        Step("nvme.sh"),
        *UPGRADES,
        *on_guest(1, "compat_qps", "compat_packets"),
        *on_guest(2, "observe.sh", "manual", "verbs_objects"),
        Step("compat_parameters.sh"))),
    ClusterSuite("wire", QUICK, ROCE_WIRE, (
        *verbs(), *extended_verbs(),
        Step("kernel_verbs.sh", guest=1),
        Step("endpoint.sh", guest=2),
        pingpongs(FEW_IPV4, Pingpong.XSRQ),
        *extended_programs(FEW_IPV4))),
    ClusterSuite("iommu", QUICK, Topology(iommu=True, adapters_per_guest=2), (
        Step("rping.sh", FEW_IPV4),
        Step("large_mr", guest=1),
        Step("rping.sh", FEW_IPV4, Workload(device="tern_1")),
        Step("nvme.sh", IPV4, Workload(device="tern_1")))),
    ClusterSuite("deaths", QUICK, Topology(guests=(TERN,) * 3),
                 steps("deaths.sh")),
    ClusterSuite("roce-four-guests", QUICK,
                 Topology(guests=(TERN, TERN, MAINLINE, MAINLINE)),
                 steps("all_to_all.sh")),
)

# The long clusters

APPLICATION_PACKAGES = (
    *STORAGE_PACKAGES, "rdma-core", "python3-pyverbs", "qperf", "ucx-utils",
    "openmpi-bin", "libopenmpi-dev", "libfabric-bin")


def on_kernel(suite: ClusterSuite, kernel: Kernel) -> ClusterSuite:
    return replace(suite, name=f"{suite.name}-{kernel.value}", tier=LONG,
                   topology=replace(suite.topology, kernel=kernel))


LONG_CLUSTERS = (
    ClusterSuite("soak-roce-debug", LONG, ROCE_DEBUG, SOAK),
    ClusterSuite("soak-iwarp-debug", LONG, IWARP_DEBUG, SOAK),
    ClusterSuite("errors-roce-debug", LONG,
                 replace(ROCE_DEBUG, guests=(TERN,), cpus=2), ERROR_PATHS),
    ClusterSuite("errors-iwarp-debug", LONG,
                 replace(IWARP_DEBUG, guests=(TERN,), cpus=2), ERROR_PATHS),
    ClusterSuite("minimal-debug", LONG,
                 replace(MINIMAL, kernel=Kernel.DEBUG, guests=(TERN,), cpus=2),
                 (*steps("races", "containment", "iwarp_cm"), UNLOAD)),
    ClusterSuite("users-roce-debug", LONG, ROCE_DEBUG, (
        *verbs(selection=WITHIN_LIMITS), *extended_verbs(WITHIN_LIMITS),
        *STORAGE, UNLOAD)),
    # RDS has a boot of its own, because its test turns two checks off.
    ClusterSuite("rds-debug", LONG, ROCE_DEBUG,
                 (Step("rds.sh", IPV4), UNLOAD)),
    ClusterSuite("users-iwarp-debug", LONG, IWARP_DEBUG,
                 (*verbs(selection=WITHIN_LIMITS), *STORAGE, UNLOAD)),
    ClusterSuite("errors-compat-debug", LONG,
                 replace(COMPAT_DEBUG, guests=(TERN,), cpus=2),
                 (Step("compat_namespaces"), *ERROR_PATHS)),
    ClusterSuite("users-compat-debug", LONG, COMPAT_DEBUG, (
        *programs(Selection(picks=2, largest_size=262144)),
        *STORAGE, *UPGRADES,
        *on_guest(1, "compat_qps", "compat_packets"),
        *on_guest(2, "kernel_verbs.sh"),
        Step("compat_parameters.sh"),
        UNLOAD)),
    *(ClusterSuite(f"compat-{name}", LONG, topology,
                   (*COMPAT_PROGRAMS, Step("nfs.sh"), *UPGRADES,
                    *COMPAT_VERBS))
      for name, topology in (
          ("base", COMPAT), ("stock", COMPAT_STOCK),
          ("extended", replace(COMPAT, adapter=Adapter.EXTENDED)),
          ("5.10", replace(COMPAT, kernel=Kernel.V5_10)),
          ("stock-5.10", replace(COMPAT_STOCK, kernel=Kernel.V5_10)))),
    ClusterSuite("compat-minimal", LONG,
                 replace(COMPAT, adapter=Adapter.MINIMAL),
                 (Step("rping.sh"), Step("pingpong.sh"), Step("nvme.sh"),
                  *COMPAT_VERBS)),
    ClusterSuite("compat-iommu", LONG,
                 replace(COMPAT, iommu=True, adapters_per_guest=2),
                 (Step("rping.sh"),
                  Step("rping.sh", workload=Workload(device="tern_1")),
                  Step("nvme.sh", workload=Workload(device="tern_1")))),
    ClusterSuite("recovery-compat", LONG, COMPAT,
                 steps("link.sh", "recovery.sh")),
    *(ClusterSuite(f"standard-{name}{'-loss' * bool(loss)}", LONG,
                   replace(IWARP_WIRE, guests=guests, loss_percent=loss),
                   STANDARD_IWARP)
      for name, guests in (("tern-siw", (TERN, SIW)),
                           ("siw-tern", (SIW, TERN)), ("tern", (TERN, TERN)))
      for loss in (0, 2)),
    ClusterSuite("standard-debug", LONG,
                 replace(IWARP_WIRE, kernel=Kernel.DEBUG),
                 (Step("iwarp_peers"), Step("rping.sh", BETWEEN),
                  Step("nvme.sh"), UNLOAD)),
    ClusterSuite("standard-deaths", LONG,
                 replace(IWARP_WIRE, guests=(TERN, SIW, TERN)),
                 steps("deaths.sh")),
    ClusterSuite("ternd-dies", LONG, Topology(guests=(TERN,) * 3),
                 (Step("deaths.sh", workload=Workload(kill_ternd=True)),)),
    ClusterSuite("recovery", LONG, ROCE, steps("recovery.sh")),
    ClusterSuite("recovery-iwarp", LONG, IWARP, steps("recovery.sh")),
    ClusterSuite("pyverbs", LONG, ROCE, steps("pyverbs.py"),
                 Expectations(least_passed=116), APPLICATION_PACKAGES),
    ClusterSuite("pyverbs-wire", LONG, ROCE_WIRE, steps("pyverbs.py"),
                 Expectations(least_passed=116), APPLICATION_PACKAGES),
    ClusterSuite("pyverbs-iwarp", LONG, IWARP,
                 steps("pyverbs.py", "libfabric.sh"),
                 Expectations(least_passed=31), APPLICATION_PACKAGES),
    ClusterSuite("pyverbs-compat", LONG, COMPAT, steps("pyverbs.py"),
                 Expectations(least_passed=53), APPLICATION_PACKAGES),
    ClusterSuite("applications", LONG, ROCE, APPLICATIONS,
                 packages=APPLICATION_PACKAGES),
    ClusterSuite("applications-wire", LONG, ROCE_WIRE, APPLICATIONS,
                 packages=APPLICATION_PACKAGES),
    ClusterSuite("mpi", LONG, Topology(guests=(TERN,) * 4), steps("mpi.sh"),
                 packages=APPLICATION_PACKAGES,
                 make_targets=("build/selftests/mpi_program",)),
    ClusterSuite("wide-tern-rxe", LONG, Topology(guests=(TERN, RXE)),
                 extended_programs(FEW_SMALL)),
    ClusterSuite("wide-rxe-tern", LONG, Topology(guests=(RXE, TERN)),
                 extended_programs(FEW_SMALL)),
    ClusterSuite("mainline", LONG,
                 Topology(guests=(MAINLINE, MAINLINE), adapter=Adapter.BASE),
                 programs(ALL)),
    ClusterSuite("iwarp-base", LONG,
                 replace(IWARP, guests=(TERN,), adapter=Adapter.BASE),
                 steps("manual", "verbs_data", "advertised",
                       "advertised_stock.sh", "kernel_verbs.sh")),
    ClusterSuite("roce-base-only", LONG, Topology(base_only_driver=True),
                 (Step("base_only.sh"), *BASE_INTERFACE)),
    ClusterSuite("iwarp-base-only", LONG,
                 replace(IWARP, adapter=Adapter.BASE, base_only_driver=True),
                 BASE_INTERFACE),
    ClusterSuite("limits", LONG, Topology(guests=(TERN,), memory_gib=7), tuple(
        Step(selftest, workload=Workload(at_limits=True),
             case_timeout_seconds=1800)
        for selftest in ("advertised", "advertised_stock.sh",
                         "kernel_verbs.sh"))),
    ClusterSuite("reload", LONG, Topology(guests=(TERN,)), steps("reload.sh")),
    ClusterSuite("connections-5.10", LONG,
                 replace(IWARP, kernel=Kernel.V5_10, guests=(TERN,)),
                 steps("iwarp_cm")),
    *(on_kernel(suite, Kernel.V5_10)
      for suite in (ROCE_SUITE, IWARP_SUITE, FAULTS_SUITE)),
    *(on_kernel(suite, kernel) for kernel in (Kernel.V6_1, Kernel.V6_12)
      for suite in (ROCE_SUITE, IWARP_SUITE)),
)

SUITES: tuple[Suite, ...] = (*HOST_SUITES, *QUICK_CLUSTERS, *LONG_CLUSTERS)
