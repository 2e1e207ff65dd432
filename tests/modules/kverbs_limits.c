// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The limits that the device advertises to the kernel's users. Each case reads
 * the advertised value, drives that with checked data, and tries one more.
 */
#include <linux/module.h>

#include "kverbs_steps.h"

#define MOST_SGES 64
/* Counts up to this are reached in seconds, and so in every run. */
#define QUICK_COUNT 5000
/* The kernel's other users, and the rig, hold no more of any kind than this. */
#define IN_USE 64

static bool full;
module_param(full, bool, 0);
MODULE_PARM_DESC(full, "also reach the counts that take minutes");

static const struct ib_device_attr *limits(void)
{
	return &a->id->device->attrs;
}

static bool is_zero(const void *object, size_t size)
{
	const u8 *found = memchr_inv(object, 0, size);

	if (found)
		pr_info("no case drives the field at byte %td\n",
			found - (u8 *)object);
	return !found;
}

/*
 * A field or flag belongs here if it only describes the device, or a case
 * drives it. Flushes and RNR NAKs are what the device gives to its peers. Like
 * the port and the multicast groups they are the same for all callers, so the
 * selftest "advertised" drives them.
 */
static void no_other_limits(void)
{
	struct ib_device_attr attr;

	memcpy(&attr, limits(), sizeof(attr));
	attr.device_cap_flags &=
		~(u64)(IB_DEVICE_SYS_IMAGE_GUID | IB_DEVICE_MEM_MGT_EXTENSIONS |
		       IB_DEVICE_SRQ_RESIZE | IB_DEVICE_ATOMIC_WRITE |
		       IB_DEVICE_FLUSH_GLOBAL | IB_DEVICE_RC_RNR_NAK_GEN);
#ifdef TERN_LACKS_KERNEL_CAPS
	attr.device_cap_flags &= ~(u64)IB_DEVICE_LOCAL_DMA_LKEY;
#else
	attr.kernel_cap_flags &= ~(u64)IBK_LOCAL_DMA_LKEY;
#endif
#define FORGET(field) memset(&attr.field, 0, sizeof(attr.field))
	FORGET(fw_ver);
	FORGET(sys_image_guid);
	FORGET(vendor_id);
	FORGET(vendor_part_id);
	FORGET(hw_ver);
	FORGET(max_pkeys);
	FORGET(atomic_cap);
	FORGET(masked_atomic_cap);
	FORGET(max_mr_size);
	FORGET(page_size_cap);
	FORGET(max_fast_reg_page_list_len);
	FORGET(max_qp_wr);
	FORGET(max_send_sge);
	FORGET(max_recv_sge);
	FORGET(max_sge_rd);
	FORGET(max_sgl_rd);
	FORGET(max_qp_rd_atom);
	FORGET(max_qp_init_rd_atom);
	FORGET(max_res_rd_atom);
	FORGET(max_srq_wr);
	FORGET(max_srq_sge);
	FORGET(max_cqe);
	FORGET(cq_caps);
	FORGET(max_pd);
	FORGET(max_cq);
	FORGET(max_qp);
	FORGET(max_srq);
	FORGET(max_mr);
	FORGET(max_ah);
	FORGET(max_mcast_grp);
	FORGET(max_mcast_qp_attach);
	FORGET(max_total_mcast_qp_attach);
	EXPECT(is_zero(&attr, sizeof(attr)));
}

/* Returns 0 if a QP with @cap could be made. */
static int try_qp(struct ib_qp_cap cap)
{
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_RC,
					.send_cq = a->cq,
					.recv_cq = a->cq,
					.cap = cap };
	struct ib_qp *qp = ib_create_qp(a->pd, &attr);

	return IS_ERR(qp) ? PTR_ERR(qp) : ib_destroy_qp(qp);
}

static int try_srq(u32 depth, u32 sges)
{
	struct ib_srq *srq = ib_create_srq(
		b->pd, &(struct ib_srq_init_attr){ .attr = { depth, sges } });

	if (!IS_ERR(srq))
		ib_destroy_srq(srq);
	return PTR_ERR_OR_ZERO(srq);
}

