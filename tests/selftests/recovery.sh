#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Faults under verified rping and NVMe traffic, which must resume each time.
#
#   TERN_FAULTS        which ones, with commas; each strikes both ends once
#   TERN_SOAK_SECONDS  instead, random faults for this long
#   TERN_SEED          of their order (default: 1)

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_tern
need_programs ternctl rping
# shellcheck source=nvme_lib.sh
. "$HERE/nvme_lib.sh"
need_peer

FATAL=timeout,freeze,vanish,reset,pci-error,unbind,rmmod,unplug,suspend
PASSING=lose,repeat,late,completions,events,qp,cq,refusal,slow,link
WRONG=$SCRATCH/wrong
PINGS=$SCRATCH/pings
BLOCKS=$SCRATCH/blocks
IO_TIMEOUT=/sys/module/nvme_core/parameters/io_timeout
family=IPv4
choose_route between "$family"
# A listener that is bound to a device's address ends with the device.
[ "$ROLE" = client ] || TARGET=0.0.0.0

restore_timeout()
{
	echo "$io_timeout" >"$IO_TIMEOUT"
}

serve_pings()
{
	timeout $((CASE_SECONDS / 3)) rping -s -P -a "$ADDR" -p 18540 -V -S 4000
}

# rping ends quietly when it is disconnected, so count what it echoes.
ping_once()
{
	timeout $((CASE_SECONDS / 6)) rping -c -a "$TARGET" -p 18540 -V -v -C 20 -S 4000 >"$SCRATCH/said" 2>&1
	grep mismatch "$SCRATCH/said" >>"$WRONG"
	[ "$(grep -c '^ping data' "$SCRATCH/said")" != 20 ] || echo >>"$PINGS"
}

# A block that was acknowledged must be there, however much later it is read.
# The host deletes its controllers when their device goes, so connect again.
# That can happen before the disk shows, so do not wait for it.
store_once()
{
	find_disk || { add_controller && find_disk; } || return
	if [ -e "$SCRATCH/stored" ]; then
		dd "if=$DISK" "of=$SCRATCH/read" bs=256k count=1 iflag=direct || return
		cmp "$SCRATCH/stored" "$SCRATCH/read" >>"$WRONG" 2>&1 && echo >>"$BLOCKS"
		rm "$SCRATCH/stored"
	fi
	dd if=/dev/urandom "of=$SCRATCH/new" bs=256k count=1 &&
		dd "if=$SCRATCH/new" "of=$DISK" bs=64k oflag=direct conv=nocreat &&
		mv "$SCRATCH/new" "$SCRATCH/stored"
}

# keep_doing FUNCTION
keep_doing()
{
	while [ -e "$SCRATCH/running" ]; do
		"$1"
		sleep 0.5
	done >/dev/null 2>&1 &
	# Faults must not wait their turn behind the traffic.
	renice 5 $! >/dev/null
	workers+=($!)
}

start_traffic()
{
	touch "$SCRATCH/running" "$WRONG" "$PINGS" "$BLOCKS"
	if [ "$ROLE" = server ]; then
		keep_doing serve_pings
	else
		keep_doing ping_once
		keep_doing store_once
	fi
}

stop_traffic()
{
	rm -f "$SCRATCH/running"
	((!${#workers[@]})) || wait "${workers[@]}"
	workers=()
}

# has_grown FILE LINES: by two, since one round may have begun long ago.
has_grown()
{
	local lines

	mapfile lines <"$1"
	((${#lines[@]} > $2 + 1))
}

traffic_flows()
{
	local pings blocks

	pings=$(wc -l <"$PINGS") blocks=$(wc -l <"$BLOCKS")
	eventually has_grown "$PINGS" "$pings" || echo "rping has stopped"
	eventually has_grown "$BLOCKS" "$blocks" || echo "NVMe has stopped"
	has_grown "$PINGS" "$pings" && has_grown "$BLOCKS" "$blocks" && ! grep . "$WRONG"
}

# for_a_while FAULT...
for_a_while()
{
	ternctl fault "$SELF" "$@" && sleep 2 && ternctl fault "$SELF" none
}

# fail_one qp|cq FIELD: of an RC QP. It may have gone by then.
fail_one()
{
	local numbers

	mapfile -t numbers < <(ternctl qps "$SELF" |
		awk -v field="$2" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == field) column = i }
			/ RC / { print $column }')
	((!${#numbers[@]})) || ternctl fault "$SELF" "$1" "${numbers[RANDOM % ${#numbers[@]}]}" || :
}

strike()
{
	"$HERE/provoke.sh" "$DEV" await || return
	case $1 in
	lose | repeat) for_a_while interrupts "$1" ;;
	late) for_a_while events delay=20ms ;;
	completions | events) ternctl fault "$SELF" garbage "$1" ;;
	qp) fail_one qp qpn ;;
	cq) fail_one cq recv_cqn ;;
	refusal) for_a_while command fail nth=$((1 + RANDOM % 9)) ;;
	slow) for_a_while command delay=100ms ;;
	link) lab-link down && sleep 2 && lab-link up ;;
	*) "$HERE/provoke.sh" "$DEV" "$1" || [ $? = 4 ] ;;
	esac
}

# survives ROLE FAULT
survives()
{
	on "$1" strike "$2" && on client traffic_flows
}

goes_on()
{
	((SECONDS < TERN_SOAK_SECONDS))
}

# Both hosts draw the same faults, which takes a generator of its own.
draw()
{
	((seed = (seed * 1103515245 + 12345) % 2147483648, drawn = seed / 65536 % $1)) || :
}

# Traffic must flow after every tenth, so that most find a recovery going on.
soak()
{
	local roles=(server client) role seed=${TERN_SEED:-1} drawn

	while on server goes_on; do
		draw 2
		role=${roles[drawn]}
		draw ${#faults[@]}
		echo "# $SECONDS s: ${faults[drawn]} at the $role" >&4
		on "$role" strike "${faults[drawn]}" || return
		((++struck % 10)) || on client traffic_flows || return
		sleep 1
	done
	on client traffic_flows
}

IFS=, read -ra faults <<<"${TERN_FAULTS:-$PASSING,$FATAL}"
workers=() struck=0
read -r io_timeout <"$IO_TIMEOUT"
on_exit restore_timeout
echo $((CASE_SECONDS / 15)) >"$IO_TIMEOUT"
# A guest is discarded anyway, and closing the port can draw nvmet's own report
# from lockdep; see faults.md.
[ -n "${TERN_SOAK_SECONDS-}" ] || on_exit stop_target
on_exit disconnect
on_exit stop_traffic
check "the target starts" on server start_target
start_traffic
check "traffic flows" on client traffic_flows
if [ -n "${TERN_SOAK_SECONDS-}" ]; then
	check "a soak of $TERN_SOAK_SECONDS s" soak 4>&1
	echo "# $struck faults, $(wc -l <"$PINGS") rpings, $(wc -l <"$BLOCKS") blocks"
else
	for fault in "${faults[@]}"; do
		for end in server client; do
			check "traffic resumes after '$fault' at the $end" survives "$end" "$fault"
		done
	done
fi
check "the traffic stops" on client stop_traffic
check "the host disconnects" on client disconnect
