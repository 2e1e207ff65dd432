// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* XRC domains, and the receiving QPs that processes share through them. */
#include "qp.h"

static struct ibv_xrcd *open_xrcd(struct ibv_context *context,
				  struct ibv_xrcd_init_attr *attr)
{
	struct verbs_xrcd *xrcd = calloc(1, sizeof(*xrcd));
	struct ib_uverbs_open_xrcd_resp resp;
	struct ibv_open_xrcd cmd;
	int err;

	if (!xrcd)
		return NULL;
	err = ibv_cmd_open_xrcd(context, xrcd, sizeof(*xrcd), attr, &cmd,
				sizeof(cmd), &resp, sizeof(resp));
	return err ? tern_discard(xrcd, err) : &xrcd->xrcd;
}

static int close_xrcd(struct ibv_xrcd *ibxrcd)
{
	struct verbs_xrcd *xrcd = container_of(ibxrcd, struct verbs_xrcd, xrcd);
	int err = tern_destroyed(ibv_cmd_close_xrcd(xrcd));

	if (!err)
		free(xrcd);
	return err;
}

static struct ibv_qp *open_qp(struct ibv_context *context,
			      struct ibv_qp_open_attr *attr)
{
	struct tern_qp *qp = calloc(1, sizeof(*qp));
	struct ib_uverbs_create_qp_resp resp;
	struct ibv_open_qp cmd;
	int err;

	if (!qp)
		return NULL;
	err = ibv_cmd_open_qp(context, &qp->verbs, sizeof(qp->verbs), attr,
			      &cmd, sizeof(cmd), &resp, sizeof(resp));
	return err ? tern_discard(qp, err) : &qp->verbs.qp;
}

const struct verbs_context_ops tern_xrc_ops = {
	.close_xrcd = close_xrcd,
	.open_qp = open_qp,
	.open_xrcd = open_xrcd,
};