/* @length bytes in @count SGEs. Backwards, their order is not the memory's. */
static struct ib_sge *backwards(struct end *end, u32 length, u32 count)
{
	static struct ib_sge lists[2][MOST_SGES];
	struct ib_sge *sges = lists[end == b];
	u32 piece = length / count;

	for (u32 i = 0; EXPECT(i < MOST_SGES) && i < count; i++)
		sges[i] = sge_at(end, length - (i + 1) * piece, piece);
	return sges;
}

/* Where byte @index of such a list is */
static u8 byte_of(struct end *end, u32 length, u32 count, u32 index)
{
	u32 piece = length / count;

	return end->memory[length - (index / piece + 1) * piece + index % piece];
}

static void expect_same(u32 length, u32 sges_of_a, u32 sges_of_b)
{
	for (u32 i = 0; i < length; i++)
		EXPECT(byte_of(a, length, sges_of_a, i) ==
		       byte_of(b, length, sges_of_b, i));
	prandom_bytes_state(&rig.random, a->memory, length);
}

static int try_send(struct ib_sge *sges, u32 count, int flags)
{
	struct ib_send_wr wr = { .wr_cqe = &a->cqe,
				 .opcode = IB_WR_SEND,
				 .sg_list = sges,
				 .num_sge = count,
				 .send_flags = flags };

	return ib_post_send(a->qp, &wr, NULL);
}

static int try_receive(struct ib_sge *sges, u32 count)
{
	struct ib_recv_wr wr = { .wr_cqe = &b->cqe,
				 .sg_list = sges,
				 .num_sge = count };

	return b->srq ? ib_post_srq_recv(b->srq, &wr, NULL) :
			ib_post_recv(b->qp, &wr, NULL);
}

static void drive_sges(u32 send_sges, u32 receive_sges)
{
	u32 length = 8 * send_sges * receive_sges;

	EXPECT(!try_receive(backwards(b, length, receive_sges), receive_sges));
	EXPECT(!try_send(backwards(a, length, send_sges), send_sges,
			 IB_SEND_SIGNALED));
	EXPECT(expect_wc(b, IB_WC_SUCCESS)->byte_len == length);
	expect_wc(a, IB_WC_SUCCESS);
	expect_same(length, send_sges, receive_sges);
	EXPECT(try_receive(backwards(b, length, receive_sges + 1),
			   receive_sges + 1) == -EINVAL);
	EXPECT(try_send(backwards(a, length, send_sges + 1), send_sges + 1,
			0) == -EINVAL);
}

static void drive_read_sges(u32 count)
{
	u32 length = 8 * count;
	struct ib_rdma_wr read = {
		.wr = { .opcode = IB_WR_RDMA_READ,
			.sg_list = backwards(a, length, count),
			.num_sge = count },
		.remote_addr = IOVA,
		.rkey = fast_register(b, 1),
	};

	post(a, &read.wr);
	expect_wc(a, IB_WC_SUCCESS);
	expect_same(length, count, 1);
	read.wr.sg_list = backwards(a, length, ++read.wr.num_sge);
	EXPECT(ib_post_send(a->qp, &read.wr, NULL) == -EINVAL);
}

static void drive_inline(void)
{
	u32 length = a->cap.max_inline_data;
	struct ib_sge sge = { (uintptr_t)a->memory, length };

	EXPECT(!try_receive(backwards(b, length, 1), 1));
	EXPECT(!try_send(&sge, 1, IB_SEND_INLINE | IB_SEND_SIGNALED));
	expect_wc(b, IB_WC_SUCCESS);
	expect_wc(a, IB_WC_SUCCESS);
	expect_same(length, 1, 1);
	sge.length++;
	EXPECT(try_send(&sge, 1, IB_SEND_INLINE) == -EINVAL);
}

static void with_most_sges(const struct ib_device_attr *most,
			   struct shape *shape)
{
	shape->cap.max_send_sge = most->max_send_sge;
	shape->cap.max_recv_sge = most->max_recv_sge;
}

