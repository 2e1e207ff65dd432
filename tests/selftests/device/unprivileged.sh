#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# A user who is not root can use the device.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs rping ib_write_bw setpriv
as_user=()
[ "$EUID" != 0 ] ||
	as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups
		--inh-caps=-all)

is_refused()
{
	ibv_devinfo -d "$DEV" && ! "${as_user[@]}" ibv_devinfo -d "$DEV"
}

if [ "${TERN_MINIMAL-}" = 1 ]; then
	check "shared doorbells are for root alone" is_refused
	exit
fi

server=("${as_user[@]}" rping -s -a "$ADDR" -p 18506 -V -C 10)
client=("${as_user[@]}" rping -c -a "$ADDR" -p 18506 -V -C 10)
check "rping" within 18506

server=("${as_user[@]}" ib_write_bw -d "$DEV" -R -F -p 18506 -n 100)
client=("${server[@]}" "$ADDR")
check "ib_write_bw" perftest_pair within 18506
