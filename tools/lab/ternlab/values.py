# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The values of the lab's options, from what users type."""

import argparse
import os
import re
from pathlib import Path
from typing import Callable

from . import kernel

MIN_MEMORY_MIB = 256
DRIVERS = ("tern", "mainline", "rxe", "siw")
ARCH_ALIASES = {"x86_64": "amd64", "x86-64": "amd64", "aarch64": "arm64"}


def word(text: str) -> str:
    return text.strip().lower()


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


def mebibytes(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,7}(?:\.[0-9]+)?) *(?:([mg])(?:i?b)?)?",
                         text.strip().lower())
    if not match:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a size such as 512M or 2G")
    return int(float(match[1]) * (1024 if match[2] == "g" else 1))


def memory(text: str) -> int:
    size = mebibytes(text)
    if size < MIN_MEMORY_MIB:
        raise argparse.ArgumentTypeError(
            f"{text!r} is less than the {MIN_MEMORY_MIB}M that a guest needs")
    return size


def percentage(text: str) -> float:
    match = re.fullmatch(r"([0-9]*[.,]?[0-9]+) *%?", text.strip())
    percent = float(match[1].replace(",", ".")) if match else -1
    if not 0 <= percent <= 100:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a percentage from 0 to 100")
    return percent


def drivers(text: str) -> list[str]:
    for name in words(text) or [text]:
        if name not in DRIVERS:
            raise argparse.ArgumentTypeError(
                f"{name!r} is not one of {', '.join(DRIVERS)}")
    return words(text)


def packages(text: str) -> list[str]:
    for name in words(text):
        if not re.fullmatch(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+]", name):
            raise argparse.ArgumentTypeError(
                f"{name!r} is not the name of a Debian package")
    return words(text)


def arch_name(text: str) -> str:
    return ARCH_ALIASES.get(word(text), word(text))


def kernel_name(text: str) -> str:
    if word(text) in kernel.NAMES:
        return word(text)
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(
            f"{text!r} is neither one of {', '.join(kernel.NAMES)} nor the "
            "folder of a kernel")
    return str(Path(text).resolve())


def variable(text: str) -> str:
    """A bare name takes its value from the host."""
    name, equals, value = text.partition("=")
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    if not equals and name not in os.environ:
        raise argparse.ArgumentTypeError(f"{name} is not set on the host")
    return f"{name}={value if equals else os.environ[name]}"


def folder(text: str) -> Path:
    if not text or not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder")
    return Path(text)


def new_folder(text: str) -> Path:
    if not text or Path(text).exists():
        folder(text)
    return Path(text).resolve()


def file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text!r} is not a file")
    return Path(text)


def module(text: str) -> Path:
    if not text.endswith(".ko"):
        raise argparse.ArgumentTypeError(f"{text!r} does not end in .ko")
    return file(text)
