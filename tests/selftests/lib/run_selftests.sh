#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run selftests one after the other. Each word is the name of a test, or a
# NAME=VALUE setting that holds from there on. In the lab, N:TEST runs on guest
# N alone, while the others go ahead to their own.

cd "$(dirname "$0")" || exit
status=0
for word; do
	case $word in
	*=*)
		export "${word?}"
		continue
		;;
	"${LAB_GUEST-}":*) word=${word#*:} ;;
	*:*) continue ;;
	*) [ -z "${LAB_GUEST-}" ] || lab-sync || exit ;;
	esac
	echo "# selftest: $word"
	start=$SECONDS
	"./$word"
	result=$?
	echo "# exit status $result after $((SECONDS - start)) s"
	[ "$result" = 0 ] || [ "$result" = 4 ] || status=1
done
exit "$status"
