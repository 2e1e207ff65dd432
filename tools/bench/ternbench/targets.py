# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The targets: ratios of figures from one run."""

from dataclasses import dataclass
from statistics import median
from typing import Optional

from . import Samples


@dataclass(frozen=True)
class Target:
    title: str
    figure: str             # PEER/MEASURE
    reference: str = ""     # of several, the smallest counts
    least: float = 0
    most: float = 0

    def ratio(self, samples: Samples) -> Optional[float]:
        """Return the ratio of the medians, if all were measured."""
        names = [name.split("/")
                 for name in f"{self.figure} {self.reference}".split()]
        found = [samples.get(peer, {}).get(measure) for peer, measure in names]
        medians = [median(values) for values in found if values]
        if len(medians) < len(names):
            return None
        return medians[0] / (min(medians[1:], default=1) or float("nan"))

    def goal(self) -> str:
        return f"≥ {self.least:g}" if self.least else f"≤ {self.most:g}"

    def is_met(self, ratio: float) -> bool:
        return ratio >= self.least if self.least else ratio <= self.most


def _to_mainline(title: str, measure: str, least: float = 0,
                 most: float = 0) -> Target:
    return Target(f"{title}, to mainline", f"tern/{measure}",
                  f"mainline/{measure}", least, most)


def _loaded(title: str, figure: str, reference: str, least: float = 0,
            most: float = 0) -> Target:
    return Target(title, f"tern-loaded/{figure}", f"tern-loaded/{reference}",
                  least, most)


# "No faster than the work" allows a quarter for noise and caches.
TARGETS = [
    Target("Write bandwidth, 1 MiB, to memcpy", "tern/write_bw_1048576",
           "host/memcpy", least=0.8),
    Target("Read bandwidth, 1 MiB, to memcpy", "tern/read_bw_1048576",
           "host/memcpy", least=0.8),
    Target("Write bandwidth of a writer that sleeps, to memcpy", "tern/stream",
           "host/memcpy", least=0.8),
    _to_mainline("Write rate, 64 bytes", "write_bw_64", least=3),
    _to_mainline("Read latency, 8 bytes", "read_lat_8", most=1 / 3),
    Target("Send latency, 8 bytes, to the better of rxe and siw",
           "tern/send_lat_8", "rxe/send_lat_8 siw/send_lat_8", most=0.05),
    Target("Send latency, 99th percentile to median", "tern/send_lat_8_p99",
           "tern/send_lat_8", most=5),
    Target("Two ternd processes to plain frames, perftest",
           "two-processes/write_bw_1048576", "two-processes/frame_rate",
           least=0.7),
    Target("The same with a writer that sleeps", "two-processes/stream",
           "two-processes/frame_rate", least=0.7),
    _loaded("Rate among 16,384 idle QPs, to alone", "crowded_16384",
            "alone_16384", least=0.9),
    _loaded("Latency beside a 1 GiB stream, to alone", "beside_stream",
            "undisturbed", most=10),
    _to_mainline("NVMe, 4 KiB random reads", "nvme_reads", least=1.3),
    _to_mainline("Connections, RoCEv2", "cmtime", least=1),
    _to_mainline("Connections, iWARP", "connections", least=1),
    _to_mainline("QP creation", "qps_1000", least=1),
    _to_mainline("Registering 1 GiB of huge pages", "register_huge_pages",
                 least=1),
    _to_mainline("Registering 1 GiB of small pages", "register_small_pages",
                 least=1),
    Target("ternd with idle guests, % of a core", "tern/idle_cpu", most=1),
    Target("ternd's KiB for each idle QP", "tern-loaded/qp_memory_16384",
           most=2),
    _loaded("QPs a second, 16,384 to 1,638", "qps_16384", "qps_1638",
            least=0.75),
    _loaded("Memory for each QP, 16,384 to 1,638", "qp_memory_16384",
            "qp_memory_1638", most=1.25),
    _loaded("MRs a second, 100,000 to 10,000", "mrs_100000", "mrs_10000",
            least=0.75),
    _loaded("Memory for each MR, 100,000 to 10,000", "mr_memory_100000",
            "mr_memory_10000", most=1.25),
    Target("ternd's time for each guest, 8 to 2", "8-guests/guest_cpu_8",
           "2-guests/guest_cpu_2", most=1.25),
    Target("ternd's memory for each guest, 8 to 2", "8-guests/guest_memory_8",
           "2-guests/guest_memory_2", most=1.25),
]
