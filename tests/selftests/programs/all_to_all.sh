#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Every guest of the lab talks to every other, all at once.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs rping
((${LAB_GUESTS:-0} > 2)) || skip_all "this needs three guests of the lab"

declare -A servers clients
for ((n = 1; n <= LAB_GUESTS; n++)); do
	((n != LAB_GUEST)) || continue
	server=(rping -s -a "$ADDR" -p $((18600 + n)) -V -C 50 -S 4096)
	start_server $((18600 + n)) >>"$LOG" 2>&1
	servers[$n]=$server_pid
done
lab-sync
for n in "${!servers[@]}"; do
	client=(rping -c -a "guest$n" -p $((18600 + LAB_GUEST)) -V -C 50 -S 4096)
	run_client >>"$LOG" 2>&1 &
	clients[$n]=$!
done
for n in "${!servers[@]}"; do
	wait "${clients[$n]}"
	report $? "guest $LAB_GUEST to guest $n"
	wait "${servers[$n]}"
	report $? "guest $n to guest $LAB_GUEST"
done
