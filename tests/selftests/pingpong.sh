#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Connect by hand, and exchange checked messages.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

need_programs ibv_rc_pingpong
[ "$MODE" = roce ] || skip_all "iWARP cannot connect by hand"
plan_routes

# The program's own exchange of addresses may use either family.
set_up()
{
	local host=$ADDR

	[ "$TARGET" = "$SOURCE" ] || host=$TERN_PEER
	server=(ibv_rc_pingpong -d "$DEV" -p 18504 -g "$(gid_index "$SOURCE")"
		-c -n 50 "${options[@]}")
	client=("${server[@]}" "$host")
}

options=(-s 1)
each_route "pingpong, 1 byte, polling" 18504 set_up
options=(-s 65536 -e)
each_route "pingpong, 64 KiB, events" 18504 set_up
