#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Programs and the kernel's users lose nothing while both adapters are upgraded
# again and again.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_programs ternctl rping fio
# shellcheck source=../lib/nvme_lib.sh
. "$HERE/nvme_lib.sh"
need_peer

family=IPv4
choose_route between "$family"

keep_upgrading()
{
	while [ ! -e "$SCRATCH/enough" ]; do
		ternctl fault "$SELF" upgrade time=100ms
		sleep 0.2
	done
}

# upgraded COMMAND...: it succeeds, although some of its doorbells are dropped.
upgraded()
{
	local dropped upgrader status

	dropped=$(ternd_counter faults_injected)
	rm -f "$SCRATCH/enough"
	keep_upgrading &
	upgrader=$!
	"$@"
	status=$?
	touch "$SCRATCH/enough"
	wait "$upgrader"
	[ "$ROLE" = server ] || (($(ternd_counter faults_injected) > dropped)) && return "$status"
}

# A lost event would show as a timeout of NVMe, which then reconnects.
stores_blocks()
{
	local logged

	logged=$(dmesg | wc -l)
	connect && timeout "$CASE_SECONDS" fio --name=verify --filename="$DISK" --direct=1 \
		--ioengine=libaio --iodepth=16 --rw=randwrite --bs=16k --size=16m \
		--verify=crc32c --verify_fatal=1 --verify_state_save=0 &&
		! dmesg | tail -n +$((logged + 1)) | grep 'nvme.*\(timeout\|error recovery\)' && disconnect
}

server=(rping -s -a "$TARGET" -p 18532 -V -C 2000)
client=(rping -c -a "$TARGET" -p 18532 -V -C 2000)
check "rping, which waits for events" upgraded between 18532

on_exit stop_target
on_exit disconnect
check "the target starts" on server start_target
check "NVMe with verified data" upgraded on client stores_blocks
