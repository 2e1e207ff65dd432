# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# shellcheck shell=bash disable=SC2154
# These functions run ${server[@]} against ${client[@]}, and check the outcome.

listens_or_ended()
{
	local port

	[ -d "/proc/$1" ] || return 0
	printf -v port %04X "$2"
	grep -q ":$port [0:]* 0A " /proc/net/tcp /proc/net/tcp6 ||
		rdma resource show cm_id | grep -q "state LISTEN.*:$2 "
}

# start_server PORT: run ${server[@]}, and set server_pid.
start_server()
{
	timeout "$CASE_SECONDS" "${server[@]}" &
	server_pid=$!
	eventually listens_or_ended "$server_pid" "$1"
}

has_ended()
{
	[ ! -d "/proc/$1" ]
}

# end_server CLIENT_STATUS: wait for the server, and succeed if both ends have.
end_server()
{
	[ "$1" = 0 ] || kill "$server_pid"
	wait "$server_pid" && [ "$1" = 0 ]
}

# rping's client also exits with 0 if its connection ends before its last ping.
run_client()
{
	local status complaints

	{ complaints=$(timeout "$CASE_SECONDS" "${client[@]}" 2>&1 >&3 3>&-); } 3>&1
	status=$?
	[ -z "$complaints" ] || echo "$complaints" >&2
	[[ $complaints != *"wait for RDMA_WRITE_"* ]] && return "$status"
}

# within PORT [ENDING] and between PORT [ENDING] run ${server[@]} against
# ${client[@]}. ENDING is a function that stands in for end_server.
within()
{
	start_server "$1" && run_client
	"${2:-end_server}" $?
}

between()
{
	on server start_server "$1" && on client run_client
	on server "${2:-end_server}" $?
}

# Print how many TCP sockets this host has closed with unread data.
unread_closes()
{
	nstat -asz TcpExtTCPAbortOnClose | grep -oP 'OnClose +\K\d+'
}

# overlooked_reply UNREAD_CLOSES: the mainline driver sends its request before
# it watches for the reply. A reply that comes in between stays in the socket
# until the connection times out. A reply that was never sent leaves the count
# alone.
overlooked_reply()
{
	[ -n "$1" ] && grep -q 'EVENT_UNREACHABLE.* -110' "$LOG" &&
		(($(unread_closes) > $1))
}

# run_pair_or_excuse PLACE PORT: run the pair, and excuse an overlooked reply.
run_pair_or_excuse()
{
	local closes=

	[ "$DRIVER $MODE ${ROLE-}" != "erdma iwarp client" ] || closes=$(unread_closes)
	"$@" && return
	[ "$1" = between ] && on client overlooked_reply "$closes" &&
		excuse "the mainline driver overlooked an iWARP reply that it had received"
}

# came_too_early TIMES: perftest's second connection was refused that often.
came_too_early()
{
	local refused='8|-111'

	# The mainline driver reports a refusal that comes late as a reset.
	[ "$DRIVER" != erdma ] || refused+='|-104'
	(($(grep -cE "EVENT_REJECTED; error: ($refused)\." "$LOG") == $1))
}

# perftest_pair PLACE PORT. With -R, perftest's client connects a second time
# once the two have shaken hands, and its server starts to listen only then.
# A client that comes first is refused and has moved no data. So the pair is
# started again, and the case counts as excused even if it then passes.
perftest_pair()
{
	local starts at_client=()

	[ "$1" = within ] || at_client=(on client)
	for starts in 1 2 3 4 5; do
		run_pair_or_excuse "$@" && return
		"${at_client[@]}" came_too_early "$starts" || return
		excuse "perftest's client connected before its server listened"
	done
	return 1
}
