# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Laying out the files that one run adds to the guests' root."""

import argparse
import os
import shlex
import shutil
from pathlib import Path

from . import (GUEST_FILES, PROJECT, folders, host, libraries, project, root,
               sandbox)
from .arch import HOST
from .kernel import PEERS, Kernel, peer_driver

# Where a guest, and so depmod, finds the kernel's own modules.
KERNEL_MODULES = "/run/lab/modules"
SCRIPTS = "usr/local/lib/lab"
COMMANDS = "usr/local/bin"
PROVIDER_SWITCH = PROJECT / "tools/provider/tern-provider"
USER_ROOT = "/own-root"


def _in_base(title: str, run: Path, argv: host.Argv,
             readable: sandbox.Mounts = None) -> None:
    host.step(title, [*sandbox.prefix(root.base(), readable=readable,
                                      writable={"/stage": run / "stage"}),
                      *argv], run / "build.log", "check the free disk space")


def _add_provider(run: Path, options: argparse.Namespace,
                  kernel: Kernel) -> None:
    stage = run / "stage"
    listings = stage / "etc/libibverbs.d"
    project.build_provider(
        options, kernel, stage / f"usr/lib/{kernel.arch.triplet}/libibverbs",
        run / "build.log")
    shutil.copytree(root.base() / "etc/libibverbs.d", listings)
    shutil.copy(PROVIDER_SWITCH, stage / COMMANDS)
    host.step("choosing the provider", [PROVIDER_SWITCH, "enable", listings],
              run / "build.log", "check the free disk space")


def _add_modules(run: Path, options: argparse.Namespace,
                 kernel: Kernel) -> None:
    modules = run / "stage/usr/lib/modules" / kernel.release
    added = modules / "updates"
    added.mkdir(parents=True)
    if "tern" in options.drivers and not kernel.has_module("tern"):
        project.build_driver(options, kernel, added, run / "build.log")
    for driver in PEERS.keys() & options.drivers:
        if not kernel.has_module(Path(PEERS[driver]).name):
            shutil.copy(peer_driver(kernel, driver), added)
    for module in options.modules:
        shutil.copyfile(module, added / module.name)

    (modules / "kernel").symlink_to(f"{KERNEL_MODULES}/kernel")
    for name in ("order", "builtin", "builtin.modinfo"):
        shutil.copy(kernel.modules / f"modules.{name}", modules)
    _in_base("indexing kernel modules", run,
             ["depmod", "-b", "/stage/usr", kernel.release],
             {KERNEL_MODULES: kernel.modules})


def _add_ssh(run: Path) -> None:
    """One key, made for this run, serves as every host's key and root's."""
    scripts = run / "stage" / SCRIPTS
    _in_base("making a key for ssh", run,
             ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab",
              "-f", f"/stage/{SCRIPTS}/key"])
    (scripts / "known_hosts").write_text(
        f"* {(scripts / 'key.pub').read_text()}")
    shutil.copy(GUEST_FILES / "sshd_config", scripts)
    shutil.copy(GUEST_FILES / "ssh_config", run / "stage/etc/ssh")


def _enter_script(options: argparse.Namespace) -> str:
    """Return a script that runs a command in the user's environment."""
    variables = [*[("LAB_RESULTS", str(options.results))]
                 * bool(options.results), *options.variables]
    return "".join(f"export {name}={shlex.quote(value)}\n"
                   for name, value in variables) + (
        f'exec /usr/bin/unshare --root={USER_ROOT} --wd "$@"\n'
        if options.root else 'cd "$1" && shift && exec "$@"\n')


def _add_scripts(stage: Path, options: argparse.Namespace,
                 command: list[str]) -> None:
    for name in ("boot", "folders", "port", "ssh-session"):
        shutil.copy(GUEST_FILES / name, stage / SCRIPTS)
    for name in ("lab-sync", "lab-plug"):
        shutil.copy(GUEST_FILES / name, stage / COMMANDS)
    for name in ("ternctl", "lab-link", "lab-fault"):
        shutil.copy(GUEST_FILES / "ask", stage / COMMANDS / name)
    for name, text in {
            "mounts": folders.mount_script(options),
            "modules": "".join(f"{path.stem}\n" for path in options.modules),
            "enter": _enter_script(options),
            "job": f"set -- {shlex.join([os.getcwd(), *command])}\n"
                   f". /{SCRIPTS}/enter\n"}.items():
        (stage / SCRIPTS / name).write_bytes(os.fsencode(text))


def _hosts(last: int) -> str:
    return "127.0.0.1 localhost\n::1 localhost\n" + "".join(
        f"192.0.2.{n} guest{n}\n" for n in range(1, last + 1))


def _open_to_all(stage: Path) -> None:
    """A guest's other users need these files, whatever the host's umask."""
    for path in [stage, *stage.rglob("*")]:
        if not path.is_symlink() and path != stage / SCRIPTS / "key":
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def prepare(run: Path, options: argparse.Namespace, kernel: Kernel,
            guest_root: Path, command: list[str]) -> None:
    """Fill run/stage, which guests see on top of their root."""
    stage = run / "stage"
    for name in (SCRIPTS, COMMANDS, "etc/ssh"):
        (stage / name).mkdir(parents=True)
    _add_modules(run, options, kernel)
    if options.provider == "tern":
        _add_provider(run, options, kernel)
    if kernel.arch == HOST and not options.root:
        named = libraries.programs(command, folders.shared(options))
        libraries.bring([*named, *options.programs], guest_root, stage)
    _add_ssh(run)
    _add_scripts(stage, options, command)
    (stage / "etc/hosts").write_text(_hosts(options.numbers[-1]))
    _open_to_all(stage)
