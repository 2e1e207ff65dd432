#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# "provoke.sh DEVICE FAULT" ends a device's life in a guest of the lab, and
# waits for its successor. The status is 4 if this kernel cannot show the fault.
set -eu

SYSFS=/sys/class/infiniband/$1
DRIVER=/sys/bus/pci/drivers/tern
TIMEOUT=/sys/module/tern/parameters/command_timeout

fault()
{
	ternctl fault "guest$LAB_GUEST" "$@"
}

identity()
{
	stat -c %i "$SYSFS" 2>/dev/null
}

await()
{
	until "$@"; do
		((SECONDS < ${TERN_CASE_SECONDS:-180}))
		sleep 0.3
	done
}

has_ended()
{
	[ "$(identity)" != "$first" ]
}

is_active()
{
	grep -qs ACTIVE "$SYSFS/ports/1/state" && ibv_devinfo -d "${SYSFS##*/}" >/dev/null 2>&1
}

# Let the driver's heartbeat meet a fault.
impatiently()
{
	local usual

	usual=$(<"$TIMEOUT")
	echo 1 >"$TIMEOUT"
	fault "$@"
	await has_ended
	echo "$usual" >"$TIMEOUT"
}

# "await" only waits, for a device whose end has come already.
if [ "$2" = await ]; then
	await is_active
	exit
fi
FUNCTION=$(readlink -f "$SYSFS/device")
first=$(identity)
case $2 in
timeout) impatiently command drop kind=query-firmware nth=1 ;;
freeze) impatiently freeze ;;
vanish)
	fault vanish
	await has_ended
	fault none
	;;
reset) echo 1 >"$FUNCTION/reset" ;;
pci-error)
	[ -d /sys/bus/pci_express/drivers/aer ] || exit 4
	lab-fault pci-error
	;;
unbind)
	echo "${FUNCTION##*/}" >"$DRIVER/unbind"
	echo "${FUNCTION##*/}" >"$DRIVER/bind"
	;;
rmmod)
	rmmod tern
	modprobe tern
	;;
unplug)
	lab-plug out
	lab-plug in
	;;
suspend)
	[ -e /sys/power/pm_test ] || exit 4
	# Before Linux 6.8 a suspend resets the virtio device that holds the root.
	printf '6.8\n%s\n' "$(uname -r)" | sort -VC || exit 4
	echo 1 >/sys/module/suspend/parameters/pm_test_delay
	echo devices >/sys/power/pm_test
	echo freeze >/sys/power/state
	;;
*) exit 2 ;;
esac
await has_ended
await is_active
