#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# The verbs of kernel users, through the module tern_kverbs.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_tern
need_module tern_kverbs

RUN=/sys/module/tern_kverbs/parameters/run

RESTARTS=$(readlink -f "$SYSFS/device")/restarts
restarts=$(<"$RESTARTS")

has_restarted()
{
	[ "$(<"$RESTARTS")" != "$restarts" ]
}

unload()
{
	rmmod tern_kverbs
}

run_case()
{
	echo "$1" >"$RUN" && return
	dmesg | tail -n 5
	return 1
}

modprobe rdma_cm
allow_failing_allocations
check "the module loads" insmod "$MODULE" "address=$ADDR"
on_exit unload
for name in $(<"$RUN"); do
	run_case "$name" >"$LOG" 2>&1
	status=$?
	if [[ $(<"$LOG") == *"write error: Operation not supported"* ]]; then
		skip "$name" "the adapter lacks this in its level or mode"
	else
		report "$status" "$name"
	fi
done
# The driver answers the last case, an overrun, with a restart.
[ "$status" != 0 ] || eventually has_restarted
check "the device serves afterwards" carries_traffic
