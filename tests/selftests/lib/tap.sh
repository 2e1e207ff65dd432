# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# shellcheck shell=bash disable=SC2034
# These functions report in TAP with kselftest's exit codes, wait for
# conditions, and clean up.

KSFT_SKIP=4
CASE_SECONDS=${TERN_CASE_SECONDS:-180}
HERE=$(dirname "$(readlink -f "$0")")
SCRATCH=$(mktemp -d)
LOG=$SCRATCH/log
# Some of rdma-core's programs say this, and then exit with 0.
WRONG_DATA='data mismatch!|invalid data in page|data verification failed'
count=0 failures=0 cleanups=() excused=
: >"$LOG"

finish()
{
	local status=$? i

	for ((i = ${#cleanups[@]} - 1; i >= 0; i--)); do
		"${cleanups[i]}"
	done >/dev/null 2>&1
	rm -rf "$SCRATCH"
	[ "$status" = "$KSFT_SKIP" ] || echo "1..$count"
	exit $((status ? status : failures > 0))
}

# on_exit FUNCTION: call it when the selftest ends, in reverse order.
on_exit()
{
	cleanups+=("$1")
}

skip_all()
{
	echo "1..0 # SKIP $1"
	exit "$KSFT_SKIP"
}

# skip NAME REASON: report a skipped case.
skip()
{
	echo "ok $((++count)) $1 # SKIP $2"
}

# excuse REASON: the running case has shown the signature of a known flaw that
# is not ours. Unless it fails after all, it is reported with XFAIL.
excuse()
{
	excused=$1
}

# report STATUS NAME: report a case, with the end of its log if it has failed.
report()
{
	local directive=${excused:+ # XFAIL $excused}

	excused=
	if [[ $1 = 0 && ! $(<"$LOG") =~ $WRONG_DATA ]] 2>/dev/null; then
		echo "ok $((++count)) $2$directive"
		return
	fi
	# grep ends the last line, which would otherwise swallow the result.
	tail -n 30 "$LOG" | grep -a '' | sed 's/^/# /'
	echo "not ok $((++count)) $2"
	failures=$((failures + 1))
}

# check NAME COMMAND...: run the command as one case.
check()
{
	"${@:2}" >"$LOG" 2>&1
	report $? "$1"
}

# eventually COMMAND...: wait for it to succeed.
eventually()
{
	local deadline=$((SECONDS + CASE_SECONDS)) tries=0

	until "$@"; do
		((SECONDS < deadline)) || return 1
		# On a slow machine, asking often would starve what is awaited.
		if ((++tries < 10)); then sleep 0.05; else sleep 0.5; fi
	done
}

need_programs()
{
	local program

	for program; do
		command -v "$program" >/dev/null ||
			skip_all "$program is not installed"
	done
}

trap finish EXIT
trap 'exit 130' INT TERM
echo "TAP version 13"
