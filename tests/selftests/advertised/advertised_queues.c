// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases test the advertised sizes of queues and requests, and the sizes
 * that are granted when a queue is created.
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "advertised.h"

#define MOST_SGES 64
/* A list of SGEs leaves a gap after each SGE, and the gaps must not change. */
#define SPACING 64

/* The QPs and CQs of the next connection are created with these attributes. */
static struct ibv_qp_cap asked;
static struct ibv_cq_init_attr_ex cq_attr;
static struct ibv_srq_init_attr srq_attr;
static struct ibv_srq *srq;

static void prepare(struct end *end, struct ibv_qp_init_attr_ex *attr)
{
	struct ibv_context *context = end->pd->context;

	EXPECT_EQ(ibv_destroy_cq(end->cq), 0);
	if (cq_attr.wc_flags)
		end->cq = ibv_cq_ex_to_cq(ibv_create_cq_ex(context, &cq_attr));
	else
		end->cq = ibv_create_cq(context, cq_attr.cqe, NULL,
					end->channel, cq_attr.comp_vector);
	EXPECT(end->cq && end->cq->cqe >= (int)cq_attr.cqe);
	attr->send_cq = end->cq;
	attr->recv_cq = end->cq;
	attr->cap = asked;
	if (end == b && srq_attr.attr.max_wr) {
		srq = ibv_create_srq(b->pd, &srq_attr);
		EXPECT(srq);
		attr->srq = srq;
	}
}

/* Every queue has room for @depth requests, and the memory for their data. */
static void connect_with_depth(uint32_t depth, uint32_t sges)
{
	asked = (struct ibv_qp_cap){ depth, depth, sges, sges };
	cq_attr.cqe = cq_attr.cqe ?: depth;
	prepare_qp = prepare;
	rig_connect(&rig, MIB);
}

/*
 * Describe @length bytes from @offset on with @count SGEs. The last SGE takes
 * the remainder.
 */
static struct ibv_sge *spread(const struct end *end, size_t offset,
			      size_t length, uint32_t count)
{
	static struct ibv_sge lists[2][MOST_SGES];
	struct ibv_sge *sges = lists[end == b];
	size_t piece = length / count;

	EXPECT(count <= MOST_SGES && piece);
	for (uint32_t i = 0; i < count; i++)
		sges[i] = sge_at(end, offset + i * (piece + SPACING), piece);
	sges[count - 1].length += length % count;
	return sges;
}

/* Record that the bytes of @from will arrive in @to, in the memory of @end. */
static void will_arrive(struct end *end, const struct ibv_sge *to,
			const struct ibv_sge *from, size_t length)
{
	for (size_t in = 0, out = 0; length--; in++, out++) {
		if (in == from->length)
			from++, in = 0;
		if (out == to->length)
			to++, out = 0;
		end->expected[to->addr - (uintptr_t)end->memory + out] =
			((unsigned char *)from->addr)[in];
	}
}

static int try_request(enum ibv_wr_opcode opcode, struct ibv_sge *sges,
		       uint32_t count, size_t offset, unsigned int flags)
{
	struct ibv_send_wr *bad, wr = request(opcode, sges, b, offset);

	wr.num_sge = count;
	wr.send_flags = flags;
	return ibv_post_send(a->qp, &wr, &bad);
}

static int try_receive(struct ibv_sge *sges, uint32_t count)
{
	struct ibv_recv_wr *bad, wr = { .sg_list = sges, .num_sge = count };

	return srq ? ibv_post_srq_recv(srq, &wr, &bad) :
		     ibv_post_recv(b->qp, &wr, &bad);
}

static void send_and_receive(size_t length, uint32_t send_sges,
			     uint32_t receive_sges, unsigned int flags)
{
	static size_t offset;
	struct ibv_sge *from = spread(a, ++offset, length, send_sges);
	struct ibv_sge *to = spread(b, 0, length, receive_sges);

	will_arrive(b, to, from, length);
	EXPECT_EQ(try_receive(to, receive_sges), 0);
	EXPECT_EQ(try_request(IBV_WR_SEND, from, send_sges, 0,
			      flags | IBV_SEND_SIGNALED),
		  0);
	EXPECT_EQ(expect_completion(b, IBV_WC_SUCCESS).byte_len, length);
	expect_completion(a, IBV_WC_SUCCESS);
	expect_memory(&rig);
}

