// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases check the data, the completions and the order of requests that
 * succeed.
 */
#include <string.h>

#include "rig.h"

#define MIB (1 << 20)
#define IMMEDIATE 0x01020304

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;

struct transfer {
	enum ibv_wr_opcode opcode;
	enum ibv_wc_opcode sent;
	enum ibv_wc_opcode received; /* This is 0 if no receive is consumed. */
	bool immediate;
};

/*
 * Post @wr, which names @length bytes at @offset of end b, and check its
 * completions and its data.
 */
static void complete(const struct transfer *kind, struct ibv_send_wr *wr,
		     size_t offset, size_t length)
{
	struct ibv_wc wc;

	wr->wr_id = length;
	wr->imm_data = htobe32(IMMEDIATE);
	if (kind->received)
		post_receive(b,
			     sge_at(b, offset,
				    kind->sent == IBV_WC_SEND ? length : 0),
			     ~length);
	post(a, wr);
	if (kind->received) {
		wc = expect_completion(b, IBV_WC_SUCCESS);
		EXPECT_EQ(wc.wr_id, ~length);
		EXPECT_EQ(wc.opcode, kind->received);
		EXPECT_EQ(wc.byte_len, length);
		EXPECT_EQ(!!(wc.wc_flags & IBV_WC_WITH_IMM), kind->immediate);
		EXPECT(!kind->immediate || be32toh(wc.imm_data) == IMMEDIATE);
		EXPECT(!memcmp(b->memory + offset, b->expected + offset,
			       length));
	}
	wc = expect_completion(a, IBV_WC_SUCCESS);
	EXPECT_EQ(wc.wr_id, length);
	EXPECT_EQ(wc.opcode, kind->sent);
	EXPECT(kind->sent != IBV_WC_RDMA_READ || wc.byte_len == length);
	expect_memory(&rig);
}

static void every_size(const void *data)
{
	static const size_t sizes[] = { 0,    1,    255,      256,  257,
					1023, 1024, 1025,     4095, 4096,
					4097, 8192, MIB - 101 };
	const struct transfer *kind = data;

	rig_connect(&rig, MIB);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct ibv_sge sge = sge_at(a, i * 7, sizes[i]);
		struct ibv_send_wr wr = request(kind->opcode, &sge, b, 100 - i);

		if (kind->opcode == IBV_WR_RDMA_READ)
			memcpy(a->expected + i * 7, b->memory + 100 - i,
			       sizes[i]);
		else
			memcpy(b->expected + 100 - i, a->memory + i * 7,
			       sizes[i]);
		complete(kind, &wr, 100 - i, sizes[i]);
	}
}

static void no_sge(const void *data)
{
	const struct transfer *kind = data;
	struct ibv_send_wr wr;

	rig_connect(&rig, PAGE);
	wr = request(kind->opcode, NULL, b, 0);
	/* An empty message names no memory, so its key is not checked. */
	wr.wr.rdma.rkey = 0xdead;
	complete(kind, &wr, 0, 0);
}

static void gather(const struct transfer *kind, const size_t *lengths,
		   int count, unsigned int flags)
{
	struct ibv_sge sges[6];
	struct ibv_send_wr wr = request(kind->opcode, sges, b, 1);
	size_t total = 0;

	for (int i = 0; i < count; i++) {
		sges[i] = sge_at(a, (count - i) * 5000, lengths[i]);
		memcpy(b->expected + 1 + total, (void *)sges[i].addr,
		       lengths[i]);
		total += lengths[i];
		if (flags & IBV_SEND_INLINE)
			sges[i].lkey = 0;
	}
	wr.num_sge = count;
	wr.send_flags |= flags;
	complete(kind, &wr, 1, total);
}

static void several_sges(const void *data)
{
	static const size_t lengths[] = { 1, 4097, 0, 33, 4999, 7 };

	rig_connect(&rig, 16 * PAGE);
	for (int count = 1; count <= 6; count++)
		gather(data, lengths, count, 0);
}

/* SQEs of every size also come to wrap around the end of the ring. */
static void inline_data(const void *data)
{
	rig_connect(&rig, 16 * PAGE);
	for (size_t length = 1; length <= 96; length++)
		gather(data, &length, 1, IBV_SEND_INLINE);
}

