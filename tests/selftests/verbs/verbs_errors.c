// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * For each access error, these cases check the status, the event, and that no
 * byte changes.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tern/ext.h>

#include "rig.h"

#define SIZE (4 * PAGE)
/*
 * This is ternd's local DMA key. On any adapter it must give a user no access.
 */
#define DMA_KEY 0x4ac0ff00

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;

enum flaw {
	WRONG_KEY,
	WRONG_KEY_BYTE,
	STALE_KEY,
	LOCAL_DMA_KEY,
	OTHER_PD,
	NO_RIGHT,
	BEFORE_START,
	PAST_END,
	WRAPS,
	FLAWS
};

static const char *const flaw_names[] = {
	[WRONG_KEY] = "a wrong",
	[WRONG_KEY_BYTE] = "a wrong last byte of the",
	[STALE_KEY] = "a deregistered",
	[LOCAL_DMA_KEY] = "the DMA key as",
	[OTHER_PD] = "another PD's",
	[NO_RIGHT] = "no right to the",
	[BEFORE_START] = "a start before the",
	[PAST_END] = "an end past the",
	[WRAPS] = "a wrapping address with the",
};

enum place {
	LOCAL,
	REMOTE,
	RECEIVE
};

static const struct operation {
	const char *name;
	enum ibv_wr_opcode opcode;
	enum place place;
	int right; /* The operation needs this access right there. */
} operations[] = {
	{ "send", IBV_WR_SEND, LOCAL },
	{ "write", IBV_WR_RDMA_WRITE, LOCAL },
	{ "read", IBV_WR_RDMA_READ, LOCAL, ALL_ACCESS },
	{ "atomic", IBV_WR_ATOMIC_FETCH_AND_ADD, LOCAL, ALL_ACCESS },
	{ "write", IBV_WR_RDMA_WRITE, REMOTE, IBV_ACCESS_REMOTE_WRITE },
	{ "read", IBV_WR_RDMA_READ, REMOTE, IBV_ACCESS_REMOTE_READ },
	{ "atomic", IBV_WR_ATOMIC_FETCH_AND_ADD, REMOTE,
	  IBV_ACCESS_REMOTE_ATOMIC },
	{ "receive", IBV_WR_SEND, RECEIVE, ALL_ACCESS },
};

struct violation {
	const struct operation *operation;
	enum flaw flaw;
};

static uint32_t other_key(struct end *end, struct ibv_pd *pd, int access,
			  bool keep)
{
	struct ibv_mr *mr = ibv_reg_mr(pd, end->memory, end->size, access);
	uint32_t key;

	EXPECT(mr);
	key = mr->lkey;
	EXPECT(keep || !ibv_dereg_mr(mr));
	return key;
}

static void spoil(struct ibv_sge *sge, struct end *end,
		  const struct violation *violation)
{
	int fewer_rights = ALL_ACCESS & ~violation->operation->right;

	switch (violation->flaw) {
	case WRONG_KEY:
		sge->lkey ^= 0x2000000;
		break;
	case WRONG_KEY_BYTE:
		sge->lkey ^= 1;
		break;
	case STALE_KEY:
		sge->lkey = other_key(end, end->pd, ALL_ACCESS, false);
		break;
	case LOCAL_DMA_KEY:
		/* Only its SQ's doorbell tells a program's QP from the kernel's. */
		if (is_minimal() && violation->operation->place == RECEIVE)
			skip("the adapter's doorbells are shared");
		*sge = (struct ibv_sge){ 1 << 24, sge->length, DMA_KEY };
		break;
	case OTHER_PD:
		sge->lkey = other_key(end, ibv_alloc_pd(end->pd->context),
				      ALL_ACCESS, true);
		break;
	case NO_RIGHT:
		/* In compat mode, memory that its owner may write is open to peers. */
		if (device_mode == COMPAT &&
		    !(fewer_rights & IBV_ACCESS_REMOTE_WRITE))
			fewer_rights &= IBV_ACCESS_REMOTE_READ;
		sge->lkey = other_key(end, end->pd, fewer_rights, true);
		break;
	case BEFORE_START:
		sge->addr -= 8;
		break;
	case PAST_END:
		sge->addr += end->size - sge->length + 8;
		break;
	default:
		sge->addr = -8;
	}
}

