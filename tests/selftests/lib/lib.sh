# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# shellcheck shell=bash disable=SC2034
# What the selftests share: their settings, the device, and the peer.
#
#   TERN_DEV         the RDMA device (default: the first)
#   TERN_PEER        the IPv4 address of a host that runs the same test
#   TERN_PEER6       its IPv6 address
#   TERN_DISRUPTIVE  1 allows unloading, reconfiguring and exporting
#   TERN_FAMILIES    IPv4, IPv6, or both with a comma
#   TERN_PLACES      between (two hosts), within (one), or both
#   TERN_MINIMAL     1 says that the adapter has no optional capability
#   TERN_LOSSY       1 says that the network loses packets
#   TERN_FULL        1 runs every combination instead of a selection
#
# In the lab, guests 1 and 2 are peers and disruption is allowed.

# shellcheck source=../lib/tap.sh
. "${BASH_SOURCE[0]%/*}/tap.sh"
# shellcheck source=../lib/pairs.sh
. "${BASH_SOURCE[0]%/*}/pairs.sh"

PEER_PORT=18500
FEATURE_WIDE=2

need_disruption()
{
	[ "${TERN_DISRUPTIVE-}" = 1 ] ||
		skip_all "this changes the host; set TERN_DISRUPTIVE=1"
	[ "$EUID" = 0 ] || skip_all "this needs root"
}

need_tern()
{
	[ "$DRIVER" = tern ] || skip_all "$DEV is not driven by tern"
}

# need_module NAME: sets MODULE to a test module for the running kernel.
need_module()
{
	MODULE=$HERE/modules/$(uname -r)/$1.ko
	[ -f "$MODULE" ] || skip_all "$1.ko is not built for this kernel"
}

# Skip the selftest unless the device has SRQs and QP types beyond RC. With the
# stock provider it has neither.
need_wide()
{
	ibv_devinfo -d "$DEV" -v | grep -qP 'max_srq:\s+[1-9]' ||
		skip_all "$DEV has only the base interface"
}

need_roce()
{
	[ "$MODE" = roce ] || skip_all "$1"
}

need_connections_by_hand()
{
	[ "$MODE" != iwarp ] || skip_all "iWARP cannot connect by hand"
}

need_compat_mode()
{
	[ "$MODE" = compat ] || skip_all "$DEV is not in compat mode"
}

# Let a task's fail-nth reach allocations that may sleep, and log nothing.
allow_failing_allocations()
{
	local settings=/sys/kernel/debug/failslab

	[ -d "$settings" ] && echo 0 >"$settings/verbose" &&
		echo N >"$settings/ignore-gfp-wait"
}

# counter NAME: print that counter of the port.
counter()
{
	rdma statistic show link "$DEV/1" | grep -oP " $1 \K\d+"
}

# ternd_counter NAME: print that counter of ternd for this guest.
ternd_counter()
{
	ternctl counters "$SELF" | grep -oP " $1 +\K\d+"
}

port_is()
{
	grep -qs "$1" "$SYSFS/ports/1/state"
}

# Succeed if the device carries an rping within this host.
carries_traffic()
{
	server=(rping -s -a "$ADDR" -p 18508 -V -C 5 -S 10000)
	client=(rping -c -a "$ADDR" -p 18508 -V -C 5 -S 10000)
	eventually port_is ACTIVE || return
	[ "$MODE" = iwarp ] || eventually gid_index "$ADDR" || return
	within 18508
}

# crosses BYTES COMMAND...: the command succeeds, and the adapter moves at least
# that many bytes.
crosses()
{
	local before

	[ "$DRIVER" = tern ] || {
		"${@:2}"
		return
	}
	before=$(($(counter tx_bytes) + $(counter rx_bytes)))
	"${@:2}" && (($(counter tx_bytes) + $(counter rx_bytes) - before >= $1))
}

# gid_index ADDRESS: print the index of that address's RoCEv2 GID.
gid_index()
{
	ibv_devinfo -d "$DEV" -v |
		sed -n "s/.*GID\[ *\([0-9]*\)\]:\s*\(::ffff:\)\?$1, RoCE v2/\1/p" |
		grep -m 1 .
}

address_of()
{
	ip -o "$1" addr show dev "$NETDEV" scope global |
		grep -m 1 -oP 'inet6? \K[^/]+'
}

# has_feature BIT: test for a feature of the extended adapter. Other drivers
# have no such file.
has_feature()
{
	[ -e "$SYSFS/features" ] && (($(<"$SYSFS/features") & $1))
}