static uint64_t atomic(enum ibv_wr_opcode opcode, uint64_t first, uint64_t swap)
{
	struct ibv_sge sge = sge_at(a, 8, 8);
	struct ibv_send_wr wr = request(opcode, &sge, b, 64);

	wr.wr.atomic.compare_add = first;
	wr.wr.atomic.swap = swap;
	post(a, &wr);
	EXPECT_EQ(expect_completion(a, IBV_WC_SUCCESS).opcode,
		  opcode == IBV_WR_ATOMIC_CMP_AND_SWP ? IBV_WC_COMP_SWAP :
							IBV_WC_FETCH_ADD);
	return *(uint64_t *)sge.addr;
}

static void atomics(const void *data)
{
	const uint64_t start = 0x01020304fffffffe, last = 77;

	need_atomics();
	rig_connect(&rig, PAGE);
	memcpy(b->memory + 64, &start, 8);
	EXPECT_EQ(atomic(IBV_WR_ATOMIC_FETCH_AND_ADD, 3, 0), start);
	EXPECT_EQ(atomic(IBV_WR_ATOMIC_CMP_AND_SWP, start, 5), start + 3);
	EXPECT_EQ(atomic(IBV_WR_ATOMIC_CMP_AND_SWP, start + 3, last),
		  start + 3);
	EXPECT_EQ(atomic(IBV_WR_ATOMIC_FETCH_AND_ADD, 0, 0), last);
	memcpy(a->expected + 8, &last, 8);
	memcpy(b->expected + 64, &last, 8);
	expect_memory(&rig);
}

static void sum_of_adds(const void *data)
{
	const uint64_t adds = 2000;
	struct ibv_send_wr wr;
	struct ibv_sge sge;

	need_atomics();
	rig_connect(&rig, PAGE);
	memset(b->memory, 0, 8);
	for (uint64_t i = 0; i < adds + DEPTH; i++) {
		uint64_t *result = (uint64_t *)a->memory + i % DEPTH;

		if (i >= DEPTH) {
			expect_completion(a, IBV_WC_SUCCESS);
			EXPECT_EQ(*result, 3 * (i - DEPTH));
		}
		sge = sge_at(a, i % DEPTH * 8, 8);
		wr = request(IBV_WR_ATOMIC_FETCH_AND_ADD, &sge, b, 0);
		wr.wr.atomic.compare_add = 3;
		if (i < adds)
			post(a, &wr);
	}
	EXPECT_EQ(*(uint64_t *)b->memory, 3 * adds);
}

/* The write sends back what the read before it has fetched. */
static void fence(const void *data)
{
	struct ibv_send_wr read, write;
	struct ibv_sge sge;

	rig_connect(&rig, 2 * MIB);
	sge = sge_at(a, 0, MIB);
	read = request(IBV_WR_RDMA_READ, &sge, b, 0);
	write = request(IBV_WR_RDMA_WRITE, &sge, b, MIB);
	write.send_flags |= IBV_SEND_FENCE;
	read.next = &write;
	memcpy(a->expected, b->memory, MIB);
	memcpy(b->expected + MIB, b->memory, MIB);
	post(a, &read);
	expect_completion(a, IBV_WC_SUCCESS);
	expect_completion(a, IBV_WC_SUCCESS);
	expect_memory(&rig);
}

static void last_byte_last(const void *data)
{
	struct ibv_send_wr wr;
	struct ibv_sge sge;

	rig_connect(&rig, 2 * MIB);
	sge = sge_at(a, 0, a->size);
	wr = request(IBV_WR_RDMA_WRITE, &sge, b, 0);
	for (int round = 1; round <= 4; round++) {
		unsigned char *last = b->memory + b->size - 1;

		*last = 0;
		memset(a->memory, round, a->size);
		post(a, &wr);
		while (!__atomic_load_n(last, __ATOMIC_ACQUIRE))
			;
		for (size_t i = 0; i < b->size; i += 1021)
			EXPECT_EQ(*(last - i), round);
		expect_completion(a, IBV_WC_SUCCESS);
	}
}

static void send_one(unsigned int flags)
{
	struct ibv_send_wr wr = request(IBV_WR_SEND, NULL, b, 0);

	wr.send_flags |= flags;
	post_receive(b, sge_at(b, 0, 1), 0);
	post(a, &wr);
	expect_completion(a, IBV_WC_SUCCESS);
}

