#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Check the counters, the listings of objects, and the tracepoints.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_tern
need_programs rping

TRACE=/sys/kernel/tracing/instances/tern_selftest
server=(rping -s -a "$ADDR" -p 18509 -C 10 -S 1000)
client=(rping -c -a "$ADDR" -p 18509 -C 10 -S 1000)

# grows NAME:LEAST...: each counter grows by at least that much during ten reads
# and ten writes.
grows()
{
	local -A before
	local item

	for item; do
		before[$item]=$(counter "${item%:*}") || return
	done
	within 18509 || return
	for item; do
		echo "$item, from ${before[$item]}"
		(($(counter "${item%:*}") >= ${before[$item]} + ${item#*:})) ||
			return
	done
}

nothing_rejected()
{
	[ "$(counter bad_command_replies) $(counter bad_completions)" = "0 0" ]
}

# lists KIND DETAIL: "rdma resource" shows that detail for an object of rping.
lists()
{
	rdma -dd resource show "$1" | grep -A 1 "comm rping" | grep -q "drv_$2 "
}

lists_objects()
{
	local client_pid status

	server=(rping -s -a "$ADDR" -p 18509)
	start_server 18509 || return
	rping -c -a "$ADDR" -p 18509 &
	client_pid=$!
	eventually lists qp sq_slots && lists cq vector && lists mr mtt_level
	status=$?
	kill "$client_pid"
	wait "$client_pid"
	end_server 1
	return "$status"
}

stop_tracing()
{
	rmdir "$TRACE"
}

# traced PATTERN...: the trace has a line for each pattern.
traced()
{
	local pattern

	for pattern; do
		echo "$pattern"
		grep -q "$pattern" "$SCRATCH/trace" || return
	done
}

check "traffic is counted" grows tx_bytes:20000 rx_bytes:20000 tx_packets:20 \
	rx_packets:20 tx_requests:20
[ "$MODE" != iwarp ] ||
	check "connections are counted" grows cm_connected:1 cm_accepted:1 cm_closed:2
[ "$MODE" != compat ] ||
	check "the packets of QP 1 are counted" grows qp1_sent:3 qp1_received:3
check "nothing from the adapter was rejected" nothing_rejected

if mkdir "$TRACE" 2>/dev/null; then
	on_exit stop_tracing
	echo 1 >"$TRACE/events/tern/enable"
	within 18509 >"$LOG" 2>&1
	"$HERE/verbs_errors" "write with a wrong rkey" >>"$LOG" 2>&1
	cat "$TRACE/trace" >"$SCRATCH/trace"
	check "commands, events and QP states are traced" traced \
		'tern_cmd: .* CREATE_.*QP' 'tern_cmd_reply: .* CREATE_.*QP .*status=0' \
		'tern_completion_event:' 'tern_async_event: .* QP_ACCESS' \
		'tern_qp_state: .* RTR -> RTS'
	if [ "$MODE" != iwarp ]; then
		check "kernel posts and completions are traced" traced \
			'tern_post_send: .* qpn=1 ' 'tern_post_recv: .* qpn=1 ' \
			'tern_completion: .* qpn=1 '
	else
		check "connection states are traced" traced \
			'tern_conn_state: .* AWAIT_REPLY -> ESTABLISHED'
	fi
	stop_tracing
else
	skip "tracepoints" "tracefs is not writable"
fi

check "objects are listed with the driver's details" lists_objects
