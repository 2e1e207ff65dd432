#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# This runs in a guest with two adapters, which must be able to connect to each
# other from the start.
set -u

status=0
port=2000

check()
{
	port=$((port + 1))
	if "$@" >/tmp/said 2>&1; then
		echo "ok $*"
	else
		echo "not ok $*"
		cat /tmp/said
		status=1
		kill $! 2>/dev/null
	fi
	wait
}

# by_gid SERVER_DEVICE CLIENT_DEVICE GID_INDEX: connect without rdma_cm.
# shellcheck disable=SC2317
by_gid()
{
	local pingpong=(timeout 60 ibv_rc_pingpong -p "$port" -n 3 -c -e -g "$3")

	"${pingpong[@]}" -d "$1" &
	until [ -n "$(ss -Hltn "sport = $port")" ]; do
		kill -0 $! || return
	done
	"${pingpong[@]}" -d "$2" localhost && wait $!
}

# by_address SERVER_ADDRESS CLIENT_ADDRESS: connect through rdma_cm.
# shellcheck disable=SC2317
by_address()
{
	local rping=(timeout 60 rping -p "$port" -C 3 -V -a "$1")

	"${rping[@]}" -s &
	until rdma resource show cm_id | grep -q "LISTEN.*:$port"; do
		kill -0 $! || return
	done
	"${rping[@]}" -c -I "$2"
}

# shellcheck disable=SC2317
addresses_are_usable()
{
	! ip address | grep tentative
}

check addresses_are_usable
if ibv_devinfo | grep -q 'transport:.*InfiniBand'; then
	for index in 0 1; do
		check by_gid tern_0 tern_1 "$index"
		check by_gid tern_1 tern_0 "$index"
	done
fi
check by_address 192.0.2.1 198.18.1.1
check by_address 198.18.1.1 192.0.2.1
exit "$status"
