// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* These cases create, change and query objects, up to the advertised limits. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <tern/ext.h>

#include "rig.h"

#define MIB (1UL << 20)

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;

static struct ibv_qp *new_qp(enum ibv_qp_type type, struct ibv_qp_cap cap)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = a->cq,
		.recv_cq = a->cq,
		.qp_type = type,
		.cap = cap,
	};

	return ibv_create_qp(a->pd, &attr);
}

/*
 * Replace the QP of end a with a new one. Returns the attributes that connect
 * the new QP to itself.
 */
static struct ibv_qp_attr unconnected_qp(void)
{
	rig_connect(&rig, PAGE);
	a->qp = unused_qp(a);
	return path_to(a, a->qp->qp_num);
}

static void write_to_self(void)
{
	struct ibv_sge sge = sge_at(a, 0, 2000);
	struct ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, &sge, a, 2048);

	memcpy(a->expected + 2048, a->memory, 2000);
	post(a, &wr);
}

/* The base adapter applies these values, whatever a program asks for. */
static void use_base_values(struct ibv_qp_attr *attr)
{
	struct ibv_port_attr port;

	EXPECT(!ibv_query_port(device_context(), 1, &port));
	attr->qp_access_flags = ALL_ACCESS & ~IBV_ACCESS_LOCAL_WRITE;
	if (device_limits().atomic_cap == IBV_ATOMIC_NONE)
		attr->qp_access_flags &= ~IBV_ACCESS_REMOTE_ATOMIC;
	attr->path_mtu = port.active_mtu;
	attr->max_dest_rd_atomic = 128;
	attr->max_rd_atomic = 128;
	attr->min_rnr_timer = 14;
	attr->timeout = 15;
	attr->retry_cnt = 7;
}

static void query_returns_settings(const void *data)
{
	struct ibv_qp_attr set = unconnected_qp(), got;
	struct ibv_qp_init_attr init;

	expect_state(a, IBV_QPS_RESET);
	connect_by_hand(a->qp, set);
	if (!has_feature(TERN_FEATURE_POLICY))
		use_base_values(&set);
	EXPECT(!ibv_query_qp(a->qp, &got,
			     TO_INIT | TO_RTR | TO_RTS | IBV_QP_CAP, &init));
#define SAME(field) EXPECT_EQ(got.field, set.field)
	SAME(port_num);
	SAME(qp_access_flags);
	SAME(path_mtu);
	SAME(dest_qp_num);
	SAME(rq_psn);
	SAME(sq_psn);
	SAME(max_dest_rd_atomic);
	SAME(max_rd_atomic);
	SAME(min_rnr_timer);
	SAME(timeout);
	SAME(retry_cnt);
	SAME(rnr_retry);
	SAME(ah_attr.grh.traffic_class);
	SAME(ah_attr.grh.sgid_index);
	SAME(ah_attr.grh.dgid.global.interface_id);
	EXPECT_EQ(got.qp_state, IBV_QPS_RTS);
	EXPECT_EQ(init.cap.max_send_wr, DEPTH);
	EXPECT_EQ(init.cap.max_recv_wr, DEPTH);
}

static void iwarp_query(const void *data)
{
	const int mask = IBV_QP_ACCESS_FLAGS | IBV_QP_MAX_DEST_RD_ATOMIC;
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr set, got;

	rig_connect(&rig, PAGE);
	use_base_values(&set);
	EXPECT(!ibv_query_qp(a->qp, &got, mask, &init));
	SAME(qp_access_flags);

	set = (struct ibv_qp_attr){ .qp_access_flags = IBV_ACCESS_REMOTE_READ,
				    .max_dest_rd_atomic = 2 };
	EXPECT(!ibv_modify_qp(a->qp, &set, mask));
	if (!has_feature(TERN_FEATURE_IWARP_POLICY))
		use_base_values(&set);
	EXPECT(!ibv_query_qp(a->qp, &got, mask, &init));
	SAME(qp_access_flags);
	SAME(max_dest_rd_atomic);
}

static void wrong_transitions(const void *data)
{
	struct ibv_qp_attr attr = unconnected_qp(), bad = attr;

	EXPECT_EQ(move_qp(a->qp, attr, IBV_QPS_RTS, TO_RTS), EINVAL);
	bad.pkey_index = 1;
	EXPECT_EQ(move_qp(a->qp, bad, IBV_QPS_INIT, TO_INIT), EINVAL);
	EXPECT_EQ(move_qp(a->qp, attr, IBV_QPS_INIT, TO_INIT), 0);
	EXPECT_EQ(move_qp(a->qp, attr, IBV_QPS_RTR, TO_RTR & ~IBV_QP_RQ_PSN),
		  EINVAL);
	bad.dest_qp_num = 1 << (is_wide() ? 24 : 20);
	EXPECT_EQ(move_qp(a->qp, bad, IBV_QPS_RTR, TO_RTR), EINVAL);
	expect_state(a, IBV_QPS_INIT);
}

