#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run the driver's KUnit suites.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_module tern_kunit

unload()
{
	rmmod tern_kunit
}

modprobe kunit
check "the suites load" insmod "$MODULE"
on_exit unload
for results in /sys/kernel/debug/kunit/tern_*/results; do
	suite=${results%/*}
	cp "$results" "$LOG"
	while read -r line; do
		[[ $line == ok* ]]
		report $? "${suite##*/}: ${line##* }"
	done < <(grep -E '^    (not )?ok ' "$results")
done
((count > 1)) || report 1 "KUnit has results"
