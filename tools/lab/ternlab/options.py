# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The lab's command line."""

import argparse
import os
import sys
from pathlib import Path
from typing import NoReturn, Sequence

from . import PROJECT, arch, kernel, values
from .report import LabError

MAX_GUESTS = 32
MAX_ADAPTERS = 4
MAX_CPUS = 64
PATHS = ("direct", "wire")
NAME = "tern-lab" if Path(sys.argv[0]).name == "tern-lab" else "lab"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LabError(message, f"see '{self.prog} --help'")


def _choice(parser: argparse.ArgumentParser, option: str,
            choices: Sequence[str], meaning: str) -> None:
    parser.add_argument(option, type=values.one_of(choices), choices=choices,
                        default=choices[0],
                        help=f"{meaning} (default: {choices[0]})")


def _add_root_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kernel", type=values.kernel_name, default="latest",
                        help=f"{', '.join(kernel.NAMES)}, or the folder in "
                        "which you built one (default: latest)")
    parser.add_argument("--arch", type=values.one_of([*arch.BY_NAME]),
                        choices=arch.BY_NAME, default=arch.HOST.name,
                        help="the guests' architecture (default: the host's)")
    parser.add_argument("--share", type=values.folder, action="append",
                        default=[], dest="shares", metavar="FOLDER",
                        help="one more folder of the host, at the same path")
    parser.add_argument("--env", type=values.variable, action="append",
                        default=[], dest="variables", metavar="NAME=VALUE",
                        help="one more variable; a bare NAME has the host's "
                        "value")
    parser.add_argument("--packages", type=values.packages, action="extend",
                        default=[], metavar="LIST",
                        help="more Debian packages, separated by commas")


def _add_program_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--root", type=values.folder, metavar="FOLDER",
                        help="run in this root or unpacked container image")
    parser.add_argument("--libraries-of", type=values.file, action="append",
                        default=[], dest="programs", metavar="PROGRAM",
                        help="bring the host's libraries that it needs, as "
                        "for the programs that COMMAND names")
    parser.add_argument("--hugepages", type=values.mebibytes, default=0,
                        metavar="SIZE",
                        help="memory of each guest to keep as huge pages")
    parser.add_argument("--results", type=values.new_folder, metavar="FOLDER",
                        help="a folder that guests write through to the host")
    parser.add_argument("--logs", type=values.new_folder, metavar="FOLDER",
                        help="keep each guest's output and kernel log there")
    parser.add_argument("--module", type=values.module, action="append",
                        default=[], dest="modules", metavar="FILE",
                        help="load this kernel module in every guest")
    parser.add_argument("--gdb", action="store_true",
                        help="let gdb attach to the guests' kernels")


def _add_cluster_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--guests", type=values.count(MAX_GUESTS),
                        metavar="N",
                        help="how many guests (default: 2, or one for each "
                        "driver in a list)")
    parser.add_argument("--driver", type=values.drivers, default=["tern"],
                        dest="drivers", metavar="LIST",
                        help=f"{', '.join(values.DRIVERS)}: one for all "
                        "guests, or a list with one for each (default: tern)")
    _choice(parser, "--mode", ["roce", "iwarp", "compat"],
            "the adapters' protocol, or iWARP with the driver's compat mode")
    _choice(parser, "--adapter", ["extended", "base", "minimal"],
            "the adapters' level")
    parser.add_argument("--adapters", type=values.count(MAX_ADAPTERS),
                        default=1, metavar="N",
                        help="adapters of each guest (default: 1)")
    parser.add_argument("--iommu", action="store_true",
                        help="put the adapters behind an IOMMU")
    _choice(parser, "--provider", ["tern", "stock"],
            "the libibverbs provider for tern's devices")
    parser.add_argument("--path", type=values.one_of(PATHS), choices=PATHS,
                        help="how requests travel (default: direct)")
    parser.add_argument("--loss", type=values.percentage, metavar="PERCENT",
                        help="drop frames; implies --path wire")
    parser.add_argument("--pcap", type=values.new_file, metavar="FILE",
                        help="record frames; implies --path wire")
    parser.add_argument("--uplink", type=values.interface, metavar="TAP",
                        help="join the guests' network to this TAP device")
    parser.add_argument("--first-guest", type=values.count(254 - MAX_GUESTS),
                        default=1, metavar="N",
                        help="number the guests from N, so that labs on one "
                        "network differ (default: 1)")
    parser.add_argument("--cpus", type=values.count(MAX_CPUS), default=1,
                        metavar="N", help="CPUs of each guest (default: 1)")
    parser.add_argument("--memory", type=values.memory, default=1024,
                        metavar="SIZE",
                        help="memory of each guest (default: 1G)")
    parser.add_argument("--coverage", action="store_true",
                        help="record which lines of tern and ternd run")
    parser.add_argument("--timeout", type=values.seconds, metavar="TIME",
                        help="limit for boot and command, such as 90 (seconds)"
                        " or 5m (default: none)")
    _add_program_options(parser)
    _add_root_options(parser)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog=NAME, description="RDMA clusters of QEMU guests.")
    parser.add_argument("--version", action="version", version=f"{NAME} "
                        + (PROJECT / "VERSION").read_text().strip())
    actions = parser.add_subparsers(dest="action", required=True)

    def action(name: str, meaning: str, tail: str) -> argparse.ArgumentParser:
        return actions.add_parser(name, help=meaning, description=meaning,
                                  usage=f"{NAME} {name} [options]{tail}",
                                  prog=f"{NAME} {name}", allow_abbrev=False)

    command = " -- COMMAND [ARG...]"
    run = action("run", "Run COMMAND as root in every guest.", command)
    shell = action("shell", "Open a shell in every guest.", "")
    build = action("build", "Run COMMAND in the guests' tool chain, on the "
                   "host, with this folder writable and KDIR set.", command)
    _add_cluster_options(run)
    _add_cluster_options(shell)
    _add_root_options(build)
    for taker in (run, build):
        taker.add_argument("command", nargs=argparse.REMAINDER,
                           help=argparse.SUPPRESS)
    return parser


