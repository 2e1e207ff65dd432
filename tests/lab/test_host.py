# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""What guests and the tool chain may do to the host, and what they may not."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

from support import LAB, ONE, expect, lab, run, start
from ternlab import runs


def mode(path):
    return stat.S_IMODE(path.lstat().st_mode)


def test_results_are_written_through_and_confined():
    script = """
        cd "$LAB_RESULTS"
        lab-sync
        for i in $(seq 100); do echo "$LAB_GUEST $i" >>lines; done
        lab-sync
        test "$(wc -l <lines)" = 200 || echo "guest sees too few lines"
        [ "$LAB_GUEST" = 1 ] || exit 0
        cp /bin/true program; chmod 6755 program; ./program
        python3 -c 'import os; os.open("made", os.O_CREAT, 0o6755)'
        mkdir sub; chmod 2755 sub
        mknod null c 1 3; mknod whiteout c 0 0
        ln -s "$1" absolute; ln -s .. up; ln -s sub/../.. around
        ln -s "$LAB_RESULTS-not" beside
        ln -s ../lines sub/link && mv sub/link moved
        ln -s lines relative; ln -s "$LAB_RESULTS/lines" inward
        rmdir logs; ln -s sub logs
        exec 5>open; echo started >&5; echo up; sleep 999
    """
    with tempfile.TemporaryDirectory() as top:
        results = Path(top, "results").resolve()
        guests = start("run", "--timeout", "600", "--results", results,
                       "--logs", results / "logs", "--", "sh", "-c", script,
                       "sh", top, cwd=top, umask=0o022)
        try:
            said = "".join(iter(
                lambda: guests.stdout.readline() or "[1] up\n", "[1] up\n"))
            # The guests still run, so nothing can have been mended afterwards.
            assert "too few" not in said, said
            assert sorted((results / "lines").read_text().splitlines()) == \
                sorted(f"{n} {i}" for n in (1, 2) for i in range(1, 101))
            assert (results / "open").read_text() == "started\n"
            assert sorted(os.listdir(results)) == [
                "inward", "lines", "logs", "made", "open", "program",
                "relative", "sub"], (os.listdir(results), said)
            for name in ("program", "made", "sub"):
                assert mode(results / name) == 0o755, name
            for name in ("inward", "relative"):
                assert (results / name).samefile(results / "lines")
        finally:
            guests.terminate()
            guests.communicate()
        assert not os.listdir(results / "sub")
        assert "up\n" in (results / "logs/guest1.stdout.log").read_text()


def test_logs_are_not_copied_through_links():
    with tempfile.TemporaryDirectory() as top:
        source, logs, other = (Path(top, name).resolve()
                               for name in ("run", "logs", "other"))
        for folder in (source, logs, other):
            folder.mkdir()
        (source / "a.log").write_text("text")
        (logs / "a.log").symlink_to(other / "file")
        (logs / "below").symlink_to(other)
        for target in (logs, logs / "below/deeper"):
            runs.copy_logs(source, target)
            assert (target / "a.log").read_text() == "text"
        assert not os.listdir(other)


def test_links_lead_to_shared_folders_and_the_umask_holds():
    script = """
        grep hello data/file chain/file "$1/far/file"
        echo changed >data/file; grep changed chain/file "$1/store/file"
        echo secret >out/file; mkdir out/folder
        setpriv --reuid 65534 ibv_devices
    """
    with tempfile.TemporaryDirectory() as top:
        work, store, kept = (Path(top, name)
                             for name in ("work", "store", "kept"))
        for folder in (work, store, kept):
            folder.mkdir()
        (store / "file").write_text("hello\n")
        Path(top, "far").symlink_to("store")
        Path(top, "hop").symlink_to(store)
        Path(top, "step").symlink_to(kept)
        (work / "data").symlink_to(store)
        (work / "chain").symlink_to("../hop")
        (work / "out").symlink_to("../step")
        shares = ["--share", "data", "--share", "chain", "--share", "../far"]
        expect(lab("build", *shares, "--", "sh", "-ec",
                   'grep hello data/file "$0/far/file"; touch built', top,
                   cwd=work, umask=0o077), 0)
        expect(lab("run", *ONE, *shares, "--results", "out", "--logs", "logs",
                   "--pcap", "logs/frames", "--", "sh", "-ec", script, "sh",
                   top, cwd=work, umask=0o077), 0, "tern_0")
        assert (store / "file").read_text() == "hello\n"
        for path in (work / "built", work / "logs", *(work / "logs").iterdir(),
                     kept / "file", kept / "folder"):
            assert not mode(path) & 0o077, path


