#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Faults under verified user and NVMe traffic, which must resume each time.
#
#   TERN_FAULTS        which ones, with commas; each is injected once at each end
#   TERN_SOAK_SECONDS  instead, random faults for this long
#   TERN_SEED          of their order, and of the data (default: 1)

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_tern
need_programs ternctl
# shellcheck source=../lib/nvme_lib.sh
. "$HERE/nvme_lib.sh"
need_peer

FATAL=timeout,freeze,vanish,reset,pci-error,unbind,rmmod,unplug,suspend
PASSING=lose,repeat,late,completions,events,qp,cq,refusal,slow,link,upgrade
: "${TERN_FAULTS:=$PASSING,$FATAL}"
SEED=${TERN_SEED:-1}
IO_TIMEOUT=/sys/module/nvme_core/parameters/io_timeout
family=IPv4
choose_route between "$family"
# A listener that is bound to a device's address ends with the device.
[ "$ROLE" = client ] || TARGET=0.0.0.0
CONTROLLER_OPTIONS=$(controller_options)
export ROLE TARGET NQN CONTROLLER_OPTIONS TERN_DEV=$DEV

restore_timeout()
{
	echo "$io_timeout" >"$IO_TIMEOUT"
}

# check_recovery NAME FAULTS. After a failure the two hosts are out of step. Each has
# its own seed, so that a block from an earlier one cannot pass for a new one.
check_recovery()
{
	local reason

	TERN_SEED=$((SEED + count)) TERN_FAULTS=$2 \
		"$HERE/recovery_faults" 2>&1 <&"${PEER_LINK[0]}" >&"${PEER_LINK[1]}" 3>&1 >"$LOG" || {
		report 1 "$1"
		exit
	}
	if reason=$(grep -m 1 -oP '# SKIP \K.*' "$LOG"); then
		skip "$1" "$reason"
	else
		report 0 "$1"
	fi
}

echo "# TERN_SEED=$SEED"
read -r io_timeout <"$IO_TIMEOUT"
on_exit restore_timeout
echo 8 >"$IO_TIMEOUT"
# A guest is discarded anyway, and closing the port can draw nvmet's own report
# from lockdep; see known-flaws.md.
[ -n "${TERN_SOAK_SECONDS-}" ] || on_exit stop_target
on_exit disconnect
check "the target starts" on server start_target
if [ -n "${TERN_SOAK_SECONDS-}" ]; then
	check_recovery "a soak of $TERN_SOAK_SECONDS s" "$TERN_FAULTS"
else
	for fault in ${TERN_FAULTS//,/ }; do
		check_recovery "traffic resumes after '$fault' at either end" "$fault"
	done
fi
check "the host disconnects" on client disconnect
