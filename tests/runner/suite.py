# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The kinds of suite: how each is started, and how its results are read."""

import os
import random
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Optional, Sequence

from . import LAB, LOGS, PROJECT, junit, tap
from .results import Expectations, Results
from .step import Step
from .topology import Kernel, Topology

STORAGE_PACKAGES = ("fio", "nfs-kernel-server")
QUICK_TIMEOUT_SECONDS = 2400
LONG_TIMEOUT_SECONDS = 20000
# Every cluster has all of this, so a selftest that misses it has met a fault.
SKIPS_IN_NO_CLUSTER = (
    "is not installed", "is not built", "are needed", "no RDMA device",
    "no such RDMA device", "has no netdev", "has no IPv4 address",
    "has no NVMe", "has no NFS", "has no RDS", "only the lab",
    "TERN_DISRUPTIVE", "needs root")
# These reasons are true only with another adapter, driver or provider.
SKIPS_FOR_A_FEATURE = ("only the base interface", "not driven by tern",
                       "needs tern's provider")


class Tier(Enum):
    """The target that runs a suite: "make test" or "make test-long"."""

    QUICK = "quick"
    LONG = "long"


@dataclass(frozen=True)
class RunOptions:
    """The choices that hold for all suites of one run."""

    seed: str
    full: bool = False
    coverage: bool = False


def choose_seed() -> str:
    """Each run draws other random cases, unless TERN_SEED repeats some."""
    seed = os.environ.get("TERN_SEED", "").strip()
    if seed and not (seed.isascii() and seed.isdecimal()):
        raise ValueError(f"TERN_SEED must be a whole number, not {seed!r}")
    return seed or str(random.getrandbits(30))


def in_toolchain(script: str, *options: str) -> tuple[str, ...]:
    """Return a command that runs a shell script in the lab's tool chain."""
    return (LAB, "build", *options, "--", "sh", "-ec", script)


def _build_selftests(kernel: Kernel) -> tuple[str, ...]:
    return in_toolchain('make -s -j"$(nproc)" selftests test-modules '
                        f"MODULE_TREE=/src/build/test-modules/{kernel.value}",
                        "--kernel", kernel.value)


def _build_base_only_driver(topology: Topology) -> tuple[str, ...]:
    return in_toolchain(
        f'make -s -j"$(nproc)" BUILD={topology.base_only_folder} '
        "CONFIG_INFINIBAND_TERN_EXTENDED=n module",
        "--kernel", topology.kernel.value)


@dataclass(frozen=True)
class Suite(ABC):
    name: str
    tier: Tier

    @property
    def log(self) -> Path:
        return LOGS / f"{self.name}.log"

    @abstractmethod
    def command(self, options: RunOptions) -> Sequence[str]:
        """Return the command that runs the suite."""

    def builds(self, options: RunOptions) -> list[tuple[str, ...]]:
        """Return the commands that must have run before any suite starts."""
        return []

    def results(self, lines: Sequence[str], exit_status: int) -> Results:
        """Return the results, given the lines of the log."""
        return Expectations().check(tap.read(lines), exit_status)

    def remove_results(self) -> None:
        """Remove what an earlier run has left, so that it cannot count."""
        (PROJECT / self.log).unlink(missing_ok=True)


@dataclass(frozen=True)
class CommandSuite(Suite):
    """A command on the host that builds what it needs and prints TAP."""

    argv: tuple[str, ...]

    def command(self, options: RunOptions) -> Sequence[str]:
        return self.argv


@dataclass(frozen=True)
class PytestSuite(Suite):
    """A file of tests/lab, or one of its tests, in a pytest of its own."""

    file: str
    test: Optional[str] = None
    # The tests use the selftests and their modules on these kernels.
    kernels: tuple[Kernel, ...] = (Kernel.LATEST,)
    more_kernels_if_full: tuple[Kernel, ...] = ()

    @property
    def _junit_file(self) -> Path:
        return PROJECT / self.log.with_suffix(".junit")

    def command(self, options: RunOptions) -> Sequence[str]:
        path = f"tests/lab/{self.file}"
        markers = "not own_suite" + " and not full" * (not options.full)
        chosen = [f"{path}::{self.test}"] if self.test \
            else [path, "-m", markers]
        return [sys.executable, "-B", "tests/run", "--pytest", "--verbose",
                f"--junit-xml={self._junit_file}", *chosen]

    def builds(self, options: RunOptions) -> list[tuple[str, ...]]:
        return [_build_selftests(kernel) for kernel in
                self.kernels + self.more_kernels_if_full * options.full]

    def results(self, lines: Sequence[str], exit_status: int) -> Results:
        return Expectations().check(junit.read(self._junit_file), exit_status)

    def remove_results(self) -> None:
        super().remove_results()
        self._junit_file.unlink(missing_ok=True)


@dataclass(frozen=True)
class ClusterSuite(Suite):
    """Selftests that run one after the other in one boot of a cluster."""

    topology: Topology
    steps: tuple[Step, ...]
    expectations: Expectations = Expectations()
    packages: tuple[str, ...] = STORAGE_PACKAGES
    # These targets of the Makefile need the packages in order to build.
    make_targets: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # No guest would run such a step, and nothing would report that.
        for step in self.steps:
            if step.guest not in (None,
                                  *range(1, len(self.topology.guests) + 1)):
                raise ValueError(f"the suite {self.name} has no guest "
                                 f"{step.guest} for {step.selftest}")

    def command(self, options: RunOptions) -> Sequence[str]:
        quick = self.tier is Tier.QUICK and not options.full
        timeout = QUICK_TIMEOUT_SECONDS if quick else LONG_TIMEOUT_SECONDS
        common = {"TERN_SEED": options.seed, **self.topology.variables()}
        return [LAB, "run", *self.topology.lab_options(),
                *["--coverage"] * options.coverage,
                f"--packages={','.join(self.packages)}",
                f"--logs={LOGS / self.name}",
                f"--timeout={timeout}", "--hugepages=64M",
                "--", "build/selftests/run_selftests.sh",
                *(word for step in self.steps
                  for word in step.words(common, options.full))]

    def builds(self, options: RunOptions) -> list[tuple[str, ...]]:
        topology = self.topology
        return [_build_selftests(topology.kernel),
                *[_build_base_only_driver(topology)]
                * topology.base_only_driver,
                *(in_toolchain(f"make -s {target}",
                               "--packages", ",".join(self.packages))
                  for target in self.make_targets)]

    def results(self, lines: Sequence[str], exit_status: int) -> Results:
        forbidden = (self.expectations.forbidden_skips + SKIPS_IN_NO_CLUSTER
                     + SKIPS_FOR_A_FEATURE * self.topology.has_all_features)
        return replace(self.expectations, forbidden_skips=forbidden).check(
            tap.read(lines), exit_status)
