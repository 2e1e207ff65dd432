# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Running programs of a Debian root on the host, without privileges."""

import os
import subprocess
from pathlib import Path
from typing import Mapping, Optional

from . import host
from .report import LabError

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
# Each setting has one value that denies user namespaces, and one that allows
# them.
NAMESPACE_SETTINGS = {
    "user.max_user_namespaces": ("0", "15000"),
    "kernel.unprivileged_userns_clone": ("0", "1"),
    "kernel.apparmor_restrict_unprivileged_userns": ("1", "0"),
}
Mounts = Optional[Mapping[str, Path]]


def _bwrap() -> list[str]:
    return [host.program("bwrap", "bubblewrap"), "--die-with-parent",
            "--unshare-user", "--uid", "0", "--gid", "0", "--cap-drop", "ALL"]


def _remedy_for_namespaces() -> str:
    for name, (denying, allowing) in NAMESPACE_SETTINGS.items():
        setting = Path("/proc/sys", *name.split("."))
        if setting.exists() and setting.read_text().strip() == denying:
            return f"sudo sysctl {name}={allowing}"
    return "allow unprivileged user namespaces; in a container, that takes " \
        "--privileged, or seccomp, apparmor and systempaths unconfined"


def check() -> None:
    trial = subprocess.run(
        [*_bwrap(), "--unshare-net", "--unshare-pid", "--ro-bind", "/", "/",
         "--proc", "/proc", "true"],
        capture_output=True, text=True, errors="replace")
    if trial.returncode:
        raise LabError(f"cannot make a user namespace: {trial.stderr.strip()}",
                       _remedy_for_namespaces())


def _settings(variables: Mapping[str, str]) -> list[str]:
    return [word for pair in variables.items() for word in ("--setenv", *pair)]


def hidden_variables(variables: Mapping[str, str]) -> list[str]:
    """Return options that follow a prefix, for an exec of it.

    All users of the host can read a command line, so the values go in a file.
    """
    fd = os.memfd_create("variables", 0)
    with open(fd, "wb", closefd=False) as file:
        file.writelines(os.fsencode(f"{word}\0")
                        for word in _settings(variables))
    os.lseek(fd, 0, os.SEEK_SET)
    return ["--args", str(fd)]


def prefix(root: Path, *, writable: Mounts = None, readable: Mounts = None,
           change_root: bool = False, own_pids: bool = True,
           taps: bool = False, folder: str = "/",
           variables: Optional[Mapping[str, str]] = None) -> list[str]:
    """Return the start of a command line that enters the root.

    The program sees no network, a clean environment, and of the host only
    the given folders. With own_pids, its children end when it does. With
    taps, it shares the host's network, to open a TAP device there. The
    variables appear on the command line; see hidden_variables().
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
             "--dev-bind-try", "/dev/kvm", "/dev/kvm", "--chdir", folder,
             "--clearenv", *_settings({"PATH": PATH, "HOME": "/tmp",
                                       "LC_ALL": "C.UTF-8",
                                       **(variables or {})})]
    argv += ["--dev-bind", "/dev/net/tun", "/dev/net/tun"] if taps else \
        ["--unshare-net"]
    for option, mounts in (("--bind", writable), ("--ro-bind", readable)):
        for inside, outside in (mounts or {}).items():
            argv += [option, str(outside), inside]
    return argv
