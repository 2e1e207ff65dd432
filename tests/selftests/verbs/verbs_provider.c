// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases test what tern's provider adds by itself, on the base and on the
 * extended adapter.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rig.h"

#define SIZE (4 * PAGE)

/* The verb returns @error, and leaves it in errno too. */
#define EXPECT_ERROR(verb, error)        \
	do {                             \
		errno = 0;               \
		EXPECT_EQ(verb, error);  \
		EXPECT_EQ(errno, error); \
	} while (0)

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;

static void set_up(void (*prepare)(struct end *, struct ibv_qp_init_attr_ex *))
{
	need_own_provider();
	prepare_qp = prepare;
	rig_connect(&rig, SIZE);
}

static void with_wr_calls(struct end *end, struct ibv_qp_init_attr_ex *attr)
{
	attr->comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
	attr->send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE |
			       IBV_QP_EX_WITH_RDMA_READ |
			       IBV_QP_EX_WITH_SEND_WITH_IMM;
}

static void add_write(struct ibv_qp_ex *qp, size_t offset, size_t length)
{
	ibv_wr_rdma_write(qp, b->mr->rkey, (uintptr_t)b->memory + offset);
	ibv_wr_set_inline_data(qp, a->memory, length);
}

static void batches(const void *data)
{
	struct ibv_data_buf pieces[] = { { "ab", 2 }, { "", 0 }, { "cde", 3 } };
	struct ibv_qp_ex *qp;

	set_up(with_wr_calls);
	qp = ibv_qp_to_qp_ex(a->qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_start(qp);
	add_write(qp, 100, 10);
	ibv_wr_abort(qp);
	ibv_wr_start(qp);
	add_write(qp, 200, 10);
	add_write(qp, 300, 97);
	add_write(qp, 400, 10);
	EXPECT_ERROR(ibv_wr_complete(qp), EINVAL);

	post_receive(b, sge_at(b, 0, 10), 0);
	ibv_wr_start(qp);
	qp->wr_id = 1;
	ibv_wr_send_imm(qp, htonl(77));
	ibv_wr_set_inline_data_list(qp, ARRAY_SIZE(pieces), pieces);
	qp->wr_id = 2;
	ibv_wr_rdma_read(qp, b->mr->rkey, (uintptr_t)b->memory + PAGE);
	ibv_wr_set_sge(qp, a->mr->lkey, (uintptr_t)a->memory, PAGE);
	EXPECT_EQ(ibv_wr_complete(qp), 0);
	EXPECT_EQ(expect_completion(a, IBV_WC_SUCCESS).wr_id, 1);
	EXPECT_EQ(expect_completion(a, IBV_WC_SUCCESS).wr_id, 2);
	EXPECT_EQ(ntohl(expect_completion(b, IBV_WC_SUCCESS).imm_data), 77);
	memcpy(b->expected, "abcde", 5);
	memcpy(a->expected, b->memory + PAGE, PAGE);
	expect_memory(&rig);
}

/* With no receive, nothing leaves the SQ. Its requests are the largest. */
static void full_queues(const void *data)
{
	struct ibv_recv_wr receives[DEPTH + 1] = {}, *bad_receive;
	struct ibv_send_wr sends[DEPTH + 1], *bad;
	struct ibv_sge sge;

	set_up(NULL);
	sge = sge_at(a, 0, 96);
	for (int round = 0; round < 5; round++) {
		for (int i = 0; i <= DEPTH; i++) {
			sends[i] =
				request(IBV_WR_RDMA_WRITE_WITH_IMM, &sge, b, 0);
			sends[i].send_flags = IBV_SEND_INLINE;
			sends[i].next = i < DEPTH ? &sends[i + 1] : NULL;
			receives[i].next = i < DEPTH ? &receives[i + 1] : NULL;
		}
		sends[DEPTH - 1].send_flags |= IBV_SEND_SIGNALED;
		EXPECT_ERROR(ibv_post_send(a->qp, sends, &bad), ENOMEM);
		EXPECT(bad == &sends[DEPTH]);
		EXPECT_ERROR(ibv_post_recv(b->qp, receives, &bad_receive),
			     ENOMEM);
		EXPECT(bad_receive == &receives[DEPTH]);
		for (int i = 0; i < DEPTH; i++)
			expect_completion(b, IBV_WC_SUCCESS);
		expect_completion(a, IBV_WC_SUCCESS);
	}
}

static void bad_requests(const void *data)
{
	struct ibv_sge sges[7] = {};
	struct ibv_recv_wr *bad_receive,
		receive = { .sg_list = sges, .num_sge = 2 };
	struct ibv_send_wr good, wrong[4], *bad;

	set_up(NULL);
	good = request(IBV_WR_RDMA_WRITE, NULL, b, 0);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		wrong[i] = request(IBV_WR_RDMA_WRITE, sges, b, 0);
	wrong[0].num_sge = 7;
	wrong[1].num_sge = -1;
	wrong[2].opcode = IBV_WR_TSO;
	wrong[3].opcode = IBV_WR_ATOMIC_FETCH_AND_ADD;
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		good.next = &wrong[i];
		EXPECT_ERROR(ibv_post_send(a->qp, &good, &bad), EINVAL);
		EXPECT(bad == &wrong[i]);
		expect_completion(a, IBV_WC_SUCCESS);
	}
	EXPECT_ERROR(ibv_post_recv(b->qp, &receive, &bad_receive), EINVAL);
	EXPECT(bad_receive == &receive);
	expect_traffic(&rig);
}

