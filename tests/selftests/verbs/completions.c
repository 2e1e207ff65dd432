// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * A CQ must deliver each completion that is due and no other, and must report a
 * loss.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tern/ext.h>
#include <tern/queue.h>

#include "rig.h"
#include "inject.h"

#define ROUNDS 20

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;

static atomic_bool is_over;
static atomic_int stray_completions;

static void *poll_for_strays(void *unused)
{
	struct ibv_wc wc;

	while (!is_over) {
		stray_completions += ibv_poll_cq(b->cq, 1, &wc);
		usleep(1);
	}
	return NULL;
}

static void need_quiet_destruction(void)
{
	if (!has_feature(TERN_FEATURE_WIDE))
		need_own_provider();
}

/* Returns a healthy QP that shares the CQ of end b and has receives posted. */
static struct ibv_qp *bystander(void)
{
	struct end other = *b;

	other.qp = unused_qp(b);
	EXPECT_EQ(move_qp(other.qp, (struct ibv_qp_attr){ .port_num = 1 },
			  IBV_QPS_INIT, TO_INIT),
		  0);
	for (int i = 0; i < 4; i++)
		post_receive(&other, sge_at(b, 0, 1), i);
	return other.qp;
}

/* The delay lets another thread run between the commands of a destruction. */
static void destruction_completes_nothing(const void *data)
{
	pthread_t poller;

	need_quiet_destruction();
	rig_connect(&rig, PAGE);
	for (int i = 0; i < 4; i++)
		post_receive(b, sge_at(b, 0, 1), i);
	inject("command delay=5ms kind=destroy-qp");
	EXPECT(!pthread_create(&poller, NULL, poll_for_strays, NULL));
	EXPECT_EQ(ibv_destroy_qp(bystander()), 0);
	EXPECT_EQ(ibv_destroy_qp(b->qp), 0);
	is_over = true;
	pthread_join(poller, NULL);
	EXPECT_EQ(stray_completions, 0);
	expect_no_completion(b);
}

static void destruction_keeps_the_arm(const void *data)
{
	need_quiet_destruction();
	rig_connect(&rig, PAGE);
	EXPECT(!ibv_req_notify_cq(b->cq, false));
	for (int i = 0; i < ROUNDS; i++)
		EXPECT_EQ(ibv_destroy_qp(bystander()), 0);
	EXPECT(!is_readable(b->channel->fd, 100));
	expect_traffic(&rig);
	expect_cq_event(b);
}

static void *send_soon(void *unused)
{
	struct ibv_send_wr wr = request(IBV_WR_SEND, NULL, b, 0);

	usleep(20000);
	post(a, &wr);
	return NULL;
}

static void destruction_passes_events_on(const void *data)
{
	struct ibv_qp *qp;
	pthread_t sender;

	need_quiet_destruction();
	rig_connect(&rig, PAGE);
	qp = bystander();
	post_receive(b, sge_at(b, 0, 0), 77);
	EXPECT(!ibv_req_notify_cq(b->cq, false));
	inject("command delay=200ms kind=destroy-qp");
	EXPECT(!pthread_create(&sender, NULL, send_soon, NULL));
	EXPECT_EQ(ibv_destroy_qp(qp), 0);
	pthread_join(sender, NULL);
	expect_cq_event(b);
	EXPECT_EQ(expect_completion(b, IBV_WC_SUCCESS).wr_id, 77);
}

/* Storage programs drain a QP in this way. */
static void late_posts(const void *data)
{
	struct ibv_send_wr wr;

	need_own_provider();
	rig_connect(&rig, PAGE);
	EXPECT_EQ(set_state(a->qp, IBV_QPS_ERR), 0);
	wr = request(IBV_WR_SEND, NULL, b, 0);
	wr.send_flags = 0;
	for (wr.wr_id = 0; wr.wr_id < 2 * DEPTH; wr.wr_id++) {
		post(a, &wr);
		EXPECT_EQ(expect_completion(a, IBV_WC_WR_FLUSH_ERR).wr_id,
			  wr.wr_id);
		post_receive(a, sge_at(a, 0, 1), 100);
		EXPECT_EQ(expect_completion(a, IBV_WC_WR_FLUSH_ERR).wr_id, 100);
	}
	expect_no_completion(a);
}

static void need_base_queues(void)
{
	need_own_provider();
	if (is_wide())
		skip("this needs the base adapter");
}

/* ternd flushes on a doorbell too, so only a fault shows the command. */
static void late_posts_are_reflushed(const void *data)
{
	struct ibv_send_wr wr;
	long refused;

	need_base_queues();
	rig_connect(&rig, PAGE);
	inject("command fail kind=reflush");
	refused = port_counter("command_errors");
	expect_traffic(&rig);
	wr = request(IBV_WR_SEND, &(struct ibv_sge){ 0, 1, 0 }, b, 0);
	post(a, &wr);
	expect_completion(a, IBV_WC_LOC_ACCESS_ERR);
	EXPECT_EQ(port_counter("command_errors"), refused);
	post_receive(a, sge_at(a, 0, 1), 0);
	expect_completion(a, IBV_WC_WR_FLUSH_ERR);
	EXPECT_EQ(port_counter("command_errors"), refused + 1);
}

