#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# rdma_cm's programs for UD and multicast.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

need_programs udaddy mckey
need_roce "iWARP has no datagrams"
need_wide
need_peer

set_up_udaddy()
{
	server=(udaddy -b "$TARGET" -c 2 -C 10 -S 1000)
	client=(udaddy -s "$TARGET" -c 2 -C 10 -S 1000)
}

# mckey waits three seconds after joining, for the others to join too.
multicast()
{
	local sender=()

	[ "$ROLE" = server ] || sender=(-s)
	agree 0 || return
	timeout "$CASE_SECONDS" mckey -m 239.255.2.1 -b "$ADDR" -C 10 "${sender[@]}"
	agree $?
}

each_route udaddy 7174 set_up_udaddy
check "mckey's group reaches the other host" multicast
