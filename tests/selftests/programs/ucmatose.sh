#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Make many connections at once.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs ucmatose
plan_routes
connections=${TERN_CONNECTIONS:-100}
ulimit -n "$(ulimit -Hn)"

set_up()
{
	server=(ucmatose -b "$TARGET" -p 18502 -c "$connections")
	client=(ucmatose -s "$TARGET" -p 18502 -c "$connections")
}

each_route "ucmatose, $connections connections" 18502 set_up