/* Base queues have fewer statuses. */
static enum ibv_wc_status exactly(enum ibv_wc_status wide,
				  enum ibv_wc_status base)
{
	return is_wide() ? wide : base;
}

/* Post @wr with a good write behind it, which must be flushed. */
static void expect_refusal(struct ibv_send_wr *wr, enum ibv_wc_status status)
{
	struct ibv_sge sge = sge_at(a, 0, 64);
	struct ibv_send_wr next = request(IBV_WR_RDMA_WRITE, &sge, b, 0);

	wr->send_flags = 0;
	wr->wr_id = 1;
	wr->next = &next;
	next.wr_id = 2;
	post(a, wr);
	EXPECT_EQ(expect_completion(a, status).wr_id, 1);
	EXPECT_EQ(expect_completion(a, IBV_WC_WR_FLUSH_ERR).wr_id, 2);
	expect_memory(&rig);
}

static void violate(const void *data)
{
	const struct violation *violation = data;
	const struct operation *operation = violation->operation;
	bool atomic = operation->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
	struct ibv_sge local, remote;
	struct ibv_send_wr wr;

	if (atomic)
		need_atomics();
	rig_connect(&rig, SIZE);
	local = sge_at(a, 0, atomic ? 8 : 3 * PAGE);
	remote = sge_at(b, 0, local.length);
	if (operation->place == LOCAL)
		spoil(&local, a, violation);
	else
		spoil(&remote, b, violation);
	wr = request(operation->opcode, &local, b, 0);
	wr.wr.rdma.remote_addr = remote.addr;
	*(atomic ? &wr.wr.atomic.rkey : &wr.wr.rdma.rkey) = remote.lkey;
	if (atomic)
		wr.wr.atomic.compare_add = 1;
	post_receive(b,
		     operation->place == RECEIVE ? remote : sge_at(b, 0, SIZE),
		     0);

	if (operation->place == LOCAL) {
		expect_refusal(&wr, exactly(IBV_WC_LOC_PROT_ERR,
					    IBV_WC_LOC_ACCESS_ERR));
	} else if (operation->place == REMOTE) {
		expect_refusal(&wr, IBV_WC_REM_ACCESS_ERR);
		expect_qp_event(b->qp, IBV_EVENT_QP_ACCESS_ERR);
		expect_completion(b, IBV_WC_WR_FLUSH_ERR);
		expect_state(b, IBV_QPS_ERR);
	} else {
		size_t offset = remote.addr - (uintptr_t)b->memory;

		/* On the wire, the packets that fit have landed by then. */
		if (violation->flaw == PAST_END) {
			memcpy(a->memory, b->memory + offset, 2 * PAGE);
			memcpy(a->expected, a->memory, 2 * PAGE);
		}
		expect_refusal(&wr,
			       exactly(IBV_WC_REM_OP_ERR, IBV_WC_GENERAL_ERR));
		expect_completion(b, exactly(IBV_WC_LOC_PROT_ERR,
					     IBV_WC_REM_ACCESS_ERR));
	}
}

static void bad_last_sge(const void *data)
{
	struct ibv_sge sges[3];
	struct ibv_send_wr wr;

	rig_connect(&rig, SIZE);
	for (int i = 0; i < 3; i++)
		sges[i] = sge_at(a, i * PAGE, PAGE);
	sges[2].lkey ^= 1;
	wr = request(IBV_WR_RDMA_WRITE, sges, b, 0);
	wr.num_sge = 3;
	expect_refusal(&wr,
		       exactly(IBV_WC_LOC_PROT_ERR, IBV_WC_LOC_ACCESS_ERR));
}

