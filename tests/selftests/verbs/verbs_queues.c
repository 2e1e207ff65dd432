// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* These cases test wide work queues, SRQs and CQs, and the events of QPs. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rig.h"

#define SIZE (8 * PAGE)
#define SGES 30
#define INLINE 480

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;
static struct ibv_srq *srq;

static void set_up(void (*prepare)(struct end *, struct ibv_qp_init_attr_ex *))
{
	need_wide();
	prepare_qp = prepare;
	rig_connect(&rig, SIZE);
}

static void widest(struct end *end, struct ibv_qp_init_attr_ex *attr)
{
	attr->cap = (struct ibv_qp_cap){ DEPTH, DEPTH, SGES, SGES, INLINE };
}

/* Describe pieces of @length bytes, in falling order with gaps between them. */
static void scatter(struct ibv_sge *sges, const struct end *end, int count,
		    size_t length)
{
	for (int i = 0; i < count; i++)
		sges[i] = sge_at(end, (count - i) * (length + 3), length);
}

static void expect_scattered(struct end *end, const struct ibv_sge *sges,
			     const unsigned char *bytes)
{
	for (int i = 0; i < SGES; bytes += sges[i++].length)
		memcpy(end->expected + (sges[i].addr - (uintptr_t)end->memory),
		       bytes, sges[i].length);
	expect_memory(&rig);
}

static void gather(unsigned char *bytes, const struct ibv_sge *sges)
{
	for (int i = 0; i < SGES; i++)
		bytes = mempcpy(bytes, (void *)sges[i].addr, sges[i].length);
}

static void many_sges(const void *is_inline)
{
	size_t length = is_inline ? INLINE / SGES : 333;
	struct ibv_sge from[SGES], to[SGES];
	struct ibv_recv_wr *bad, receive = { .sg_list = to, .num_sge = SGES };
	unsigned char bytes[SIZE];
	struct ibv_send_wr wr;

	set_up(widest);
	scatter(from, a, SGES, length);
	scatter(to, b, SGES, length + 5);
	for (int i = 0; i < SGES; i += 2)
		to[i].length -= 10;
	EXPECT_EQ(ibv_post_recv(b->qp, &receive, &bad), 0);
	wr = request(IBV_WR_SEND, from, b, 0);
	wr.num_sge = SGES;
	wr.send_flags |= is_inline ? IBV_SEND_INLINE : 0;
	post(a, &wr);
	expect_completion(a, IBV_WC_SUCCESS);
	EXPECT_EQ(expect_completion(b, IBV_WC_SUCCESS).byte_len, SGES * length);
	gather(bytes, from);
	expect_scattered(b, to, bytes);
}

static void scattered_read(const void *data)
{
	struct ibv_sge sges[SGES];
	struct ibv_send_wr wr;

	set_up(widest);
	scatter(sges, a, SGES, 777);
	wr = request(IBV_WR_RDMA_READ, sges, b, 5);
	wr.num_sge = SGES;
	post(a, &wr);
	EXPECT_EQ(expect_completion(a, IBV_WC_SUCCESS).opcode,
		  IBV_WC_RDMA_READ);
	expect_scattered(a, sges, b->memory + 5);
}

static void one_way(struct end *end, struct ibv_qp_init_attr_ex *attr)
{
	*(end == a ? &attr->cap.max_recv_wr : &attr->cap.max_send_wr) = 0;
}

static void depth_0(const void *data)
{
	struct ibv_recv_wr *bad_receive, receive = {};
	struct ibv_send_wr *bad, wr;

	set_up(one_way);
	expect_traffic(&rig);
	wr = request(IBV_WR_SEND, NULL, a, 0);
	EXPECT_EQ(ibv_post_send(b->qp, &wr, &bad), ENOMEM);
	EXPECT_EQ(ibv_post_recv(a->qp, &receive, &bad_receive), ENOMEM);
}

static void posted_after_error(const void *data)
{
	struct ibv_send_wr wr;

	set_up(NULL);
	EXPECT_EQ(set_state(a->qp, IBV_QPS_ERR), 0);
	wr = request(IBV_WR_SEND, NULL, b, 0);
	wr.send_flags = 0;
	for (int i = 0; i < 4 * DEPTH; i++) {
		wr.wr_id = i;
		post(a, &wr);
		EXPECT_EQ(expect_completion(a, IBV_WC_WR_FLUSH_ERR).wr_id, i);
		post_receive(a, sge_at(a, 0, 1), -i);
		EXPECT_EQ(expect_completion(a, IBV_WC_WR_FLUSH_ERR).wr_id, -i);
	}
}

