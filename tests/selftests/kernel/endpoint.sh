#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Connect two RC endpoints in the kernel, without a connection manager.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_connections_by_hand
need_module tern_endpoint

# The module does its work while it loads, and fails to load if the work fails.
exchange()
{
	insmod "$MODULE" "device=$DEV" "gid_index=$(gid_index "$1")" "seed=${TERN_SEED:-1}" &&
		rmmod tern_endpoint && return
	dmesg | tail -n 5
	return 1
}

echo "# TERN_SEED=${TERN_SEED:-1}"
check "messages arrive and every buffer returns once, IPv4" exchange "$ADDR"
[ -z "$ADDR6" ] || ((LACKS_IPV6)) ||
	check "messages arrive and every buffer returns once, IPv6" exchange "$ADDR6"
