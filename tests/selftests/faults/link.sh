#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Links fail under traffic, by way of the lab's ternctl and lab-link.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs ternctl lab-link rping
need_peer

exceeds()
{
	(($(ternd_counter "$1") > $2))
}

# grows NAME [AMOUNT]: wait until that counter of ternd has grown.
grows()
{
	eventually exceeds "$1" $(($(ternd_counter "$1") + ${2:-20}))
}

counter_is_constant()
{
	local before

	before=$(ternd_counter "$1") && sleep 0.5 && ! exceeds "$1" "$before"
}

start_client()
{
	rping -c -a "$TERN_PEER" -p 18512 -V -S 20000 &
	client_pid=$!
	grows direct_messages
}

survives_outage()
{
	ternctl link "$SELF" down && counter_is_constant direct_messages &&
		counter_is_constant rx_bytes && port_is ACTIVE &&
		ternctl link "$SELF" up && grows direct_messages
}

survives_impairment()
{
	ternctl impair all loss=2 duplicate=5 reorder=5 delay=1ms &&
		grows rx_bytes 200000 || return
	[ "$MODE" != roce ] || { grows retransmits 0 && counter_is_constant direct_messages; } ||
		return
	ternctl impair all none && grows direct_messages
}

lists_qp()
{
	ternctl --json qps "$SELF" | grep -A 1 '"type":"RC"' | grep '"state":"RTS"'
}

# rping ends by itself only if its data is wrong or its connection fails.
stop_client()
{
	kill "$client_pid"
}

carrier_drops()
{
	lab-link down && eventually port_is DOWN &&
		ternctl adapters "$SELF" | grep ' down ' &&
		lab-link "$SELF" up && eventually port_is ACTIVE
}

server=(rping -s -a "$ADDR" -p 18512 -V -S 20000)
check "the server starts" on server start_server 18512
check "traffic takes the direct path" on client start_client
check "ternctl lists the QP" on client lists_qp
check "it stops and resumes with the link" on client survives_outage
check "it survives a bad link, and returns" on client survives_impairment
check "its data was right throughout" on client stop_client
on server end_server 1 >/dev/null 2>&1
check "lab-link also drops the carrier" on client carrier_drops
