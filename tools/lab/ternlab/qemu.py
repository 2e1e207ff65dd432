# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""QEMU's command line, and the choice between KVM and emulation."""

import argparse
import json
import os
import subprocess
from pathlib import Path
from typing import Mapping

from . import cache, kernel as kernels, root, sandbox
from .kernel import Kernel

TRIAL_SECONDS = 8
KERNEL_OPTIONS = ("console=ttyS0 loglevel=5 panic=-1 oops=panic net.ifnames=0 "
                  "mitigations=off no_timer_check cryptomgr.notests "
                  "init_on_alloc=0")
# Five levels of page tables only slow an emulated MMU down, and string
# instructions that claim to be fast are emulated a byte at a time.
EMULATED_CPU = "max,la57=off,erms=off,fsrm=off,fzrm=off,fsrs=off,fsrc=off"
SHARES = ("root", "stage", "modules", "work")


def mac(guest: int) -> str:
    return f"52:54:00:7e:00:{guest:02x}"


def _machine(kvm: bool, kernel_options: str) -> list[str]:
    return ["qemu-system-x86_64", "-nodefaults", "-display", "none",
            "-no-reboot", "-machine", "q35,sata=off,smbus=off,i8042=off",
            "-accel", "kvm" if kvm else "tcg",
            "-cpu", "host" if kvm else EMULATED_CPU,
            "-kernel", "/share/modules/vmlinuz", "-initrd", "/initramfs",
            "-append", f"{KERNEL_OPTIONS} {kernel_options}"]


def _boot_files(kernel: Kernel) -> dict[str, Path]:
    return {"/share/modules": kernel.modules,
            "/initramfs": kernels.initramfs(kernel)}


def kvm_works() -> bool:
    """Tell by a trial boot: /dev/kvm can open and still not run a kernel."""
    if not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return False
    kernel = kernels.latest()

    def trial(out: Path, log: Path) -> None:
        argv = [*sandbox.prefix(root.base(), readable=_boot_files(kernel)),
                *_machine(True, "lab_trial=1"), "-m", "256", "-serial",
                "stdio"]
        with log.open("wb") as console:
            try:
                subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=console,
                               stderr=console, timeout=TRIAL_SECONDS)
            except subprocess.TimeoutExpired:
                return
        if b"trial boot succeeded" in log.read_bytes():
            (out / "works").touch()

    machine = [os.uname().nodename, os.uname().release, kernel.key]
    return (cache.entry("kvm", machine, trial) / "works").exists()


def _channels(fds: Mapping[str, int]) -> list[str]:
    argv = ["-device", "virtio-serial-pci,max_ports=8"]
    for name, fd in fds.items():
        argv += ["-chardev", f"socket,id={name},fd={fd}"]
        if name == "qmp":
            argv += ["-qmp", "chardev:qmp"]
        elif name == "terminal":
            argv += ["-device", "virtconsole,chardev=terminal"]
        else:
            argv += ["-device", f"virtserialport,chardev={name},name={name}"]
    return argv


def _network(guest: int, with_adapter: bool) -> list[str]:
    sockets = f"/lab/guest{guest}"
    argv = ["-netdev", "stream,id=net,server=off,addr.type=unix,"
            f"addr.path={sockets}.net",
            "-device", f"virtio-net-pci,netdev=net,mac={mac(guest)},romfile=,"
            "speed=100000,duplex=full"]
    if with_adapter:
        argv += ["-device", json.dumps({
            "driver": "vfio-user-pci",
            "socket": {"type": "unix", "path": f"{sockets}.pci"}})]
    return argv


def command(*, guest: int, options: argparse.Namespace, kvm: bool,
            kernel: Kernel, guest_root: Path, run: Path,
            fds: Mapping[str, int]) -> list[str]:
    """Return the command line that runs one guest."""
    driver = options.drivers[options.numbers.index(guest)]
    shares = {"/share/root": guest_root, "/share/stage": run / "stage",
              "/share/work": Path.cwd(), **_boot_files(kernel)}
    argv = [*sandbox.prefix(root.base(), writable={"/lab": run},
                            readable=shares),
            *_machine(kvm, f"lab_guest={guest} lab_guests={options.guests} "
                      f"lab_driver={driver}"),
            "-smp", str(options.cpus), "-machine", "memory-backend=ram",
            "-object",
            f"memory-backend-memfd,id=ram,size={options.memory}M,share=on",
            "-serial", f"file:/lab/guest{guest}.console.log"]
    for name in SHARES:
        argv += ["-virtfs", f"local,path=/share/{name},mount_tag={name},"
                 "security_model=none,readonly=on,multidevs=remap"]
    return argv + _channels(fds) + _network(guest, driver != "rxe")
