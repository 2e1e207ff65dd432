/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* RoCEv2 addressing: GIDs and address handles. */
#ifndef TERND_VERBS_ADDRESS_H
#define TERND_VERBS_ADDRESS_H

#include <netinet/in.h>

#include <tern/cmd.h>

struct engine;

/**
 * struct gid_entry - An entry of the GID table.
 * @gid: The address.
 * @valid: The entry is in use.
 */
struct gid_entry {
	struct in6_addr gid;
	bool valid;
};

/**
 * struct ah - An address handle.
 * @av: The destination.
 * @pd: Its protection domain.
 * @valid: It exists.
 */
struct ah {
	struct tern_av av;
	u32 pd;
	bool valid;
};

/* A @gid of NULL empties the entry. */
enum tern_cmd_status gid_set(struct engine *engine, u32 index, const void *gid);
bool gid_is_local(const struct engine *engine, const void *gid);
/* Return the source GID of @av, or NULL if that entry is empty. */
const struct in6_addr *av_source(const struct engine *engine,
				 const struct tern_av *av);

enum tern_cmd_status ah_create(struct engine *engine, u32 number, u32 pd,
			       const struct tern_av *av);
enum tern_cmd_status ah_destroy(struct engine *engine, u32 number);
const struct ah *ah_find(const struct engine *engine, u32 number);

/* Return the largest path MTU whose packets fit the netdev's MTU. */
u32 port_path_mtu(const struct engine *engine);

#endif
