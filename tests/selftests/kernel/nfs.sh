#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Write and verify files over NFS over RDMA.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_programs rpc.nfsd rpc.mountd nfsdcld exportfs
modprobe -a rpcrdma nfsd nfsv4 2>/dev/null ||
	skip_all "the kernel has no NFS over RDMA"
! pgrep -x nfsd >/dev/null ||
	skip_all "an NFS server is running already"
need_peer

FILES=$SCRATCH/files
SIZES=(0 1 4095 65537 1048576 9000001)
EXPORTS=("$TERN_PEER:$FILES" ${TERN_PEER6:+"[$TERN_PEER6]:$FILES"})
mkdir "$FILES" "$SCRATCH/pipes"

start_nfs()
{
	mount -t tmpfs export "$FILES" || return
	mountpoint -q /proc/fs/nfsd || mount -t nfsd nfsd /proc/fs/nfsd
	exportfs -o rw,fsid=0,insecure,no_root_squash "${EXPORTS[@]}" ||
		return
	rpc.mountd --foreground -N 3 &
	daemons=($!)
	mount -t rpc_pipefs pipes "$SCRATCH/pipes"
	nfsdcld --foreground --pipefsdir "$SCRATCH/pipes" --storagedir "$SCRATCH/state" &
	daemons+=($!)
	rpc.nfsd -N 3 --grace-time 10 --lease-time 60 --host "$ADDR" \
		--rdma=20049 2
}

stop_nfs()
{
	[ -n "${daemons-}" ] || return
	rpc.nfsd 0
	kill "${daemons[@]}"
	wait "${daemons[@]}"
	daemons=()
	umount "$SCRATCH/pipes"
	exportfs -u "${EXPORTS[@]}" && exportfs -f && umount "$FILES"
}

mount_files()
{
	local protocol=rdma host=$TARGET

	[ "$family" = IPv4 ] || protocol=rdma6 host=[$TARGET]
	mount -i -t nfs4 -o "proto=$protocol,port=20049,vers=4.1,addr=$TARGET,clientaddr=$SOURCE" \
		"$host:/" "$FILES" && grep "$FILES.*proto=$protocol," /proc/mounts
}

unmount_files()
{
	umount "$FILES"
}

# write_files PREFIX: the checksums come from the data as it is written, and not
# from the file system.
write_files()
{
	local size first

	for size in "${SIZES[@]}"; do
		# Each file counts up from its own number, so that no piece
		# repeats.
		first=$(cksum <<<"$1$size")
		seq "${first% *}" inf | head -c "$size" | tee "$FILES/$1$size" | md5sum |
			sed "s/-/$1$size/"
	done >"$SCRATCH/sums" && cp "$SCRATCH/sums" "$FILES/$1.sums" &&
		sync "$FILES/$1"*
}

verify_files()
{
	(cd "$FILES" && md5sum --check --strict "$1.sums")
}

# passes_files WRITER READER: one host writes files, and the other verifies
# them.
passes_files()
{
	on "$1" write_files "$1$family" && on "$2" verify_files "$1$family"
}

# shellcheck disable=SC2154
run_cases()
{
	check "the client mounts over RDMA, $family" on client mount_files
	check "the client reads the server's files, $family" passes_files server client
	check "the server has the client's files, $family" passes_files client server
	check "the client unmounts, $family" on client unmount_files
}

on_exit stop_nfs
on_exit unmount_files
check "the server starts" on server start_nfs
each_family NFS run_cases
check "the server stops" on server stop_nfs
