#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Each command and each allocation of the driver's probe fails in turn.
# Of those in ib_core's registration, TERN_STRIDE=N fails only every Nth.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_tern
need_programs ternctl rping

FUNCTION=$(readlink -f "$SYSFS/device")
DRIVER_FOLDER=/sys/bus/pci/drivers/tern
CACHE_FILTER=/sys/kernel/debug/failslab/cache-filter

# set_binding bind|unbind: attach the driver to the PCI function, or detach it.
set_binding()
{
	echo "${FUNCTION##*/}" >"$DRIVER_FOLDER/$1"
}

unbind()
{
	[ ! -e "$FUNCTION/driver" ] || set_binding unbind
}

# These functions succeed if the probe got as far as the fault.
fail_command()
{
	local before

	before=$(ternd_counter faults_injected)
	ternctl fault "$SELF" command fail "nth=$1"
	set_binding bind
	ternctl fault "$SELF" none
	[ "$(ternd_counter faults_injected)" != "$before" ]
}

fail_allocation()
{
	local left

	exec 5>"$DRIVER_FOLDER/bind" 6>/proc/self/fail-nth
	echo "$1" >&6
	echo "${FUNCTION##*/}" >&5
	read -r left </proc/self/fail-nth
	echo 0 >&6
	exec 5>&- 6>&-
	[ "$left" = 0 ]
}

# genirq ignores a file in /proc/irq that it could not make, and then warns when
# it removes that file.
exempt_proc_entries()
{
	local choice

	for choice in /sys/kernel/slab/*/failslab; do
		[[ $choice = */proc_dir_entry/* ]] || echo 1 >"$choice"
	done
	echo Y >"$CACHE_FILTER"
}

end_cache_filter()
{
	echo N >"$CACHE_FILTER"
}

# in_turn FUNCTION STRIDE: have FUNCTION fail each step of the probe in turn.
# Within ib_core's registration, it fails only every STRIDEth step.
in_turn()
{
	local nth=1 stride=1 said

	steps=0
	echo "probe.sh: $1" >/dev/kmsg
	while unbind && "$1" "$nth"; do
		said=$(dmesg | tail -n 2)
		[[ ${said##*probe.sh} != *"up the verbs device"* ]] || stride=$2
		((nth += stride, steps++))
	done
	((steps > 3)) && carries_traffic
}

check "each command fails" in_turn fail_command 1
echo "# $steps steps"
if allow_failing_allocations; then
	on_exit end_cache_filter
	exempt_proc_entries
	check "each allocation fails" in_turn fail_allocation "${TERN_STRIDE:-1}"
	echo "# $steps steps"
else
	skip "each allocation fails" "the kernel cannot fail allocations"
fi
