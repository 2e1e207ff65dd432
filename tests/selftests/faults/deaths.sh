#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# In mid-transfer, guest 2 is killed and guest 3 reboots. Guest 1 is the
# survivor. With TERN_KILL_TERND=1, ternd is then killed too.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs lab-fault ib_write_bw rping
[ "${LAB_GUEST-}" = 2 ] || need_tern
[ "$LAB_GUESTS" = 3 ] || skip_all "this needs three guests"

STREAM=(ib_write_bw -d "$DEV" -R -F -D 1000 -p 18541)

has_moved()
{
	(($(ternd_counter "$1") > $2))
}

# await_stream COUNTER: wait until that counter of ternd has grown by 10 MB.
await_stream()
{
	eventually has_moved "$1" $(($(ternd_counter "$1") + 10000000))
}

# outlives GUEST COMMAND...: the stream to that guest ends in an error.
outlives()
{
	local pid

	timeout "$CASE_SECONDS" "${STREAM[@]}" "192.0.2.$1" >"$SCRATCH/said" 2>&1 &
	pid=$!
	"${@:2}"
	! wait "$pid" && grep "Completion with error" "$SCRATCH/said"
}

kill_guest2()
{
	await_stream tx_bytes && lab-fault guest2 kill
}

# QEMU 11.1 aborts if its server dies with messages unread, so nothing streams.
outlives_ternd()
{
	server=("${STREAM[@]}")
	start_server 18541 && lab-fault kill-ternd &&
		eventually test ! -e "$SYSFS" && dmesg | grep "reads as all ones" &&
		rmmod tern
}

if [ "$LAB_GUEST" = 1 ]; then
	lab-sync
	check "requests to a guest that is killed end in errors" outlives 2 kill_guest2
	check "requests to a guest that reboots end in errors" outlives 3 true
	check "the survivor's device works" carries_traffic
	[ "${TERN_KILL_TERND-}" != 1 ] ||
		check "without ternd, the driver reports a dead device and unloads" outlives_ternd
else
	server=("${STREAM[@]}")
	start_server 18541 >/dev/null 2>&1
	lab-sync
	[ "$LAB_GUEST" = 3 ] || sleep infinity
	await_stream rx_bytes && lab-fault leave && busybox reboot -f
fi