/* Neither the provider nor libibverbs asks the kernel about these. */
static void refusals_set_errno(const void *data)
{
	struct ibv_qp_attr attr = {};
	struct ibv_qp_init_attr init;

	set_up(NULL);
	EXPECT_ERROR(ibv_dealloc_pd(a->pd), EBUSY);
	EXPECT_ERROR(ibv_modify_qp(a->qp, &attr, IBV_QP_RATE_LIMIT),
		     EOPNOTSUPP);
	EXPECT_ERROR(ibv_query_qp(a->qp, &attr, IBV_QP_RATE_LIMIT, &init),
		     EOPNOTSUPP);
}

static void wide_refusals_set_errno(const void *data)
{
	struct ibv_srq_init_attr init = { .attr = { 1, 1 } };
	struct ibv_recv_wr *bad, receive = { .num_sge = -1 };
	struct ibv_values_ex values = { .comp_mask = ~0 };
	struct ibv_mw_bind bind = {};
	struct ibv_srq *srq;
	struct ibv_mw *mw;
	uint32_t number;

	need_wide();
	set_up(NULL);
	srq = ibv_create_srq(a->pd, &init);
	mw = ibv_alloc_mw(a->pd, IBV_MW_TYPE_1);
	EXPECT(srq && mw);
	init.attr.max_wr = UINT32_MAX;
	EXPECT_ERROR(ibv_modify_srq(srq, &init.attr, IBV_SRQ_MAX_WR), EINVAL);
	EXPECT_ERROR(ibv_post_srq_recv(srq, &receive, &bad), EINVAL);
	EXPECT_ERROR(ibv_get_srq_num(srq, &number), EOPNOTSUPP);
	EXPECT_ERROR(ibv_resize_cq(a->cq, 0), EINVAL);
	EXPECT_ERROR(ibv_query_rt_values_ex(device_context(), &values), EINVAL);
	for (int i = 0; i < DEPTH; i++)
		EXPECT_EQ(ibv_bind_mw(a->qp, mw, &bind), 0);
	EXPECT_ERROR(ibv_bind_mw(a->qp, mw, &bind), ENOMEM);
}

/* That switch of libibverbs holds for the devices of every vendor. */
static void library_is_left_alone(const void *data)
{
	const bool *allowed =
		dlsym(RTLD_DEFAULT, "verbs_allow_disassociate_destroy");

	if (getenv("RDMAV_ALLOW_DISASSOC_DESTROY"))
		skip("the environment sets that switch");
	set_up(NULL);
	EXPECT(allowed && !*allowed);
}

static struct ibv_td *thread_domain;
static struct ibv_pd *parent;
static int allocations;

static void *allocate(struct ibv_pd *pd, void *context, size_t size,
		      size_t alignment, uint64_t type)
{
	++*(int *)context;
	return memset(aligned_alloc(alignment, size), 0xff, size);
}

static void release(struct ibv_pd *pd, void *context, void *memory,
		    uint64_t type)
{
	--*(int *)context;
	free(memory);
}

static void in_parent_domain(struct end *end, struct ibv_qp_init_attr_ex *attr)
{
	struct ibv_parent_domain_init_attr init = {
		.pd = end->pd,
		.comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
			     IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT,
		.alloc = allocate,
		.free = release,
		.pd_context = &allocations,
	};

	if (end != a)
		return;
	thread_domain =
		ibv_alloc_td(device_context(), &(struct ibv_td_init_attr){});
	init.td = thread_domain;
	parent = ibv_alloc_parent_domain(device_context(), &init);
	EXPECT(thread_domain && parent);
	attr->pd = parent;
}

