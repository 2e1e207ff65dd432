# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""One run of one selftest, and the TERN_* variables that it gets."""

from dataclasses import dataclass
from enum import Enum
from typing import Mapping, Optional


class Family(Enum):
    IPV4 = "IPv4"
    IPV6 = "IPv6"


class Place(Enum):
    BETWEEN_HOSTS = "between"
    WITHIN_HOST = "within"


class Pingpong(Enum):
    RC = "rc"
    UC = "uc"
    UD = "ud"
    SRQ = "srq"
    XSRQ = "xsrq"


class Perftest(Enum):
    WRITE_BW = "write_bw"
    WRITE_LAT = "write_lat"
    READ_BW = "read_bw"
    READ_LAT = "read_lat"
    SEND_BW = "send_bw"
    SEND_LAT = "send_lat"
    ATOMIC_BW = "atomic_bw"
    ATOMIC_LAT = "atomic_lat"


@dataclass(frozen=True)
class Selection:
    """The part of a selftest's cases that runs. The full run ignores this.

    A field that is left empty keeps the selftest's own default.
    """

    family: Optional[Family] = None
    place: Optional[Place] = None
    # perftest.sh runs this many cases of each program, up to this size.
    picks: Optional[int] = None
    largest_size: Optional[int] = None
    # A selftest in C leaves out the cases whose names contain this text.
    exclude: Optional[str] = None
    faults: tuple[str, ...] = ()

    def variables(self) -> dict[str, object]:
        return {"TERN_FAMILIES": self.family, "TERN_PLACES": self.place,
                "TERN_PICKS": self.picks, "TERN_LARGEST": self.largest_size,
                "TERN_EXCEPT": self.exclude, "TERN_FAULTS": self.faults}


@dataclass(frozen=True)
class Workload:
    """What a selftest's cases do, in the full run as in any other.

    A field that is left empty keeps the selftest's own default.
    """

    device: Optional[str] = None
    sizes: tuple[int, ...] = ()
    connections: Optional[int] = None
    rounds: Optional[int] = None
    pingpongs: tuple[Pingpong, ...] = ()
    perftest_programs: tuple[Perftest, ...] = ()
    perftest_options: tuple[str, ...] = ()
    # probe.sh fails only every Nth allocation of ib_core.
    allocation_stride: Optional[int] = None
    soak_seconds: Optional[int] = None
    # The counts and lengths go up to the advertised limits.
    at_limits: bool = False
    with_qperf: bool = False
    kill_ternd: bool = False

    def variables(self) -> dict[str, object]:
        return {"TERN_DEV": self.device, "TERN_SIZES": self.sizes,
                "TERN_CONNECTIONS": self.connections,
                "TERN_ROUNDS": self.rounds, "TERN_PINGPONGS": self.pingpongs,
                "TERN_PROGRAMS": self.perftest_programs,
                "TERN_PERFTEST": self.perftest_options,
                "TERN_STRIDE": self.allocation_stride,
                "TERN_SOAK_SECONDS": self.soak_seconds,
                "TERN_FULL": self.at_limits, "TERN_QPERF": self.with_qperf,
                "TERN_KILL_TERND": self.kill_ternd}


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_text, value))
    if isinstance(value, Enum):
        return str(value.value)
    return "1" if value is True else str(value)


def _is_set(value: object) -> bool:
    return value is not None and value is not False and value != ()


@dataclass(frozen=True)
class Step:
    """A selftest with its own settings. No other step inherits them."""

    selftest: str
    selection: Selection = Selection()
    workload: Workload = Workload()
    # Without a number, all guests wait for each other and run it together.
    guest: Optional[int] = None
    case_timeout_seconds: Optional[int] = None

    def words(self, common: Mapping[str, object], full: bool) -> list[str]:
        """Return the step as arguments of run_selftests.sh."""
        variables = {**common, **self.workload.variables(),
                     **({"TERN_FULL": True} if full
                        else self.selection.variables()),
                     "TERN_CASE_SECONDS": self.case_timeout_seconds}
        settings = [f"{name}={_text(value)}"
                    for name, value in variables.items() if _is_set(value)]
        prefix = "" if self.guest is None else f"{self.guest}:"
        return [*settings, prefix + self.selftest, "--"]
