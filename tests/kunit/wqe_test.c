// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The expected bytes are written out from the interface's description. */
#include <kunit/test.h>
#include <linux/hex.h>

#include "ext_format.c"
#include "format.c"
#include "wqe.c"

#define LIMITS .max_sge = 6, .max_inline = 96
#define BASE_LIMITS .format = &tern_base_qp_format, LIMITS

static const struct tern_sqe_context rc = {
	.qpn = 0x12345, .pi = 0xffff, .atomics = true, BASE_LIMITS
};
static const struct tern_sqe_context wide = { .qpn = 0x12345,
					      .pi = 0xffff,
					      .atomics = true,
					      .format = &tern_wide_qp_format,
					      LIMITS };
static struct ib_sge sges[7] = {
	{ 0x1122334455667788, 8, 0xaabbccdd },
	{ 0x1000, 0x100, 0x200 },
};

#define SGE0 "8877665544332211 08000000 ddccbbaa"
#define SGE1 "0010000000000000 00010000 00020000"

/* Spaces only separate the fields. Returns the number of bytes. */
static size_t parse_hex(struct kunit *test, u8 *bytes, const char *hex)
{
	size_t size = 0;

	for (hex = skip_spaces(hex); *hex; hex = skip_spaces(hex + 2))
		KUNIT_ASSERT_EQ(test, hex2bin(&bytes[size++], hex, 1), 0);
	return size;
}

/* The rest of the SQE's slots must be zero. */
static void expect_sqe(struct kunit *test,
		       const struct tern_sqe_context *context,
		       const struct ib_send_wr *wr, const char *hex)
{
	struct tern_sqe_summary summary;
	u8 expected[128] = {};
	size_t size = parse_hex(test, expected, hex);
	union tern_sqe sqe;

	KUNIT_ASSERT_EQ(test, tern_encode_sqe(context, wr, &sqe, &summary), 0);
	KUNIT_EXPECT_EQ(test, summary.slots, DIV_ROUND_UP(size, 32));
	KUNIT_EXPECT_MEMEQ(test, &sqe, expected, sizeof(expected));
}

static void send_with_immediate(struct kunit *test)
{
	struct ib_send_wr wr = {
		.opcode = IB_WR_SEND_WITH_IMM,
		.send_flags = IB_SEND_SIGNALED | IB_SEND_SOLICITED |
			      IB_SEND_FENCE,
		.ex.imm_data = cpu_to_be32(0x01020304),
		.sg_list = sges,
		.num_sge = 2,
	};

	expect_sqe(test, &rc, &wr,
		   "0100c01945231102 01020304 08010000" SGE0 SGE1);
}

static void inline_send_with_invalidate(struct kunit *test)
{
	struct ib_sge text[] = { { (uintptr_t) "ab", 2 },
				 { (uintptr_t) "c", 1 } };
	struct ib_send_wr wr = {
		.opcode = IB_WR_SEND_WITH_INV,
		.send_flags = IB_SEND_INLINE,
		.ex.invalidate_rkey = 0x01020304,
		.sg_list = text,
		.num_sge = 2,
	};

	expect_sqe(test, &rc, &wr, "0000006a45230103 04030201 03000000 616263");
}

static void datagram(struct kunit *test)
{
	const struct tern_sqe_context ud = { .qpn = 1,
					     .qkey = 0x80010000,
					     .type = TERN_QP_UD,
					     BASE_LIMITS,
					     .signal_all = true };
	struct tern_ah_entry entry = { .number = 9 };
	struct tern_ah ah = { .entry = &entry };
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

static void write_and_read(struct kunit *test)
{
	struct ib_rdma_wr wr = {
		.wr = { .opcode = IB_WR_RDMA_WRITE,
			.sg_list = sges,
			.num_sge = 1 },
		.remote_addr = 0x0102030405060708,
		.rkey = 0x4200,
	};

	expect_sqe(test, &rc, &wr.wr,
		   "0100000045231101 00000000 08000000 "
		   "00420000 0807060504030201 00000000" SGE0);
	wr.wr.opcode = IB_WR_RDMA_READ_WITH_INV;
	expect_sqe(test, &rc, &wr.wr,
		   "0100008045231100 ddccbbaa 08000000 "
		   "ddccbbaa 8877665544332211 00000000 "
		   "0807060504030201 08000000 00420000");
}

static void compare_and_swap(struct kunit *test)
{
	struct ib_atomic_wr wr = {
		.wr = { .opcode = IB_WR_ATOMIC_CMP_AND_SWP,
			.sg_list = sges,
			.num_sge = 1 },
		.remote_addr = 0x2000,
		.rkey = 0x4200,
		.compare_add = 1,
		.swap = 2,
	};

	expect_sqe(test, &rc, &wr.wr,
		   "0100008845231100 0000000000000000 "
		   "0200000000000000 0100000000000000 "
		   "0020000000000000 08000000 00420000" SGE0);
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

/* A wide SQE counts as one entry, however long it is. */
static void wide_requests(struct kunit *test)
{
	struct ib_rdma_wr read = {
		.wr = { .opcode = IB_WR_RDMA_READ,
			.sg_list = sges,
			.num_sge = 2 },
		.remote_addr = 0x100000002,
		.rkey = 3,
	};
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

	expect_sqe(test, &wide, &read.wr,
		   "000000a845230102 00000000 08010000 "
		   "03000000 02000000 01000000 00000000" SGE0 SGE1);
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

static void receive(struct kunit *test)
{
	struct ib_recv_wr wr = { .sg_list = sges, .num_sge = 1 };
	struct tern_rqe rqe;
	u8 expected[32];
	u32 length;

	parse_hex(test, expected, "0500000045230100 0000000000000000" SGE0);
	KUNIT_ASSERT_EQ(test,
			tern_encode_rqe(0x12345, 4, 1, &wr, &rqe, &length), 1);
	KUNIT_EXPECT_MEMEQ(test, &rqe, expected, sizeof(expected));
	wr.num_sge = 2;
	KUNIT_EXPECT_EQ(test,
			tern_encode_rqe(0x12345, 4, 1, &wr, &rqe, &length),
			-EINVAL);
	KUNIT_EXPECT_EQ(test,
			tern_encode_rqe(0x12345, 4, 3, &wr, &rqe, &length), 2);
	KUNIT_EXPECT_EQ(test, length, 0x108);
}

static struct kunit_case cases[] = { KUNIT_CASE(send_with_immediate),
				     KUNIT_CASE(inline_send_with_invalidate),
				     KUNIT_CASE(datagram),
				     KUNIT_CASE(write_and_read),
				     KUNIT_CASE(compare_and_swap),
				     KUNIT_CASE(fast_registration),
				     KUNIT_CASE(wide_requests),
				     KUNIT_CASE(refusals),
				     KUNIT_CASE(receive),
				     {} };

static struct kunit_suite suite = { .name = "tern_wqe", .test_cases = cases };
kunit_test_suite(suite);