static void most_sges(void)
{
	const struct ib_device_attr *most = limits();

	EXPECT(a->cap.max_send_sge == most->max_send_sge &&
	       b->cap.max_recv_sge == most->max_recv_sge);
	EXPECT(most->max_sgl_rd == most->max_sge_rd);
	drive_sges(most->max_send_sge, most->max_recv_sge);
	drive_read_sges(most->max_sge_rd);
	drive_inline();
	EXPECT(try_qp((struct ib_qp_cap){ 1, 1, most->max_send_sge + 1, 1 }) ==
	       -EINVAL);
	EXPECT(try_qp((struct ib_qp_cap){ 1, 1, 1, most->max_recv_sge + 1 }) ==
	       -EINVAL);
}

/* These are more than the rig keeps, so they are only counted. */
static void expect_successes(struct end *end, u32 count)
{
	unsigned long deadline = jiffies + PATIENCE;
	struct ib_wc wc;

	while (count && !failed && EXPECT(time_before(jiffies, deadline))) {
		if (ib_poll_cq(end->cq, 1, &wc) == 1)
			count -= EXPECT(wc.status == IB_WC_SUCCESS);
		cond_resched();
	}
}

/* Each message has two bytes. @depth is a multiple of the sender's depth. */
static void drive_depths(u32 depth)
{
	u32 burst = a->cap.max_send_wr;
	struct ib_sge sge;

	if (!EXPECT(2 * depth <= MEMORY_SIZE && depth % burst == 0))
		return;
	for (u32 i = 0; i < depth; i++) {
		sge = sge_at(b, 2 * i, 2);
		EXPECT(!try_receive(&sge, 1));
	}
	EXPECT(try_receive(NULL, 0) == -ENOMEM);
	for (u32 i = 0; i < depth; i++) {
		bool last = (i + 1) % burst == 0;

		sge = sge_at(a, 2 * i, 2);
		EXPECT(!try_send(&sge, 1, last ? IB_SEND_SIGNALED : 0));
		if (!last)
			continue;
		EXPECT(try_send(NULL, 0, 0) == -ENOMEM);
		expect_successes(a, 1);
		expect_successes(b, burst);
	}
	EXPECT(!memcmp(a->memory, b->memory, 2 * depth));
}

static void with_odd_sizes(const struct ib_device_attr *most,
			   struct shape *shape)
{
	shape->cap = (struct ib_qp_cap){ 5, 13, 3, 1, 70 };
}

static void granted_caps(void)
{
	EXPECT(a->cap.max_send_wr >= 5 && b->cap.max_recv_wr >= 13 &&
	       a->cap.max_send_sge >= 3 && a->cap.max_inline_data >= 70);
	drive_sges(a->cap.max_send_sge, b->cap.max_recv_sge);
	drive_inline();
	drive_depths(b->cap.max_recv_wr);
}

static void with_deepest_queues(const struct ib_device_attr *most,
				struct shape *shape)
{
	shape->cap.max_send_wr = most->max_qp_wr;
	shape->cap.max_recv_wr = most->max_qp_wr;
	shape->cqe = most->max_qp_wr;
}

static void deepest_queues(void)
{
	u32 depth = limits()->max_qp_wr;

	EXPECT(a->cap.max_send_wr == depth);
	drive_depths(depth);
	EXPECT(try_qp((struct ib_qp_cap){ depth + 1, 1, 1, 1 }) == -EINVAL);
	EXPECT(try_qp((struct ib_qp_cap){ 1, depth + 1, 1, 1 }) == -EINVAL);
}

static void with_deepest_srq(const struct ib_device_attr *most,
			     struct shape *shape)
{
	with_deepest_queues(most, shape);
	shape->srq = (struct ib_srq_attr){ most->max_srq_wr, 1 };
}

static void deepest_srq(void)
{
	u32 depth = limits()->max_srq_wr;

	if (depth)
		drive_depths(depth);
	EXPECT(try_srq(depth + 1, 1) == (depth ? -EINVAL : -EOPNOTSUPP));
}

