// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The provider's encoders and decoder against literal bytes. */
#include "rig.h"

#include "cqes.h"
#include "wqes.h"

static struct ibv_sge sges[] = { VECTOR_SGES };

static struct tern_wq *at_vector_pi(struct tern_wq *wq)
{
	wq->pi = VECTOR_PI;
	wq->head = VECTOR_PI;
	wq->tail = VECTOR_PI;
	return wq;
}

static struct tern_wq *fresh_sq(enum ibv_qp_type type)
{
	replace_qp(qp_attr(type));
	return at_vector_pi(&to_qp(rig.qp)->sq);
}

/* The WQE starts in the ring's last entry, so a base SQE goes on in the first. */
static void expect_wqe(const struct tern_wq *wq, const char *name,
		       const char *hex)
{
	size_t ring_size = (size_t)wq->shape.depth * wq->shape.stride;
	u8 expected[VECTOR_MAX_BYTES] = {};
	size_t size = tern_align(vector_bytes(expected, hex), TERN_SLOT_SIZE);

	for (size_t i = 0; i < size; i++) {
		u8 byte =
			wq->ring[(ring_size - wq->shape.stride + i) % ring_size];

		if (byte != expected[i])
			fail_msg("%s: byte %zu is %02x, and not %02x", name, i,
				 byte, expected[i]);
	}
	assert_int_equal(le64toh(*wq->record),
			 (u64)VECTOR_QPN << 32 | expected[0]);
}

static bool is_atomic(enum ibv_wr_opcode opcode)
{
	return opcode == IBV_WR_ATOMIC_CMP_AND_SWP ||
	       opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
}

static void post_as_list(const struct sqe_vector *vector, struct ibv_ah *ah)
{
	struct ibv_sge pieces[ARRAY_SIZE(vector->text)];
	struct ibv_send_wr wr = {
		.sg_list = vector->text[0] ? pieces : sges,
		.num_sge = vector->num_sge,
		.opcode = vector->opcode,
		.send_flags = vector->flags,
		.imm_data = htobe32(VECTOR_IMMEDIATE),
		.wr.rdma = { VECTOR_REMOTE_ADDR, VECTOR_RKEY },
	};

	for (int i = 0; vector->text[0] && i < vector->num_sge; i++)
		pieces[i] = (struct ibv_sge){ (uintptr_t)vector->text[i],
					      strlen(vector->text[i]) };
	if (wr.opcode == IBV_WR_SEND_WITH_INV || wr.opcode == IBV_WR_LOCAL_INV)
		wr.invalidate_rkey = VECTOR_IMMEDIATE;
	if (is_atomic(wr.opcode))
		wr.wr.atomic = (typeof(wr.wr.atomic)){ VECTOR_REMOTE_ADDR,
						       VECTOR_COMPARE_ADD,
						       VECTOR_SWAP,
						       VECTOR_RKEY };
	if (ah)
		wr.wr.ud = (typeof(wr.wr.ud)){ ah, VECTOR_REMOTE_QPN,
					       VECTOR_QKEY };
	assert_int_equal(post(rig.qp, wr), 0);
}

/* Returns whether the request takes buffers. */
static bool call_builder(struct ibv_qp_ex *qp, const struct sqe_vector *vector)
{
	const __be32 immediate = htobe32(VECTOR_IMMEDIATE);
	const u64 addr = VECTOR_REMOTE_ADDR;
	const u32 key = VECTOR_RKEY;

	switch (vector->opcode) {
	case IBV_WR_SEND:
		ibv_wr_send(qp);
		break;
	case IBV_WR_SEND_WITH_IMM:
		ibv_wr_send_imm(qp, immediate);
		break;
	case IBV_WR_SEND_WITH_INV:
		ibv_wr_send_inv(qp, VECTOR_IMMEDIATE);
		break;
	case IBV_WR_RDMA_WRITE:
		ibv_wr_rdma_write(qp, key, addr);
		break;
	case IBV_WR_RDMA_WRITE_WITH_IMM:
		ibv_wr_rdma_write_imm(qp, key, addr, immediate);
		break;
	case IBV_WR_RDMA_READ:
		ibv_wr_rdma_read(qp, key, addr);
		break;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
		ibv_wr_atomic_cmp_swp(qp, key, addr, VECTOR_COMPARE_ADD,
				      VECTOR_SWAP);
		break;
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		ibv_wr_atomic_fetch_add(qp, key, addr, VECTOR_COMPARE_ADD);
		break;
	case IBV_WR_ATOMIC_WRITE:
		ibv_wr_atomic_write(qp, key, addr, vector->text[0]);
		return false;
	case IBV_WR_LOCAL_INV:
		ibv_wr_local_inv(qp, VECTOR_IMMEDIATE);
		return false;
	default:
		fail_msg("%s has no builder", vector->name);
	}
	return true;
}

static struct ibv_qp_ex *start_batch(unsigned int flags)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(rig.qp);

	ibv_wr_start(qp);
	qp->wr_flags = flags;
	return qp;
}

static void post_in_steps(const struct sqe_vector *vector, struct ibv_ah *ah)
{
	struct ibv_qp_ex *qp = start_batch(vector->flags & ~IBV_SEND_INLINE);
	struct ibv_data_buf pieces[ARRAY_SIZE(vector->text)];
	bool takes_buffers = call_builder(qp, vector);

	for (int i = 0; vector->text[0] && i < vector->num_sge; i++)
		pieces[i] = (struct ibv_data_buf){ (void *)vector->text[i],
						   strlen(vector->text[i]) };
	if (ah)
		ibv_wr_set_ud_addr(qp, ah, VECTOR_REMOTE_QPN, VECTOR_QKEY);
	if (takes_buffers && vector->text[0])
		ibv_wr_set_inline_data_list(qp, vector->num_sge, pieces);
	else if (takes_buffers)
		ibv_wr_set_sge_list(qp, vector->num_sge, sges);
	assert_int_equal(ibv_wr_complete(qp), 0);
}