static void receive_too_short(const void *data)
{
	struct ibv_send_wr wr;
	struct ibv_sge sge;

	rig_connect(&rig, SIZE);
	sge = sge_at(a, 0, 101);
	wr = request(IBV_WR_SEND, &sge, b, 0);
	post_receive(b, sge_at(b, 0, 100), 0);
	expect_refusal(&wr,
		       exactly(IBV_WC_REM_INV_REQ_ERR, IBV_WC_GENERAL_ERR));
	expect_completion(b,
			  exactly(IBV_WC_LOC_LEN_ERR, IBV_WC_REM_ACCESS_ERR));
}

static void receive_with_bad_rest(const void *data)
{
	rig_connect(&rig, SIZE);
	post_receive(b, sge_at(b, SIZE - 100, PAGE), 0);
	expect_send(&rig, SIZE - 100, 100);
}

static void unaligned_atomic(const void *data)
{
	struct ibv_send_wr wr;
	struct ibv_sge sge;

	need_atomics();
	rig_connect(&rig, SIZE);
	sge = sge_at(a, 0, 8);
	wr = request(IBV_WR_ATOMIC_FETCH_AND_ADD, &sge, b, 4);
	wr.wr.atomic.compare_add = 1;
	expect_refusal(&wr,
		       exactly(IBV_WC_REM_INV_REQ_ERR, IBV_WC_GENERAL_ERR));
	expect_qp_event(b->qp, IBV_EVENT_QP_REQ_ERR);
}

static void refused_immediate(const void *data)
{
	struct ibv_send_wr wr;
	struct ibv_sge sge;

	need_wide();
	rig_connect(&rig, SIZE);
	sge = sge_at(a, 0, 8);
	wr = request(IBV_WR_RDMA_WRITE_WITH_IMM, &sge, b, SIZE);
	post_receive(b, sge_at(b, 0, 0), 0);
	expect_refusal(&wr, IBV_WC_REM_ACCESS_ERR);
	expect_completion(b, IBV_WC_LOC_ACCESS_ERR);
}

static void refused_invalidation(const void *data)
{
	struct ibv_send_wr wr;

	need_wide();
	rig_connect(&rig, SIZE);
	wr = request(IBV_WR_SEND_WITH_INV, NULL, b, 0);
	wr.invalidate_rkey = b->mr->rkey;
	post_receive(b, sge_at(b, 0, 0), 0);
	expect_refusal(&wr, IBV_WC_REM_ACCESS_ERR);
	expect_completion(b, IBV_WC_MW_BIND_ERR);
}

static void peer_gone(const void *data)
{
	struct ibv_send_wr wr;

	connection.retry_count = 1;
	rig_connect(&rig, SIZE);
	EXPECT(!set_state(b->qp, IBV_QPS_ERR));
	wr = request(IBV_WR_SEND, NULL, b, 0);
	expect_refusal(&wr, IBV_WC_RETRY_EXC_ERR);
	expect_state(a, IBV_QPS_ERR);
}

static void no_rnr_retries(const void *data)
{
	struct ibv_send_wr wr;

	need_feature(TERN_FEATURE_POLICY);
	connection.rnr_retry_count = 0;
	rig_connect(&rig, SIZE);
	wr = request(IBV_WR_SEND, NULL, b, 0);
	expect_refusal(&wr,
		       exactly(IBV_WC_RNR_RETRY_EXC_ERR, IBV_WC_GENERAL_ERR));
	expect_state(b, IBV_QPS_RTS);
}

static void qp_without_right(const void *data)
{
	const struct operation *operation = data;
	struct ibv_qp_attr attr = { .qp_access_flags = ALL_ACCESS &
						       ~operation->right };
	struct ibv_send_wr wr;
	struct ibv_sge sge;

	need_feature(device_mode == ROCE ? TERN_FEATURE_POLICY :
					   TERN_FEATURE_IWARP_POLICY);
	rig_connect(&rig, SIZE);
	EXPECT(!ibv_modify_qp(b->qp, &attr, IBV_QP_ACCESS_FLAGS));
	sge = sge_at(a, 0, 8);
	wr = request(operation->opcode, &sge, b, 0);
	expect_refusal(&wr,
		       exactly(IBV_WC_REM_INV_REQ_ERR, IBV_WC_GENERAL_ERR));
	expect_qp_event(b->qp, IBV_EVENT_QP_REQ_ERR);
}

