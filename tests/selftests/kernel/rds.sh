#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Test RDS over RDMA with verified datagrams, RDMA, atomics, an outage and
# congestion.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_roce "RDS does not support iWARP"
need_wide
modprobe rds_rdma 2>/dev/null || skip_all "the kernel has no RDS over RDMA"
need_peer

# RDS itself trips two of the debug kernel's checks on any device, also after
# this test has ended; known-flaws.md has both. The other checks stay on.
for check in /proc/sys/kernel/prove_locking /sys/kernel/debug/dma-api/num_errors; do
	[ ! -e "$check" ] || echo 0 >"$check"
done

stop_server()
{
	[ -z "${answerer-}" ] || kill "$answerer"
}

start_answering()
{
	answerer=$("$HERE/rds_peer" "$ADDR")
}

ask()
{
	timeout "$CASE_SECONDS" "$HERE/rds_peer" "$ADDR" "$TERN_PEER" "$@"
}

# rds_peer.c explains how Linux loses these notifications. It has checked every
# result.
atomics()
{
	ask atomics || return
	! grep -q "the answer overtook the completion" "$LOG" ||
		excuse "Linux's RDS drops the notification of an atomic whose answer it polls first"
}

# The client keeps running, so the reader of its output mends the link.
outage()
{
	ask outage | while read -r line; do
		case $line in
		down | up) lab-link "$line" ;;
		*) echo "$line" ;;
		esac
	done
	return "${PIPESTATUS[0]}"
}

# qperf_pair TEST BYTES. Before any RDS socket exists, the server tells the
# client a TCP port, and listens on that port only afterwards.
qperf_pair()
{
	server=(qperf -lp 18523)
	client=(qperf "$TERN_PEER" -lp 18523 -t 1 -to 60 "$1" quit)
	crosses "$2" between 18523 && return
	on client grep -qx 'connect failed: Connection refused' "$LOG" &&
		excuse "qperf's client connected before its server listened"
}

# Linux 7.1 is the first whose RDS is sure to survive its own atomics.
atomics_are_refused()
{
	grep -qx 0 "$SYSFS/masked_atomics" &&
		printf '%s\n' "$(uname -r)" 7.1 | sort -CV
}

# The log shows that the refusal is the driver's.
refused_atomic()
{
	ask refused && dmesg | grep -q 'atomic ib_post_send to .* returned -95'
}

# RDS stays loaded: Linux 7.3 warns of a leak when it goes, also with rxe.
on_exit stop_server
check "the server starts" on server start_answering
check "datagrams arrive whole and in order" crosses 1000000 on client ask datagrams
check "RDMA writes and reads" on client ask rdma
if ! atomics_are_refused; then
	check "atomics, plain and masked" on client atomics
fi
check "congestion holds the sender back" on client ask congestion
if command -v lab-link >/dev/null; then
	check "a stream survives a link that goes down" on client outage
else
	skip "a stream survives a link that goes down" "only the lab can take the link down"
fi
if [ "${TERN_QPERF-}" = 1 ]; then
	need_programs qperf
	check "qperf rds_lat" qperf_pair rds_lat 100
	check "qperf rds_bw" qperf_pair rds_bw 100000
fi
# This comes last, since RDS then sends nothing more until it reconnects.
if atomics_are_refused; then
	check "an atomic is refused where it would crash RDS" on client refused_atomic
fi
