#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# NVMe over RDMA, with verified data and a reconnect.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_programs fio
modprobe -a nvme-rdma nvmet-rdma 2>/dev/null ||
	skip_all "the kernel has no NVMe over RDMA"
need_peer

NQN=nqn.2026-01.example.tern:selftest
CONFIG=/sys/kernel/config/nvmet
SUBSYSTEM=$CONFIG/subsystems/$NQN
PORT=$CONFIG/ports/4420

open_port()
{
	mkdir "$PORT" &&
		echo rdma >"$PORT/addr_trtype" &&
		echo "${family,,}" >"$PORT/addr_adrfam" &&
		echo "$TARGET" >"$PORT/addr_traddr" &&
		echo 4420 >"$PORT/addr_trsvcid" &&
		ln -s "$SUBSYSTEM" "$PORT/subsystems/"
}

close_port()
{
	rm "$PORT/subsystems/$NQN"
	rmdir "$PORT"
}

start_target()
{
	[ -d "$CONFIG" ] || mount -t configfs none /sys/kernel/config
	truncate -s 64M "$SCRATCH/disk" &&
		mkdir "$SUBSYSTEM" "$SUBSYSTEM/namespaces/1" &&
		echo 1 >"$SUBSYSTEM/attr_allow_any_host" &&
		echo "$SCRATCH/disk" >"$SUBSYSTEM/namespaces/1/device_path" &&
		echo 1 >"$SUBSYSTEM/namespaces/1/buffered_io" &&
		echo 1 >"$SUBSYSTEM/namespaces/1/enable" && open_port
}

stop_target()
{
	close_port
	rmdir "$SUBSYSTEM/namespaces/1" "$SUBSYSTEM"
}

# Sets CONTROLLER and DISK, which are ours by the subsystem's name.
find_disk()
{
	local name

	name=$(grep -lsx "$NQN" /sys/class/nvme/*/subsysnqn) || return
	CONTROLLER=${name%/*}
	name=$(grep -lsx "$NQN" /sys/block/nvme*/device/subsysnqn |
		grep -m 1 -oP 'nvme\d+n\d+') || return
	DISK=/dev/$name
	[ -b "$DISK" ]
}

connect()
{
	echo "transport=rdma,traddr=$TARGET,trsvcid=4420,nqn=$NQN,reconnect_delay=1,keep_alive_tmo=30" \
		>/dev/nvme-fabrics && eventually find_disk
}

disconnect()
{
	find_disk && echo 1 >"$CONTROLLER/delete_controller"
}

controller_is()
{
	[ "$(<"$CONTROLLER/state")" = "$1" ]
}

# run_fio BLOCK_SIZE TOTAL OPTION...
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

on_exit stop_target
on_exit disconnect
for family in "${FAMILIES[@]}"; do
	choose_route between "$family" || {
		skip "NVMe over $family" "$WHY"
		continue
	}
	check "the target starts, $family" on server start_target
	check "the host connects, $family" on client connect
	for job in 4k:1m 64k:4m 1m:16m; do
		check "fio verifies blocks of ${job%:*}, $family" \
			on client run_fio "${job%:*}" "${job#*:}"
	done
	check "the host reconnects and finds its data, $family" reconnects
	check "the host disconnects, $family" on client disconnect
	check "the target stops, $family" on server stop_target
done