static void drive_sges(uint32_t send_sges, uint32_t receive_sges)
{
	send_and_receive(PAGE, send_sges, receive_sges, 0);
	EXPECT(try_request(IBV_WR_SEND, spread(a, 0, PAGE, send_sges + 1),
			   send_sges + 1, 0, 0));
	EXPECT(try_receive(spread(b, 0, PAGE, receive_sges + 1),
			   receive_sges + 1));
}

static void drive_inline(uint32_t length)
{
	if (length)
		send_and_receive(length, 1, 1, IBV_SEND_INLINE);
	EXPECT(try_request(IBV_WR_SEND, spread(a, 0, length + 1, 1), 1, 0,
			   IBV_SEND_INLINE));
}

static void drive_read_sges(uint32_t send_sges)
{
	uint32_t count = device_limits().max_sge_rd;
	struct ibv_sge *to;

	count = count < send_sges ? count : send_sges;
	to = spread(a, 0, PAGE, count);
	will_arrive(a, to, spread(b, 4 * PAGE, PAGE, 1), PAGE);
	EXPECT_EQ(try_request(IBV_WR_RDMA_READ, to, count, 4 * PAGE,
			      IBV_SEND_SIGNALED),
		  0);
	expect_completion(a, IBV_WC_SUCCESS);
	expect_memory(&rig);
	/* The stock provider does not count the SGEs of a read. */
	if (has_own_provider())
		EXPECT_EQ(try_request(IBV_WR_RDMA_READ,
				      spread(a, 0, PAGE, count + 1), count + 1,
				      0, 0),
			  EINVAL);
}

/* Each request is of the largest size, and has a byte in each SGE. */
static void drive_send_depth(uint32_t depth, uint32_t sges)
{
	for (uint32_t i = 0; i < depth; i++) {
		struct ibv_sge *from = spread(a, i, sges, sges);

		will_arrive(b, spread(b, i * sges, sges, 1), from, sges);
		EXPECT_EQ(try_request(IBV_WR_RDMA_WRITE, from, sges, i * sges,
				      i + 1 == depth ? IBV_SEND_SIGNALED : 0),
			  0);
	}
	/* The stock provider counts slots, of which a request may take fewer. */
	if (has_own_provider())
		EXPECT_EQ(try_request(IBV_WR_RDMA_WRITE, NULL, 0, 0, 0),
			  ENOMEM);
	expect_completion(a, IBV_WC_SUCCESS);
	expect_memory(&rig);
}

/* The messages come in bursts, each of which fits the sender's queue. */
static void drive_receive_depth(uint32_t depth, uint32_t burst)
{
	const size_t length = 8;

	for (uint32_t i = 0; i < depth; i++)
		EXPECT_EQ(try_receive(spread(b, i * length, length, 1), 1), 0);
	EXPECT(try_receive(spread(b, 0, length, 1), 1));
	for (uint32_t done = 0, i = 0; i < depth; i++) {
		bool last = i + 1 == depth || i + 1 - done == burst;

		EXPECT_EQ(try_request(IBV_WR_SEND,
				      spread(a, i * length, length, 1), 1, 0,
				      last ? IBV_SEND_SIGNALED : 0),
			  0);
		if (!last)
			continue;
		expect_completion(a, IBV_WC_SUCCESS);
		for (; done <= i; done++)
			expect_completion(b, IBV_WC_SUCCESS);
	}
	memcpy(b->expected, a->memory, depth * length);
	expect_memory(&rig);
}

/* Creation and the query report the same caps, and no less than was asked. */
static void drive_caps(void)
{
	struct ibv_qp_cap cap = asked;
	struct ibv_qp *twin = try_qp(a, IBV_QPT_RC, &cap);
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	EXPECT(twin && !ibv_destroy_qp(twin));
	EXPECT_EQ(ibv_query_qp(a->qp, &attr, IBV_QP_CAP, &init), 0);
	EXPECT(!memcmp(&cap, &attr.cap, sizeof(cap)) &&
	       !memcmp(&cap, &init.cap, sizeof(cap)));
	EXPECT(cap.max_send_wr >= asked.max_send_wr &&
	       cap.max_recv_wr >= asked.max_recv_wr &&
	       cap.max_send_sge >= asked.max_send_sge &&
	       cap.max_recv_sge >= asked.max_recv_sge &&
	       cap.max_inline_data >= asked.max_inline_data);
	drive_sges(cap.max_send_sge, cap.max_recv_sge);
	drive_inline(cap.max_inline_data);
	drive_read_sges(cap.max_send_sge);
	drive_send_depth(cap.max_send_wr, cap.max_send_sge);
	drive_receive_depth(cap.max_recv_wr, cap.max_send_wr);
}