/* Each round leaves requests and completions behind. */
static void hundred_resets(const void *data)
{
	struct ibv_qp_attr to_a, to_b;

	need_own_provider();
	rig_connect(&rig, SIZE);
	to_a = path_to(b, a->qp->qp_num);
	to_b = path_to(a, b->qp->qp_num);
	for (int round = 0; round < 100; round++) {
		struct ibv_send_wr wr = request(IBV_WR_SEND, NULL, b, 0);

		for (int i = 0; i < round % 5; i++)
			post_receive(b, sge_at(b, PAGE, 100), -1);
		for (int i = 0; i < round % 7; i++)
			post(a, &wr);
		if (round % 2)
			EXPECT_EQ(set_state(b->qp, IBV_QPS_ERR), 0);
		EXPECT_EQ(set_state(a->qp, IBV_QPS_RESET), 0);
		EXPECT_EQ(set_state(b->qp, IBV_QPS_RESET), 0);
		to_b.sq_psn = round << 16;
		to_a.rq_psn = round << 16;
		connect_by_hand(a->qp, to_b);
		connect_by_hand(b->qp, to_a);
		post_receive(b, sge_at(b, 0, 100), round);
		EXPECT_EQ(expect_send(&rig, 0, round).wr_id, round);
	}
	expect_no_completion(a);
	expect_no_completion(b);
}

static void step_to(struct rdma_cm_id *id, struct ibv_qp *qp,
		    enum ibv_qp_state state)
{
	struct ibv_qp_attr attr = { .qp_state = state };
	int mask;

	EXPECT(!rdma_init_qp_attr(id, &attr, &mask));
	EXPECT_EQ(ibv_modify_qp(qp, &attr, mask), 0);
}

/* iWARP needs a new TCP connection, so new ids lend theirs to the old QPs. */
static void iwarp_resets(const void *data)
{
	set_up(NULL);
	for (int round = 0; round < 100; round++) {
		struct rdma_conn_param param = connection;
		struct rdma_cm_event *event;
		struct end dialler = {};

		post_receive(b, sge_at(b, PAGE, 100), -1);
		EXPECT_EQ(set_state(a->qp, IBV_QPS_RESET), 0);
		await_event(b, RDMA_CM_EVENT_DISCONNECTED);
		EXPECT_EQ(set_state(b->qp, IBV_QPS_RESET), 0);

		resolve_route(&dialler, rdma_get_src_port(rig.listener));
		step_to(dialler.id, a->qp, IBV_QPS_INIT);
		param.qp_num = a->qp->qp_num;
		EXPECT(!rdma_connect(dialler.id, &param));
		event = next_event(b, RDMA_CM_EVENT_CONNECT_REQUEST);
		step_to(event->id, b->qp, IBV_QPS_INIT);
		param.qp_num = b->qp->qp_num;
		EXPECT(!rdma_accept(event->id, &param));
		rdma_ack_cm_event(event);
		await_event(b, RDMA_CM_EVENT_ESTABLISHED);
		EXPECT(is_readable(dialler.events->fd, WAIT_MS));
		post_receive(b, sge_at(b, 0, 100), round);
		EXPECT_EQ(expect_send(&rig, 0, round).wr_id, round);
	}
}

static void established_and_drained(const void *data)
{
	struct ibv_qp_attr attr;

	set_up(NULL);
	attr = path_to(b, a->qp->qp_num);
	EXPECT_EQ(set_state(a->qp, IBV_QPS_RESET), 0);
	EXPECT_EQ(set_state(b->qp, IBV_QPS_RESET), 0);
	attr.dest_qp_num = b->qp->qp_num;
	connect_by_hand(a->qp, attr);
	attr.dest_qp_num = a->qp->qp_num;
	EXPECT_EQ(move_qp(b->qp, attr, IBV_QPS_INIT, TO_INIT), 0);
	EXPECT_EQ(move_qp(b->qp, attr, IBV_QPS_RTR, TO_RTR), 0);
	expect_traffic(&rig);
	expect_qp_event(b->qp, IBV_EVENT_COMM_EST);
	expect_traffic(&rig);

	attr.en_sqd_async_notify = true;
	EXPECT_EQ(move_qp(a->qp, attr, IBV_QPS_SQD,
			  IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY),
		  0);
	expect_qp_event(a->qp, IBV_EVENT_SQ_DRAINED);
	expect_no_async();
}

