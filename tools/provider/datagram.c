// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Address handles and multicast. */
#include "datagram.h"

static struct ibv_ah *create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct tern_ah *ah = calloc(1, sizeof(*ah));
	struct {
		struct ib_uverbs_create_ah_resp core;
		struct tern_number_resp own;
	} resp = {};
	int err;

	if (!ah)
		return NULL;
	err = ibv_cmd_create_ah(pd, &ah->ah, attr, &resp.core, sizeof(resp));
	if (err)
		return tern_discard(ah, err);
	ah->number = resp.own.number;
	return &ah->ah;
}

static int destroy_ah(struct ibv_ah *ah)
{
	int err = tern_destroyed(ibv_cmd_destroy_ah(ah));

	if (!err)
		free(to_ah(ah));
	return err;
}

static int detach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, u16 lid)
{
	return tern_destroyed(ibv_cmd_detach_mcast(qp, gid, lid));
}

const struct verbs_context_ops tern_datagram_ops = {
	.attach_mcast = ibv_cmd_attach_mcast,
	.create_ah = create_ah,
	.destroy_ah = destroy_ah,
	.detach_mcast = detach_mcast,
};
