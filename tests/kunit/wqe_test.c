// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The driver's encoders against literal bytes: first the vectors that the provider
 * passes too, and then the requests that only the kernel has.
 */
#include <kunit/test.h>

#include "ext_format.c"
#include "format.c"
#include "wqe.c"

#define VERBS(name) IB_##name
#include "../vectors/wqes.h"

#define LIMITS .max_sge = 6, .max_inline = 96
#define BASE_LIMITS .format = &tern_base_qp_format, LIMITS
#define VECTOR_QP .qpn = VECTOR_QPN, .pi = VECTOR_PI, .atomics = true

static const struct tern_sqe_context rc = { VECTOR_QP, BASE_LIMITS };
static const struct tern_sqe_context wide = { VECTOR_QP,
					      .format = &tern_wide_qp_format,
					      LIMITS };
static const struct tern_sqe_context *const contexts[VECTOR_FORMATS] = {
	&rc, &wide
};
static struct ib_sge sges[7] = { VECTOR_SGES };

/* The rest of the SQE's slots must be zero. */
static void expect_sqe(struct kunit *test,
		       const struct tern_sqe_context *context,
		       const struct ib_send_wr *wr, const char *hex)
{
	struct tern_sqe_summary summary;
	u8 expected[VECTOR_MAX_BYTES] = {};
	size_t size = vector_bytes(expected, hex);
	union tern_sqe sqe;

	KUNIT_ASSERT_EQ(test, tern_encode_sqe(context, wr, &sqe, &summary), 0);
	KUNIT_EXPECT_EQ(test, summary.slots, DIV_ROUND_UP(size, 32));
	KUNIT_EXPECT_MEMEQ(test, &sqe, expected, sizeof(expected));
}

static void expect_vector(struct kunit *test, const struct sqe_vector *vector,
			  enum vector_format format)
{
	struct tern_sqe_context context = *contexts[format];
	struct ib_sge pieces[ARRAY_SIZE(vector->text)];
	struct tern_ah ah = { .number = VECTOR_AH };
	union {
		struct ib_send_wr wr;
		struct ib_rdma_wr rdma;
		struct ib_atomic_wr atomic;
		struct ib_ud_wr ud;
	} any;

	if (vector->datagram) {
		context.type = TERN_QP_UD;
		any.ud = (struct ib_ud_wr){ .ah = &ah.ibah,
					    .remote_qpn = VECTOR_REMOTE_QPN,
					    .remote_qkey = VECTOR_QKEY };
	} else if (vector->opcode == IB_WR_ATOMIC_CMP_AND_SWP ||
		   vector->opcode == IB_WR_ATOMIC_FETCH_AND_ADD) {
		any.atomic = (struct ib_atomic_wr){
			.remote_addr = VECTOR_REMOTE_ADDR,
			.compare_add = VECTOR_COMPARE_ADD,
			.swap = VECTOR_SWAP,
			.rkey = VECTOR_RKEY
		};
	} else {
		any.rdma =
			(struct ib_rdma_wr){ .remote_addr = VECTOR_REMOTE_ADDR,
					     .rkey = VECTOR_RKEY };
	}
	for (int i = 0; vector->text[0] && i < vector->num_sge; i++)
		pieces[i] = (struct ib_sge){ (uintptr_t)vector->text[i],
					     strlen(vector->text[i]) };
	any.wr.opcode = vector->opcode;
	any.wr.send_flags = vector->flags;
	any.wr.sg_list = vector->text[0] ? pieces : sges;
	any.wr.num_sge = vector->num_sge;
	if (vector->opcode == IB_WR_SEND_WITH_INV ||
	    vector->opcode == IB_WR_LOCAL_INV)
		any.wr.ex.invalidate_rkey = VECTOR_IMMEDIATE;
	else
		any.wr.ex.imm_data = cpu_to_be32(VECTOR_IMMEDIATE);
	expect_sqe(test, &context, &any.wr, vector->hex[format]);
}