static void drained_sq_waits(const void *data)
{
	connect_by_hand(a->qp, unconnected_qp());
	EXPECT_EQ(set_state(a->qp, IBV_QPS_SQD), 0);
	write_to_self();
	expect_no_completion(a);
	EXPECT_EQ(set_state(a->qp, IBV_QPS_RTS), 0);
	expect_completion(a, IBV_WC_SUCCESS);
	expect_memory(&rig);
}

/* The stock provider keeps its counters, so old requests would run again. */
static void reset(const void *data)
{
	struct ibv_qp_attr attr = unconnected_qp();

	connect_by_hand(a->qp, attr);
	EXPECT_EQ(set_state(a->qp, IBV_QPS_RESET), 0);
	connect_by_hand(a->qp, attr);
	write_to_self();
	expect_completion(a, IBV_WC_SUCCESS);
	EXPECT_EQ(set_state(a->qp, IBV_QPS_RESET), 0);
	EXPECT_EQ(move_qp(a->qp, attr, IBV_QPS_INIT, TO_INIT),
		  has_own_provider() ? 0 : EOPNOTSUPP);
	EXPECT_EQ(ibv_destroy_qp(a->qp), 0);
}

static void iwarp_by_hand(const void *data)
{
	struct ibv_qp_attr attr = unconnected_qp();

	EXPECT_EQ(move_qp(a->qp, attr, IBV_QPS_INIT, TO_INIT), 0);
	EXPECT_EQ(move_qp(a->qp, attr, IBV_QPS_RTR, TO_RTR), EOPNOTSUPP);
	EXPECT_EQ(move_qp(a->qp, attr, IBV_QPS_RTS, TO_RTS), EOPNOTSUPP);
	expect_state(a, IBV_QPS_INIT);
}

static void need_locked_memory(size_t size)
{
	struct rlimit limit;

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (geteuid() && limit.rlim_cur < size)
		skip("the limit on locked memory is too low");
}

static void limits(const void *data)
{
	struct ibv_device_attr device;
	struct ibv_context *context;
	struct ibv_qp_cap cap;
	unsigned int *const fields[] = { &cap.max_send_wr, &cap.max_recv_wr,
					 &cap.max_send_sge, &cap.max_recv_sge,
					 &cap.max_inline_data };

	need_locked_memory(64 * MIB);
	rig_connect(&rig, PAGE);
	context = a->pd->context;
	EXPECT(!ibv_query_device(context, &device));
	cap = (struct ibv_qp_cap){ device.max_qp_wr, device.max_qp_wr, 6, 1,
				   96 };
	if (is_wide()) {
		cap.max_send_sge = device.max_sge;
		cap.max_recv_sge = device.max_sge;
		cap.max_inline_data = 480;
	}
	EXPECT(new_qp(IBV_QPT_RC, cap));
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		++*fields[i];
		EXPECT_REFUSED(new_qp(IBV_QPT_RC, cap), EINVAL);
		--*fields[i];
	}
	if (!is_wide() || device_mode != ROCE) {
		EXPECT_REFUSED(new_qp(IBV_QPT_UD, cap), EOPNOTSUPP);
		EXPECT_REFUSED(new_qp(IBV_QPT_UC, cap), EOPNOTSUPP);
	}
	if (!is_wide()) {
		struct ibv_srq_init_attr srq = { .attr = { 1, 1 } };

		EXPECT_REFUSED(ibv_create_srq(a->pd, &srq), EOPNOTSUPP);
		EXPECT_REFUSED(ibv_alloc_mw(a->pd, IBV_MW_TYPE_2), EOPNOTSUPP);
		EXPECT_EQ(ibv_resize_cq(a->cq, 1024), EOPNOTSUPP);
	}

	EXPECT(ibv_create_cq(context, device.max_cqe, NULL, NULL,
			     context->num_comp_vectors - 1));
	/* The stock provider turns every error of this verb into EIO. */
	EXPECT_REFUSED(ibv_create_cq(context, device.max_cqe + 1, NULL, NULL,
				     0),
		       has_own_provider() ? EINVAL : EIO);
	EXPECT_REFUSED(ibv_create_cq(context, 1, NULL, NULL,
				     context->num_comp_vectors),
		       has_own_provider() ? EINVAL : EIO);
	EXPECT_REFUSED(ibv_reg_mr(a->pd, a->memory, 2 * device.max_mr_size, 0),
		       EINVAL);
}

