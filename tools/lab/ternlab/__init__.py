# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The lab: RDMA clusters of QEMU guests."""

from pathlib import Path

PROJECT = Path(__file__).resolve().parents[3]
# The first folder holds what runs inside the guests, and the second holds what
# runs inside the tool chain.
GUEST_FILES = Path(__file__).resolve().parents[1] / "guest"
SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"
NATIVE_SOURCES = Path(__file__).resolve().parents[1] / "native"
