#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run perftest's programs, in each way of connecting and waiting. TERN_PERFTEST
# gives more options, with commas, and TERN_PROGRAMS names the programs to run.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs ib_write_bw
plan_routes

IFS=, read -ra SIZES <<<"${TERN_SIZES:-1,4097,${TERN_LARGEST:-8388608}}"
IFS=, read -ra OPTIONS <<<"${TERN_PERFTEST-}"
IFS=, read -ra PROGRAMS <<<"${TERN_PROGRAMS-}"
((${#PROGRAMS[@]})) || PROGRAMS=({write,read,send,atomic}_{bw,lat})
CONNECTS=(rdma_cm manual)
# rdma_cm has no UC.
[[ ${OPTIONS[*]} != *UC* ]] || CONNECTS=(manual)
# With -R, a lost RTU makes perftest wait for ever: see known-flaws.md.
[[ ${TERN_LOSSY-} != 1 || ${TERN_FULL-} = 1 ]] || CONNECTS=(manual)
[ "$MODE" != iwarp ] || CONNECTS=(rdma_cm)

has_results()
{
	grep -A 1 '#iterations' "$LOG" | grep -q '^ *[0-9]'
}

# With -R the goodbye goes over RDMA, and an end that has said it exits even if
# its last packet is then lost.
run_pair()
{
	perftest_pair "$1" 18505 && return
	[[ ${TERN_LOSSY-} = 1 && $1 = between && ${server[*]} == *" -R"* ]] &&
		on client has_results &&
		excuse "perftest -R lost its goodbye, after its results"
}

# run_case PROGRAM CONNECT WAIT FAMILY PLACE SIZE: run one combination.
run_case()
{
	local name="$1${OPTIONS[*]:+ ${OPTIONS[*]}}, $2, $3, $4, $5, $6 bytes"

	choose_route "$5" "$4" || {
		skip "$name" "$WHY"
		return
	}
	if [ "$MODE $1 $3" = "iwarp ib_send_bw events" ]; then
		skip "$name" "perftest sleeps on its CQ for credits that come by RDMA write"
		return
	fi
	server=("$1" -d "$DEV" -p 18505 -F -n 10 "${OPTIONS[@]}")
	[[ $1 == ib_atomic_* ]] || server+=(-s "$6")
	[ "$3" = polling ] || server+=(-e)
	[ "$4" = IPv4 ] || server+=(--ipv6-addr --ipv6)
	if [ "$2" = rdma_cm ]; then
		server+=(-R)
	else
		server+=(-x "$(gid_index "$SOURCE")")
	fi
	client=("${server[@]}" "$TARGET")
	check "$name" run_pair "$5"
}

# Writes have no event mode, and atomics have one size.
list_cases()
{
	local waits=(polling events) sizes=("${SIZES[@]}")
	local connect wait family place size

	[[ $1 != ib_write_* ]] || waits=(polling)
	[[ $1 != ib_atomic_* ]] || sizes=(8)
	cases=()
	for place in "${PLACES[@]}"; do
		for family in "${FAMILIES[@]}"; do
			for connect in "${CONNECTS[@]}"; do
				for wait in "${waits[@]}"; do
					for size in "${sizes[@]}"; do
						cases+=("$connect $wait $family $place $size")
					done
				done
			done
		done
	done
}

# The selection strides through each list by a prime, so that the cases
# differ in every respect and the programs between them cover each value.
pick=0
for program in "${PROGRAMS[@]/#/ib_}"; do
	list_cases "$program"
	wanted=${#cases[@]}
	[ "${TERN_FULL-}" = 1 ] || wanted=${TERN_PICKS:-2}
	for ((i = 0; i < wanted; i++, pick += 29)); do
		read -ra words <<<"${cases[pick % ${#cases[@]}]}"
		run_case "$program" "${words[@]}"
	done
done
