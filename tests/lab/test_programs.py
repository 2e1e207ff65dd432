# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Other people's programs, roots, modules and hosts in the lab."""

import os
import shlex
import socket
import tempfile
from pathlib import Path

import pytest

from support import LAB, ONE, PROJECT, expect, lab, run, start

PROGRAM = """
#include <infiniband/verbs.h>
#include <stdio.h>
const char *greeting(void);
int main(void)
{
    printf("%s %s\\n", greeting(),
           ibv_get_device_name(ibv_get_device_list(NULL)[0]));
}
"""
LIBRARY = 'const char *greeting(void) { return "hello from"; }'
MODULE = """
#include <linux/module.h>
#include <rdma/ib_verbs.h>
static int __init start(void)
{
    pr_warn("own module: %s\\n", ib_wc_status_msg(IB_WC_SUCCESS));
    return RESULT;
}
module_init(start);
MODULE_DESCRIPTION("A user's module");
MODULE_LICENSE("GPL");
"""


def make_folders(top, *names):
    for name in names:
        Path(top, name).mkdir()
    return [Path(top, name).resolve() for name in names]


def build(folder, script, *options):
    expect(lab("build", *options, "--", "sh", "-ec", script, cwd=folder), 0)


def test_a_harness_on_guest_1_drives_the_rest():
    harness = """
        set -ex
        test "$(cat "$DATA/given")" = text && echo changed >"$DATA/given"
        grep -q 'HugePages_Free: *16$' /proc/meminfo
        fallocate -l 2M /dev/hugepages/page
        pieces=/sys/kernel/mm/transparent_hugepage/hugepages-64kB
        test "$(cat $pieces/stats/anon_fault_alloc)" -gt 0
        echo "said by $LAB_GUEST" >&2
        [ "$LAB_GUEST" = 1 ] || exit 0
        ssh guest2 'cd /src; ./program; ulimit -l; echo "$LAB_GUEST $TEXT"' \\
            >"$LAB_RESULTS/remote"
        scp guest2:/etc/hosts /tmp
    """
    text = "$(id) 'é\" =\\"
    with tempfile.TemporaryDirectory(prefix="a b,c'") as top:
        work, data, far = make_folders(top, "work", "data", "far")
        (data / "given").write_text("text")
        (far / "far.c").write_text(LIBRARY)
        (work / "program.c").write_text(PROGRAM)
        build(far, "cc -shared -fPIC -o libfar.so far.c")
        build(work, 'cc -o program program.c -L"$FAR" -lfar -libverbs',
              "--share", far, "--env", f"FAR={far}")
        done = lab("run", "--share", data, "--env", f"DATA={data}", "--env",
                   "TEXT", "--hugepages", "32M", "--results", "out/results",
                   "--logs", "logs", "--timeout", "600", "--", "sh", "-c",
                   harness, cwd=work, env={**os.environ, "TEXT": text,
                                           "LD_LIBRARY_PATH": str(far)})
        expect(done, 0)
        assert (work / "out/results/remote").read_text() == \
            f"hello from tern_0\nunlimited\n2 {text}\n"
        assert (data / "given").read_text() == "text"
        assert "said by 2" in (work / "logs/guest2.stderr.log").read_text()
        assert "tern" in (work / "logs/guest1.console.log").read_text()


def test_a_command_runs_in_the_users_own_root():
    with tempfile.TemporaryDirectory() as top:
        work, root = make_folders(top, "work", "root")
        (work / "given").write_text("given text\n")
        build(root, "mkdir -p usr/bin etc; ln -s usr/bin bin; "
              "echo image >etc/mark; cp /usr/bin/busybox bin; "
              "ln -s busybox bin/sh; "
              "cp --parents /usr/bin/ibv_devices /etc/libibverbs.d/erdma.* "
              "$(ldd /usr/bin/ibv_devices | grep -o '/[^ ]*') "
              "/usr/lib/*/libibverbs/liberdma-* .")
        expect(lab("run", *ONE, "--root", root, "--env", "A=b", "--", "sh",
                   "-ec", "cat /etc/mark given; echo $A; touch /new; "
                   "test ! -e /usr/bin/perl; ibv_devices; lab-sync; "
                   "ternctl adapters", cwd=work),
               0, "[1] image\n[1] given text\n[1] b\n", "tern_0", "extended")
        assert not (root / "new").exists()