static void arming(const void *data)
{
	rig_connect(&rig, PAGE);
	send_one(0);
	expect_completion(b, IBV_WC_SUCCESS);
	EXPECT(!is_readable(b->channel->fd, 100));

	EXPECT(!ibv_req_notify_cq(b->cq, false));
	send_one(0);
	expect_cq_event(b);
	send_one(0);
	EXPECT(!is_readable(b->channel->fd, 100));
}

/* Programs arm first and poll afterwards; perftest trusts the next event. */
static void no_second_event(const void *data)
{
	rig_connect(&rig, PAGE);
	EXPECT(!ibv_req_notify_cq(b->cq, false));
	send_one(0);
	expect_cq_event(b);
	EXPECT(!ibv_req_notify_cq(b->cq, false));
	EXPECT(!is_readable(b->channel->fd, 100));
}

static void solicited(const void *data)
{
	rig_connect(&rig, PAGE);
	EXPECT(!ibv_req_notify_cq(b->cq, true));
	send_one(0);
	EXPECT(!is_readable(b->channel->fd, 100));
	send_one(IBV_SEND_SOLICITED);
	expect_cq_event(b);
}

static void waits_for_receive(const void *data)
{
	struct ibv_send_wr wr;

	rig_connect(&rig, PAGE);
	wr = request(((const struct transfer *)data)->opcode, NULL, b, 0);
	post(a, &wr);
	expect_no_completion(a);
	post_receive(b, sge_at(b, 0, 1), 0);
	expect_completion(b, IBV_WC_SUCCESS);
	expect_completion(a, IBV_WC_SUCCESS);
}

/* Use more than 2^16 slots, so that the counters wrap too. */
static void unsignalled(const void *data)
{
	struct ibv_send_wr wrs[DEPTH];
	struct ibv_sge sge;

	rig_connect(&rig, PAGE);
	sge = sge_at(a, 0, 96);
	for (int i = 0; i < DEPTH; i++) {
		wrs[i] = request(IBV_WR_RDMA_WRITE, &sge, b, i * 96);
		wrs[i].wr_id = i;
		wrs[i].send_flags |= IBV_SEND_INLINE;
		memcpy(b->expected + i * 96, a->memory, 96);
		if (i) {
			wrs[i - 1].next = &wrs[i];
			wrs[i - 1].send_flags &= ~IBV_SEND_SIGNALED;
		}
	}
	for (int round = 0; round < 1100; round++) {
		post(a, wrs);
		EXPECT_EQ(expect_completion(a, IBV_WC_SUCCESS).wr_id,
			  DEPTH - 1);
	}
	expect_no_completion(a);
	expect_memory(&rig);
}

static const struct transfer plain_send = { IBV_WR_SEND, IBV_WC_SEND,
					    IBV_WC_RECV };
static const struct transfer send_imm = { IBV_WR_SEND_WITH_IMM, IBV_WC_SEND,
					  IBV_WC_RECV, true };
static const struct transfer plain_write = { IBV_WR_RDMA_WRITE,
					     IBV_WC_RDMA_WRITE };
static const struct transfer write_imm = { IBV_WR_RDMA_WRITE_WITH_IMM,
					   IBV_WC_RDMA_WRITE,
					   IBV_WC_RECV_RDMA_WITH_IMM, true };
static const struct transfer plain_read = { IBV_WR_RDMA_READ,
					    IBV_WC_RDMA_READ };

static const struct test_case cases[] = {
	{ "sends of every size", every_size, &plain_send },
	{ "sends with immediate of every size", every_size, &send_imm },
	{ "writes of every size", every_size, &plain_write },
	{ "writes with immediate of every size", every_size, &write_imm },
	{ "reads of every size", every_size, &plain_read },
	{ "a send with no SGE", no_sge, &plain_send },
	{ "a write with no SGE", no_sge, &write_imm },
	{ "sends from several SGEs", several_sges, &plain_send },
	{ "writes from several SGEs", several_sges, &plain_write },
	{ "inline sends", inline_data, &send_imm },
	{ "inline writes", inline_data, &plain_write },
	{ "both atomics", atomics },
	{ "the sum of many fetch-and-adds", sum_of_adds },
	{ "a fence waits for a read", fence },
	{ "the last byte of a write lands last", last_byte_last },
	{ "an arm gives one event", arming },
	{ "a completion is announced only once", no_second_event },
	{ "solicited events", solicited },
	{ "a send waits for its receive", waits_for_receive, &plain_send },
	{ "a write with immediate waits too", waits_for_receive, &write_imm },
	{ "unsignalled requests", unsignalled },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