find_device()
{
	local devices=(/sys/class/infiniband/*)

	DEV=${TERN_DEV:-${devices[0]##*/}}
	SYSFS=/sys/class/infiniband/$DEV
	[ -d "$SYSFS" ] || skip_all "there is no RDMA device ${TERN_DEV-}"
	need_programs ip rdma
	DRIVER=$(readlink "$SYSFS/device/driver")
	DRIVER=${DRIVER##*/}
	MODE=roce
	[[ $(<"$SYSFS/node_type") != *RNIC ]] || MODE=iwarp
	# In compat mode an iWARP adapter is presented as a RoCEv2 device.
	[ ! -e "$SYSFS/ports/1/hw_counters/qp1_sent" ] || MODE=compat
	NETDEV=$(rdma link show "$DEV/1" | grep -oP 'netdev \K\S+')
	ADDR=$(address_of -4) || skip_all "$NETDEV has no IPv4 address"
	ADDR6=$(address_of -6)
	IFS=, read -ra FAMILIES <<<"${TERN_FAMILIES:-IPv4,IPv6}"
	# In iWARP mode, only the extended adapter and siw have IPv6. Compat mode has none.
	LACKS_IPV6=0
	[[ $MODE = roce || $DEV = siw* ]] || has_feature "$FEATURE_WIDE" || LACKS_IPV6=1
	[ "$MODE" != compat ] || LACKS_IPV6=1
	((!LACKS_IPV6)) || FAMILIES=(IPv4)
	IFS=, read -ra PLACES <<<"${TERN_PLACES:-between,within}"
}

# agree STATUS: wait for the peer, and succeed if both say 0.
agree()
{
	local theirs

	echo "$1" >&"${PEER_LINK[1]}" &&
		read -r -t $((CASE_SECONDS * 4)) -u "${PEER_LINK[0]}" theirs &&
		[ "$1" = 0 ] && [ "$theirs" = 0 ]
}

# Sets ROLE. The host with the address that sorts first is the server. The
# client listens here: the mainline driver fails to connect if rdma_cm picks an
# ephemeral port that a socket has.
meet_peer()
{
	local link=TCP4:$TERN_PEER:$PEER_PORT,retry=3000,interval=0.2

	need_programs socat
	ROLE=server
	if [[ ! $ADDR < $TERN_PEER ]]; then
		ROLE=client
		link=TCP4-LISTEN:$PEER_PORT,bind=$ADDR,reuseaddr,range=$TERN_PEER/32
	fi
	coproc PEER_LINK { exec socat STDIO "$link,nodelay"; }
	on_exit leave_peer
	agree 0 || {
		echo "Bail out! $TERN_PEER does not answer"
		exit 1
	}
	agree "$LACKS_IPV6" || FAMILIES=(IPv4)
	[[ $ROLE = server || ${FAMILIES[*]} != *IPv6* || -z ${TERN_PEER6-} ]] ||
		resolve_peer6
}

# Programs give rdma_resolve_addr() two seconds, which two lost solicitations
# use up. The peer refuses this connection, but only once it has been found.
resolve_peer6()
{
	socat -u /dev/null "TCP6:[$TERN_PEER6]:$PEER_PORT,connect-timeout=10" 2>/dev/null
}

leave_peer()
{
	local input=${PEER_LINK[1]}

	exec {input}>&-
	wait "$PEER_LINK_PID"
}

need_peer()
{
	[ -n "${TERN_PEER-}" ] || skip_all "no peer was given; set TERN_PEER"
	meet_peer
}

# on ROLE COMMAND...: run it on that host, while the other waits.
on()
{
	local status=0

	[ "$ROLE" != "$1" ] || "${@:2}" || status=$?
	agree "$status"
}

# choose_route PLACE FAMILY: sets TARGET to the server's address and SOURCE to
# this host's, or sets WHY to the reason that there are none.
choose_route()
{
	local peer=${TERN_PEER-}

	SOURCE=$ADDR
	if [ "$2" = IPv6 ]; then
		SOURCE=$ADDR6 peer=${TERN_PEER6-}
	fi
	TARGET=$SOURCE
	[ "$1" = within ] || [ "${ROLE-}" = server ] || TARGET=$peer
	WHY=
	[ -n "$SOURCE" ] || WHY="$NETDEV has no $2 address"
	[ "$1" = within ] || [ -n "$peer" ] || WHY="no $2 peer was given"
	[ -z "$WHY" ]
}

# Meet the peer if there is one.
plan_routes()
{
	[ -z "${TERN_PEER-}" ] || meet_peer
}

# each_route NAME PORT SET_UP [RUN]: run one case for each place and family.
# SET_UP fills server and client for a route. RUN is a function that stands in
# for run_pair_or_excuse.
each_route()
{
	local place family

	for place in "${PLACES[@]}"; do
		for family in "${FAMILIES[@]}"; do
			if choose_route "$place" "$family"; then
				"$3"
				check "$1, $family, $place" "${4:-run_pair_or_excuse}" "$place" "$2"
			else
				skip "$1, $family, $place" "$WHY"
			fi
		done
	done
}

# each_family NAME FUNCTION: call it with the route between the hosts chosen.
each_family()
{
	for family in "${FAMILIES[@]}"; do
		if choose_route between "$family"; then
			"$2"
		else
			skip "$1 over $family" "$WHY"
		fi
	done
}

find_device
if [ -n "${LAB_GUEST-}" ]; then
	SELF=guest$LAB_GUEST
	: "${TERN_DISRUPTIVE:=1}"
	if ((${LAB_GUESTS-0} > 1 && LAB_GUEST <= 2)); then
		: "${TERN_PEER=${ADDR%.*}.$((3 - LAB_GUEST))}"
		: "${TERN_PEER6=2001:db8::$((3 - LAB_GUEST))}"
	fi
fi
