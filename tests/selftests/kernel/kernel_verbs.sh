#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Test the verbs of kernel users, through the module tern_kverbs.

# shellcheck source=../lib/lib.sh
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

# The adapter refuses one command of kind $1 in the middle of stop_unused.
refused()
{
	echo "$(command -v ternctl) fault $SELF command fail kind=$1 nth=1 <>/dev/null >&0 2>&0" >"${RUN%/*}/fault"
	run_case stop_unused
	local status=$?

	ternctl fault "$SELF" none
	echo true >"${RUN%/*}/fault"
	return "$status"
}

echo "# TERN_SEED=${TERN_SEED:-1}"
modprobe rdma_cm
allow_failing_allocations
check "the module loads" insmod "$MODULE" "address=$ADDR" \
	"full=${TERN_FULL:-0}" "seed=${TERN_SEED:-1}"
on_exit unload
for kind in modify-qp reflush; do
	name="an unused QP is flushed in spite of a refused $kind"
	if [ -n "${LAB_GUEST-}" ]; then
		check "$name" refused "$kind"
	else
		skip "$name" "only the lab can inject faults"
	fi
done
for name in $(<"$RUN"); do
	run_case "$name" >"$LOG" 2>&1
	status=$?
	if [[ $(<"$LOG") == *"write error: Package not installed"* ]]; then
		skip "$name" "the device lacks this in its level or mode, or on this kernel"
	elif [[ $(<"$LOG") == *"write error: Timer expired"* ]]; then
		skip "$name" "so many need TERN_FULL=1, and enough memory"
	else
		report "$status" "$name"
	fi
done
# The driver answers the last case, an overrun, with a restart.
[ "$status" != 0 ] || check "the overrun restarts the device" eventually has_restarted
check "the device serves afterwards" carries_traffic
