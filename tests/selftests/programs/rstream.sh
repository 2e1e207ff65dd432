#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Send verified streams over rsockets.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs rstream
plan_routes

set_up()
{
	local options=(-p 18503 -T verify -T blocking -S "$size" -C 10 -I 2)

	server=(rstream -b "$TARGET" "${options[@]}")
	client=(rstream -s "$TARGET" "${options[@]}")
}

for size in 64 262144; do
	each_route "rstream, $size bytes" 18503 set_up
done