static void port_events(const void *data)
{
	if (!getenv("LAB_GUEST"))
		skip("only the lab can take the link down");
	device_context();
	EXPECT(!system("lab-link down"));
	EXPECT_EQ(expect_async(IBV_EVENT_PORT_ERR).element.port_num, 1);
	EXPECT(!system("lab-link up"));
	EXPECT_EQ(expect_async(IBV_EVENT_PORT_ACTIVE).element.port_num, 1);
}

static void with_srq(struct end *end, struct ibv_qp_init_attr_ex *attr)
{
	struct ibv_srq_init_attr init = { .attr = { 4, 2 } };

	if (end != b)
		return;
	srq = ibv_create_srq(end->pd, &init);
	EXPECT(srq && init.attr.max_wr == 4);
	attr->srq = srq;
}

/* The id is also the place, in hundreds of bytes. */
static int post_shared(int id)
{
	struct ibv_sge sges[] = { sge_at(b, id * 100, 30),
				  sge_at(b, id * 100 + 30, 70) };
	struct ibv_recv_wr *bad, wr = { id, NULL, sges, 2 };

	return ibv_post_srq_recv(srq, &wr, &bad);
}

static void expect_shared(int id)
{
	EXPECT_EQ(expect_send(&rig, id * 100, 100).wr_id, id);
}

static void srq_grows(const void *data)
{
	struct ibv_srq_attr attr = { .max_wr = 9 };
	int posted = 0, taken = 0;

	set_up(with_srq);
	while (taken < 7) {
		while (!post_shared(posted))
			posted++;
		EXPECT_EQ(posted - taken, 4);
		expect_shared(taken++);
	}
	EXPECT_EQ(ibv_modify_srq(srq, &attr, IBV_SRQ_MAX_WR), 0);
	while (!post_shared(posted))
		posted++;
	EXPECT(attr.max_wr >= 9 && posted - taken == (int)attr.max_wr);
	attr.max_wr = 2;
	EXPECT_EQ(ibv_modify_srq(srq, &attr, IBV_SRQ_MAX_WR), EINVAL);
	while (taken < posted)
		expect_shared(taken++);
}

static void srq_events(const void *data)
{
	struct ibv_srq_attr attr = { .srq_limit = 3 };

	set_up(with_srq);
	for (int id = 0; id < 4; id++)
		EXPECT_EQ(post_shared(id), 0);
	EXPECT_EQ(ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT), 0);
	expect_shared(0);
	expect_no_async();
	expect_shared(1);
	EXPECT(expect_async(IBV_EVENT_SRQ_LIMIT_REACHED).element.srq == srq);
	EXPECT(!ibv_query_srq(srq, &attr) && !attr.srq_limit);

	EXPECT_EQ(set_state(b->qp, IBV_QPS_ERR), 0);
	expect_qp_event(b->qp, IBV_EVENT_QP_LAST_WQE_REACHED);
	expect_no_completion(b);
	EXPECT_EQ(ibv_destroy_srq(srq), EBUSY);
}

static void srq_outlives_qp(const void *data)
{
	struct ibv_send_wr wr;

	set_up(with_srq);
	wr = request(IBV_WR_SEND, NULL, b, 0);
	post(a, &wr);
	expect_no_completion(a);
	EXPECT_EQ(post_shared(0), 0);
	expect_completion(a, IBV_WC_SUCCESS);
	rdma_destroy_qp(b->id);
	b->qp = NULL;
	expect_no_completion(b);
	for (int id = 0; id < 4; id++)
		EXPECT_EQ(post_shared(id), 0);
}

/*
 * On return the completions of a have been written, though not polled: the
 * fence holds the last request back until the read before it is complete.
 */
static void complete(int first, int count)
{
	struct ibv_send_wr wr = request(IBV_WR_RDMA_READ, NULL, b, 0);

	for (int id = first; id < first + count; id++) {
		wr.wr_id = id;
		post(a, &wr);
	}
	wr.opcode = IBV_WR_SEND;
	wr.send_flags = IBV_SEND_FENCE;
	post_receive(b, sge_at(b, 0, 0), 0);
	post(a, &wr);
	expect_completion(b, IBV_WC_SUCCESS);
}

