#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run rdma_cm's example programs for UD and multicast.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs udaddy mckey
need_roce "iWARP has no datagrams"
need_wide
need_peer

MCKEY=(mckey -m 239.255.2.1 -b "$ADDR" -C 10)

set_up_udaddy()
{
	server=(udaddy -b "$TARGET" -c 2 -C 10 -S 1000)
	client=(udaddy -s "$TARGET" -c 2 -C 10 -S 1000)
}

# mckey itself only sleeps for three seconds, for the others to join too.
start_receiver()
{
	timeout "$CASE_SECONDS" stdbuf -oL "${MCKEY[@]}" &
	server_pid=$!
	eventually has_joined_or_ended
}

has_joined_or_ended()
{
	grep -q "joined dgid" "$LOG" || has_ended "$server_pid"
}

multicast()
{
	client=("${MCKEY[@]}" -s)
	on server start_receiver && on client run_client
	on server end_server $?
}

each_route udaddy 7174 set_up_udaddy
check "mckey's group reaches the other host" multicast
