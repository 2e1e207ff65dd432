/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Finding the other end of an iWARP connection in this process.
 *
 * An adapter is never told its own IP addresses, and in compat mode no cookie
 * and no TCP handshake precede a connection. So the two ends can be recognised
 * only by their commands, which mirror each other. The end that is connected
 * first waits in a table until the other arrives. An end that loses its peer
 * does not wait again, because its sequence numbers have moved on.
 */
#ifndef TERND_TRANSPORT_IWARP_PAIRING_H
#define TERND_TRANSPORT_IWARP_PAIRING_H

#include <netinet/in.h>
#include <tern/cmd.h>

#include "base/util.h"

/**
 * struct connection_end - How a command describes one end of a connection.
 * @address: Its address. An IPv4 address is mapped to IPv6.
 * @qpn: Its QP.
 * @sequence: The first sequence number that it sends.
 * @port: Its port, which is wide enough to leave no padding.
 */
struct connection_end {
	struct in6_addr address;
	u32 qpn;
	u32 sequence;
	u32 port;
};

/**
 * struct pairing - One QP's side of a connection. Zeroed, it has none.
 * @local: This end.
 * @remote: The other end, as this end's command describes it.
 * @table: The table in which it waits, or NULL.
 * @peer: The other side, or NULL.
 */
struct pairing {
	struct connection_end local, remote;
	struct pairing_table *table;
	struct pairing *peer;
};

/**
 * struct pairing_table - The sides that wait for their peers.
 * @waiting: A tsearch() tree of them.
 */
struct pairing_table {
	void *waiting;
};

/* Pair the side with its mirror image, or let it wait for that. */
void pairing_start(struct pairing *pairing, struct pairing_table *table,
		   u32 qpn, const struct tern_cmd_modify_iwarp *command);
void pairing_end(struct pairing *pairing);

#endif
