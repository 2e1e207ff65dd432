#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Exchange verified messages around each path MTU, and check a sum of atomics.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_connections_by_hand
plan_routes
PLACES=(between)

set_up()
{
	server=("$HERE/mtu_sweep" "$DEV" "$(gid_index "$SOURCE")" 18511)
	client=("${server[@]}" "$TERN_PEER")
}

each_route "every MTU" 18511 set_up
