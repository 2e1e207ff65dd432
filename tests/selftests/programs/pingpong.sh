#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Connect by hand, and exchange checked messages. TERN_PINGPONGS lists the
# kinds: rc, uc, ud, srq and xsrq.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

IFS=, read -ra KINDS <<<"${TERN_PINGPONGS:-rc}"
need_programs ibv_rc_pingpong
need_connections_by_hand
[ "${KINDS[*]}" = rc ] || need_wide
plan_routes

# The program's own exchange of addresses may use either family.
set_up()
{
	local host=$ADDR

	[ "$TARGET" = "$SOURCE" ] || host=$TERN_PEER
	server=("ibv_${kind}_pingpong" -d "$DEV" -p 18504 -g "$(gid_index "$SOURCE")"
		-n 50 "${options[@]}")
	client=("${server[@]}" "$host")
}

# lost_last_ack FINISHED WAITING: the end with the first role has finished, and
# the end with the second role has run out of retries.
lost_last_ack()
{
	on "$1" grep -q "iters in" "$LOG" &&
		on "$2" grep -q "retry counter exceeded" "$LOG"
}

# The first end to finish has had every message, and destroys its QP at once.
# If its last acknowledgement is lost, the other end runs out of retries.
run_or_excuse()
{
	"$@" && return
	[ "${TERN_LOSSY-}" = 1 ] && [ "$1" = between ] || return
	lost_last_ack server client || lost_last_ack client server || return
	excuse "pingpong exited, so nobody repeated its lost last acknowledgement"
}

for kind in "${KINDS[@]}"; do
	check_option=(-c) large=65536
	[ "$kind" != xsrq ] || check_option=()
	[ "$kind" != ud ] || large=1024
	options=("${check_option[@]}" -s 1)
	each_route "$kind pingpong, 1 byte, polling" 18504 set_up run_or_excuse
	options=("${check_option[@]}" -s "$large" -e)
	each_route "$kind pingpong, $large bytes, events" 18504 set_up run_or_excuse
done
