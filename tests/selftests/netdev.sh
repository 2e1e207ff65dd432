#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# The port follows its netdev: link, MTU, addresses and removal.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_tern
need_programs ibv_devinfo rping

MTU=$(<"/sys/class/net/$NETDEV/mtu")
ADDRESSES=$(ip -o addr show dev "$NETDEV" scope global | awk '{ print $4 }')
NETDEV_DEVICE=$(readlink -f "/sys/class/net/$NETDEV/device")
NETDEV_DRIVER=$(readlink -f "$NETDEV_DEVICE/driver")

shows()
{
	ibv_devinfo -d "$DEV" -v | grep -q "$1"
}

lacks()
{
	! shows "$1"
}

restore()
{
	local address flags

	ip link set "$NETDEV" mtu "$MTU" up
	for address in $ADDRESSES; do
		flags=()
		[[ $address != *:* ]] || flags=(nodad)
		ip addr replace "$address" dev "$NETDEV" "${flags[@]}"
	done
	eventually shows PORT_ACTIVE
}
on_exit restore

carries_traffic()
{
	server=(rping -s -a "$ADDR" -p 18508 -V -C 5 -S 10000)
	client=(rping -c -a "$ADDR" -p 18508 -V -C 5 -S 10000)
	[ "$MODE" = iwarp ] || eventually gid_index "$ADDR" || return
	within 18508
}

follows_link()
{
	ip link set "$NETDEV" down && eventually shows PORT_DOWN && restore &&
		carries_traffic
}

follows_mtu()
{
	ip link set "$NETDEV" mtu 1500 && shows 'active_mtu:.*1024' &&
		carries_traffic && restore
}

follows_addresses()
{
	ip addr add 198.51.100.7/32 dev "$NETDEV" &&
		eventually shows ::ffff:198.51.100.7 &&
		ip addr del 198.51.100.7/32 dev "$NETDEV" &&
		eventually lacks ::ffff:198.51.100.7
}

follows_removal()
{
	echo "${NETDEV_DEVICE##*/}" >"$NETDEV_DRIVER/unbind" &&
		[ ! -e "$SYSFS" ] &&
		echo "${NETDEV_DEVICE##*/}" >"$NETDEV_DRIVER/bind" &&
		eventually test -e "$SYSFS" && restore && carries_traffic
}

check "link down and up" follows_link
check "a smaller MTU" follows_mtu
[ "$MODE" = iwarp ] || check "GIDs come and go" follows_addresses
check "the netdev is removed and returns" follows_removal
