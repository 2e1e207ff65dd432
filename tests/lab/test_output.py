# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
"""All that a guest prints arrives, however the run ends."""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import LAB, ONE, PROJECT, expect, lab, run
from ternlab import output

# Nobody knows how long a boot takes, so this lab's time is up at the first
# lab-sync. Its small backlog leaves a part of the output inside the guest.
LAB_THAT_TIMES_OUT = [sys.executable, "-B", "-c", f"""
import sys
sys.path.append({str(PROJECT / "tools/lab")!r})
from ternlab import cli, cluster, output
def answer_sync(self):
    if self._guests[0].sync_caller and not self._stopping:
        self._deadline = 0
cluster.Cluster._answer_sync = answer_sync
output.BACKLOG = 1
sys.exit(cli.main(sys.argv[1:]))
"""]


def numbers(last, prefix=""):
    return "".join(f"{prefix}{n}\n" for n in range(1, last + 1))


def test_streams_survive_being_cut_anywhere():
    seed = int(os.environ.get("TERN_SEED") or random.getrandbits(32))
    print(f"TERN_SEED={seed}")
    chance = random.Random(seed)
    for _ in range(200):
        lines = [b"x" * chance.choice((0, 1, 80, output.LONGEST_LINE - 2,
                                       3 * output.LONGEST_LINE))
                 for _ in range(chance.randrange(4))]
        text = b"\n".join(lines)
        sink = output.Sink(1, "stdout")
        relay = output.Relay(7, sink, None)
        relay.expect("the-mark")
        stream = text + b"the-mark\n"
        while stream:
            assert not relay.complete
            size = chance.choice((1, 3, max(len(stream) - 5, 1), 1 << 16))
            relay.take(stream[:size])
            stream = stream[size:]
        assert relay.complete
        sink.end_line()
        assert sink.pending == b"".join(b"[7] %s\n" % line
                                        for line in text.splitlines())


def test_a_late_reader_gets_every_line():
    # The command's signals must not reach what relays its output.
    script = ("echo begun; seq 500000; seq 50000 >&2; printf end; "
              "trap '' TERM; kill 0; pkill -x cat; exit 0")
    with tempfile.TemporaryDirectory() as logs:
        # Python's own buffer would keep what follows the first line.
        late = subprocess.Popen(
            [*LAB, "run", *ONE, "--logs", logs, "--", "sh", "-c", script],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)
        first = late.stdout.readline()
        time.sleep(5)
        out, err = late.communicate()
        assert late.returncode == 0, err[-1000:]
        whole = (first + out).decode() == \
            f"[1] begun\n{numbers(500000, '[1] ')}[1] end\n"
        assert whole, out[-50:]
        assert err.decode().endswith(numbers(50000, "[1] ")), err[-50:]
        assert Path(logs, "guest1.stdout.log").read_text().endswith(
            f"{numbers(500000)}end")


def test_a_timeout_loses_nothing_and_waits_for_no_reader():
    script = "printf 'step 7 ... ' >&2; seq 60000; printf last; lab-sync"
    stalled = subprocess.Popen(
        [*LAB_THAT_TIMES_OUT, "run", *ONE, "--", "sh", "-c", script],
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    try:
        first = stalled.stdout.buffer.raw.read(1).decode()
        assert stalled.wait(120) == 124
    finally:
        stalled.kill()
    out, err = stalled.communicate()
    assert "[1] step 7 ... " in err and "raise --timeout" in err, err
    rest = Path(err.split("the rest: ")[1].strip()).read_text()
    whole = first + out + rest == f"{numbers(60000, '[1] ')}[1] last\n"
    assert whole, rest[-50:]


def test_the_last_words_before_a_crash_arrive():
    expect(lab("run", *ONE, "--", "sh", "-c",
               "printf 'last words'; echo c >/proc/sysrq-trigger"),
           125, "[1] last words\n", "guest 1 died")


def test_closed_streams_are_no_crash():
    def redirected(how, *args):
        return run("sh", "-c", f'exec "$@" {how}', "sh", *LAB, *args)

    expect(redirected(">&-", "run", "--", "echo", "hi"), 125,
           "standard output is closed")
    done = redirected("2>&- <&-", "run", "--colour")
    assert (done.returncode, done.stdout) == (125, ""), done
