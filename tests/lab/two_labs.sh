#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run two labs, each with its ternd in a network namespace of its own, joined by
# the kernel's bridges and VXLAN. Start this script inside a new network
# namespace, which stands for the network between two machines. MODE is the
# lab's --mode.
set -eu

# machine N: runs as the first process of a new namespace.
machine()
{
	local peer=$((3 - $1))

	ip link add eth0 mtu 9100 type veth peer name "port$1" mtu 9100 netns "$2"
	nsenter --target "$2" --net ip link set "port$1" master network up
	ip addr add "198.51.100.$1/24" dev eth0
	ip link set eth0 up

	ip link add bridge0 up type bridge
	ip link add vxlan0 mtu 9000 master bridge0 up type vxlan id 1 \
		remote "198.51.100.$peer" dstport 4789 dev eth0
	# In one direction the kernel cuts bundles up, and in the other ternd does.
	[ "$1" = 2 ] || ip link set vxlan0 gso_max_segs 1
	ip tuntap add tap0 mode tap user "$EUID"
	ip link set tap0 mtu 9000 master bridge0 up

	exec tools/lab/lab run --guests 1 --first-guest "$1" --uplink tap0 \
		--mode "${MODE:-roce}" --timeout 600 -- build/selftests/run_selftests.sh \
		"TERN_PEER=192.0.2.$peer" "TERN_PEER6=2001:db8::$peer" \
		TERN_PLACES=between rping.sh mtus.sh
}

PATH=$PATH:/usr/sbin
[ $# = 0 ] || machine "$@"

ip link add network up type bridge
unshare --net "$0" 1 $$ &
unshare --net "$0" 2 $$
wait $!