def ask_as_gdb(path, packet):
    with socket.socket(socket.AF_UNIX) as stub:
        stub.settimeout(60)
        stub.connect(path)
        stub.sendall(b"$%s#%02x" % (packet, sum(packet) % 256))
        said = b""
        while len(said.rpartition(b"$")[2].partition(b"#")[0]) < 256:
            more = stub.recv(4096)
            assert more, said
            said += more
        return said


def test_a_kernel_developer_loads_a_module_and_attaches_gdb():
    with tempfile.TemporaryDirectory() as work:
        for name, result in (("good-one", "0"), ("bad", "-EDOM")):
            Path(work, f"{name}.c").write_text(
                MODULE.replace("RESULT", result))
        Path(work, "Kbuild").write_text("obj-m := good-one.o bad.o\n")
        build(work, 'make -j2 -C "$KDIR" M=/src')
        refused = start("run", *ONE, "--module", "bad.ko", "--", "true",
                        cwd=work)
        guest = start("run", *ONE, "--gdb", "--module", "good-one.ko", "--",
                      "sh", "-c", "dmesg | grep 'own module'; sleep 600",
                      cwd=work)
        try:
            hint = next(line for line in guest.stdout if "gdb -ex" in line)
            assert "own module: success" in guest.stdout.readline()
            attach = shlex.split(hint.partition("-ex")[2])[0]
            assert ask_as_gdb(attach.removeprefix("target remote "), b"g")
        finally:
            guest.terminate()
            guest.wait()
            said = refused.communicate()[0]
        assert refused.returncode == 125, said
        assert "guest 1 cannot load the module bad" in said, said


def test_an_installed_lab_needs_no_checkout_and_no_network():
    with tempfile.TemporaryDirectory() as top:
        (work,) = make_folders(top, "work")
        clone = Path(top, "clone")
        if not (PROJECT / ".git").exists():
            pytest.skip("this is not a git checkout")
        expect(run("git", "-c", "safe.directory=*", "clone", "--depth=1",
                   PROJECT.as_uri(), clone), 0)
        expect(run("make", "-C", clone, "install-lab", f"PREFIX={top}"), 0)
        expect(run("rm", "-rf", clone), 0)
        (work / "own").write_text("#!/bin/sh\nibv_devinfo\n")
        (work / "own").chmod(0o755)
        expect(lab("run", *ONE, "--", "true"), 0)
        expect(run("unshare", "--map-root-user", "--net",
                   f"{top}/bin/tern-lab", "run", *ONE, "--", "./own",
                   cwd=work), 0, "tern_0", "PORT_ACTIVE")
        assert not Path(top, "share/tern/build").exists()


def test_an_old_keyring_is_named_and_never_passed_over():
    old = Path("/usr/share/keyrings/debian-archive-removed-keys.gpg")
    with tempfile.TemporaryDirectory() as cache:
        for keyring, cause in ((old, "lacks the key"),
                               (Path(cache, "none"), "keys are not in")):
            expect(lab("run", "--", "true", env={
                **os.environ, "XDG_CACHE_HOME": cache,
                "TERN_KEYRING": str(keyring)}), 125, cause, "TERN_KEYRING")
        assert not list(Path(cache).rglob("*.deb"))


def test_denied_user_namespaces_get_the_exact_remedy():
    # The limit is that of a namespace of this test's own.
    expect(run("unshare", "--map-root-user", "sh", "-c",
               'echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"', "sh",
               *LAB, "run", "--", "true"),
           125, "remedy: sudo sysctl user.max_user_namespaces=15000")