static void shared_sqes(struct kunit *test)
{
	for (int i = 0; i < ARRAY_SIZE(sqe_vectors); i++)
		for (int format = 0; format < VECTOR_FORMATS; format++)
			if (sqe_vectors[i].hex[format])
				expect_vector(test, &sqe_vectors[i], format);
}

static void expect_rqe(struct kunit *test, const struct rqe_vector *vector,
		       enum vector_format format)
{
	struct ib_recv_wr wr = { .sg_list = sges, .num_sge = vector->num_sge };
	u8 expected[VECTOR_MAX_BYTES] = {};
	size_t size = vector_bytes(expected, vector->hex[format]);
	struct tern_rqe rqe;
	u32 length;
	int slots = tern_encode_rqe(contexts[format]->format->strided,
				    VECTOR_QPN, VECTOR_PI, 3, &wr, &rqe,
				    &length);

	KUNIT_ASSERT_EQ(test, slots, DIV_ROUND_UP(size, 32));
	KUNIT_EXPECT_MEMEQ(test, &rqe, expected, slots * 32);
}

static void shared_rqes(struct kunit *test)
{
	for (int i = 0; i < ARRAY_SIZE(rqe_vectors); i++)
		for (int format = 0; format < VECTOR_FORMATS; format++)
			if (rqe_vectors[i].hex[format])
				expect_rqe(test, &rqe_vectors[i], format);
}

static void datagram_with_own_qkey(struct kunit *test)
{
	const struct tern_sqe_context ud = { .qpn = 1,
					     .qkey = 0x80010000,
					     .type = TERN_QP_UD,
					     BASE_LIMITS,
					     .signal_all = true };
	struct tern_ah ah = { .number = 9 };
	struct ib_ud_wr wr = {
		.wr = { .opcode = IB_WR_SEND, .sg_list = sges, .num_sge = 1 },
		.ah = &ah.ibah,
		.remote_qpn = 7,
		.remote_qkey = 0x80000000,
	};

	expect_sqe(test, &ud, &wr.wr,
		   "0200401001001001 00000000 08000000 "
		   "00000180 07000000 09000000 00000000" SGE0);
}

static void read_with_invalidate(struct kunit *test)
{
	struct ib_rdma_wr wr = {
		.wr = { .opcode = IB_WR_RDMA_READ_WITH_INV,
			.sg_list = sges,
			.num_sge = 1 },
		.remote_addr = VECTOR_REMOTE_ADDR,
		.rkey = VECTOR_RKEY,
	};

	expect_sqe(test, &rc, &wr.wr,
		   "0100008045231100 ddccbbaa 08000000 "
		   "ddccbbaa 8877665544332211 00000000 " REMOTE_WORD);
}

static void fast_registration(struct kunit *test)
{
	__le64 pages[5] = { cpu_to_le64(0x5000) };
	struct tern_mtt_table table = { .entries = pages };
	struct tern_mr mr = {
		.ibmr = { .iova = 0x7010, .length = 0x20 },
		.type = TERN_MR_FAST,
		.index = 3,
		.mtt.tables = &table,
		.mtt.page_shift = 12,
		.mapped_shift = 12,
		.mapped_pages = 1,
	};
	struct ib_reg_wr wr = { .wr.opcode = IB_WR_REG_MR,
				.mr = &mr.ibmr,
				.key = 0x3ee,
				.access = IB_ACCESS_REMOTE_WRITE };

	expect_sqe(test, &rc, &wr.wr,
		   "0100007045231100 1070000000000000 20000000 ee030000 "
		   "24100000 00000000 0050000000000000");
	mr.mapped_pages = 5;
	expect_sqe(test, &rc, &wr.wr,
		   "0000007045230100 1070000000000000 20000000 ee030000 "
		   "64500000 00000000");
	mr.mapped_shift = 21;
	expect_sqe(test, &rc, &wr.wr,
		   "0000007045230100 1070000000000000 20000000 ee030000 "
		   "65500000 15000000");
}

