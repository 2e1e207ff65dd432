#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# The ternd process $1: its command line, its sockets, and a real QEMU.

# shellcheck source=../selftests/lib/tap.sh
. "$(dirname "$0")/../selftests/lib/tap.sh"

TERND=$1
ADAPTER=(--dir "$SCRATCH" --adapter a=52:54:00:00:00:01)

# says STATUS TEXT OPTION...
says()
{
	"$TERND" "${@:3}" >"$SCRATCH/said" 2>&1
	[ $? = "$1" ] && grep -F -e "$2" "$SCRATCH/said"
}

start()
{
	: >"$SCRATCH/ready"
	"$TERND" "${ADAPTER[@]}" >"$SCRATCH/ready" &
	pid=$!
	eventually test -s "$SCRATCH/ready"
}

stop()
{
	kill "$pid" && wait "$pid" && [ ! -e "$SCRATCH/a.pci" ]
}

ternctl()
{
	"${TERND%/*}/ternctl" --dir "$SCRATCH" "$@"
}

# shows PATTERN WORD...
shows()
{
	ternctl "${@:2}" 2>&1 | grep -e "$1"
}

# qemu_finds_adapter [NAME]
qemu_finds_adapter()
{
	printf 'info pci\nsystem_reset\nquit\n' |
		qemu-system-x86_64 -S -nodefaults -display none -monitor stdio \
			-machine q35,memory-backend=ram \
			-object memory-backend-memfd,id=ram,size=64M,share=on \
			-device "{\"driver\": \"vfio-user-pci\", \"socket\":
				{\"type\": \"unix\", \"path\": \"$SCRATCH/${1-a}.pci\"}}" |
		grep 1ded:107f
}

holds_nothing()
{
	! grep memfd "/proc/$pid/maps" &&
		[ "$(echo "/proc/$pid/fd/"*)" = "$files" ]
}

survives_junk()
{
	yes | head -c 100000 | socat -u - "UNIX:$SCRATCH/a.pci"
	yes | head -c 100000 | socat -u - "UNIX:$SCRATCH/a.net"
	printf '\0\0\0\2[{' | socat - "UNIX:$SCRATCH/control" | grep -a error &&
		qemu_finds_adapter
}

sleeps()
{
	local before

	eventually holds_nothing
	before=$(grep ctxt_switches "/proc/$pid/status")
	sleep 1
	[ "$(grep ctxt_switches "/proc/$pid/status")" = "$before" ]
}

# Each spelling names the same address.
adds_and_removes()
{
	local mac

	for mac in 52:54:00:0A:bc:02 52-54-00-0a-BC-02 5254.000a.bc02 5254000ABC02 \
		525400-0abc02 52:54:0:a:bc:2 $' 52 54 00 0a bc 02\r'; do
		ternctl add "b=$mac" && shows "^b  *52:54:00:0a:bc:02" adapters &&
			qemu_finds_adapter b && eventually ternctl remove B &&
			[ ! -e "$SCRATCH/b.pci" ] && ! shows "^b " adapters || return
	done
}

refuses_wrong_addresses()
{
	local mac

	for mac in "" 52:54:00:00:00 52:54:00:00:00:02:03 5:4:0:0:0:2:3 52::54:00:00:02 \
		52:54:00:00:00:0g 5254000000020 01:00:5e:00:00:01 00:00:00:00:00:00 \
		52540000002 5254.0.2; do
		shows "unicast address" add "b=$mac" || return
	done
}

keeps_an_adapter_in_use()
{
	local client status

	socat -u "UNIX:$SCRATCH/a.net" - &
	client=$!
	eventually eval '! holds_nothing' && shows "is connected" remove a
	status=$?
	kill "$client"
	return "$status"
}

replaces_stale_sockets()
{
	start && kill -9 "$pid"
	wait "$pid"
	start && stop
}

check "--help" says 0 "--adapter NAME=MAC" --help
check "--version" says 0 "ternd $(<"$HERE/../../VERSION")" --version
check "a wrong address" says 2 "unicast address" --adapter a=52:54:00
check "a missing uplink" says 1 "ip tuntap add" "${ADAPTER[@]}" --uplink none0
check "a capture on a full disk" says 1 "cannot write" "${ADAPTER[@]}" --pcap /dev/full
check "a wrong mode" says 2 "roce or iwarp" --mode ib
check "the manual's name for a mode" says 0 ternd --mode RoCEv2 --version
check "too many threads" says 2 "from 1 to 8" --threads 9
check "a wrong offer" says 2 "power of two" --offer gids=3
check "a repeated address" says 2 "two adapters" "${ADAPTER[@]}" \
	--adapter b=52:54:00:00:00:01
check "a missing folder" says 1 "No such file" "${ADAPTER[@]}" --dir /nowhere

check "it starts" start
on_exit stop
files=$(echo "/proc/$pid/fd/"*)
check "its sockets are its owner's" test "$(stat -c %a "$SCRATCH"/{a.pci,control})" = $'700\n700'
check "a second ternd leaves them alone" says 1 "in use" "${ADAPTER[@]}"
check "QEMU connects" qemu_finds_adapter
check "what QEMU gave it is released" eventually holds_nothing
check "QEMU connects again" qemu_finds_adapter
check "junk drops only that client" survives_junk
check "ternctl lists adapters" shows "a  *52:54:00:00:00:01  *roce  *extended" adapters
check "ternctl sets impairments" ternctl Impair A LOSS=2.5% delay=10ms
check "ternctl takes a link down" ternctl link all down
check "a wrong setting changes nothing" shows "from 0 to 100" impair a delay=1s loss=101
check "the table has them" shows "down  *2.5  *0  *0  *10000$" adapters
check "JSON has them" shows '"loss":2.5' --json adapters
check "ternctl lists counters" shows "a  *drop_icrc  *0" counters a
check "a wrong adapter is named" shows "no adapter 'b'" qps b
check "a delay needs its unit" shows "us, ms or s" impair a delay=5
check "ternctl sets a fault" ternctl Fault A Command DELAY=1ms kind=Create-QP nth=2
check "a wrong fault is named" shows "fail, drop or delay" fault a command explode
check "adapters come and go, by any spelling" adds_and_removes
check "wrong addresses are refused" refuses_wrong_addresses
check "a name is taken only once" shows "two adapters" add A=52:54:00:00:00:09
check "an adapter in use stays" keeps_an_adapter_in_use
check "it sleeps when idle" sleeps
check "SIGTERM ends it cleanly" stop
check "it replaces the sockets of a killed ternd" replaces_stale_sockets