static void cq_resize(const void *data)
{
	set_up(NULL);
	complete(0, 11);
	for (int id = 0; id < 3; id++)
		expect_completion(a, IBV_WC_SUCCESS);
	EXPECT_EQ(ibv_resize_cq(a->cq, 4), EINVAL);
	EXPECT_EQ(ibv_resize_cq(a->cq, 8), 0);
	EXPECT_EQ(expect_completion(a, IBV_WC_SUCCESS).wr_id, 3);
	complete(11, 1);
	EXPECT(!ibv_resize_cq(a->cq, 5000) && a->cq->cqe >= 5000);
	complete(12, 4);
	for (int id = 4; id < 16; id++)
		EXPECT_EQ(expect_completion(a, IBV_WC_SUCCESS).wr_id, id);
	expect_no_completion(a);
}

static void cq_overrun(const void *data)
{
	struct ibv_send_wr wr;

	set_up(NULL);
	EXPECT_EQ(ibv_resize_cq(a->cq, 4), 0);
	complete(0, 4);
	expect_no_async();
	wr = request(IBV_WR_RDMA_READ, NULL, b, 0);
	post(a, &wr);
	EXPECT(expect_async(IBV_EVENT_CQ_ERR).element.cq == a->cq);
	expect_qp_event(a->qp, IBV_EVENT_QP_FATAL);
	for (int id = 0; id < 4; id++)
		EXPECT_EQ(expect_completion(a, IBV_WC_SUCCESS).wr_id, id);
}

static void with_timestamps(struct end *end, struct ibv_qp_init_attr_ex *attr)
{
	struct ibv_cq_init_attr_ex init = {
		.cqe = DEPTH,
		.channel = end->channel,
		.wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP,
	};

	end->cq = ibv_cq_ex_to_cq(ibv_create_cq_ex(device_context(), &init));
	EXPECT(end->cq);
	attr->send_cq = end->cq;
	attr->recv_cq = end->cq;
}

static uint64_t device_time(void)
{
	struct ibv_values_ex values = { IBV_VALUES_MASK_RAW_CLOCK };

	EXPECT_EQ(ibv_query_rt_values_ex(device_context(), &values), 0);
	return values.raw_clock.tv_sec * 1000000000ULL +
	       values.raw_clock.tv_nsec;
}

static uint64_t next_timestamp(void)
{
	struct ibv_cq_ex *cq = (struct ibv_cq_ex *)a->cq;
	long deadline = now_ms() + WAIT_MS;
	uint64_t time;

	while (ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}))
		EXPECT(now_ms() < deadline);
	EXPECT(!cq->status && ibv_wc_read_opcode(cq) == IBV_WC_RDMA_READ);
	time = ibv_wc_read_completion_ts(cq);
	ibv_end_poll(cq);
	return time;
}

static void timestamps(const void *data)
{
	uint64_t before, time;

	set_up(with_timestamps);
	before = device_time();
	complete(0, 1);
	time = next_timestamp();
	EXPECT(before <= time && time <= device_time());
	usleep(10000);
	EXPECT(device_time() - time >= 10000000);
}

/* The adapter's own clock shows that the event was held back. */
static void moderation(const void *data)
{
	struct ibv_modify_cq_attr attr = { IBV_CQ_ATTR_MODERATE, { 4, 60000 } };
	struct ibv_send_wr wr;
	uint64_t announced;

	set_up(with_timestamps);
	EXPECT_EQ(ibv_modify_cq(a->cq, &attr), 0);
	EXPECT_EQ(ibv_req_notify_cq(a->cq, 0), 0);
	wr = request(IBV_WR_RDMA_READ, NULL, b, 0);
	post(a, &wr);
	EXPECT(is_readable(a->channel->fd, WAIT_MS));
	announced = device_time();
	EXPECT(announced - next_timestamp() >= 60000000);
}

static const struct test_case cases[] = {
	{ "30 SGEs in a send and in its receive", many_sges },
	{ "480 bytes inline from 30 SGEs", many_sges, "inline" },
	{ "30 SGEs in a read", scattered_read },
	{ "queues of depth 0", depth_0 },
	{ "work posted after an error is flushed", posted_after_error },
	{ "a hundred resets leave nothing stale", hundred_resets,
	  .mode = ROCE },
	{ "a hundred resets and new connections", iwarp_resets, .mode = IWARP },
	{ "the events for established and drained", established_and_drained,
	  .mode = ROCE },
	{ "the events of the port", port_events },
	{ "an SRQ grows with receives posted", srq_grows },
	{ "an SRQ's limit and last WQE", srq_events },
	{ "a QP's end returns its receives to the SRQ", srq_outlives_qp },
	{ "a CQ changes size with completions pending", cq_resize },
	{ "an overrun fails the CQ and its QP", cq_overrun },
	{ "completions have timestamps", timestamps },
	{ "moderation holds an event back", moderation },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