static void masked_atomic(struct kunit *test)
{
	struct ib_atomic_wr masked = {
		.wr = { .opcode = IB_WR_MASKED_ATOMIC_CMP_AND_SWP,
			.sg_list = sges,
			.num_sge = 1 },
		.remote_addr = 8,
		.rkey = 3,
		.compare_add = 4,
		.swap = 5,
		.compare_add_mask = 6,
		.swap_mask = 7,
	};

	expect_sqe(test, &wide, &masked.wr,
		   "000000b045230100 0000000000000000 "
		   "0500000000000000 0400000000000000 "
		   "0800000000000000 08000000 03000000" SGE0
		   "0700000000000000 0600000000000000");
}

static int encode(struct tern_sqe_context context, enum ib_wr_opcode opcode,
		  struct ib_sge *list, int count, int flags)
{
	struct ib_atomic_wr wr = { .wr = { .opcode = opcode,
					   .sg_list = list,
					   .num_sge = count,
					   .send_flags = flags } };
	struct tern_sqe_summary summary;
	union tern_sqe sqe;

	return tern_encode_sqe(&context, &wr.wr, &sqe, &summary);
}

static void refusals(struct kunit *test)
{
	const struct tern_sqe_context plain = { BASE_LIMITS },
				      ud = { .type = TERN_QP_UD, BASE_LIMITS };
	struct ib_sge huge[] = { { 0, U32_MAX }, { 0, 2 } };
	static const char text[97];
	struct ib_sge line = { (uintptr_t)text, sizeof(text) };

	KUNIT_EXPECT_EQ(test, encode(rc, IB_WR_RDMA_WRITE, sges, 6, 0), 0);
	KUNIT_EXPECT_EQ(test, encode(rc, IB_WR_SEND, sges, 7, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, encode(rc, IB_WR_SEND, sges, -1, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, encode(rc, IB_WR_SEND, huge, 2, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, encode(rc, IB_WR_SEND, &line, 1, IB_SEND_INLINE),
			-EINVAL);
	KUNIT_EXPECT_EQ(test, encode(rc, IB_WR_RDMA_READ, sges, 2, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, encode(ud, IB_WR_RDMA_WRITE, sges, 1, 0),
			-EINVAL);
	KUNIT_EXPECT_EQ(
		test, encode(rc, IB_WR_MASKED_ATOMIC_FETCH_AND_ADD, sges, 1, 0),
		-EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, encode(rc, IB_WR_LSO, sges, 1, 0), -EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test, encode(rc, IB_WR_RESERVED1, sges, 1, 0),
			-EOPNOTSUPP);
	KUNIT_EXPECT_EQ(test,
			encode(plain, IB_WR_ATOMIC_FETCH_AND_ADD, sges, 1, 0),
			-EOPNOTSUPP);
}

static void receive_limits(struct kunit *test)
{
	struct ib_recv_wr wr = { .sg_list = sges, .num_sge = 2 };
	struct tern_rqe rqe;
	u32 length;

	KUNIT_EXPECT_EQ(test,
			tern_encode_rqe(false, 1, 4, 1, &wr, &rqe, &length),
			-EINVAL);
	KUNIT_EXPECT_EQ(test,
			tern_encode_rqe(true, 1, 4, 3, &wr, &rqe, &length), 2);
	KUNIT_EXPECT_EQ(test, length, 0x108);
}

static struct kunit_case cases[] = { KUNIT_CASE(shared_sqes),
				     KUNIT_CASE(shared_rqes),
				     KUNIT_CASE(datagram_with_own_qkey),
				     KUNIT_CASE(read_with_invalidate),
				     KUNIT_CASE(fast_registration),
				     KUNIT_CASE(masked_atomic),
				     KUNIT_CASE(refusals),
				     KUNIT_CASE(receive_limits),
				     {} };

static struct kunit_suite suite = { .name = "tern_wqe", .test_cases = cases };
kunit_test_suite(suite);
