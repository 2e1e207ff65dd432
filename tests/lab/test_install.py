# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""Installing tern: make install, packages, kernel trees and a real host."""

import re
import shutil
import tempfile
from pathlib import Path

import pytest

from support import ONE, PROJECT, expect, lab, run

VERSION = (PROJECT / "VERSION").read_text().strip()
HOST_PACKAGES = ("systemd-sysv,udev,dkms,initramfs-tools,zstd,e2fsprogs,fdisk,"
                 "grub-pc-bin")
KERNEL_TOOLS = "bc,bison,flex,libelf-dev,linux-source"
SELFTESTS = "build/selftests/run_selftests.sh"


def build(script, *options):
    return lab("build", *options, "--", "bash", "-ec", script, cwd=PROJECT)


def guests(*args):
    return lab("run", *args, cwd=PROJECT)


def test_make_install_and_uninstall_match():
    done = build("""
        make="make -s -j$(nproc) BUILD=build/install DESTDIR=/tmp/a PREFIX=/p"
        $make install install-selftests
        (cd /tmp/a; find . ! -type d)
        for command in ternd ternctl tern-lab; do
            /tmp/a/p/bin/$command --version
            for option in $(/tmp/a/p/bin/$command run --help |
                            grep -oE -- '--[a-z-]+'); do
                sed 's/\\\\//g' /tmp/a/p/share/man/man1/$command.1 |
                    grep -qe $option || echo "undocumented $option"
            done
        done
        $make uninstall
        find /tmp/a ! -type d -printf 'left over %p\\n'
        mkdir -p /tmp/a/p/share/tern/tests
        ! $make install-lab""", "--packages", "python3")
    expect(done, 0, "updates/tern.ko", "libibverbs/libtern-rdmav",
           "./p/sbin/tern-driver", "./p/libexec/tern/tern/rping.sh",
           f"ternd {VERSION}", f"ternctl {VERSION}", f"tern-lab {VERSION}",
           "is a checkout")
    assert not re.search("undocumented|left over", done.stdout), done.stdout
    assert f"## {VERSION}\n" in (PROJECT / "CHANGELOG.md").read_text()


def test_the_shell_completes_the_commands():
    def offers(*words):
        return run("bash", "-c", '. "$0"; COMP_WORDS=("$@"); '
                   'COMP_CWORD=$(($# - 1)); _tern_complete "$1" "${@: -1}" '
                   '"${@: -2:1}"; echo "${COMPREPLY[*]}"',
                   PROJECT / "tools/packaging/completion.bash",
                   *map(str, words)).stdout.split()

    with tempfile.TemporaryDirectory() as folder:
        tern_lab = Path(folder, "tern-lab")
        tern_lab.symlink_to(PROJECT / "tools/lab/lab")
        assert offers(tern_lab, "s") == ["shell"]
        assert offers(tern_lab, "run", "--hu") == ["--hugepages"]
        assert offers(tern_lab, "run", "--kernel", "6") == ["6.12", "6.1"]
        assert offers(tern_lab, "run", "--", "ls", "--hu") == []
    assert offers("ternd", "--mode", "i") == ["iwarp"]
    assert offers("ternd", "--mode", "c") == []
    assert offers("tern-lab", "run", "--mode", "c") == ["compat"]
    assert offers("ternctl", "--dir", "x", "re") == ["remove"]
    assert offers("ternctl", "link", "a", "") == ["up", "down"]


def test_an_unfit_kernel_stops_the_build_with_one_message():
    done = build("""
        cp -r /usr/src/linux-headers-* /tmp
        sed -i s,/usr/src,/tmp,g /tmp/linux-headers-*/Makefile
        mkdir /tmp/lib && ln -s /usr/lib/linux-kbuild-* /tmp/lib
        ln -sf /usr/lib/linux-kbuild-*/{scripts,tools} /tmp/${KDIR##*/}
        ln -sf /usr/lib/linux-kbuild-*/{scripts,tools} /tmp/*-common
        sed -i s/ib_umem_num_dma_blocks/older/ /tmp/*-common/include/rdma/*.h
        make -s KDIR=/tmp/${KDIR##*/} BUILD=/tmp/build""")
    expect(done, 2, "too old for tern, which needs Linux 5.10")
    assert "error" not in done.stderr, done.stderr


def test_the_driver_installs_on_a_live_system_unless_its_stack_is_replaced():
    expect(guests(*ONE, "--", "sh", "-ec", """
        modules=/lib/modules/$(uname -r)
        export KDIR=/usr/src/linux-headers-$(uname -r)
        mv $modules/updates/tern.ko /tmp
        make -s -o module BUILD=/tmp install-driver
        rmmod tern && modprobe tern && tern-driver STATUS
        make -s uninstall
        modinfo tern || ls /etc/modprobe.d/tern* || echo "nothing is left"
        sed -i 's,^kernel/[^:]*/ib_core,updates/dkms/ib_core,' \\
            $modules/modules.dep
        make BUILD=/tmp/build"""),
           2, "chosen: tern", "tern_0: driven by tern", "nothing is left",
           "Another RDMA stack has replaced", "updates/dkms/ib_core.ko")


