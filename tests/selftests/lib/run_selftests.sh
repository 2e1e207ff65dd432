#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run selftests one after the other. Each word is the name of a test, or a
# NAME=VALUE setting that holds until the next "--". In the lab, N:TEST runs on
# guest N alone, while the other guests go ahead to their own tests.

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
	(
		for setting in "${settings[@]}"; do
			export "${setting?}"
		done
		exec "./$word"
	)
	result=$?
	echo "# exit status $result after $((SECONDS - start)) s"
	[ "$result" = 0 ] || [ "$result" = 4 ] || status=1
done
exit "$status"
