#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Connect through rdma_cm, then send, read and write verified data.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

need_programs rping
plan_routes

set_up()
{
	local options=(-a "$TARGET" -p 18501 -V -C 20 -S "$size")

	server=(rping -s "${options[@]}")
	client=(rping -c "${options[@]}")
}

for size in 64 65535; do
	each_route "rping, $size bytes" 18501 set_up
done
