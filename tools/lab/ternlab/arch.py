# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The architectures of guests."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Arch:
    name: str                   # Debian's
    machine: str                # uname, GCC and QEMU use this name.
    kernel: str                 # This is the kernel's ARCH.
    image: str                  # This path is within a kernel tree.
    qemu_package: str

    @property
    def triplet(self) -> str:
        return f"{self.machine}-linux-gnu"


AMD64 = Arch("amd64", "x86_64", "x86", "arch/x86/boot/bzImage",
             "qemu-system-x86")
ARM64 = Arch("arm64", "aarch64", "arm64", "arch/arm64/boot/Image",
             "qemu-system-arm")
HOST = ARM64 if os.uname().machine == ARM64.machine else AMD64
BY_NAME = {arch.name: arch for arch in (HOST, AMD64, ARM64)}