static void check_sqes(void (*post_vector)(const struct sqe_vector *vector,
					   struct ibv_ah *ah))
{
	for (size_t i = 0; i < ARRAY_SIZE(sqe_vectors); i++) {
		const struct sqe_vector *vector = &sqe_vectors[i];
		struct ibv_ah *ah = NULL;
		struct tern_wq *sq;

		if (!vector->hex[rig.format])
			continue;
		sq = fresh_sq(vector->datagram ? IBV_QPT_UD : IBV_QPT_RC);
		driver.next_number = VECTOR_AH;
		if (vector->datagram)
			ah = ibv_create_ah(rig.pd, &(struct ibv_ah_attr){});
		post_vector(vector, ah);
		expect_wqe(sq, vector->name, vector->hex[rig.format]);
		if (ah)
			assert_int_equal(ibv_destroy_ah(ah), 0);
	}
}

static void sqes_from_lists(void **state)
{
	check_sqes(post_as_list);
}

static void sqes_from_builders(void **state)
{
	check_sqes(post_in_steps);
}

static void rqes(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(rqe_vectors); i++) {
		const struct rqe_vector *vector = &rqe_vectors[i];
		struct ibv_recv_wr wr = { .sg_list = sges,
					  .num_sge = vector->num_sge },
				   *bad_wr;
		struct tern_wq *rq;

		if (!vector->hex[rig.format])
			continue;
		replace_qp(qp_attr(IBV_QPT_RC));
		rq = at_vector_pi(&to_qp(rig.qp)->rq);
		assert_int_equal(ibv_post_recv(rig.qp, &wr, &bad_wr), 0);
		expect_wqe(rq, "a receive", vector->hex[rig.format]);
	}
}

/* The driver has none of these operations, so their bytes are not shared. */
static void sqes_of_programs_alone(void **state)
{
	struct ibv_mw mw = { .rkey = 0x7700, .type = IBV_MW_TYPE_2 };
	struct ibv_mr mr = { .lkey = 0x5511 };
	const struct ibv_mw_bind_info range = { &mr, 0x3000, 0x40,
						IBV_ACCESS_REMOTE_WRITE |
							IBV_ACCESS_ZERO_BASED };
	struct tern_wq *sq = fresh_sq(IBV_QPT_RC);
	struct ibv_qp_ex *qp = start_batch(0);

	ibv_wr_bind_mw(qp, &mw, 0xffee, &range);
	assert_int_equal(ibv_wr_complete(qp), 0);
	expect_wqe(sq, "a bind",
		   "000000c045230100 0030000000000000 4000000000000000 "
		   "ee770000 20000300 11550000");

	sq = fresh_sq(IBV_QPT_RC);
	qp = start_batch(0);
	ibv_wr_flush(qp, VECTOR_RKEY, VECTOR_REMOTE_ADDR, 0x80,
		     IBV_FLUSH_GLOBAL, IBV_FLUSH_RANGE);
	assert_int_equal(ibv_wr_complete(qp), 0);
	expect_wqe(sq, "a flush", "000000c845230100 01000000 80000000 " REMOTE);

	sq = fresh_sq(IBV_QPT_XRC_SEND);
	qp = start_batch(0);
	ibv_wr_send(qp);
	ibv_wr_set_xrc_srqn(qp, 0x321);
	ibv_wr_set_sge_list(qp, 1, sges);
	assert_int_equal(ibv_wr_complete(qp), 0);
	expect_wqe(sq, "an XRC send",
		   "0000001045230101 00000000 08000000 "
		   "000000000000000000000000 21030000 " SGE0);
}

static bool says(const struct ibv_wc *wc, const struct cqe_vector *vector)
{
	unsigned int flags = (vector->immediate ? IBV_WC_WITH_IMM : 0) |
			     (vector->invalidated ? IBV_WC_WITH_INV : 0) |
			     (vector->src_qp ? IBV_WC_GRH : 0);

	if (wc->wr_id != vector->wr_id || (int)wc->status != vector->status ||
	    wc->vendor_err != vector->vendor_err || wc->qp_num != VECTOR_QPN)
		return false;
	return wc->status ||
	       ((int)wc->opcode == vector->opcode &&
		wc->byte_len == vector->byte_len && wc->wc_flags == flags &&
		wc->src_qp == vector->src_qp &&
		wc->imm_data ==
			(htobe32(vector->immediate) | vector->invalidated));
}

static void cqes(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(cqe_vectors); i++) {
		const struct cqe_vector *vector = &cqe_vectors[i];
		struct ibv_wc wc;

		if (!vector->hex[rig.format])
			continue;
		reopen();
		if (vector->src_qp)
			replace_qp(qp_attr(IBV_QPT_UD));
		else
			assert_int_equal(post_send(rig.qp, VECTOR_SEND_ID,
						   IBV_SEND_SIGNALED),
					 0);
		assert_int_equal(post_recv(rig.qp, VECTOR_RECV_ID), 0);
		vector_bytes(to_cq(rig.cq)->buffer.rings,
			     vector->hex[rig.format]);
		if (ibv_poll_cq(rig.cq, 1, &wc) != 1 || !says(&wc, vector))
			fail_msg("%s gives another completion", vector->name);
	}
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		ON_BOTH(sqes_from_lists),
		ON_BOTH(sqes_from_builders),
		ON_WIDE(sqes_of_programs_alone),
		ON_BOTH(rqes),
		ON_BOTH(cqes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
