#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Test libfabric's verbs provider, with its default settings.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs fi_pingpong
need_wide
need_peer

# run_case ENDPOINT BYTES: run one case with that type of endpoint.
run_case()
{
	local options=(-p verbs -e "$1" -S "$2" -I 50 -c)

	server=(fi_pingpong "${options[@]}" -B 18521)
	client=(fi_pingpong "${options[@]}" -P 18521 "$TERN_PEER")
	check "$1 endpoints, $2 bytes" crosses $((50 * $2)) between 18521
}

run_case msg 64
run_case msg 1048576
run_case rdm 64
run_case rdm 1048576
[ "$MODE" != roce ] || run_case dgram 1024