def test_tern_driver_carries_the_options_of_erdma_over():
    done = guests(*ONE, "--mode", "iwarp", "--", "sh", "-ec", r"""
        mkdir -p /etc/modprobe.d
        printf '%s\r\n' '' '# options erdma legacy_mode=Y' \
            'options  erdma	compat-mode=Y wwi_perf=Y' \
            'options erdma reserve_ports_base=20000 $(true)' \
            'options erdma_other default_cc=2' >/etc/modprobe.d/erdma.conf
        tools/packaging/tern-driver use tern
        tools/packaging/tern-driver use tern
        rmmod tern && modprobe tern
        cd /sys/module/tern/parameters && grep . *
        cat /sys/class/infiniband/tern_0/node_type""")
    expect(done, 0, "compat_mode:Y", "reserve_ports_base:20000",
           "legacy_mode:N", "default_cc:-1", "1: CA",
           "no such parameter: wwi_perf=Y", "no such parameter: $(true)")


@pytest.mark.own_suite
def test_each_kernel_builds_the_driver_without_a_warning():
    for options in ("--kernel=5.10", "--kernel=6.1", "--kernel=6.12",
                    "--arch=arm64"):
        done = build('make -s -j"$(nproc)" BUILD=/tmp/build', options)
        expect(done, 0)
        assert "warning" not in done.stderr.lower(), done.stderr


@pytest.mark.own_suite
def test_kselftest_runs_the_selftests_and_a_report_is_written():
    expect(build("""
        rm -rf build/kselftest; mkdir -p build/kselftest
        tar -xf /usr/src/linux-source-*.tar.xz -C build/kselftest \\
            --strip-components=4 --no-same-owner --wildcards \\
            '*/selftests/run_kselftest.sh' '*/selftests/kselftest/*'
        make -s install-selftests install-driver-tools \\
            PREFIX=/src/build/kselftest KSFT_INSTALL_PATH=/src/build/kselftest
        """, "--packages", KERNEL_TOOLS), 0)
    done = guests("--guests", "1", "--adapter", "base", "--provider", "stock",
                  "--", "env", "-i", "PATH=/usr/bin:/usr/sbin", "sh", "-ec",
                  """
        cd build/kselftest
        ./run_kselftest.sh -t tern:rping.sh -t tern:verbs_data -t tern:faults
        KSFT_INSTALL_PATH=$PWD bin/tern-report /tmp/report
        cat /tmp/report""")
    expect(done, 0, "ok 1 selftests: tern: rping.sh\n",
           "only the lab can inject faults", f"tern {VERSION}", "mode: RoCEv2",
           "fw_ver: ", "capabilities: atomics=1", " passed, 0 failed, ")
    print(re.search(r"\d+ passed, .*", done.stdout)[0])


@pytest.mark.own_suite
def test_the_packages_serve_a_host_and_leave_it_clean():
    expect(run("make", "deb", "rpm", cwd=PROJECT), 0)
    assert list(PROJECT.glob(f"build/packages/tern-dkms-{VERSION}-*.rpm"))
    expect(guests(*ONE, "--driver", "mainline", "--results", "build/host",
                  "--", "sh", "-c", 'cp $(modinfo -n erdma) "$LAB_RESULTS"'),
           0)
    done = build("tests/install/boot-host", "--kernel", "6.12", "--packages",
                 HOST_PACKAGES)
    (PROJECT / "build/test-logs/host-console.log").write_text(done.stdout)
    expect(done, 0, "host: all steps passed")
    assert not re.search("WARNING:|BUG:", done.stdout), done.stdout


@pytest.mark.own_suite
def test_the_driver_builds_in_a_kernel_tree_and_that_kernel_boots():
    tools = ("--packages", KERNEL_TOOLS)
    shutil.rmtree(PROJECT / "build/linux", ignore_errors=True)
    expect(build("tests/install/kernel-tree unpack", *tools), 0)
    expect(build("tests/install/kernel-tree 64k", "--arch", "arm64",
                 "--packages", "bc,bison,flex"), 0)
    for choice, where in (("m", "/kernel/drivers/"), ("y", "(builtin)"),
                          ("n", "/updates/")):
        expect(build(f"tests/install/kernel-tree {choice}", *tools), 0)
        expect(guests(*ONE, "--kernel", "build/linux", "--", "sh", "-c",
                      f"modinfo -n tern && {SELFTESTS} rping.sh"),
               0, where, "ok 4 rping")
    shutil.rmtree(PROJECT / "build/linux")


@pytest.mark.own_suite
def test_arm64_guests_run_rping_and_perftest():
    expect(build('make -s -j"$(nproc)" BUILD=build/arm64 ternd provider; '
                 "readelf -h build/arm64/ternd", "--arch", "arm64"),
           0, "AArch64")
    for mode in ("roce", "iwarp"):
        expect(guests("--arch", "arm64", "--mode", mode, "--timeout", "1800",
                      "--", "sh", "-c", f"uname -m && {SELFTESTS} "
                      "TERN_PLACES=between TERN_PICKS=1 "
                      "TERN_SIZES=1,4097,262144 rping.sh perftest.sh"),
               0, "[2] aarch64", "[2] ok 4 rping", "[2] ok 8 ib_atomic_lat")


@pytest.mark.own_suite
def test_guests_with_pages_of_16_kib_carry_traffic():
    for mode, adapter in (("compat", "base"), ("roce", "extended")):
        expect(guests("--arch", "arm64", "--kernel", "16k", "--mode", mode,
                      "--adapter", adapter, "--packages", "fio", "--timeout",
                      "1800", "--", "sh", "-c",
                      f"getconf PAGESIZE && {SELFTESTS} "
                      "TERN_EVIDENCE=1 TERN_FAMILIES=IPv4 TERN_PICKS=1 "
                      "TERN_PLACES=between TERN_SIZES=1,4097,262144 "
                      "rping.sh perftest.sh nvme.sh"),
               0, "[2] 16384", "[2] ok 2 rping", "[2] ok 8 ib_atomic_lat",
               "[2] ok 5 fio verifies")
