#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Connect through rdma_cm, then send, read and write verified data.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs rping
plan_routes

DREQS=$SYSFS/ports/1/cm_rx_msgs/dreq

set_up()
{
	local options=(-a "$TARGET" -p 18501 -V -C 20 -S "$size")

	server=(rping -s "${options[@]}")
	client=(rping -c "${options[@]}")
}

# The client has verified every ping. It exits right after it disconnects, and
# ib_cm then no longer repeats a DREQ that is lost. The server waits for ever,
# or runs out of retries if its last acknowledgement is missing too.
end_without_dreq()
{
	if [ "$1" != 0 ] || CASE_SECONDS=10 eventually got_dreq; then
		end_server "$1"
		return
	fi
	end_server 1
	excuse "rping exited, so nobody repeated its lost disconnect request"
}

got_dreq()
{
	(($(<"$DREQS") > dreqs))
}

run_or_excuse()
{
	if [ "${TERN_LOSSY-} $MODE" = "1 roce" ]; then
		dreqs=$(<"$DREQS") && "$@" end_without_dreq
	else
		run_pair_or_excuse "$@"
	fi
}

for size in 64 65535; do
	each_route "rping, $size bytes" 18501 set_up run_or_excuse
done
