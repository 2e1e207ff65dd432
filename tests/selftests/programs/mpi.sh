#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run an Open MPI program on every guest of the lab, through UCX.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs mpirun lab-sync
need_roce "UCX does not support iWARP"
need_wide
[ -x "$HERE/mpi_program" ] || skip_all "mpi_program is not built"

# Open MPI takes UCX by itself only for the adapters of one maker.
launch()
{
	local status=0

	lab-sync || return
	[ "$LAB_GUEST" != 1 ] ||
		timeout $((4 * CASE_SECONDS)) mpirun --allow-run-as-root \
			--host "$(seq -s , -f guest%g "$LAB_GUESTS")" \
			--mca pml ucx --mca osc ucx --mca mpi_yield_when_idle 1 \
			--mca opal_common_ucx_tls any --mca opal_common_ucx_devices any \
			-x UCX_TLS=rc_verbs,ud_verbs,self "$HERE/mpi_program" || status=$?
	lab-sync && return "$status"
}

check "collectives and one-sided operations" crosses 1000000 launch
