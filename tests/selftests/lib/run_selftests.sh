#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run selftests one after the other. Each word is the name of a test, or a
# NAME=VALUE setting that holds until the next "--". In the lab, N:TEST runs on
# guest N alone, while the other guests go ahead to their own tests.

# A base adapter counts whatever it is sent that no known driver sends. The file
# holds the count that has been reported already, or that a case has caused on
# purpose.
holds_to_evidence()
{
	local count allowed

	count=$(ternctl counters "guest$LAB_GUEST" | grep -oP ' unproven +\K\d+') || return
	allowed=$(<"$TERN_UNPROVEN_FILE")
	echo "$count" >"$TERN_UNPROVEN_FILE"
	((count == allowed)) && return
	echo "Bail out! ternd's counter 'unproven' grew by $((count - allowed)); its log says why"
	return 1
}

# run_selftest NAME runs in a subshell, which keeps its settings to itself.
run_selftest()
(
	for setting in "${settings[@]}"; do
		export "${setting?}"
	done
	[ "${TERN_EVIDENCE-}" = 1 ] || exec "./$1"
	export TERN_UNPROVEN_FILE=/run/tern-unproven
	[ -e "$TERN_UNPROVEN_FILE" ] || echo 0 >"$TERN_UNPROVEN_FILE"
	"./$1"
	result=$?
	holds_to_evidence && exit "$result"
)

cd "$(dirname "$0")" || exit
status=0 settings=()
for word; do
	case $word in
	--)
		settings=()
		continue
		;;
	*=*)
		settings+=("$word")
		continue
		;;
	"${LAB_GUEST-}":*) word=${word#*:} ;;
	*:*) continue ;;
	*) [ -z "${LAB_GUEST-}" ] || lab-sync || exit ;;
	esac
	echo "# selftest: $word"
	start=$SECONDS
	run_selftest "$word"
	result=$?
	echo "# exit status $result after $((SECONDS - start)) s"
	[ "$result" = 0 ] || [ "$result" = 4 ] || status=1
done
exit "$status"
