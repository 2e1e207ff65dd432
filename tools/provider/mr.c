// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Memory regions and windows. */
#include "qp.h"

static struct ibv_mr *reg_mr(struct ibv_pd *pd, void *addr, size_t length,
			     uint64_t iova, int access)
{
	struct verbs_mr *mr = calloc(1, sizeof(*mr));
	struct ib_uverbs_reg_mr_resp resp;
	struct ibv_reg_mr cmd;
	int err;

	if (!mr)
		return NULL;
	err = ibv_cmd_reg_mr(pd, addr, length, iova, access, mr, &cmd,
			     sizeof(cmd), &resp, sizeof(resp));
	return err ? tern_discard(mr, err) : &mr->ibv_mr;
}

static int dereg_mr(struct verbs_mr *mr)
{
	int err = tern_destroyed(ibv_cmd_dereg_mr(mr));

	if (!err)
		free(mr);
	return err;
}

static struct ibv_mr *import_mr(struct ibv_pd *pd, u32 handle)
{
	struct verbs_mr *mr = calloc(1, sizeof(*mr));
	int err;

	if (!mr)
		return NULL;
	err = ibv_cmd_query_mr(pd, mr, handle);
	return err ? tern_discard(mr, err) : &mr->ibv_mr;
}

static void unimport_mr(struct ibv_mr *mr)
{
	free(verbs_get_mr(mr));
}

const struct verbs_context_ops tern_mr_ops = {
	.dereg_mr = dereg_mr,
	.import_mr = import_mr,
	.reg_mr = reg_mr,
	.unimport_mr = unimport_mr,
};

static int rereg_mr(struct verbs_mr *mr, int flags, struct ibv_pd *pd,
		    void *addr, size_t length, int access)
{
	struct ib_uverbs_rereg_mr_resp resp;
	struct ibv_rereg_mr cmd;

	return ibv_cmd_rereg_mr(mr, flags, addr, length, (uintptr_t)addr,
				access, pd, &cmd, sizeof(cmd), &resp,
				sizeof(resp));
}

const struct verbs_context_ops tern_rereg_mr_ops = {
	.rereg_mr = rereg_mr,
};

static struct ibv_mw *alloc_mw(struct ibv_pd *pd, enum ibv_mw_type type)
{
	struct ibv_mw *mw = calloc(1, sizeof(*mw));
	struct ib_uverbs_alloc_mw_resp resp;
	struct ibv_alloc_mw cmd;
	int err;

	if (!mw)
		return NULL;
	err = ibv_cmd_alloc_mw(pd, type, mw, &cmd, sizeof(cmd), &resp,
			       sizeof(resp));
	return err ? tern_discard(mw, err) : mw;
}

static int dealloc_mw(struct ibv_mw *mw)
{
	int err = tern_destroyed(ibv_cmd_dealloc_mw(mw));

	if (!err)
		free(mw);
	return err;
}

/* The new key byte is random, but never the old one. */
static int bind_mw(struct ibv_qp *qp, struct ibv_mw *mw,
		   struct ibv_mw_bind *bind)
{
	u32 key = mw->rkey ^ (1 + arc4random_uniform(TERN_KEY_BYTE));
	int err = tern_post_bind(qp, mw, key, bind);

	if (!err)
		mw->rkey = key;
	return tern_result(err);
}

const struct verbs_context_ops tern_window_ops = {
	.alloc_mw = alloc_mw,
	.bind_mw = bind_mw,
	.dealloc_mw = dealloc_mw,
};
