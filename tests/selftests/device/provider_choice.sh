#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# libibverbs must take the right provider, in whichever order it reads its
# configuration files.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_programs tern-provider ibv_devinfo

FOLDER=/etc/libibverbs.d
cp -a "$FOLDER" "$SCRATCH/saved"

restore()
{
	rm "$FOLDER"/* && cp -a "$SCRATCH"/saved/* "$FOLDER"
}

# Only tern's provider has thread domains, so its tests tell the two apart.
chosen_is()
{
	local said

	ibv_devinfo -d "$DEV" >/dev/null || return
	said=$("$HERE/verbs_provider" "parent and thread domains") || return
	if [[ $said == *SKIP* ]]; then
		[ "$1" = stock ]
	else
		[ "$1" = tern ]
	fi
}

# tmpfs lists files by their age, which gives both orders.
in_both_orders()
{
	local order file

	for order in "tern erdma" "erdma tern"; do
		for file in $order; do
			mv "$FOLDER/$file.driver" "$SCRATCH" &&
				mv "$SCRATCH/$file.driver" "$FOLDER" || return
		done
		chosen_is tern || return
	done
}

stock_by_request()
{
	RDMAV_DRIVERS=erdma chosen_is stock
}

undone()
{
	tern-provider disable && ! tern-provider status && chosen_is stock &&
		[ "$(<"$FOLDER/erdma.driver")" = "driver erdma" ]
}

on_exit restore
tern-provider enable
if [ "$DRIVER" != tern ]; then
	check "tern's provider declines another driver's device" chosen_is stock
	exit
fi
check "tern's provider is chosen in any order" in_both_orders
check "RDMAV_DRIVERS chooses the stock one for a program" stock_by_request
check "disabling restores the configuration" undone
