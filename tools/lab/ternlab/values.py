# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The values of the lab's options, from what users type."""

import argparse
import math
import os
import re
from pathlib import Path
from typing import Callable, Mapping, Optional, Sequence

from . import kernel

MIN_MEMORY_MIB = 256
LONGEST_SECONDS = 10**7
DRIVERS = ("tern", "mainline", "rxe", "siw")
# The manual and the field also use these names, here without their separators.
ALIASES = {"rocev2": "roce", "roce2": "roce", "erdma": "mainline",
           "rdmarxe": "rxe", "softroce": "rxe", "softiwarp": "siw",
           "x8664": "amd64", "x64": "amd64", "aarch64": "arm64"}
# A comma before three digits may be meant to group them, so it is refused.
NUMBER = r"[0-9]{0,15}(?:\.|,(?![0-9]{3}\b|[0-9]{3}[a-z]))?[0-9]{1,15}"
MEBIBYTES = {"": 1.0, "b": 2.0**-20, **{
    prefix + rest: 1024.0**power for power, prefix in enumerate("kmgt", -1)
    for rest in ("", "b", "i", "ib")}}
SECONDS = {name: seconds for seconds, names in (
    (0.001, "ms msec"), (1, "s sec secs second seconds"),
    (60, "m min mins minute minutes"), (3600, "h hr hrs hour hours"),
    (86400, "d day days")) for name in names.split()}


def _name(text: str) -> str:
    name = re.sub(r"[\s_-]", "", text.lower())
    return ALIASES.get(name, name)


def one_of(names: Sequence[str]) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if _name(text) not in names:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not one of {', '.join(names)}")
        return _name(text)
    return parse


def words(text: str) -> list[str]:
    return re.findall(r"[^,;\s]+", text.lower())


def count(largest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text) or \
                not 1 <= int(text) <= largest:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a number from 1 to {largest}")
        return int(text)
    return parse


def _amount(text: str, units: Mapping[str, float]) -> Optional[float]:
    """Return the value of a number that is followed by one of the units."""
    match = re.fullmatch(rf"\s*({NUMBER})\s*([a-z%]*)\s*", text.lower())
    if not match or match[2] not in units:
        return None
    return float(match[1].replace(",", ".")) * units[match[2]]


def mebibytes(text: str) -> int:
    size = _amount(text, MEBIBYTES)
    if size is None or size >= 2**23:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a size such as 512M or 2G")
    return math.ceil(size)


def seconds(text: str) -> float:
    """A bare number is in seconds. Parts with units add up, as in 1h30m."""
    parts = re.split(r"(?<=[a-z])\s*(?=[0-9])", text.lower())
    units = SECONDS if len(parts) > 1 else {"": 1, **SECONDS}
    amounts = [_amount(part, units) for part in parts]
    total = sum(filter(None, amounts))
    if None in amounts or not 0 < total <= LONGEST_SECONDS:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a time such as 90, 5m or 1h30m, above 0 and up "
            f"to {LONGEST_SECONDS // SECONDS['d']:g} days")
    return total


def memory(text: str) -> int:
    size = mebibytes(text)
    if size < MIN_MEMORY_MIB:
        raise argparse.ArgumentTypeError(
            f"{text!r} is less than the {MIN_MEMORY_MIB}M that a guest needs")
    return size


def percentage(text: str) -> float:
    percent = _amount(text.replace(",", "."), {"": 1, "%": 1})
    if percent is None or percent > 100:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a percentage from 0 to 100")
    return percent


def drivers(text: str) -> list[str]:
    return [*map(one_of(DRIVERS), words(text) or [text])]


def packages(text: str) -> list[str]:
    for name in words(text):
        if not re.fullmatch(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+]", name):
            raise argparse.ArgumentTypeError(
                f"{name!r} is not the name of a Debian package")
    return words(text)


def kernel_name(text: str) -> str:
    name = text.strip().lower()
    if name not in kernel.NAMES and text and _path(text).is_dir():
        return str(_path(text).resolve())
    name = re.sub(r"^(linux[ _-]?)?v?(?=[0-9])", "", name)
    if name not in kernel.NAMES:
        raise argparse.ArgumentTypeError(
            f"{text!r} is neither one of {', '.join(kernel.NAMES)} nor the "
            "folder of a kernel")
    return name


def interface(text: str) -> str:
    if not re.fullmatch(r"[^\s/:]{1,15}", text.strip()):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not the name of a network device")
    return text.strip()


def variable(text: str) -> tuple[str, str]:
    """A bare name takes its value from the host."""
    name, equals, value = text.partition("=")
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    if not equals and name not in os.environ:
        raise argparse.ArgumentTypeError(f"{name} is not set on the host")
    return name, value if equals else os.environ[name]


def _path(text: str) -> Path:
    """The shell leaves the tilde in --option=~/name alone."""
    return Path(os.path.expanduser(text)).absolute()


def folder(text: str) -> Path:
    if not text or not _path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder")
    return _path(text)


def new_folder(text: str) -> Path:
    if not text or os.path.lexists(_path(text)):
        folder(text)
    return _path(text)


def file(text: str) -> Path:
    if not _path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text!r} is not a file")
    return _path(text)


def new_file(text: str) -> Path:
    if _path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text!r} is not a name for a file")
    return _path(text)


def module(text: str) -> Path:
    if not text.endswith(".ko"):
        raise argparse.ArgumentTypeError(f"{text!r} does not end in .ko")
    return file(text)
