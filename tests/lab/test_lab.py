# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""The lab's contract, from the outside."""

import fcntl
import os
import pty
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import LAB, ONE, PROJECT, expect, lab, start
from ternlab import cache, options

NOBODY = 65534


def descendants(pid):
    children = [int(child) for path in Path(f"/proc/{pid}/task").iterdir()
                for child in (path / "children").read_text().split()]
    return children + [grandchild for child in children
                       for grandchild in descendants(child)]


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def test_wrong_options_name_cause_and_remedy():
    for args, cause in [
            (["--guests", "0"], "from 1 to 32"),
            (["--driver", "mlx5"], "tern, mainline, rxe"),
            (["--guests", "3", "--driver", "tern,rxe"], "2 drivers for 3"),
            (["--memory", "lots"], "such as 512M"),
            (["--memory", "2"], "less than the 256M"),
            (["--packages=-o"], "not the name of a Debian package"),
            (["--packages", "no-such-package-x"], "no-such-package-x"),
            (["--loss", "101"], "from 0 to 100"),
            (["--loss", "5", "--path", "direct"], "no frames to drop"),
            (["--mode", "iwarp", "--path", "wire", "--adapter", "base"],
             "only the direct path"),
            (["--driver", "siw"], "--mode iwarp"),
            (["--mode", "compat", "--path", "wire"], "only the direct path"),
            (["--mode", "compat", "--loss", "1"], "only connection messages"),
            (["--mode", "compat", "--driver", "mainline"], "--driver tern"),
            (["--kernel", "16K", "--arch", "amd64"], "--arch arm64"),
            (["--kernel", "4.19"], "latest, 6.12, 6.1, 5.10, 16k, debug"),
            (["--kernel", str(PROJECT)], "has no arch/"),
            (["--kernel", "5.10", "--driver", "mainline"], "latest kernel"),
            (["--arch", "AArch64", "--iommu"], "need amd64"),
            (["--share", "/nowhere"], "not a folder"),
            (["--share", "/usr"], "their own /usr"),
            (["--env", "A B=1"], "not NAME=VALUE"),
            (["--env", "TERN_UNSET"], "not set on the host"),
            (["--hugepages", "1G"], "raise --memory"),
            (["--module", __file__], "does not end in .ko"),
            (["--mode", "RoCEv1"], "not one of roce, iwarp"),
            (["--timeout", "0"], "not a time"),
            (["--timeout", "5m30"], "not a time"),
            (["--timeout", "1,000"], "not a time"),
            (["--memory", "1,024M"], "not a size"),
            (["--uplink", ""], "not the name of a network device"),
            (["--kernel", ""], "neither one of"),
            (["--pcap", "/tmp"], "not a name for a file"),
            (["--pcap", "/nowhere/x"], "--pcap: cannot make /nowhere/x"),
            (["--logs", f"{__file__}/x"], "--logs: cannot make"),
            (["--results", str(cache.folder())], "lab's cache"),
            (["--colour"], "--colour")]:
        expect(lab("run", *args, "--", "true"), 125, cause, "remedy:")
    expect(lab("run"), 125, "no command", "remedy:")
    expect(lab("run", "--", "true", cwd="/"), 125, "another folder")


def test_options_take_the_usual_spellings():
    def parsed(option, text):
        chosen = vars(options.parse(
            ["run", f"--{option}={text}", "--", "true"]))
        return {name: value for name, value in chosen.items()
                if name != "named_folders"}

    for option, clean, *typed in [
            ("mode", "roce", "RoCEv2", "RoCE v2", "roce-v2", "ROCE\r"),
            ("mode", "iwarp", "iWARP", " i-warp "),
            ("driver", "tern,rxe,mainline", "Tern; Soft-RoCE erdma\r\n"),
            ("adapter", "base", "Base"),
            ("provider", "stock", "STOCK "),
            ("path", "wire", "Wire"),
            ("arch", "amd64", "X86_64", "x86-64"),
            ("kernel", "6.12", "v6.12", "Linux 6.12", "6.12\r"),
            ("kernel", "debug", "Debug"),
            ("timeout", "300", "5m", "5 Min", "300s", "4m 60s", "5 minutes"),
            ("timeout", "5400", "1h30m", "1.5h", "1,5 h"),
            ("memory", "1536", "1.5G", "1,5 GiB", "1536mb", "1572864K"),
            ("hugepages", "1", "512k"),
            ("loss", "0.5", ".5%", "0,5 %"),
            ("guests", "3", " 3\r"),
            ("uplink", "tap0", "tap0\r"),
            ("packages", "fio,gdb", "FIO; gdb"),
            ("share", str(Path.home()), "~"),
            ("results", f"{Path.home()}/new", "~/new")]:
        for text in typed:
            assert parsed(option, text) == parsed(option, clean), text
    assert parsed("timeout", "5m")["timeout"] == 300
    assert parsed("memory", "1.5G")["memory"] == 1536