static void with_widest_srq(const struct ib_device_attr *most,
			    struct shape *shape)
{
	shape->srq = (struct ib_srq_attr){ most->max_srq ? DEPTH : 0,
					   most->max_srq_sge };
}

static void widest_srq(void)
{
	struct ib_srq_attr grown = { 4 * DEPTH };
	u32 sges = limits()->max_srq_sge;

	EXPECT(try_srq(1, sges + 1) == (sges ? -EINVAL : -EOPNOTSUPP));
	if (sges)
		drive_sges(a->cap.max_send_sge, sges);
	if (!(limits()->device_cap_flags & IB_DEVICE_SRQ_RESIZE))
		return;
	EXPECT(!ib_modify_srq(b->srq, &grown, IB_SRQ_MAX_WR));
	drive_depths(4 * DEPTH);
}

static void with_largest_cq(const struct ib_device_attr *most,
			    struct shape *shape)
{
	shape->cqe = most->max_cqe;
}

static void largest_cq(void)
{
	const struct ib_cq_caps *caps = &limits()->cq_caps;
	struct ib_cq *cq = ib_alloc_cq(
		a->id->device, NULL, limits()->max_cqe + 1, 0, IB_POLL_DIRECT);

	/* An IOMMU can make a larger ring of scattered pages. */
	EXPECT(IS_ERR(cq) || device_iommu_mapped(a->id->device->dma_device));
	if (!IS_ERR(cq))
		ib_free_cq(cq);
	EXPECT(b->cq->cqe == limits()->max_cqe);
	EXPECT(rdma_set_cq_moderation(b->cq, caps->max_cq_moderation_count,
				      caps->max_cq_moderation_period) ==
	       (caps->max_cq_moderation_count ? 0 : -EOPNOTSUPP));
	drive_inline();
}

static void with_most_reads(const struct ib_device_attr *most,
			    struct shape *shape)
{
	shape->cap.max_send_wr = most->max_qp_init_rd_atom;
	shape->cqe = most->max_qp_init_rd_atom;
	shape->param.initiator_depth = most->max_qp_init_rd_atom;
	shape->param.responder_resources = most->max_qp_rd_atom;
}

static void most_reads(void)
{
	u32 depth = limits()->max_qp_init_rd_atom, piece = PAGE_SIZE / depth;
	u32 key = fast_register(b, 1);

	for (u32 i = 0; i < depth; i++)
		post_rdma(a, IB_WR_RDMA_READ, sge_at(a, i * piece, piece),
			  IOVA + i * piece, key);
	expect_successes(a, depth);
	EXPECT(!memcmp(a->memory, b->memory, depth * piece));
}

/* The cases "atomics" and "masked_atomics" drive those that are advertised. */
static void absent_atomics(void)
{
	struct ib_sge sge = sge_at(a, 0, sizeof(u64));
	struct ib_atomic_wr wr = {
		.wr = { .wr_cqe = &a->cqe,
			.sg_list = &sge,
			.num_sge = 1,
			.send_flags = IB_SEND_SIGNALED },
		.remote_addr = IOVA,
		.rkey = fast_register(b, 1),
	};
	const struct {
		enum ib_wr_opcode opcode;
		bool advertised;
	} kinds[] = {
		{ IB_WR_ATOMIC_CMP_AND_SWP, limits()->atomic_cap },
		{ IB_WR_ATOMIC_FETCH_AND_ADD, limits()->atomic_cap },
		{ IB_WR_MASKED_ATOMIC_CMP_AND_SWP,
		  limits()->masked_atomic_cap },
		{ IB_WR_MASKED_ATOMIC_FETCH_AND_ADD,
		  limits()->masked_atomic_cap },
	};

	for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
		wr.wr.opcode = kinds[i].opcode;
		EXPECT(ib_post_send(a->qp, &wr.wr, NULL) ==
		       (kinds[i].advertised ? 0 : -EOPNOTSUPP));
		if (kinds[i].advertised)
			expect_wc(a, IB_WC_SUCCESS);
	}
}

static void *make_pd(void)
{
	return ib_alloc_pd(a->id->device, 0);
}

