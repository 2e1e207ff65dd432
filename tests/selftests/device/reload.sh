#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Load the driver, send traffic, and unload the driver, for several rounds.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_tern
need_programs rping

round()
{
	rmmod tern && [ ! -e "$SYSFS" ] && modprobe tern && carries_traffic
}

rounds()
{
	local i before

	before=$(dmesg --level=emerg,alert,crit,err,warn)
	for ((i = 0; i < $1; i++)); do
		round || return
	done
	diff <(echo "$before") <(dmesg --level=emerg,alert,crit,err,warn)
}

unload_under_a_program()
{
	server=(rping -s -a "$ADDR" -p 18507)
	start_server 18507 && rmmod tern || return
	end_server 1
	modprobe tern && eventually port_is ACTIVE && round
}

check "${TERN_ROUNDS:=20} rounds leave the log clean" rounds "$TERN_ROUNDS"
check "a waiting program does not hold the driver" unload_under_a_program