def test_a_missing_host_package_is_named():
    expect(lab("run", "--", "true", env={"PATH": "/nowhere"}), 125,
           "apt-get install bubblewrap")


def test_runs_that_add_packages_do_not_exclude_each_other():
    expect(lab("build", "--", "true"), 0)
    with ExitStack() as held:
        # This takes the locks that another run's apt would hold. The name
        # of the package is unknown, so that no cached root can serve.
        for status in cache.folder().glob("root-*/var/lib/dpkg/status"):
            if status.parents[3].suffix != ".partial":
                lock = status.with_name("lock-frontend").open("a+")
                fcntl.lockf(held.enter_context(lock), fcntl.LOCK_SH)
        expect(lab("build", "--packages", "no-such-package-x", "--", "true"),
               125, "Unable to locate package")


def test_guests_get_what_the_manual_promises():
    script = """
        set -ex
        test "$(cat given)" = text && echo changed >given && touch /usr/new
        test "$(id -u) $(ulimit -l) $(nproc)" = "0 unlimited 2"
        test "$(hostname) $LAB_GUESTS" = "guest$LAB_GUEST 2"
        # An emulated x86 guest is told its TSC's rate, and keeps time by it.
        if grep -q 'model name.*QEMU TCG' /proc/cpuinfo; then
            khz=$(grep -o 'tsc_early_khz=[0-9]*' /proc/cmdline)
            khz=${khz#*=}
            dmesg | grep "tsc: Detected $((khz / 1000))\\."
            test -z "$(dmesg | grep 'against PIT')"
        fi
        touch /tmp/a /dev/shm/a
        ip addr show eth0 | grep -q 'mtu 9000'
        ping -q -c1 -s 8000 -M do "guest$((3 - LAB_GUEST))"
        ping -q -c1 "2001:db8::$((3 - LAB_GUEST))"
        test -z "$(ip route show default)"
        rdma link | grep ACTIVE
        fio --version
        # The last caller may have lost its lock, and still hold the port.
        { sleep 1 & } 5</run/lab/ask
        seq 8 | xargs -P 8 -I{} ternctl adapters >/dev/null
        [ "$LAB_GUEST" = 2 ] || { sleep 1; echo before; }
        lab-sync
        echo "after $PWD"
        echo "to stderr" >/dev/stderr
        sleep 1000 &
        printf '%s|' "$@"
    """
    text = ["two words", "$(id)'\"", "--guests", "é"]
    with tempfile.TemporaryDirectory(prefix="a b,c:") as folder:
        Path(folder, "given").write_text("text")
        run = lab("run", "--driver", "Tern; RXE", "--cpus", "2", "--memory",
                  "0.5 GiB", "--packages", "nfs-kernel-server, FIO",
                  "--timeout", "600", "--", "sh", "-c", script, "sh", *text,
                  cwd=folder)
        expect(run, 0, "[1] link tern_0", "[2] link rxe_0",
               f"[2] after {folder}\n", f"[1] {'|'.join(text)}|\n")
        assert Path(folder, "given").read_text() == "text"
    assert run.stdout.index("[1] before") < run.stdout.index("[2] after")
    assert "[2] to stderr" in run.stderr and "to stderr" not in run.stdout


