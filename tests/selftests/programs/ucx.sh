#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run UCX on its verbs transports, with no other setting.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs ucx_perftest
need_roce "UCX does not support iWARP"
need_wide
need_peer

# run_case TRANSPORT TEST BYTES: run one of UCX's performance tests.
run_case()
{
	# Debian builds the program with MPI, which -P 0 leaves aside.
	server=(env "UCX_TLS=$1" ucx_perftest -P 0 -p 18520)
	client=("${server[@]}" "$TERN_PEER" -t "$2" -s "$3" -n 100 -w 10)
	check "$2 of $3 bytes over $1" crosses $((100 * $3)) between 18520
}

# UCX sets RC connections up over UD.
for transport in rc_verbs,ud_verbs ud_verbs; do
	run_case "$transport" tag_lat 8
	run_case "$transport" tag_bw 262144
	run_case "$transport" ucp_am_bw 4096
done
run_case rc_verbs,ud_verbs ucp_put_bw 65536
run_case rc_verbs,ud_verbs ucp_get 65536
run_case rc_verbs,ud_verbs ucp_fadd 8
