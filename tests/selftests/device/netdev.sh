#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# The port must follow its netdev's link state, MTU, addresses and removal.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_tern
need_programs ibv_devinfo rping

MTU=$(<"/sys/class/net/$NETDEV/mtu")
ADDRESSES=$(ip -o addr show dev "$NETDEV" scope global | awk '{ print $4 }')
NETDEV_DEVICE=$(readlink -f "/sys/class/net/$NETDEV/device")
NETDEV_DRIVER=$(readlink -f "$NETDEV_DEVICE/driver")
FUNCTION=$(readlink -f "$SYSFS/device")
PCI_ERROR=$HERE/modules/$(uname -r)/tern_pci_error.ko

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

# set_netdev bind|unbind: attach or detach the netdev's driver.
set_netdev()
{
	echo "${NETDEV_DEVICE##*/}" >"$NETDEV_DRIVER/$1"
}

returns()
{
	set_netdev bind && eventually test -e "$SYSFS" && restore && carries_traffic
}

follows_removal()
{
	set_netdev unbind && [ ! -e "$SYSFS" ] && returns
}

waits_for_netdev()
{
	rmmod tern && set_netdev unbind && modprobe tern && [ ! -e "$SYSFS" ] &&
		returns
}

# rename_to NAME: give the netdev a new name.
rename_to()
{
	ip link set "$NETDEV" down && ip link set "$NETDEV" name "$1" &&
		NETDEV=$1 && restore && rdma link show "$DEV/1" | grep "netdev $1"
}

follows_name()
{
	local name=$NETDEV

	rename_to renamed0 && carries_traffic && rename_to "$name"
}

loses_address()
{
	ip addr flush dev "$NETDEV" scope global &&
		! timeout "$CASE_SECONDS" rping -s -a "$ADDR" -p 18508 &&
		restore && carries_traffic
}

set_up_namespace()
{
	ip -n "tern$$" link set lo up && ip -n "tern$$" link set "$NETDEV" up &&
		ip -n "tern$$" addr add "$ADDR/24" dev "$NETDEV"
}

# The connection manager's sockets follow the netdev.
serves_namespace()
{
	set_up_namespace &&
		ip netns exec "tern$$" env TERN_PEER= TERN_FAMILIES=IPv4 \
			TERN_PLACES=within "$HERE/rping.sh"
}

# Deleting the namespace sends the netdev back.
visits_namespace()
{
	ip netns add "tern$$" || return
	ip link set "$NETDEV" netns "tern$$" && eventually shows PORT_DOWN &&
		{ [ "$MODE" = roce ] || serves_namespace; }
	local status=$?

	ip netns delete "tern$$"
	eventually test -e "/sys/class/net/$NETDEV" && restore &&
		carries_traffic && return "$status"
}

# holds_port COUNT [OPTION...]: that many TCP sockets listen on the port.
holds_port()
{
	[ "$(ss "${@:2}" -Hltn 'sport = :18509' | wc -l)" = "$1" ]
}

# Each namespace has a wildcard listener on the same port.
serves_each_listener()
{
	local client=(timeout "$CASE_SECONDS" rping -c -a "$ADDR" -p 18509 -V -C 1)

	eventually holds_port 1 && ip link set "$NETDEV" netns "tern$$" &&
		set_up_namespace && eventually holds_port 0 &&
		eventually holds_port 1 -N "tern$$" &&
		ip netns exec "tern$$" "${client[@]}" &&
		ip -n "tern$$" link set "$NETDEV" netns $$ && restore &&
		eventually holds_port 1 && "${client[@]}"
}

listeners_follow()
{
	local server=(timeout "$CASE_SECONDS" rping -s -p 18509 -V -C 1) inner outer status=0

	ip netns add "tern$$" || return
	ip netns exec "tern$$" "${server[@]}" &
	inner=$!
	"${server[@]}" &
	outer=$!
	serves_each_listener || { kill "$inner" "$outer"; status=1; }
	wait "$inner" || status=1
	wait "$outer" || status=1
	ip netns delete "tern$$"
	eventually test -e "/sys/class/net/$NETDEV" && restore && return "$status"
}

# pci_error STEPS: simulate a PCI error with tests/modules/pci_error.c.
pci_error()
{
	insmod "$PCI_ERROR" function="${FUNCTION##*/}" steps="$1" && rmmod tern_pci_error
}

has_restarted()
{
	(($(<"$FUNCTION/restarts") > $1))
}

resumes_after_two_errors()
{
	local restarts

	restarts=$(<"$FUNCTION/restarts")
	pci_error ffr && eventually has_restarted "$restarts" && carries_traffic
}

# The netdev's removal blocks for as long as the device holds it.
lets_netdev_go()
{
	local status

	pci_error "$1" || return
	[[ $1 != *p ]] || eventually test ! -e "$SYSFS" || return
	set_netdev unbind &
	eventually test ! -e "$SYSFS"
	status=$?
	rmmod tern && wait $! && modprobe tern && returns && return "$status"
}

# check_pci_error NAME COMMAND...: run a case that needs that module.
check_pci_error()
{
	if [ -f "$PCI_ERROR" ]; then
		check "$@"
	else
		skip "$1" "tern_pci_error.ko is not built for this kernel"
	fi
}

check "link down and up" follows_link
check "a smaller MTU" follows_mtu
[ "$MODE" = iwarp ] || check "GIDs come and go" follows_addresses
check "the netdev loses its address" loses_address
check "the netdev is renamed" follows_name
check "the netdev visits another namespace" visits_namespace
[ "$MODE" != iwarp ] || check "listeners follow the netdev between namespaces" listeners_follow
check_pci_error "one resume ends two PCI errors" resumes_after_two_errors
check_pci_error "the netdev goes during a PCI recovery that never ends" lets_netdev_go f
check_pci_error "the device goes after a permanent PCI failure" lets_netdev_go fp
check "the netdev is removed and returns" follows_removal
check "the netdev appears after the driver" waits_for_netdev
