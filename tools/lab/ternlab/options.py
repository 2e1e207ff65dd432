# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The lab's command line."""

import argparse
import re
from pathlib import Path
from typing import Callable, NoReturn, Sequence

from . import kernel
from .report import LabError

MAX_GUESTS = 32
MAX_ADAPTERS = 4
MAX_CPUS = 64
MIN_MEMORY_MIB = 256
DRIVERS = ("tern", "mainline", "rxe", "siw")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LabError(message, f"see '{self.prog} --help'")


def _word(text: str) -> str:
    return text.strip().lower()


def _words(text: str) -> list[str]:
    return re.findall(r"[^,;\s]+", text.lower())


def _count(largest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text) or \
                not 1 <= int(text) <= largest:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a number from 1 to {largest}")
        return int(text)
    return parse


def _mebibytes(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,7}(?:\.[0-9]+)?) *(?:([mg])(?:i?b)?)?",
                         text.strip().lower())
    if not match:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a size such as 512M or 2G")
    size = int(float(match[1]) * (1024 if match[2] == "g" else 1))
    if size < MIN_MEMORY_MIB:
        raise argparse.ArgumentTypeError(
            f"{text!r} is less than the {MIN_MEMORY_MIB}M that a guest needs")
    return size


def _percentage(text: str) -> float:
    match = re.fullmatch(r"([0-9]*[.,]?[0-9]+) *%?", text.strip())
    percent = float(match[1].replace(",", ".")) if match else -1
    if not 0 <= percent <= 100:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a percentage from 0 to 100")
    return percent


def _drivers(text: str) -> list[str]:
    for name in _words(text) or [text]:
        if name not in DRIVERS:
            raise argparse.ArgumentTypeError(
                f"{name!r} is not one of {', '.join(DRIVERS)}")
    return _words(text)


def _packages(text: str) -> list[str]:
    for name in _words(text):
        if not re.fullmatch(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+]", name):
            raise argparse.ArgumentTypeError(
                f"{name!r} is not the name of a Debian package")
    return _words(text)


def _choice(parser: argparse.ArgumentParser, option: str,
            values: Sequence[str], meaning: str) -> None:
    parser.add_argument(option, type=_word, choices=values, default=values[0],
                        help=f"{meaning} (default: {values[0]})")


def _add_root_options(parser: argparse.ArgumentParser) -> None:
    _choice(parser, "--kernel", list(kernel.BY_NAME), "the guests' kernel")
    parser.add_argument("--packages", type=_packages, action="extend",
                        default=[], metavar="LIST",
                        help="more Debian packages, separated by commas")


def _add_cluster_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--guests", type=_count(MAX_GUESTS), metavar="N",
                        help="how many guests (default: 2, or one for each "
                        "driver in a list)")
    parser.add_argument("--driver", type=_drivers, default=["tern"],
                        dest="drivers", metavar="LIST",
                        help=f"{', '.join(DRIVERS)}: one for all guests, or "
                        "a list with one for each (default: tern)")
    _choice(parser, "--mode", ["roce", "iwarp"], "the adapters' protocol")
    _choice(parser, "--adapter", ["extended", "base", "minimal"],
            "the adapters' level")
    parser.add_argument("--adapters", type=_count(MAX_ADAPTERS), default=1,
                        metavar="N",
                        help="adapters of each guest (default: 1)")
    parser.add_argument("--iommu", action="store_true",
                        help="put the adapters behind an IOMMU")
    _choice(parser, "--provider", ["tern", "stock"],
            "the libibverbs provider for tern's devices")
    parser.add_argument("--path", type=_word, choices=["direct", "wire"],
                        help="how requests travel (default: direct)")
    parser.add_argument("--loss", type=_percentage, metavar="PERCENT",
                        help="drop frames; implies --path wire")
    parser.add_argument("--pcap", type=Path, metavar="FILE",
                        help="record frames; implies --path wire")
    parser.add_argument("--uplink", metavar="TAP",
                        help="join the guests' network to this TAP device")
    parser.add_argument("--first-guest", type=_count(254 - MAX_GUESTS),
                        default=1, metavar="N",
                        help="number the guests from N, so that labs on one "
                        "network differ (default: 1)")
    parser.add_argument("--cpus", type=_count(MAX_CPUS), default=1,
                        metavar="N", help="CPUs of each guest (default: 1)")
    parser.add_argument("--memory", type=_mebibytes, default=1024,
                        metavar="SIZE",
                        help="memory of each guest (default: 1G)")
    parser.add_argument("--coverage", action="store_true",
                        help="record which lines of tern and ternd run")
    parser.add_argument("--timeout", type=_count(10**7), metavar="SECONDS",
                        help="limit for boot and command (default: none)")
    _add_root_options(parser)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="lab", description="RDMA clusters of QEMU guests.")
    actions = parser.add_subparsers(dest="action", required=True)

    def action(name: str, meaning: str, tail: str) -> argparse.ArgumentParser:
        return actions.add_parser(name, help=meaning, description=meaning,
                                  usage=f"lab {name} [options]{tail}",
                                  prog=f"lab {name}", allow_abbrev=False)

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
    options.path = options.path or ("wire" if needs_wire else "direct")
    if options.mode == "iwarp" and options.adapter != "extended" and (
            options.path == "wire" or options.uplink or
            "siw" in options.drivers):
        raise LabError(f"in iWARP mode the {options.adapter} adapter has only "
                       "the direct path", "use --adapter extended")
    if options.mode == "iwarp" and "rxe" in options.drivers:
        raise LabError("rxe speaks only RoCEv2", "use --mode roce")
    if options.mode == "roce" and "siw" in options.drivers:
        raise LabError("siw speaks only iWARP", "use --mode iwarp")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    options = _parser().parse_args(argv)
    if options.action != "shell":
        if options.command[:1] == ["--"]:
            del options.command[0]
        if not options.command:
            raise LabError("no command was given",
                           f"lab {options.action} -- COMMAND [ARG...]")
    if options.action != "build":
        _one_driver_for_each_guest(options)
        _choose_path(options)
    return options
