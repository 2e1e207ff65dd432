# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Running programs of a Debian root on the host, without privileges."""

import subprocess
from pathlib import Path
from typing import Mapping, Optional

from . import host
from .report import LabError

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
Mounts = Optional[Mapping[str, Path]]


def _bwrap() -> list[str]:
    return [host.program("bwrap", "bubblewrap"), "--die-with-parent",
            "--unshare-user", "--uid", "0", "--gid", "0"]


def check() -> None:
    trial = subprocess.run(
        [*_bwrap(), "--unshare-net", "--ro-bind", "/", "/", "true"],
        capture_output=True, text=True, errors="replace")
    if trial.returncode:
        raise LabError(
            f"cannot make a user namespace: {trial.stderr.strip()}",
            "allow unprivileged user namespaces (the sysctls "
            "user.max_user_namespaces, kernel.unprivileged_userns_clone and "
            "kernel.apparmor_restrict_unprivileged_userns)")


def prefix(root: Path, *, writable: Mounts = None, readable: Mounts = None,
           change_root: bool = False, own_pids: bool = True,
           taps: bool = False) -> list[str]:
    """Return the start of a command line that enters the root.

    The program sees no network, a clean environment, and of the host only
    the given folders. With own_pids, its children end when it does. With
    taps, it shares the host's network, to open a TAP device there.
    """
    argv = _bwrap()
    if change_root:
        argv += ["--bind", str(root), "/"]
    else:
        for name in ("usr", "etc", "var"):
            argv += ["--ro-bind", str(root / name), f"/{name}"]
        for name in ("bin", "sbin", "lib", "lib64"):
            argv += ["--symlink", f"usr/{name}", f"/{name}"]
    if own_pids:
        argv += ["--unshare-pid"]
    argv += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
             "--dev-bind-try", "/dev/kvm", "/dev/kvm", "--chdir", "/",
             "--clearenv", "--setenv", "PATH", PATH, "--setenv", "HOME",
             "/tmp", "--setenv", "LC_ALL", "C.UTF-8"]
    argv += ["--dev-bind", "/dev/net/tun", "/dev/net/tun"] if taps else \
        ["--unshare-net"]
    for option, mounts in (("--bind", writable), ("--ro-bind", readable)):
        for inside, outside in (mounts or {}).items():
            argv += [option, str(outside), inside]
    return argv