static void flush(const void *data)
{
	rig_connect(&rig, SIZE);
	for (int i = 0; i < DEPTH; i++)
		post_receive(b, sge_at(b, 0, 1), i);
	EXPECT(!set_state(b->qp, IBV_QPS_ERR));
	for (int i = 0; i < DEPTH; i++)
		EXPECT_EQ(expect_completion(b, IBV_WC_WR_FLUSH_ERR).wr_id, i);
	expect_no_completion(b);
}

/* Claim a request on a queue of the QP of a. */
static void forge_doorbells(uint64_t *page)
{
	__atomic_store_n(page, htole64((uint64_t)a->qp->qp_num << 32 | 1),
			 __ATOMIC_SEQ_CST);
}

static bool is_among(const uint64_t *page, uint64_t *const *pages, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (pages[i] == page)
			return true;
	return false;
}

static void foreign_doorbell(const void *data)
{
	uint64_t *own[64], *all[64];
	size_t owned, count;

	if (is_minimal())
		skip("the adapter's doorbells are shared");
	rig_connect(&rig, SIZE);
	owned = find_doorbells(own, ARRAY_SIZE(own));
	EXPECT(ibv_open_device(a->qp->context->device));
	count = find_doorbells(all, ARRAY_SIZE(all));
	EXPECT_EQ(count, owned + 3);

	for (size_t i = 0; i < count; i++)
		if (!is_among(all[i], own, owned))
			forge_doorbells(all[i]);
	expect_no_completion(a);
	expect_state(a, IBV_QPS_RTS);

	/* The same value through the QP's own pages does reach it. */
	post_receive(a, sge_at(a, 0, 1), 0);
	for (size_t i = 0; i < owned; i++)
		forge_doorbells(own[i]);
	/* Our provider passes over the completion of a request never posted. */
	expect_completion(a, has_own_provider() ? IBV_WC_WR_FLUSH_ERR :
						  IBV_WC_LOC_QP_OP_ERR);
}

static const struct test_case others[] = {
	{ "a bad last SGE stops the first", bad_last_sge },
	{ "a receive that is too short", receive_too_short },
	{ "the unused rest of a receive is not checked",
	  receive_with_bad_rest },
	{ "an unaligned atomic", unaligned_atomic },
	{ "a refused write with immediate", refused_immediate },
	{ "a send that invalidates an MR", refused_invalidation },
	{ "a peer that is gone", peer_gone, .mode = ROCE },
	{ "no receive and no RNR retry", no_rnr_retries, .mode = ROCE },
	{ "a QP without remote write", qp_without_right, &operations[4] },
	{ "a QP without remote read", qp_without_right, &operations[5] },
	{ "a QP without atomics", qp_without_right, &operations[6] },
	{ "the error state flushes in order", flush },
	{ "another context's doorbells", foreign_doorbell,
	  .forges_doorbells = true },
};

int main(int argc, char **argv)
{
	static struct violation violations[ARRAY_SIZE(operations) * FLAWS];
	static struct test_case
		cases[ARRAY_SIZE(violations) + ARRAY_SIZE(others)];
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(violations); i++) {
		const struct operation *operation = &operations[i / FLAWS];
		enum flaw flaw = i % FLAWS;
		char *name;

		/* Every MR may be read locally. */
		if (flaw == NO_RIGHT && !operation->right)
			continue;
		EXPECT(asprintf(&name, "%s with %s %s", operation->name,
				flaw_names[flaw],
				operation->place == REMOTE ? "rkey" : "lkey") >
		       0);
		violations[i] = (struct violation){ operation, flaw };
		cases[count++] =
			(struct test_case){ name, violate, &violations[i] };
	}
	memcpy(cases + count, others, sizeof(others));
	return run_cases(cases, count + ARRAY_SIZE(others), argc, argv);
}