static struct exposed_ring small_cq;

/* Give end a the smallest CQ, with its ring in small_cq, and a long SQ. */
static void with_small_cq(struct end *end, struct ibv_qp_init_attr_ex *attr)
{
	struct ibv_cq_init_attr_ex init = {
		.cqe = 8,
		.comp_mask = IBV_CQ_INIT_ATTR_MASK_PD,
	};

	if (end != a)
		return;
	EXPECT_EQ(ibv_destroy_cq(end->cq), 0);
	init.parent_domain = exposing_domain(end->pd, &small_cq);
	end->cq = ibv_cq_ex_to_cq(ibv_create_cq_ex(device_context(), &init));
	EXPECT(end->cq);
	attr->send_cq = end->cq;
	attr->recv_cq = end->cq;
	attr->cap.max_send_wr = 512;
}

static void connect_with_small_cq(void)
{
	need_own_provider();
	prepare_qp = with_small_cq;
	rig_connect(&rig, PAGE);
}

/* The receive at b shows that the writes before its send have arrived. */
static void write_unpolled(int count)
{
	struct ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, NULL, b, 0);

	post_receive(b, sge_at(b, 0, 0), 0);
	for (wr.wr_id = 0; wr.wr_id < (uint64_t)count; wr.wr_id++)
		post(a, &wr);
	wr = request(IBV_WR_SEND, NULL, b, 0);
	wr.send_flags = 0;
	post(a, &wr);
	expect_completion(b, IBV_WC_SUCCESS);
}

static void full_cq(const void *data)
{
	connect_with_small_cq();
	for (int round = 0; round < 3; round++) {
		write_unpolled(a->cq->cqe);
		/* The driver looks at base CQs once a second. */
		EXPECT(!is_readable(device_context()->async_fd,
				    round == 1 && !is_wide() ? 1200 : 0));
		for (int id = 0; id < a->cq->cqe; id++)
			EXPECT_EQ(expect_completion(a, IBV_WC_SUCCESS).wr_id,
				  id);
	}
}

/* A ring of 64 has the same owner bits after 128 entries as after none. */
static void base_overrun(const void *count)
{
	struct ibv_wc wc;

	need_base_queues();
	connect_with_small_cq();
	write_unpolled((int)(uintptr_t)count);
	EXPECT(is_readable(device_context()->async_fd, 5000));
	EXPECT(expect_async(IBV_EVENT_CQ_ERR).element.cq == a->cq);
	EXPECT_EQ(ibv_poll_cq(a->cq, 1, &wc), -EOVERFLOW);
	EXPECT_EQ(ibv_destroy_qp(a->qp), 0);
	EXPECT_EQ(ibv_destroy_cq(a->cq), 0);
}

/* Four sends fail, and their entries are then put in the order 2, 0, 1, 3. */
static void error_out_of_order(const void *data)
{
	struct ibv_sge bad = { 0, 1, 0 };
	struct ibv_send_wr wrs[4];
	struct tern_cqe early, *cq_ring;
	long deadline;

	connect_with_small_cq();
	cq_ring = small_cq.bytes;
	for (int i = 0; i < 4; i++) {
		wrs[i] = request(IBV_WR_SEND, &bad, b, 0);
		wrs[i].wr_id = i;
		wrs[i].next = i < 3 ? &wrs[i + 1] : NULL;
	}
	post(a, wrs);
	deadline = now_ms() + WAIT_MS;
	while (!(
		be32toh(__atomic_load_n(&cq_ring[3].header, __ATOMIC_ACQUIRE)) &
		TERN_CQE_OWNER))
		EXPECT(now_ms() < deadline);
	early = cq_ring[2];
	memmove(cq_ring + 1, cq_ring, 2 * sizeof(early));
	cq_ring[0] = early;
	for (int id = 0; id < 4; id++)
		EXPECT_EQ(expect_completion(a, IBV_WC_WR_FLUSH_ERR).wr_id, id);
	expect_no_completion(a);
}

static const struct test_case cases[] = {
	{ "destroying a QP completes nothing", destruction_completes_nothing },
	{ "destroying a QP leaves its CQ armed", destruction_keeps_the_arm },
	{ "destroying a QP loses no event of another",
	  destruction_passes_events_on },
	{ "posts to a QP in error are flushed", late_posts },
	{ "the base adapter is told of such posts", late_posts_are_reflushed },
	{ "a CQ holds what it reports", full_cq },
	{ "a base CQ overrun by one entry", base_overrun, (void *)65 },
	{ "a base CQ overrun by a whole ring", base_overrun, (void *)128 },
	{ "a base CQ overrun by two rings", base_overrun, (void *)192 },
	{ "an error out of order skips no request", error_out_of_order },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
