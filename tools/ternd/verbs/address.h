/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* RoCEv2 addressing: GIDs and address handles. */
#ifndef TERND_VERBS_ADDRESS_H
#define TERND_VERBS_ADDRESS_H

#include "device/command.h"
#include "net/ip.h"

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

#endif
