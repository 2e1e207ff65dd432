#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run selftests one after the other. Each is a name, after any NAME=VALUE
# settings, which hold from there on.

cd "$(dirname "$0")" || exit
status=0
for word; do
	if [[ $word == *=* ]]; then
		export "${word?}"
		continue
	fi
	echo "# selftest: $word"
	start=$SECONDS
	"./$word"
	result=$?
	echo "# exit status $result after $((SECONDS - start)) s"
	[ "$result" = 0 ] || [ "$result" = 4 ] || status=1
	[ -z "${LAB_GUEST-}" ] || lab-sync || exit
done
exit "$status"
