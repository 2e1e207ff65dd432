// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "kverbs_steps.h"

struct rig rig;
bool failed;
int left_out;

bool expect(bool holds, const char *file, int line, const char *text)
{
	if (!holds && !failed)
		pr_info("%s:%d: %s\n", file, line, text);
	failed |= !holds;
	return holds;
}

const struct ib_wc *expect_wc(struct end *end, enum ib_wc_status status)
{
	static const struct ib_wc none;
	const struct ib_wc *wc = next_completion(end, failed ? 0 : PATIENCE);

	if (!EXPECT(wc))
		return &none;
	if (!EXPECT(wc->status == status))
		pr_info("the status is '%s'\n", ib_wc_status_msg(wc->status));
	EXPECT(wc->qp == end->qp);
	return wc;
}

struct ib_sge sge_at(struct end *end, size_t offset, u32 length)
{
	return (struct ib_sge){ end->dma + offset, length,
				end->pd->local_dma_lkey };
}

void post(struct end *end, struct ib_send_wr *wr)
{
	wr->wr_cqe = &end->cqe;
	wr->send_flags |= IB_SEND_SIGNALED;
	EXPECT(!ib_post_send(end->qp, wr, NULL));
}

void post_receive(struct end *end)
{
	struct ib_sge sge = sge_at(end, 0, 128);
	struct ib_recv_wr wr = { .wr_cqe = &end->cqe,
				 .sg_list = &sge,
				 .num_sge = 1 };

	EXPECT(!ib_post_recv(end->qp, &wr, NULL));
}

void post_rdma(struct end *end, enum ib_wr_opcode opcode, struct ib_sge sge,
	       u64 addr, u32 rkey)
{
	struct ib_rdma_wr wr = {
		.wr = { .opcode = opcode, .sg_list = &sge, .num_sge = 1 },
		.remote_addr = addr,
		.rkey = rkey,
	};

	post(end, &wr.wr);
}

struct rdma_ah_attr own_address(void)
{
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr = {};

	EXPECT(!ib_query_qp(a->id->qp, &attr, IB_QP_AV, &init));
	return attr.ah_attr;
}

/* Register every other page of @end, with a new key. Returns that key. */
u32 fast_register(struct end *end, int pages)
{
	struct ib_reg_wr wr = { .wr.opcode = IB_WR_REG_MR,
				.access = REMOTE_ACCESS };
	struct scatterlist sg[8];

	if (!end->mr)
		end->mr = ib_alloc_mr(end->pd, IB_MR_TYPE_MEM_REG,
				      ARRAY_SIZE(sg));
	if (!EXPECT(!IS_ERR(end->mr)))
		return 0;
	sg_init_table(sg, pages);
	for (int i = 0; i < pages; i++) {
		sg_dma_address(&sg[i]) = end->dma + 2 * i * PAGE_SIZE;
		sg_dma_len(&sg[i]) = PAGE_SIZE;
	}
	EXPECT(ib_map_mr_sg(end->mr, sg, pages, NULL, PAGE_SIZE) == pages);
	end->mr->iova = IOVA;
	ib_update_fast_reg_key(end->mr, ib_inc_rkey(end->mr->rkey));
	wr.mr = end->mr;
	wr.key = end->mr->rkey;
	post(end, &wr.wr);
	EXPECT(expect_wc(end, IB_WC_SUCCESS)->opcode == IB_WC_REG_MR);
	return wr.key;
}