void granted_caps(const void *cap)
{
	asked = *(const struct ibv_qp_cap *)cap;
	cq_attr.cqe = DEPTH;
	prepare_qp = prepare;
	rig_connect(&rig, MIB);
	drive_caps();
}

void largest_qp(const void *data)
{
	struct ibv_device_attr limits = device_limits();
	uint32_t depth = limits.max_qp_wr, sges = limits.max_sge;
	struct ibv_qp_cap beyond[] = { { depth + 1, 1, 1, 1 },
				       { 1, depth + 1, 1, 1 },
				       { 1, 1, sges + 1, sges + 1 } };

	EXPECT(limits.max_sge_rd <= limits.max_sge);
	connect_with_depth(depth, sges);
	drive_caps();
	for (size_t i = 0; i < ARRAY_SIZE(beyond); i++)
		EXPECT_REFUSED(try_qp(a, IBV_QPT_RC, &beyond[i]), EINVAL);
}

void largest_srq(const void *data)
{
	struct ibv_device_attr limits = device_limits();
	uint32_t depth = limits.max_srq_wr, sges = limits.max_srq_sge;
	struct ibv_srq_init_attr beyond[] = { { .attr = { depth + 1, 1 } },
					      { .attr = { 1, sges + 1 } } };

	srq_attr.attr = (struct ibv_srq_attr){ depth, sges };
	connect_with_depth(limits.max_qp_wr, 1);
	for (size_t i = 0; i < ARRAY_SIZE(beyond); i++)
		EXPECT_REFUSED(ibv_create_srq(a->pd, &beyond[i]),
			       depth ? EINVAL : EOPNOTSUPP);
	if (!depth)
		return;
	EXPECT(srq_attr.attr.max_wr == depth && srq_attr.attr.max_sge == sges);
	send_and_receive(PAGE, 1, sges, 0);
	EXPECT(try_receive(spread(b, 0, PAGE, sges + 1), sges + 1));
	drive_receive_depth(depth, limits.max_qp_wr);
}

void largest_cq(const void *data)
{
	cq_attr.cqe = device_limits().max_cqe;
	connect_with_depth(DEPTH, 1);
	expect_traffic(&rig);
	EXPECT(!ibv_create_cq(device_context(), cq_attr.cqe + 1, NULL, NULL,
			      0));
}

/* Flushed receives fill the CQ, and none is polled until all are there. */
void full_cq(const void *data)
{
	struct ibv_device_attr limits = device_limits();
	struct end end = { .pd = ibv_alloc_pd(device_context()) };
	struct ibv_recv_wr *bad, wr = {};
	uint64_t total = limits.max_cqe;
	uint64_t *next = calloc(total / limits.max_qp_wr + 1, sizeof(*next));

	if (!has_time_for(total))
		skip("so many completions need TERN_FULL=1");
	end.cq = ibv_create_cq(device_context(), total, NULL, NULL, 0);
	EXPECT(end.pd && end.cq && next);
	while (wr.wr_id < total) {
		struct ibv_qp *qp = try_qp(
			&end, IBV_QPT_RC,
			&(struct ibv_qp_cap){ 1, limits.max_qp_wr, 1, 1 });

		EXPECT(qp);
		EXPECT_EQ(move_qp(qp, (struct ibv_qp_attr){ .port_num = 1 },
				  IBV_QPS_INIT, TO_INIT),
			  0);
		for (int i = 0; i < limits.max_qp_wr && wr.wr_id < total;
		     i++, wr.wr_id++)
			EXPECT_EQ(ibv_post_recv(qp, &wr, &bad), 0);
		EXPECT_EQ(set_state(qp, IBV_QPS_ERR), 0);
	}
	expect_no_async();
	while (total--) {
		uint64_t id =
			expect_completion(&end, IBV_WC_WR_FLUSH_ERR).wr_id;

		EXPECT(id < wr.wr_id);
		EXPECT_EQ(id % limits.max_qp_wr, next[id / limits.max_qp_wr]++);
	}
	expect_no_completion(&end);
}

void vectors(const void *data)
{
	uint32_t count = device_context()->num_comp_vectors;

	for (; cq_attr.comp_vector < count; cq_attr.comp_vector++) {
		connect_with_depth(DEPTH, 1);
		EXPECT_EQ(ibv_req_notify_cq(b->cq, 0), 0);
		expect_traffic(&rig);
		expect_cq_event(b);
		rig_destroy(&rig);
	}
	EXPECT(!ibv_create_cq(device_context(), 1, NULL, NULL, count));
}

