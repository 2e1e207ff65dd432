# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The cluster that a suite boots. The values are those of the lab."""

from dataclasses import dataclass
from enum import Enum
from typing import Optional


class Kernel(Enum):
    LATEST = "latest"
    DEBUG = "debug"
    V6_12 = "6.12"
    V6_1 = "6.1"
    V5_10 = "5.10"


class Mode(Enum):
    ROCE = "roce"
    IWARP = "iwarp"
    COMPAT = "compat"


class Adapter(Enum):
    EXTENDED = "extended"
    BASE = "base"
    MINIMAL = "minimal"


class Driver(Enum):
    TERN = "tern"
    MAINLINE = "mainline"
    RXE = "rxe"
    SIW = "siw"


class Provider(Enum):
    TERN = "tern"
    STOCK = "stock"


class DataPath(Enum):
    DIRECT = "direct"
    WIRE = "wire"


@dataclass(frozen=True)
class Topology:
    """The guests, their adapters, and the network between them."""

    # There is one guest for each driver in this list.
    guests: tuple[Driver, ...] = (Driver.TERN, Driver.TERN)
    kernel: Kernel = Kernel.LATEST
    mode: Mode = Mode.ROCE
    adapter: Adapter = Adapter.EXTENDED
    provider: Provider = Provider.TERN
    # tern is built without CONFIG_INFINIBAND_TERN_EXTENDED.
    base_only_driver: bool = False
    # Without a path, the lab takes the wire only if it has frames to drop.
    path: Optional[DataPath] = None
    loss_percent: int = 0
    adapters_per_guest: int = 1
    iommu: bool = False
    cpus: int = 1
    memory_gib: int = 1

    @property
    def has_all_features(self) -> bool:
        """Every guest has the extended adapter, tern and tern's provider."""
        return (self.adapter is Adapter.EXTENDED
                and set(self.guests) == {Driver.TERN}
                and not self.base_only_driver
                and self.provider is Provider.TERN)

    @property
    def base_only_folder(self) -> str:
        """The driver without the extended adapter's code is built here."""
        return f"build/base-only/{self.kernel.value}"

    def lab_options(self) -> list[str]:
        options = {
            "--driver": ",".join(driver.value for driver in self.guests),
            "--guests": len(self.guests),
            "--kernel": self.kernel.value,
            "--mode": self.mode.value,
            "--adapter": self.adapter.value,
            "--provider": self.provider.value,
            "--path": self.path and self.path.value,
            "--loss": self.loss_percent,
            "--adapters": self.adapters_per_guest,
            "--cpus": self.cpus,
            "--memory": f"{self.memory_gib}G",
            # This module takes the place of the one that the lab builds.
            "--module": self.base_only_driver
            and f"{self.base_only_folder}/tern.ko",
        }
        return [f"{name}={value}" for name, value in options.items()
                if value] + ["--iommu"] * self.iommu

    def variables(self) -> dict[str, bool]:
        """Return what selftests must know of the cluster and cannot see."""
        return {
            # In iWARP mode, the host's TCP repeats a lost last segment even
            # after the program has exited.
            "TERN_LOSSY": self.loss_percent > 0 and self.mode is Mode.ROCE,
            "TERN_MINIMAL": self.adapter is Adapter.MINIMAL,
            "TERN_EVIDENCE": self.adapter is not Adapter.EXTENDED,
        }
