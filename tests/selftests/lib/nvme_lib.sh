# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# shellcheck shell=bash disable=SC2154
# These functions set up a target and a host of NVMe over RDMA, at the address
# TARGET.

modprobe -a nvme-rdma nvmet-rdma 2>/dev/null ||
	skip_all "the kernel has no NVMe over RDMA"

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

# The target exports $SCRATCH/disk, which is created unless it exists.
start_target()
{
	[ -d "$CONFIG" ] || mount -t configfs none /sys/kernel/config
	[ -e "$SCRATCH/disk" ] || truncate -s 64M "$SCRATCH/disk" || return
	mkdir "$SUBSYSTEM" "$SUBSYSTEM/namespaces/1" &&
		echo 1 >"$SUBSYSTEM/attr_allow_any_host" &&
		echo "$SCRATCH/disk" >"$SUBSYSTEM/namespaces/1/device_path" &&
		{ [ -b "$SCRATCH/disk" ] || echo 1 >"$SUBSYSTEM/namespaces/1/buffered_io"; } &&
		echo 1 >"$SUBSYSTEM/namespaces/1/enable" && open_port
}

stop_target()
{
	close_port
	rmdir "$SUBSYSTEM/namespaces/1" "$SUBSYSTEM"
}

# Set CONTROLLER and DISK. The subsystem's name tells which ones are ours.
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

controller_options()
{
	echo "transport=rdma,traddr=$TARGET,trsvcid=4420,nqn=$NQN,reconnect_delay=1,keep_alive_tmo=30"
}

connect()
{
	controller_options >/dev/nvme-fabrics && eventually find_disk
}

disconnect()
{
	find_disk && echo 1 >"$CONTROLLER/delete_controller"
}
