// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* These cases check what a program sees of each fault of the adapter. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ask.h"
#include "rig.h"
#include "inject.h"

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;

static void expect_one_event(void)
{
	EXPECT(!ibv_req_notify_cq(b->cq, false));
	expect_traffic(&rig);
	expect_cq_event(b);
	EXPECT(!is_readable(b->channel->fd, 100));
	expect_no_completion(b);
}

static void odd_interrupts(const void *fault)
{
	rig_connect(&rig, PAGE);
	inject("%s", (const char *)fault);
	expect_one_event();
	expect_one_event();
	rig_destroy(&rig);
}

static void lost_interrupts(const void *data)
{
	long missed = port_counter("missed_interrupts");

	odd_interrupts("interrupts lose");
	inject("none");
	EXPECT(port_counter("missed_interrupts") > missed);
}

static void expect_ignored(const char *kind, const char *counter)
{
	long before = port_counter(counter);

	rig_connect(&rig, PAGE);
	post_receive(b, sge_at(b, 0, 100), 7);
	inject("garbage %s", kind);
	expect_no_completion(a);
	expect_no_completion(b);
	EXPECT(port_counter(counter) > before);
	EXPECT_EQ(expect_send(&rig, 0, 100).wr_id, 7);
}

static void impossible_completions(const void *data)
{
	need_own_provider();
	expect_ignored("completions", "bad_command_replies");
}

static void impossible_events(const void *data)
{
	expect_ignored("events", "stray_events");
}

static void slow_commands(const void *data)
{
	inject("command delay=50ms");
	expect_service();
}

static void qp_in_error(const void *data)
{
	rig_connect(&rig, PAGE);
	for (int i = 0; i < 3; i++)
		post_receive(b, sge_at(b, 0, 1), i);
	inject("qp %u", b->qp->qp_num);
	expect_qp_event(b->qp, IBV_EVENT_QP_FATAL);
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(expect_completion(b, IBV_WC_WR_FLUSH_ERR).wr_id, i);
	expect_no_completion(b);
	rig_destroy(&rig);
}

static void cq_in_error(const void *data)
{
	rig_connect(&rig, PAGE);
	EXPECT_EQ(
		shell("ternctl fault %s cq $(rdma -dd resource show cq pid %d | grep -oP 'hw_cqn \\K\\d+' | head -1)",
		      own_adapter(), getpid()),
		0);
	expect_async(IBV_EVENT_CQ_ERR);
	rig_destroy(&rig);
}

static void observe_fault(const void *fault)
{
	struct ibv_send_wr wr, *bad;
	struct ibv_sge sge;
	struct ibv_wc wc;
	struct ibv_context *context = device_context();

	rig_connect(&rig, PAGE);
	expect_traffic(&rig);
	sge = sge_at(a, 100, 100);
	/* The peer has posted no receive, so this send stays outstanding. */
	wr = request(IBV_WR_SEND, &sge, b, 0);
	post(a, &wr);
	if (!end_device(fault))
		skip("the kernel cannot show this fault");

	expect_async(IBV_EVENT_DEVICE_FATAL);
	expect_removal(a);
	EXPECT(!ibv_alloc_pd(context));
	wr = request(IBV_WR_RDMA_WRITE, &sge, b, 0);
	ibv_post_send(a->qp, &wr, &bad);
	usleep(50000);
	while (ibv_poll_cq(a->cq, 1, &wc) > 0)
		EXPECT(wc.status != IBV_WC_SUCCESS);
	expect_memory(&rig);
	rig_destroy(&rig);
}

static void fatal(const void *fault)
{
	int status = await_exit(spawn(observe_fault, fault));

	if (status)
		exit(status);
	expect_service();
}

/*
 * A QP that keeps running could reach buffers that its program has taken back.
 */
static void refuse_stop(void)
{
	inject("command fail kind=modify-qp nth=1");
	EXPECT_EQ(set_state(a->qp, IBV_QPS_ERR), 0);
}

static void unstoppable_qp(const void *data)
{
	rig_connect(&rig, PAGE);
	refuse_stop();
	/* The device has failed, but has not been removed yet. */
	EXPECT(!ibv_alloc_pd(a->pd->context));
	expect_removal(a);
	rig_destroy(&rig);
	await_device();
}

static void request_to_a_failed_device(const void *data)
{
	struct rdma_conn_param param = with_data("late", 4);
	static struct rig late;

	rig_connect(&rig, PAGE);
	rig_prepare(&late);
	refuse_stop();
	rdma_connect(late.a.id, &param);
	await_event(&late.b, RDMA_CM_EVENT_DEVICE_REMOVAL);
	await_device();
}

static void qp_1_in_error(const void *data)
{
	rig_connect(&rig, PAGE);
	inject("qp 1");
	expect_removal(a);
	rig_destroy(&rig);
	await_device();
}

static const struct test_case cases[] = {
	{ "lost interrupts", lost_interrupts },
	{ "repeated interrupts", odd_interrupts, "interrupts repeat" },
	{ "late events", odd_interrupts, "events delay=30ms" },
	{ "impossible completions", impossible_completions },
	{ "impossible events", impossible_events },
	{ "slow commands", slow_commands },
	{ "a QP in error", qp_in_error },
	{ "QP 1 in error", qp_1_in_error, .mode = ROCE },
	{ "a CQ in error", cq_in_error },
	{ "a QP that the adapter will not stop", unstoppable_qp },
	{ "a failed device offers no request", request_to_a_failed_device,
	  .mode = IWARP },
	{ "fatal: a command timeout", fatal, "timeout" },
	{ "fatal: a frozen adapter", fatal, "freeze" },
	{ "fatal: all ones", fatal, "vanish" },
	{ "fatal: a function reset", fatal, "reset" },
	{ "fatal: a PCI error", fatal, "pci-error" },
	{ "fatal: unbinding", fatal, "unbind" },
	{ "fatal: unloading", fatal, "rmmod" },
	{ "fatal: unplugging", fatal, "unplug" },
	{ "fatal: suspending", fatal, "suspend" },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