def test_a_guests_two_adapters_reach_each_other():
    expect(lab("run", *ONE, "--adapters", "2", "--",
               "tests/lab/two_adapters.sh", cwd=PROJECT), 0)


def test_a_failure_in_one_guest_fails_the_run_and_lab_sync():
    expect(lab("run", "--timeout", "600", "--", "sh", "-c",
               '[ "$LAB_GUEST" = 1 ] && exit 7; lab-sync'),
           7, "status 7 in guest 1", "[2] lab-sync: the command has ended")


def test_two_runs_at_once_get_their_own_exit_statuses():
    warned = start("run", *ONE, "--", "sh", "-c",
                   "echo '<4>WARNING: planted' >/dev/kmsg")
    expect(lab("run", *ONE, "--", "true"), 0)
    said = warned.communicate()[0]
    assert warned.returncode == 1 and "WARNING: planted" in said, said
    assert Path(said.split("log: ")[1].strip()).exists()


def test_a_guest_that_dies_or_overruns_names_its_log():
    late = start("run", "--guests", "1", "--timeout", "2", "--", "sleep", "99")
    expect(lab("run", *ONE, "--", "sh", "-c", "echo c >/proc/sysrq-trigger"),
           125, "guest 1 died", "Kernel panic", "guest1.console.log")
    assert "raise --timeout" in late.communicate()[0]
    assert late.returncode == 124


def test_no_process_outlives_a_signal():
    runs = {number: start("run", *ONE, "--", "sh", "-c", "echo up; sleep 999")
            for number in (signal.SIGINT, signal.SIGKILL)}
    for number, run in runs.items():
        assert "[1] up\n" in run.stdout
        family = descendants(run.pid)
        assert len(family) >= 4, family
        run.send_signal(number)
        assert run.wait() in (128 + number, -number)
        deadline = time.monotonic() + (60 if number == signal.SIGKILL else 0)
        while any(map(is_running, family)):
            assert time.monotonic() < deadline
            time.sleep(0.1)


def test_the_shell_reaches_each_guest():
    terminal, far_end = pty.openpty()
    run = subprocess.Popen([*LAB, "shell", "--timeout", "600"], stdin=far_end,
                           stdout=far_end, stderr=far_end)
    os.close(far_end)
    for prompt, typed in [(b"guest1", b"echo $((LAB_GUEST * 111))\r"),
                          (b"111\r", b"\x1d"),
                          (b"@guest2", b"echo $((LAB_GUEST * 111))\r"),
                          (b"222\r", b"exit 3\r")]:
        seen = b""
        while prompt not in seen:
            seen += os.read(terminal, 1000)
        os.write(terminal, typed)
    assert run.wait() == 3


def tshark(capture, *args):
    # These two heuristics guess at the programs' data, and then report their
    # own wrong guess as a malformed packet.
    run = lab("build", "--packages", "tshark", "--", "tshark",
              "--disable-heuristic", "rpcrdma_infiniband",
              "--disable-heuristic", "eth_over_ib", "-r", capture.name, *args,
              cwd=capture.parent)
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()


def test_tshark_decodes_every_frame():
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "frames.pcap")
        expect(lab("run", "--pcap", capture, "--timeout", "600", "--",
                   "build/selftests/run_selftests.sh", "TERN_PLACES=between",
                   "rping.sh", "mtus.sh", cwd=PROJECT), 0)
        bad = tshark(capture, "-Y", "_ws.malformed || (udp.dstport == 4791 "
                     "&& !infiniband.bth)")
        assert not bad, bad[:10]
        opcodes = set(tshark(capture, "-Y", "infiniband", "-T", "fields", "-e",
                             "infiniband.bth.opcode"))
    wanted = {0, 1, 2, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 20,
              100}
    assert set(map(int, opcodes)) == wanted, opcodes


