/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* RoCEv2 addressing: GIDs, address handles and IP headers. */
#ifndef TERND_ADDRESS_H
#define TERND_ADDRESS_H

#include <netinet/in.h>

#include "command.h"

#define ROCE_MAX_MTU 4096
/* What ib_core allows for IPv6, UDP, the transport headers and the ICRC. */
#define ROCE_HEADER_ROOM 96

struct gid_entry {
	struct in6_addr gid;
	bool valid;
};

struct ah {
	struct tern_av av;
	u32 pd;
	bool valid;
};

command_fn gid_set, ah_create, ah_destroy;
const struct ah *ah_find(const struct adapter *adapter, u32 number);
/* NULL if the entry that @av names is empty. */
const struct in6_addr *av_source(const struct adapter *adapter,
				 const struct tern_av *av);
bool gid_is_local(const struct adapter *adapter, const void *gid);
/* The largest path MTU whose packets fit the netdev's MTU. */
u32 port_path_mtu(const struct adapter *adapter);

static inline bool av_is_ipv6(const struct tern_av *av)
{
	return le32toh(av->flow) & TERN_AV_IPV6;
}

static inline size_t ip_header_size(bool ipv6)
{
	return ipv6 ? 40 : 20;
}

/* What belongs into a header's empty checksum field; 0 if that is right. */
u16 ipv4_checksum(const void *header);
/* Write the IP header of a UDP datagram, and return the header's size. */
size_t ip_header_write(void *header, const struct in6_addr *source,
		       const struct tern_av *av, u16 udp_length);

#endif