/* Read through a new MR at @offset, and compare with @memory there. */
static void expect_readable(const struct ibv_mr *mr, uint64_t iova,
			    size_t offset)
{
	size_t length = mr->length - offset;
	struct ibv_sge sge = sge_at(a, 0, length < a->size ? length : a->size);
	struct ibv_send_wr wr = request(IBV_WR_RDMA_READ, &sge, b, 0);

	wr.wr.rdma.remote_addr = iova + offset;
	wr.wr.rdma.rkey = mr->rkey;
	post(a, &wr);
	expect_completion(a, IBV_WC_SUCCESS);
	EXPECT(!memcmp(a->memory, (char *)mr->addr + offset, sge.length));
}

static void probe_region(void *memory, size_t size, uint64_t iova)
{
	struct ibv_mr *mr =
		ibv_reg_mr_iova(b->pd, memory, size, iova, ALL_ACCESS);

	EXPECT(mr);
	for (size_t offset = 0; offset < size; offset += size / 13 + 1)
		expect_readable(mr, iova, offset);
	expect_readable(mr, iova, size - 1);
	EXPECT(!ibv_dereg_mr(mr));
}

/* Each 512 bytes differ. Going downwards keeps pages from being adjacent. */
static char *marked(char *memory, size_t size)
{
	for (size_t offset = size; offset;) {
		offset -= 512;
		memcpy(memory + offset, &offset, sizeof(offset));
	}
	return memory;
}

static char *map(size_t size, int flags, int fd)
{
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

/* Try the sizes around those at which a page list changes its form. */
static void region_sizes(const void *data)
{
	static const size_t pages[] = { 1, 3, 4, 5, 511, 512, 513, 1025 };
	char *memory = map(8 * MIB, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	rig_connect(&rig, 2 * PAGE);
	madvise(memory, 8 * MIB, MADV_NOHUGEPAGE);
	marked(memory, 8 * MIB);
	probe_region(memory + 77, 1, (uintptr_t)memory + 77);
	for (size_t i = 0; i < ARRAY_SIZE(pages); i++) {
		probe_region(memory, pages[i] * PAGE, (uintptr_t)memory);
		probe_region(memory + 77, pages[i] * PAGE, 5 * PAGE + 77);
	}
}

static void huge_pages(const void *data)
{
	char *memory =
		map(12 * MIB, MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1);

	if (!memory)
		skip("six huge pages are not available");
	need_locked_memory(16 * MIB);
	rig_connect(&rig, 2 * PAGE);
	marked(memory, 12 * MIB);
	probe_region(memory, 12 * MIB, (uintptr_t)memory);
	probe_region(memory + MIB + 3, 3 * MIB, (uintptr_t)memory + MIB + 3);
	probe_region(memory + PAGE, 9 * MIB, 0);
}

/* One file, mapped over and over, makes a long region of little memory. */
static void beyond_4_gib(const void *data)
{
	const size_t piece = 6 * MIB, size = 700 * piece;
	int fd = memfd_create("piece", data ? MFD_HUGETLB : 0);
	char *memory = mmap(NULL, size + 2 * MIB, PROT_NONE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (device_limits().max_mr_size < size)
		skip("the adapter's MRs are smaller");
	need_locked_memory(2 * size);
	EXPECT(memory != MAP_FAILED);
	memory += -(uintptr_t)memory % (2 * MIB);
	if (ftruncate(fd, piece) || !map(piece, MAP_SHARED, fd))
		skip("three huge pages are not available");
	for (size_t offset = 0; offset < size; offset += piece)
		EXPECT(mmap(memory + offset, piece, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_FIXED, fd, 0) != MAP_FAILED);
	rig_connect(&rig, 2 * PAGE);
	probe_region(marked(memory, piece), size, (uintptr_t)memory);
}

static const struct test_case cases[] = {
	{ "a query returns what is in force", query_returns_settings,
	  .mode = ROCE },
	{ "a query returns the rights in force", iwarp_query, .mode = IWARP },
	{ "wrong transitions are refused", wrong_transitions, .mode = BY_HAND },
	{ "a drained SQ waits", drained_sq_waits, .mode = ROCE },
	{ "a used QP restarts only if its provider can", reset, .mode = ROCE },
	{ "connecting by hand is refused", iwarp_by_hand, .mode = IWARP },
	{ "limits hold, and one more is refused", limits },
	{ "MRs of each form", region_sizes },
	{ "MRs of huge pages", huge_pages },
	{ "an MR beyond 4 GiB", beyond_4_gib },
	{ "an MR beyond 4 GiB, of huge pages", beyond_4_gib, "huge" },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
