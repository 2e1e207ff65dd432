#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# A host in compat mode and a RoCEv2 host understand each other's connection
# messages. No data can flow between them, so ucmatose sends none.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_programs ucmatose
need_peer

# connects LISTENING CONNECTING: the hosts with those roles make a connection.
connects()
{
	server=(ucmatose -b "$ADDR" -p 18531 -C 0)
	client=(ucmatose -s "$TERN_PEER" -p 18531 -C 0)
	on "$1" start_server 18531 && on "$2" run_client
	on "$1" end_server $?
}

check "the first host accepts a connection" connects server client
check "the second host accepts a connection" connects client server
