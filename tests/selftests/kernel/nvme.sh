#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Write and verify data over NVMe over RDMA, also across a reconnect.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_programs fio
# shellcheck source=../lib/nvme_lib.sh
. "$HERE/nvme_lib.sh"
need_peer

controller_is()
{
	[ "$(<"$CONTROLLER/state")" = "$1" ]
}

# run_fio BLOCK_SIZE TOTAL OPTION...: run fio on the remote disk.
run_fio()
{
	timeout "$CASE_SECONDS" fio --name=verify --filename="$DISK" --direct=1 \
		--ioengine=libaio --iodepth=16 --rw=randwrite --bs="$1" \
		--size="$2" --verify=crc32c --verify_fatal=1 \
		--verify_state_save=0 "${@:3}"
}

reconnects()
{
	on client run_fio 64k 1m --do_verify=0 && on server close_port &&
		on client eventually controller_is connecting &&
		on server open_port && on client eventually controller_is live &&
		on client run_fio 64k 1m --verify_only
}

# shellcheck disable=SC2154
run_cases()
{
	check "the target starts, $family" on server start_target
	check "the host connects, $family" on client connect
	for job in 4k:1m 64k:4m 1m:16m; do
		check "fio verifies blocks of ${job%:*}, $family" \
			on client run_fio "${job%:*}" "${job#*:}"
	done
	check "the host reconnects and finds its data, $family" reconnects
	check "the host disconnects, $family" on client disconnect
	check "the target stops, $family" on server stop_target
}

on_exit stop_target
on_exit disconnect
each_family NVMe run_cases
