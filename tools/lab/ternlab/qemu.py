# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""QEMU's command line, and the choice between KVM and emulation."""

import argparse
import json
import os
import subprocess
from pathlib import Path
from typing import Mapping

from . import cache, folders, kernel as kernels, native, project, root, sandbox
from .arch import AMD64, HOST
from .kernel import Kernel

TRIAL_SECONDS = 8
KERNEL_OPTIONS = ("loglevel=5 panic=-1 oops=panic net.ifnames=0 nokaslr "
                  "mitigations=off no_timer_check cryptomgr.notests "
                  "init_on_alloc=0")
# ternd copies scattered pages a sixth slower than pieces of 64 KiB.
FOLIO_SIZES = "thp_anon=64K,2M:inherit"
# Five levels of page tables only slow an emulated MMU down, and string
# instructions that claim to be fast are emulated a byte at a time.
EMULATED_X86 = "max,la57=off,erms=off,fsrm=off,fzrm=off,fsrs=off,fsrc=off"
# Later Arm cores sign their pointers, which costs an emulator dearly.
EMULATED_ARM = "neoverse-n1"
# A guest that spins while it waits for ternd must not keep it from a core.
NICENESS = 5
SHARES = ("root", "stage", "modules", "folders")
HUGE_PAGE_MIB = 2


def mac(guest: int, index: int) -> str:
    return f"52:54:00:7e:{index:02x}:{guest:02x}"


def adapter_name(guest: int, index: int) -> str:
    return f"guest{guest}-{index + 1}" if index else f"guest{guest}"


def mtu(options: argparse.Namespace) -> int:
    return 1500 if options.adapter == "minimal" else 9000


def _machine(kernel: Kernel, kvm: bool, kernel_options: str) -> list[str]:
    board, cpu, console = (
        ("q35,sata=off,smbus=off,i8042=off", EMULATED_X86, "ttyS0")
        if kernel.arch == AMD64 else
        ("virt,gic-version=3", EMULATED_ARM, "ttyAMA0"))
    if kernel.arch == AMD64 and not kvm:
        # Left to itself the kernel times its TSC against the PIT, which fails
        # when the host is busy. Under KVM, kvmclock tells it the rate.
        kernel_options += f" tsc_early_khz={native.tsc_khz()}"
    return [f"qemu-system-{kernel.arch.machine}", "-nodefaults", "-display",
            "none", "-no-reboot", "-machine", board,
            "-accel", "kvm" if kvm else "tcg", "-cpu", "host" if kvm else cpu,
            "-kernel", "/share/modules/vmlinuz", "-initrd", "/initramfs",
            "-append", f"console={console} {KERNEL_OPTIONS} {kernel_options}"]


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
                *_machine(kernel, True, "lab_trial=1"), "-m", "256",
                "-serial", "stdio"]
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


def set_up(options: argparse.Namespace, kernel: Kernel) -> None:
    """Fill the cache now, because set-up does not count towards --timeout."""
    kernels.initramfs(kernel)
    kvm_works()
    native.tsc_khz()
    if options.results:
        native.confinement()


def _slot(name: str, number: int) -> list[str]:
    return ["-device", f"pcie-root-port,id={name},chassis={number},"
            "io-reserve=0"]


def _services(fds: Mapping[str, int], results: bool) -> list[str]:
    """The guest's files and channels, which must outlast its suspends."""
    def place(function: int) -> str:
        return f"bus=services,addr=0.{function},multifunction=on," \
            "x-pcie-pm-no-soft-reset=on"

    argv = _slot("services", 0)
    for function, name in enumerate([*SHARES, *["results"] * results], 1):
        argv += ["-fsdev", f"local,id={name},path=/share/{name},"
                 "security_model=none,multidevs=remap,"
                 f"readonly={'on' if name in SHARES else 'off'}",
                 "-device", f"virtio-9p-pci,fsdev={name},mount_tag={name},"
                 f"{place(function)}"]
    argv += ["-device", f"virtio-serial-pci,max_ports=8,{place(0)}"]
    for name, fd in fds.items():
        argv += ["-chardev", f"socket,id={name},fd={fd}"]
        if name == "qmp":
            argv += ["-qmp", "chardev:qmp"]
        elif name == "terminal":
            argv += ["-device", "virtconsole,chardev=terminal"]
        else:
            argv += ["-device", f"virtserialport,chardev={name},name={name}"]
    return argv


def _network(guest: int, index: int, with_adapter: bool) -> list[str]:
    sockets = f"/lab/{adapter_name(guest, index)}"
    argv = ["-netdev", f"stream,id=net{index},server=off,addr.type=unix,"
            f"addr.path={sockets}.net",
            "-device", f"virtio-net-pci,netdev=net{index},romfile=,"
            f"mac={mac(guest, index)},speed=100000,duplex=full"]
    if with_adapter:
        argv += [*_slot(f"slot{index}", index + 1), "-device", json.dumps({
            "driver": "vfio-user-pci", "bus": f"slot{index}",
            "socket": {"type": "unix", "path": f"{sockets}.pci"}})]
    return argv


def _enter(options: argparse.Namespace, kernel: Kernel, guest_root: Path,
           run: Path) -> list[str]:
    readable = {"/share/root": guest_root, "/share/stage": run / "stage",
                **{f"/share/folders/{name}": path
                   for name, path in folders.exports(options).items()},
                **_boot_files(kernel)}
    writable = {"/lab": run}
    variables = {}
    if options.results:
        writable["/share/results"] = options.results
        readable["/confine.so"] = native.confinement()
        variables = {"LD_PRELOAD": "/confine.so",
                     "LAB_RESULTS": str(options.results)}
    if options.coverage:
        writable["/coverage"] = project.folder() / project.output(options,
                                                                  kernel)
    return sandbox.prefix(kernel.tools, writable=writable, readable=readable,
                          variables=variables)


def command(*, guest: int, options: argparse.Namespace, kernel: Kernel,
            guest_root: Path, run: Path, fds: Mapping[str, int]) -> list[str]:
    """Return the command line that runs one guest."""
    driver = options.drivers[options.numbers.index(guest)]
    argv = [*_enter(options, kernel, guest_root, run),
            "nice", "-n", str(NICENESS),
            *_machine(kernel, kernel.arch == HOST and kvm_works(),
                      f"lab_guest={guest} lab_guests={options.guests} "
                      f"lab_driver={driver} lab_mtu={mtu(options)} "
                      f"lab_level={options.adapter} "
                      + "tern.compat_mode=Y " * (options.mode == "compat") +
                      f"lab_adapters={options.adapters} intel_iommu=on "
                      f"{FOLIO_SIZES} "
                      f"hugepages={-(-options.hugepages // HUGE_PAGE_MIB)}"),
            "-smp", str(options.cpus), "-machine", "memory-backend=ram",
            "-object",
            f"memory-backend-memfd,id=ram,size={options.memory}M,share=on",
            "-serial", f"file:/lab/guest{guest}.console.log"]
    if options.coverage:
        argv += ["-debugcon", f"file:/coverage/{run.name}-{guest}.visits"]
    if options.iommu:
        argv += ["-device", "intel-iommu,caching-mode=on,intremap=off"]
    if options.gdb:
        argv += ["-gdb", f"unix:/lab/guest{guest}.gdb,server=on,wait=off"]
    argv += _services(fds, bool(options.results))
    for index in range(options.adapters):
        argv += _network(guest, index, driver in ("tern", "mainline"))
    return argv
