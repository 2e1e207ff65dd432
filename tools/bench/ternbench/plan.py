# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""What is measured, and on which peers."""

LAB = "tools/lab/lab"
PACKAGES = "fio,ucx-utils"
SIZES = (64, 8192, 1 << 20)
LATENCY_SIZES = (8, *SIZES[1:])


def _perftest(messages: int, mebibytes: int) -> list[str]:
    """Return jobs that stop at so many messages, or at so many bytes."""
    def job(program: str, size: int, share: int = 1) -> str:
        count = min(messages, (mebibytes << 20) // size) // share
        return f"perftest:{program}:{size}:{max(count, 10)}"

    return [*(job("write_bw", size) for size in SIZES),
            job("read_bw", SIZES[-1]), job("read_lat", 8, 20),
            *(job("send_lat", size, 20) for size in LATENCY_SIZES)]


def _cluster(options: str, *jobs: str, script: str = "measure") -> list[str]:
    return [LAB, "run", *options.split(), "--packages", PACKAGES, "--memory",
            "2G", "--timeout", "1200", "--", f"tools/bench/{script}", *jobs]


def _both_drivers(mode: str, *turns: list[str]) -> list[str]:
    return _cluster(f"--mode {mode} --driver tern,mainline",
                    *map(",".join, turns), script="both-drivers")


def _guests(count: int) -> list[str]:
    return [LAB, "run", "--guests", str(count), "--memory", "512M",
            "--timeout", "1200", "--", "tools/bench/many-guests"]


_KERNEL_WORK = ["nvme:2", "cm_time:100", "own:qps:1000"]
# These are quick, and vary much from one start to the next.
_AGAIN = ["perftest:write_bw:1048576:20000", "perftest:read_bw:1048576:20000",
          "perftest:write_bw:64:300000", "perftest:send_lat:8:15000"]
_EMULATED = [*_perftest(4000, 10), "nvme:3"]
_COPYING = """
echo result memcpy $(build/bench/copy_rate)
while :; do :; done &
echo result memcpy_beside_spinner $(build/bench/copy_rate)
kill $!
"""

PEERS = {
    "host": [LAB, "build", "--", "sh", "-c", _COPYING],
    "both-drivers": _both_drivers("roce", _perftest(300000, 20000),
                                  *[_KERNEL_WORK + _AGAIN] * 2),
    "side-by-side": _cluster("--driver tern,mainline --adapters 2",
                             script="side-by-side"),
    "tern": _cluster("", *["own:stream:300"] * 3, "ucx:10000", "own:stalls:1",
                     "idle:2"),
    "rxe": _cluster("--driver rxe", *_EMULATED, "cm_time:50", "ucx:300"),
    # siw's provider cannot map the queues of many more.
    "siw": _cluster("--mode iwarp --driver siw", *_EMULATED,
                    "own:connections:20"),
    "both-drivers-iwarp": _both_drivers("iwarp",
                                        *[["own:connections:100"]] * 4),
    "tern-iwarp-wire": _cluster("--mode iwarp --path wire",
                                "perftest:write_bw:1048576:1000",
                                "perftest:send_lat:8:5000",
                                "own:connections:200"),
    "two-processes": ["unshare", "--map-root-user", "--net",
                      "tools/bench/two-processes", "own:stream:30",
                      "perftest:write_bw:1048576:1000"],
    "tern-loaded": _cluster("", "own:neighbour:50000", "own:crowd:1638",
                            "own:crowd:16384", "own:mrs:10000",
                            "own:mrs:100000"),
    "2-guests": _guests(2),
    "8-guests": _guests(8),
}
# These compare within themselves, and are slow, so one round has them.
ONCE = ("tern-loaded", "2-guests", "8-guests")