static void *make_cq(void)
{
	return ib_alloc_cq(a->id->device, NULL, 1, 0, IB_POLL_DIRECT);
}

static void *make_qp(void)
{
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_RC,
					.send_cq = a->cq,
					.recv_cq = a->cq,
					.cap = { 1, 1, 1, 1 } };

	return ib_create_qp(a->pd, &attr);
}

static void *make_srq(void)
{
	return ib_create_srq(a->pd,
			     &(struct ib_srq_init_attr){ .attr = { 1, 1 } });
}

static void *make_mr(void)
{
	return ib_alloc_mr(a->pd, IB_MR_TYPE_MEM_REG, 1);
}

static void *make_ah(void)
{
	static struct rdma_ah_attr attr;

	if (!attr.port_num)
		attr = own_address();
	return rdma_create_ah(a->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
}

#define DESTROYER(type, verb, ...)               \
	static void destroy_##type(void *object) \
	{                                        \
		verb(object, ##__VA_ARGS__);     \
	}

DESTROYER(pd, ib_dealloc_pd)
DESTROYER(cq, ib_free_cq)
DESTROYER(qp, ib_destroy_qp)
DESTROYER(srq, ib_destroy_srq)
DESTROYER(mr, ib_dereg_mr)
DESTROYER(ah, rdma_destroy_ah, RDMA_DESTROY_AH_SLEEPABLE)

/* Each object takes up to @pages of memory. */
static void reach(u32 limit, unsigned long pages, void *(*make)(void),
		  void (*destroy)(void *object))
{
	void **objects;
	u32 made = 0;

	if ((limit > QUICK_COUNT && !full) ||
	    limit * pages > totalram_pages() / 2) {
		left_out = TOO_COSTLY;
		return;
	}
	objects = kvcalloc(limit + 1, sizeof(*objects), GFP_KERNEL);
	if (!EXPECT(objects))
		return;
	for (; made <= limit; made++) {
		objects[made] = make();
		if (IS_ERR(objects[made]))
			break;
		cond_resched();
	}
	EXPECT(made <= limit && made + IN_USE >= limit);
	drive_inline();
	/* A number is free as soon as its object has been destroyed. */
	if (made) {
		destroy(objects[made - 1]);
		objects[made - 1] = make();
		made -= !EXPECT(!IS_ERR(objects[made - 1]));
	}
	while (made--) {
		destroy(objects[made]);
		cond_resched();
	}
	kvfree(objects);
}

#define COUNT(type, pages)                                      \
	static void most_##type##s(void)                        \
	{                                                       \
		reach(limits()->max_##type, pages, make_##type, \
		      destroy_##type);                          \
	}

COUNT(pd, 1)
COUNT(cq, 2)
COUNT(qp, 4)
COUNT(srq, 2)
COUNT(mr, 2)
COUNT(ah, 1)

const struct kverbs_case limit_cases[] = {
	{ "no_other_limits", no_other_limits },
	{ "granted_caps", granted_caps, IB_POLL_DIRECT,
	  .shape = with_odd_sizes },
	{ "max_sge", most_sges, .shape = with_most_sges },
	{ "max_qp_wr", deepest_queues, IB_POLL_DIRECT,
	  .shape = with_deepest_queues },
	{ "max_srq_wr", deepest_srq, IB_POLL_DIRECT,
	  .shape = with_deepest_srq },
	{ "max_srq_sge", widest_srq, IB_POLL_DIRECT, .shape = with_widest_srq },
	{ "max_cqe", largest_cq, IB_POLL_SOFTIRQ, .shape = with_largest_cq },
	{ "max_qp_rd_atom", most_reads, IB_POLL_DIRECT,
	  .shape = with_most_reads },
	{ "absent_atomics", absent_atomics },
	{ "max_pd", most_pds },
	{ "max_cq", most_cqs },
	{ "max_qp", most_qps },
	{ "max_srq", most_srqs },
	{ "max_mr", most_mrs },
	{ "max_ah", most_ahs, .roce_only = true },
	{}
};
