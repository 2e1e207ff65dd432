// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "rig.h"

struct rig rig;

static void open_rig(void)
{
	driver.next_qpn = VECTOR_QPN;
	driver.next_number = 1;
	rig.written = 0;
	rig.context = fake_open();
	assert_non_null(rig.context);
	rig.pd = ibv_alloc_pd(rig.context);
	rig.cq = ibv_create_cq(rig.context, 4 * DEPTH, NULL, NULL, 0);
	assert_true(rig.pd && rig.cq);
	rig.qp = make_qp(qp_attr(IBV_QPT_RC));
}

static int set_up(enum vector_format format)
{
	rig.format = format;
	driver = (struct fake_driver){
		.features = format == VECTOR_WIDE ? TERN_FEATURE_WIDE : 0,
		.flags = TERN_CONTEXT_OWN_PROVIDER | TERN_CONTEXT_ATOMICS,
		.max_cqe = 1024,
	};
	open_rig();
	return 0;
}

int set_up_base(void **state)
{
	return set_up(VECTOR_BASE);
}

int set_up_wide(void **state)
{
	return set_up(VECTOR_WIDE);
}

int tear_down(void **state)
{
	return (rig.qp && ibv_destroy_qp(rig.qp)) || ibv_destroy_cq(rig.cq) ||
	       ibv_dealloc_pd(rig.pd) || ibv_close_device(rig.context);
}

void reopen(void)
{
	assert_int_equal(tear_down(NULL), 0);
	open_rig();
}

struct ibv_qp_init_attr_ex qp_attr(enum ibv_qp_type type)
{
	return (struct ibv_qp_init_attr_ex){
		.send_cq = rig.cq,
		.recv_cq = rig.cq,
		.cap = { DEPTH, DEPTH, TERN_MAX_SEND_SGE,
			 rig.format == VECTOR_WIDE ? 3 : 1, TERN_MAX_INLINE },
		.qp_type = type,
		.comp_mask = IBV_QP_INIT_ATTR_PD |
			     IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = rig.pd,
	};
}

struct ibv_qp *make_qp(struct ibv_qp_init_attr_ex attr)
{
	struct ibv_qp *qp = ibv_create_qp_ex(rig.context, &attr);

	assert_non_null(qp);
	set_state(qp, IBV_QPS_RTS);
	return qp;
}

void replace_qp(struct ibv_qp_init_attr_ex attr)
{
	assert_int_equal(ibv_destroy_qp(rig.qp), 0);
	driver.next_qpn = VECTOR_QPN;
	rig.qp = make_qp(attr);
}

struct ibv_srq *make_srq(u32 max_wr)
{
	struct ibv_srq_init_attr attr = { .attr = { max_wr, 1 } };
	struct ibv_srq *srq = ibv_create_srq(rig.pd, &attr);

	assert_non_null(srq);
	return srq;
}

void set_state(struct ibv_qp *qp, enum ibv_qp_state state)
{
	struct ibv_qp_attr attr = { .qp_state = state };

	assert_int_equal(ibv_modify_qp(qp, &attr, IBV_QP_STATE), 0);
}

static int checked(int err, const void *wr, const void *bad_wr)
{
	assert_ptr_equal(bad_wr, err ? wr : NULL);
	if (err)
		assert_int_equal(errno, err);
	return err;
}

int post(struct ibv_qp *qp, struct ibv_send_wr wr)
{
	struct ibv_send_wr *bad_wr = NULL;
	int err = ibv_post_send(qp, &wr, &bad_wr);

	return checked(err, &wr, bad_wr);
}

int post_send(struct ibv_qp *qp, u64 wr_id, unsigned int flags)
{
	return post(qp, (struct ibv_send_wr){ wr_id, .opcode = IBV_WR_SEND,
					      .send_flags = flags });
}

int post_recv(struct ibv_qp *qp, u64 wr_id)
{
	struct ibv_recv_wr wr = { wr_id }, *bad_wr = NULL;
	int err = ibv_post_recv(qp, &wr, &bad_wr);

	return checked(err, &wr, bad_wr);
}

int post_srq_recv(struct ibv_srq *srq, u64 wr_id)
{
	struct ibv_recv_wr wr = { wr_id }, *bad_wr = NULL;
	int err = ibv_post_srq_recv(srq, &wr, &bad_wr);

	return checked(err, &wr, bad_wr);
}

u64 take_doorbell(__le64 *doorbell)
{
	u64 value = le64toh(*doorbell);

	*doorbell = 0;
	return value;
}

struct tern_cqe cqe_for(u32 qpn, enum tern_queue_type queue, u32 counter,
			enum tern_wc_status status)
{
	u32 opcode = queue == TERN_QUEUE_SEND ? TERN_OP_SEND : TERN_OP_RECV;
	u32 header = FIELD_PREP(TERN_CQE_OPCODE, opcode) |
		     FIELD_PREP(TERN_CQE_QUEUE, queue) | status;

	if (rig.format == VECTOR_WIDE)
		header |= FIELD_PREP(TERN_CQE_EXACT_STATUS,
				     tern_cqe_status(header, false));
	return (struct tern_cqe){ htobe32(header), htobe32(counter),
				  .qpn = htobe32(qpn) };
}

void write_cqe(struct tern_cqe cqe)
{
	const struct tern_cq *cq = to_cq(rig.cq);
	struct tern_cqe *ring = (struct tern_cqe *)cq->buffer.rings;

	cqe.header &= ~htobe32(TERN_CQE_OWNER);
	if (!(rig.written / cq->depth % 2))
		cqe.header |= htobe32(TERN_CQE_OWNER);
	ring[rig.written++ % cq->depth] = cqe;
}

void complete(enum tern_queue_type queue, u32 counter,
	      enum tern_wc_status status)
{
	write_cqe(cqe_for(VECTOR_QPN, queue, counter, status));
}

struct ibv_wc expect_completion(u64 wr_id, enum ibv_wc_status status)
{
	struct ibv_wc wc;

	assert_int_equal(ibv_poll_cq(rig.cq, 1, &wc), 1);
	assert_int_equal(wc.wr_id, wr_id);
	assert_int_equal(wc.status, status);
	return wc;
}

void expect_no_completion(void)
{
	struct ibv_wc wc;

	assert_int_equal(ibv_poll_cq(rig.cq, 1, &wc), 0);
}
