#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Check the reserved ports, and load the driver with each parameter of compat mode.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_compat_mode
need_programs rping socat
need_peer

# is_free PORT [COMMAND...]: a TCP socket can be bound to the port. Nothing
# listens on port 1, so the refusal shows that the binding has succeeded.
is_free()
{
	"${@:2}" socat -u /dev/null "TCP4:127.0.0.1:1,bind=:$1,reuseaddr" 2>&1 |
		grep -qv 'Address already in use'
}

# reserves FIRST [COMMAND...]: exactly the 16 ports from FIRST on are taken.
reserves()
{
	is_free $(($1 - 1)) "${@:2}" && ! is_free "$1" "${@:2}" &&
		! is_free $(($1 + 15)) "${@:2}" && is_free $(($1 + 16)) "${@:2}"
}

# reload [PARAMETER...]
reload()
{
	rmmod tern
	modprobe tern compat_mode=Y "$@" && eventually port_is ACTIVE &&
		eventually gid_index "$ADDR"
}

# connects_with PARAMETER...: both hosts load the driver so, and carry an rping.
connects_with()
{
	reload "$@"
	agree $? || return
	server=(rping -s -a "$ADDR" -p 18530 -V -C 5)
	client=(rping -c -a "$TERN_PEER" -p 18530 -V -C 5)
	between 18530
}

moves_the_ports()
{
	connects_with reserve_ports_base=20000 port_select_rule=1 default_cc=4 legacy_mode=Y &&
		reserves 20000 && is_free 30608
}

survives_a_taken_port()
{
	local holder status

	rmmod tern
	socat -u TCP4-LISTEN:30610 /dev/null &
	holder=$!
	eventually listens_or_ended "$holder" 30610 && reload && reserves 30608 &&
		dmesg | grep 'cannot reserve TCP port 30610' && carries_traffic
	status=$?
	kill "$holder"
	return "$status"
}

refuses_bad_values()
{
	local setting

	for setting in reserve_ports_base=65521 port_select_rule=2 default_cc=5; do
		! reload "$setting" && dmesg | tail -n 3 | grep "${setting%=*} must be from" || return
	done
}

on_exit reload
check "the ports are reserved" reserves 30608
check "a new namespace has them reserved too" reserves 30608 unshare --net
check "hosts with other parameters connect" moves_the_ports
check "a port that is taken costs only a warning" survives_a_taken_port
check "values out of range are refused" refuses_bad_values