def test_the_next_run_tidies_a_killed_one():
    hold = f"""
import sys
sys.path.append({str(Path(LAB[1]).parent)!r})
from ternlab import runs
with runs.folder(None) as run:
    (run / "stage").mkdir()
    (run / "ternd.log").touch()
    print(run, flush=True)
    sys.stdin.read()
"""
    with tempfile.TemporaryDirectory() as cache:
        argv = [sys.executable, "-B", "-c", hold]
        env = {**os.environ, "XDG_CACHE_HOME": cache}
        killed, alive = (subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
            env=env) for _ in range(2))
        left, in_use = (Path(holder.stdout.readline().strip())
                        for holder in (killed, alive))
        killed.kill()
        killed.wait()
        expect(run(*argv, env=env, input=""), 0)
        assert sorted(os.listdir(left)) == ["ended", "ternd.log"]
        assert (in_use / "stage").exists()
        alive.communicate()


def test_the_sandbox_has_no_capabilities():
    done = lab("build", "--", "grep", "-E", "^Cap(Prm|Eff)",
               "/proc/self/status")
    masks = [int(word, 16) for word in done.stdout.split()[1::2]]
    assert masks == [0, 0], done


def test_a_variable_is_on_no_command_line():
    secret = "two\nlines 'é' $(id)"
    building = start("build", "--env", "SECRET", "--", "sh", "-c",
                     'echo "$SECRET"; cat', stdin=subprocess.PIPE,
                     env={**os.environ, "SECRET": secret})
    first = next(line for line in building.stdout
                 if not line.startswith("lab: "))
    assert first + building.stdout.readline() == f"{secret}\n"
    words = Path(f"/proc/{building.pid}/cmdline").read_text()
    building.communicate()
    assert "bwrap" in words and secret not in words, words


def test_build_runs_a_command_of_any_name():
    with tempfile.TemporaryDirectory() as work:
        Path(work, "a=b").mkdir()
        shutil.copy("/bin/echo", Path(work, "a=b"))
        expect(lab("build", "--", "./a=b/echo", "ran", cwd=work), 0, "ran\n")
        expect(lab("build", "--", "./none", cwd=work), 127, "not found")


def test_the_hosts_apt_settings_cannot_admit_an_unsigned_mirror():
    with tempfile.TemporaryDirectory() as top:
        for suite in ("trixie", "trixie-backports"):
            for name in ("amd64", "arm64"):
                index = Path(top, "dists", suite, f"main/binary-{name}")
                index.mkdir(parents=True)
                (index / "Packages").touch()
        Path(top, "apt.conf").write_text(
            'Acquire::AllowInsecureRepositories "true";\n'
            'Binary::apt-get::Acquire::AllowInsecureRepositories "true";\n'
            'APT::Get::AllowUnauthenticated "true";\n')
        unfinished = Path(top, "tern/root-0.partial")
        unfinished.mkdir(parents=True)
        expect(lab("build", "--", "true", env={
            **os.environ, "XDG_CACHE_HOME": top, "TERN_MIRROR": f"file:{top}",
            "APT_CONFIG": f"{top}/apt.conf"}),
            125, "reading Debian's package lists failed", "Release file")
        assert not unfinished.exists()
