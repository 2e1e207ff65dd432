// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases check who is affected when the adapter refuses to stop or to
 * destroy an object.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tern/ext.h>

#include "ask.h"
#include "rig.h"
#include "inject.h"

static struct rig rig;
static struct end *const a = &rig.a;
static long refused;

static void refuse(const char *kind)
{
	refused = port_counter("command_errors");
	inject("command fail kind=%s", kind);
}

static void expect_contained(void)
{
	inject("none");
	expect_no_async();
	EXPECT(port_counter("command_errors") > refused);
	expect_traffic(&rig);
	rig_destroy(&rig);
}

static void expect_restart(void)
{
	inject("none");
	expect_async(IBV_EVENT_DEVICE_FATAL);
	expect_removal(a);
	rig_destroy(&rig);
	await_device();
}

static long pinned_kib(void)
{
	char line[128];
	FILE *status = fopen("/proc/self/status", "r");

	while (fgets(line, sizeof(line), status) &&
	       strncmp(line, "VmPin:", 6) != 0)
		;
	fclose(status);
	return strtol(line + 6, NULL, 10);
}

static void stop_of_unused_qp(const void *data)
{
	struct ibv_qp *qp;

	rig_connect(&rig, PAGE);
	qp = unused_qp(a);
	EXPECT_EQ(move_qp(qp, (struct ibv_qp_attr){ .port_num = 1 },
			  IBV_QPS_INIT, TO_INIT),
		  0);
	refuse("modify-qp");
	EXPECT_EQ(ibv_destroy_qp(unused_qp(a)), 0);
	EXPECT_EQ(set_state(qp, IBV_QPS_ERR), EIO);
	EXPECT_EQ(ibv_destroy_qp(qp), 0);
	expect_contained();
}

static void second_stop(const void *data)
{
	struct rig other;

	rig_connect(&rig, PAGE);
	rig_connect(&other, PAGE);
	EXPECT_EQ(set_state(other.a.qp, IBV_QPS_ERR), 0);
	refuse("modify-qp");
	EXPECT_EQ(set_state(other.a.qp, IBV_QPS_ERR), 0);
	expect_contained();
}

static void unstoppable_qp(const void *data)
{
	rig_connect(&rig, PAGE);
	/* The extended adapter is asked to stop the QP only after a refusal. */
	inject(has_feature(TERN_FEATURE_WIDE) ? "command fail" :
						"command fail nth=1");
	EXPECT_EQ(ibv_destroy_qp(a->qp), 0);
	a->qp = NULL;
	expect_restart();
}

static void deregistration(const void *data)
{
	struct ibv_mr *mr;

	rig_connect(&rig, PAGE);
	mr = ibv_reg_mr(a->pd, a->memory, PAGE, ALL_ACCESS);
	refuse("deregister-mr");
	EXPECT(mr && !ibv_dereg_mr(mr));
	expect_restart();
}

/* The adapter then refuses to destroy that QP's CQ as well. */
static void live_qp(const void *data)
{
	struct rig other;
	long pinned;

	rig_connect(&rig, PAGE);
	pinned = pinned_kib();
	rig_connect(&other, PAGE);
	refuse("destroy-qp");
	EXPECT_EQ(ibv_destroy_qp(other.a.qp), 0);
	EXPECT_EQ(shell("ternctl qps %s | grep -i ' RC ' | grep -qi err",
			own_adapter()),
		  0);
	other.a.qp = NULL;
	inject("none");
	rig_destroy(&other);
	EXPECT(pinned_kib() > pinned);
	expect_contained();

	EXPECT(pinned_kib());
	EXPECT(end_device("reset"));
	EXPECT_EQ(pinned_kib(), 0);
	expect_nothing_left();
}

static void destruction_of_cq(const void *data)
{
	struct ibv_cq *spare;
	long pinned;

	rig_connect(&rig, PAGE);
	spare = ibv_create_cq(device_context(), 1, NULL, NULL, 0);
	pinned = pinned_kib();
	refuse("destroy-cq");
	EXPECT(spare && !ibv_destroy_cq(spare));
	EXPECT_EQ(pinned_kib(), pinned);
	expect_contained();
}

static void destruction_of_srq(const void *data)
{
	struct ibv_srq *spare;

	need_wide();
	rig_connect(&rig, PAGE);
	spare = ibv_create_srq(a->pd,
			       &(struct ibv_srq_init_attr){ .attr = { 1, 1 } });
	refuse("destroy-srq");
	EXPECT(spare && !ibv_destroy_srq(spare));
	expect_contained();
}

static void freeing_of_doorbells(const void *data)
{
	struct ibv_context *context;

	if (is_minimal())
		skip("the adapter's doorbells are shared");
	rig_connect(&rig, PAGE);
	context = ibv_open_device(device_context()->device);
	refuse("free-db");
	EXPECT(context && !ibv_close_device(context));
	expect_contained();
}

static void leaving_of_group(const void *data)
{
	const union ibv_gid gid = { { 0xff, 0x0e, [15] = 1 } };
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_UD };
	struct ibv_qp *qp;

	need_wide();
	rig_connect(&rig, PAGE);
	attr.send_cq = a->cq;
	attr.recv_cq = a->cq;
	qp = ibv_create_qp(a->pd, &attr);
	EXPECT(qp && !ibv_attach_mcast(qp, &gid, 0));
	refuse("leave-group");
	EXPECT_EQ(ibv_detach_mcast(qp, &gid, 0), 0);
	EXPECT_EQ(ibv_destroy_qp(qp), 0);
	expect_contained();
}

static void start_of_qp_1(const void *data)
{
	char *counter = strdupa(device_file("device/restarts"));
	long restarts = strtol(first_line(counter), NULL, 10);
	long deadline = now_ms() + WAIT_MS;

	inject("command fail kind=modify-qp nth=1");
	EXPECT(end_device("reset"));
	while (strtol(first_line(counter), NULL, 10) < restarts + 2) {
		EXPECT(now_ms() < deadline);
		usleep(10000);
	}
	await_device();
	expect_service();
}

static const struct test_case cases[] = {
	{ "contained: stopping an unused QP", stop_of_unused_qp },
	{ "contained: stopping a QP again", second_stop, .mode = ROCE },
	{ "contained: destroying a CQ", destruction_of_cq },
	{ "contained: destroying an SRQ", destruction_of_srq },
	{ "contained: freeing doorbells", freeing_of_doorbells },
	{ "contained: leaving a group", leaving_of_group, .mode = ROCE },
	{ "contained: destroying a QP, until a reset frees it", live_qp },
	{ "fatal: destroying a live QP that will not stop", unstoppable_qp },
	{ "fatal: starting QP 1", start_of_qp_1, .mode = ROCE },
	{ "fatal: deregistering an MR", deregistration },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