static void refuse_deeper_reads(uint8_t as_target, uint8_t as_initiator)
{
	struct ibv_qp *qp = small_qp(a, IBV_QPT_RC);
	struct ibv_qp_attr attr = path_to(a, qp->qp_num), beyond = attr;

	beyond.max_dest_rd_atomic = as_target + 1;
	beyond.max_rd_atomic = as_initiator + 1;
	EXPECT_EQ(move_qp(qp, attr, IBV_QPS_INIT, TO_INIT), 0);
	EXPECT_EQ(move_qp(qp, beyond, IBV_QPS_RTR, TO_RTR), EINVAL);
	if (device_mode == IWARP)
		return;
	EXPECT_EQ(move_qp(qp, attr, IBV_QPS_RTR, TO_RTR), 0);
	EXPECT_EQ(move_qp(qp, beyond, IBV_QPS_RTS, TO_RTS), EINVAL);
	EXPECT_EQ(move_qp(qp, attr, IBV_QPS_RTS, TO_RTS), 0);
}

void read_depths(const void *data)
{
	struct ibv_device_attr limits = device_limits();
	int depth = limits.max_qp_init_rd_atom;

	/* The adapter has no pool: each QP brings its own resources. */
	EXPECT_EQ(limits.max_res_rd_atom,
		  limits.max_qp_rd_atom * limits.max_qp);
	connection.responder_resources = limits.max_qp_rd_atom;
	connection.initiator_depth = depth;
	connect_with_depth(depth, 1);
	for (int i = 0; i < depth; i++)
		post_read(i * PAGE, (uintptr_t)b->memory + i * PAGE,
			  b->mr->rkey, PAGE);
	for (int i = 0; i < depth; i++)
		expect_completion(a, IBV_WC_SUCCESS);
	memcpy(a->expected, b->memory, depth * PAGE);
	expect_memory(&rig);
	refuse_deeper_reads(limits.max_qp_rd_atom, depth);
}

static uint64_t stamp_of_a_read(void)
{
	struct ibv_cq_ex *cq = (struct ibv_cq_ex *)a->cq;
	long deadline = now_ms() + WAIT_MS;
	uint64_t stamp;

	post_read(0, (uintptr_t)b->memory, b->mr->rkey, 1);
	while (ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}))
		EXPECT(now_ms() < deadline);
	stamp = ibv_wc_read_completion_ts(cq);
	ibv_end_poll(cq);
	return stamp;
}

/*
 * Two timestamps differ by at least the pause between them, and by at most the
 * time that both requests took.
 */
void timestamps(const void *data)
{
	struct ibv_device_attr_ex limits = advertised_device();
	const long pause_ms = 200;
	uint64_t first, ticks;
	long start, ms;

	cq_attr.wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP;
	cq_attr.cqe = DEPTH;
	if (!limits.completion_timestamp_mask) {
		EXPECT_EQ(limits.hca_core_clock, 0);
		EXPECT_REFUSED(ibv_create_cq_ex(device_context(), &cq_attr),
			       EOPNOTSUPP);
		return;
	}
	connect_with_depth(DEPTH, 1);
	start = now_ms();
	first = stamp_of_a_read();
	usleep(pause_ms * 1000);
	ticks = (stamp_of_a_read() - first) & limits.completion_timestamp_mask;
	ms = ticks / limits.hca_core_clock;
	/* The two clocks have different sources, so they may differ by a tenth. */
	EXPECT(ms >= pause_ms * 9 / 10 && ms <= (now_ms() - start) * 11 / 10);
}

/* The verb has no room for larger values, so nothing is left to refuse. */
void moderation(const void *data)
{
	struct ibv_cq_moderation_caps caps = advertised_device().cq_mod_caps;
	struct ibv_modify_cq_attr attr = {
		IBV_CQ_ATTR_MODERATE, { caps.max_cq_count, caps.max_cq_period }
	};
	long start;

	connect_with_depth(DEPTH, 1);
	EXPECT_EQ(ibv_modify_cq(b->cq, &attr),
		  caps.max_cq_count ? 0 : EOPNOTSUPP);
	EXPECT_EQ(ibv_req_notify_cq(b->cq, 0), 0);
	start = now_ms();
	post_receive(b, sge_at(b, 0, 0), 0);
	EXPECT_EQ(try_request(IBV_WR_SEND, NULL, 0, 0, 0), 0);
	expect_cq_event(b);
	EXPECT(now_ms() - start >= caps.max_cq_period / 1000 * 9 / 10);
}
