// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <search.h>
#include <stddef.h>
#include <string.h>

#include "transport/iwarp/pairing.h"

static int compare(const void *one, const void *other)
{
	return memcmp(one, other, 2 * sizeof(struct connection_end));
}

static struct in6_addr address_of(bool is_ipv6, const u8 *ipv6, __be32 ipv4)
{
	struct in6_addr address = { .s6_addr32 = { 0, 0, htobe32(0xffff),
						   ipv4 } };

	if (is_ipv6)
		memcpy(&address, ipv6, sizeof(address));
	return address;
}

static struct pairing decode(u32 qpn,
			     const struct tern_cmd_modify_iwarp *command)
{
	const struct tern_connection *tcp = &command->connection;
	u32 cookie = le32toh(tcp->peer_cookie);
	bool is_ipv6 = cookie & TERN_COOKIE_IPV6;

	return (struct pairing){
		.local = { address_of(is_ipv6, command->local_ipv6,
				      tcp->local_addr),
			   qpn, le32toh(tcp->send_seq),
			   be16toh(tcp->local_port) },
		.remote = { address_of(is_ipv6, command->remote_ipv6,
				       tcp->remote_addr),
			    FIELD_GET(TERN_COOKIE_QPN, cookie),
			    le32toh(tcp->recv_seq), be16toh(tcp->remote_port) },
	};
}

void pairing_start(struct pairing *pairing, struct pairing_table *table,
		   u32 qpn, const struct tern_cmd_modify_iwarp *command)
{
	struct pairing mirror, **found;

	*pairing = decode(qpn, command);
	mirror = (struct pairing){ pairing->remote, pairing->local };
	found = (struct pairing **)tfind(&mirror, &table->waiting, compare);
	if (found) {
		struct pairing *peer = *found;

		pairing_end(peer);
		peer->peer = pairing;
		pairing->peer = peer;
		return;
	}
	/* Of two sides that claim to be the same, only the first is heard. */
	found = (struct pairing **)tsearch(pairing, &table->waiting, compare);
	if (found && *found == pairing)
		pairing->table = table;
}

void pairing_end(struct pairing *pairing)
{
	if (pairing->table)
		tdelete(pairing, &pairing->table->waiting, compare);
	if (pairing->peer)
		pairing->peer->peer = NULL;
	pairing->table = NULL;
	pairing->peer = NULL;
}