def test_tshark_decodes_iwarp():
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "frames.pcap")
        expect(lab("run", "--mode", "iwarp", "--pcap", capture, "--timeout",
                   "600", "--", "build/selftests/run_selftests.sh",
                   "TERN_PLACES=between", "rping.sh", cwd=PROJECT), 0)
        text = "\n".join(tshark(
            capture, "--disable-heuristic", "rpcrdma_iwarp", "-o",
            "tcp.check_checksum:true", "-V", "-O", "tcp,iwarp_mpa,"
            "iwarp_ddp_rdmap", "-Y", "iwarp_mpa || _ws.malformed"))
    for wanted in ("Good CRC32", "OpCode: Write", "OpCode: Read Request",
                   "OpCode: Read Response", "OpCode: Send"):
        assert wanted in text, wanted
    for unwanted in ("Malformed", "Bad CRC32", "Checksum Status: Bad"):
        assert unwanted not in text, unwanted


def test_tshark_and_rxe_understand_the_qp_1_of_compat_mode():
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "frames.pcap")
        expect(lab("run", "--mode", "compat", "--adapter", "base", "--driver",
                   "tern,rxe", "--pcap", capture, "--timeout", "600", "--",
                   "build/selftests/compat_rxe.sh", cwd=PROJECT), 0,
               "[2] ok 2 ")
        sent = "\n".join(tshark(
            capture, "-Y", "ip.src == 192.0.2.1 && udp.dstport == 4791"))
    for message in ("ConnectRequest", "ConnectReply", "ReadyToUse",
                    "DisconnectRe"):
        assert f"CM: {message}" in sent, (message, sent)
    assert "Malformed" not in sent, sent


def two_labs(mode):
    if not os.access("/dev/net/tun", os.R_OK | os.W_OK):
        pytest.skip("/dev/net/tun is not open to this user")
    return subprocess.run(
        ["unshare", "--map-root-user", "--net", "tests/lab/two_labs.sh"],
        capture_output=True, text=True, cwd=PROJECT,
        env={**os.environ, "MODE": mode})


def test_two_labs_meet_over_vxlan():
    expect(two_labs("roce"), 0, "[1] ok 2 every MTU, IPv6",
           "[2] ok 2 every MTU, IPv6")


@pytest.mark.full
def test_two_labs_meet_in_iwarp_mode():
    expect(two_labs("iwarp"), 0,
           "[2] ok 4 rping, 65535 bytes, IPv6, between\n")


@pytest.mark.full
def test_eight_guests_boot():
    expect(lab("run", "--guests", "8", "--memory", "512M", "--", "ping", "-c1",
               "guest8"), 0, "[8] 1 packets transmitted, 1 received")


@pytest.mark.full
def test_an_ordinary_user_recovers_from_an_interrupted_set_up():
    if os.geteuid():
        pytest.skip("only root can become another user")
    if not os.access("/usr/bin/python3", os.X_OK):
        pytest.skip("there is no Python that every user can run")
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, NOBODY, NOBODY)
        copy = shutil.copytree(PROJECT, Path(home, "tern"),
                               ignore=shutil.ignore_patterns("build", ".git"))
        os.chown(copy, NOBODY, NOBODY)
        command = ["make", "run"]
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": [],
                "cwd": copy, "env": {"HOME": home, "PATH": "/usr/bin"}}
        first = subprocess.Popen(command, stderr=subprocess.PIPE,
                                 start_new_session=True, **user)
        assert first.stderr.readline().startswith(b"lab: ")
        os.killpg(first.pid, signal.SIGINT)
        assert first.wait()
        run = subprocess.run(command, capture_output=True, text=True, **user)
        expect(run, 0, "tern_0", "ping data", "of memcpy")
        print(run.stdout.splitlines()[-1])


@pytest.mark.full
def test_each_detector_of_the_debug_kernel_fails_a_run():
    for bug, report in [("kasan", "BUG: KASAN: slab-out-of-bounds"),
                        ("lockdep", "circular locking dependency"),
                        ("sleep", "BUG: sleeping function called"),
                        ("dma", "DMA-API: "),
                        ("leak", "unreferenced object")]:
        run = lab("run", *ONE, "--kernel", "debug", "--", "sh", "-c",
                  "insmod build/selftests/modules/$(uname -r)/tern_planted.ko "
                  f"bug={bug}", cwd=PROJECT)
        expect(run, 1, "the kernel of guest 1 reported", report)
        print(next(line for line in run.stderr.splitlines()
                   if report in line))