static void domains(const void *data)
{
	set_up(in_parent_domain);
	EXPECT_EQ(allocations, 1);
	expect_traffic(&rig);
	EXPECT_ERROR(ibv_dealloc_pd(parent), EBUSY);
	EXPECT_ERROR(ibv_dealloc_td(thread_domain), EBUSY);
	rdma_destroy_qp(a->id);
	EXPECT_EQ(allocations, 0);
	EXPECT_EQ(ibv_dealloc_pd(parent), 0);
	EXPECT_EQ(ibv_dealloc_td(thread_domain), 0);
}

static void expect_child_succeeds(pid_t child)
{
	int status;

	EXPECT(waitpid(child, &status, 0) == child && !status);
}

/* A child copies within its parent's memory, through QPs of its own. */
static void import(const void *data)
{
	struct ibv_qp_init_attr attr = { .cap = { 1, 1, 1, 1 },
					 .qp_type = IBV_QPT_RC };
	struct ibv_qp_attr path;
	struct ibv_send_wr wr;
	struct ibv_sge sge;
	pid_t child;

	set_up(NULL);
	path = path_to(a, 0);
	child = fork();
	if (!child) {
		struct ibv_context *context =
			ibv_import_device(dup(device_context()->cmd_fd));
		struct ibv_qp *peer;

		EXPECT(context);
		a->pd = ibv_import_pd(context, a->pd->handle);
		a->mr = ibv_import_mr(a->pd, a->mr->handle);
		a->cq = ibv_create_cq(context, 1, NULL, NULL, 0);
		EXPECT(a->mr && a->mr->length == SIZE && a->cq);
		attr.send_cq = a->cq;
		attr.recv_cq = a->cq;
		a->qp = ibv_create_qp(a->pd, &attr);
		peer = ibv_create_qp(a->pd, &attr);
		EXPECT(a->qp && peer);
		path.dest_qp_num = a->qp->qp_num;
		connect_by_hand(peer, path);
		path.dest_qp_num = peer->qp_num;
		connect_by_hand(a->qp, path);
		sge = sge_at(a, 0, 100);
		wr = request(IBV_WR_RDMA_WRITE, &sge, a, PAGE);
		post(a, &wr);
		expect_completion(a, IBV_WC_SUCCESS);
		_exit(0);
	}
	expect_child_succeeds(child);
	memcpy(a->expected + PAGE, a->memory, 100);
	expect_traffic(&rig);
}

static void fork_safety(const void *with_init)
{
	int hold[2];
	pid_t child;

	EXPECT(!with_init || !ibv_fork_init());
	set_up(NULL);
	EXPECT(!pipe(hold));
	child = fork();
	if (!child) {
		close(hold[1]);
		_exit(read(hold[0], &child, 1));
	}
	for (int i = 0; i < 3 * DEPTH; i++) {
		a->memory[0] = ++a->expected[0];
		expect_traffic(&rig);
	}
	close(hold[1]);
	expect_child_succeeds(child);
}

/* Bursts make the adapter poll, and the pauses end around when it stops. */
static void doorbell_race(const void *data)
{
	struct ibv_send_wr wr;

	rig_connect(&rig, PAGE);
	wr = request(IBV_WR_RDMA_WRITE, NULL, b, 0);
	for (long round = 0; round < 100 * setting("TERN_ROUNDS", 20);
	     round++) {
		for (int i = 0; i < DEPTH - 1; i++) {
			wr.send_flags = 0;
			post(a, &wr);
		}
		for (int pause = round * 37 % 20000; pause; pause--)
			__asm__ volatile("");
		wr.send_flags = IBV_SEND_SIGNALED;
		post(a, &wr);
		expect_completion(a, IBV_WC_SUCCESS);
	}
}

static const struct test_case cases[] = {
	{ "no request waits for a doorbell that was skipped", doorbell_race },
	{ "a batch of ibv_wr calls is posted whole or not at all", batches },
	{ "the promised depth fits, and one more is refused", full_queues },
	{ "a bad request gives EINVAL, and those before it run", bad_requests },
	{ "a refusal sets errno", refusals_set_errno },
	{ "so does one of the extended adapter's verbs",
	  wide_refusals_set_errno },
	{ "the removal of other vendors' devices is not hidden",
	  library_is_left_alone },
	{ "parent and thread domains", domains },
	{ "another process imports a PD and an MR", import, .mode = BY_HAND },
	{ "a fork does not disturb the queues", fork_safety },
	{ "nor does one after ibv_fork_init", fork_safety, "init" },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