def _one_driver_for_each_guest(options: argparse.Namespace) -> None:
    if len(options.drivers) == 1:
        options.drivers = options.drivers * (options.guests or 2)
    listed = len(options.drivers)
    if listed != (options.guests or min(listed, MAX_GUESTS)):
        raise LabError(f"--driver lists {listed} drivers for "
                       f"{options.guests or MAX_GUESTS} guests",
                       "give one driver, or one for each guest")
    options.guests = listed
    options.numbers = range(options.first_guest, options.first_guest + listed)


def _choose_path(options: argparse.Namespace) -> None:
    needs_wire = options.loss is not None or options.pcap
    if needs_wire and options.path == "direct":
        raise LabError("the direct path has no frames to drop or record",
                       "leave out --path direct")
    if options.mode == "compat" and options.path == "wire":
        raise LabError("compat mode has only the direct path",
                       "leave out --path wire")
    options.path = options.path or ("wire" if needs_wire else "direct")
    if options.mode == "iwarp" and options.adapter != "extended" and (
            options.path == "wire" or options.uplink or
            "siw" in options.drivers):
        raise LabError(f"in iWARP mode the {options.adapter} adapter has only "
                       "the direct path", "use --adapter extended")
    if options.mode == "compat" and (options.loss is not None or
                                     options.uplink):
        raise LabError("in compat mode only connection messages cross the "
                       "wire", "use --mode roce or --mode iwarp")
    if options.mode == "compat" and {"mainline", "siw"} & {*options.drivers}:
        raise LabError("neither the mainline driver nor siw has compat mode",
                       "use --driver tern")
    if options.mode == "iwarp" and "rxe" in options.drivers:
        raise LabError("rxe speaks only RoCEv2", "use --mode roce")
    if options.mode == "roce" and "siw" in options.drivers:
        raise LabError("siw speaks only iWARP", "use --mode iwarp")


def _check_machine(options: argparse.Namespace) -> None:
    if options.hugepages > options.memory - values.MIN_MEMORY_MIB:
        raise LabError(f"huge pages must leave a guest "
                       f"{values.MIN_MEMORY_MIB}M", "raise --memory")
    if options.arch != arch.AMD64 and (options.iommu or options.coverage):
        raise LabError("--iommu and --coverage need amd64 guests",
                       "leave them out")
    if kernel.PEERS.keys() & options.drivers and (
            options.arch != arch.HOST or
            options.kernel in kernel.SUITES.keys() - {"latest"}):
        raise LabError("the mainline driver and siw are built only for the "
                       "latest kernel of the host's architecture",
                       "leave out --kernel and --arch")


def _check_kernel(options: argparse.Namespace) -> None:
    if options.kernel == "debug" and (
            options.arch, arch.HOST) != (arch.AMD64, arch.AMD64):
        raise LabError("the debug kernel is for amd64 hosts and guests",
                       "choose another --kernel")
    if options.kernel == "16k" and options.arch != arch.ARM64:
        raise LabError("only arm64 has a kernel with pages of 16 KiB",
                       "add --arch arm64")
    if options.arch != arch.HOST and options.kernel in ("6.1", "5.10"):
        raise LabError(f"Debian's headers of {options.kernel} serve only the "
                       "host's architecture", "use --kernel 6.12 or latest")


def _resolve_paths(options: argparse.Namespace) -> None:
    """Follow the user's links now, before any guest can make one."""
    options.named_folders += filter(None, [options.results])
    for name in ("results", "logs", "pcap"):
        path = getattr(options, name)
        setattr(options, name, path and Path(os.path.realpath(path)))


def parse(argv: Sequence[str]) -> argparse.Namespace:
    options = _parser().parse_args(argv)
    options.arch = arch.BY_NAME[options.arch]
    _check_kernel(options)
    if options.action != "shell":
        if options.command[:1] == ["--"]:
            del options.command[0]
        if not options.command:
            raise LabError("no command was given",
                           f"{NAME} {options.action} -- COMMAND [ARG...]")
    options.named_folders = [*options.shares]
    if options.action != "build":
        _resolve_paths(options)
        _one_driver_for_each_guest(options)
        _choose_path(options)
        _check_machine(options)
    return options
