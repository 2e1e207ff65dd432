// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * An unprivileged user misbehaves, and resources run out. Other users must not
 * be harmed.
 */
#include <grp.h>
#include <linux/rtnetlink.h>
#include <rdma/ib_user_verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <uapi/rdma/tern-abi.h>

#include "rig.h"

#define NOBODY 65534
#define MOST_OBJECTS 4096
#define MIB (1 << 20)

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;
static struct exposed_ring rings[2];

static void become_nobody(void)
{
	if (is_minimal())
		skip("the adapter serves only root");
	if (!geteuid())
		EXPECT(!setgroups(0, NULL) && !setgid(NOBODY) &&
		       !setuid(NOBODY));
}

static void expose_rings(struct end *end, struct ibv_qp_init_attr_ex *attr)
{
	attr->pd = exposing_domain(end->pd, &rings[end == b]);
}

/* Return mostly small numbers, because those pass the most checks. */
static uint32_t junk(void)
{
	return (uint32_t)mrand48() >> random() % 32;
}

/* Corrupt requests while they wait behind a send, and then let them run. */
static void corrupt_rings(const void *data)
{
	uint64_t *pages[8];

	become_nobody();
	need_own_provider();
	prepare_qp = expose_rings;
	for (long round = setting("TERN_ROUNDS", 20); round; round--) {
		struct ibv_send_wr wr;
		struct ibv_sge sge;
		size_t count;

		rig_connect(&rig, PAGE);
		sge = sge_at(a, 0, 100);
		for (int i = 0; i < DEPTH; i++) {
			wr = request(i ? i % 5 : IBV_WR_SEND, &sge, b, 0);
			post(a, &wr);
		}
		for (int i = 0; i < 200; i++) {
			unsigned char *bytes = rings[i % 2].bytes;

			bytes[random() % rings[i % 2].size] = junk();
		}
		for (int i = 0; i < DEPTH; i++)
			post_receive(b, sge_at(b, 0, PAGE), i);
		count = find_doorbells(pages, ARRAY_SIZE(pages));
		/* Numbers are given out in order, so these include the victim's. */
		for (uint64_t number = 0; number <= b->qp->qp_num + 8; number++)
			__atomic_store_n(pages[random() % count],
					 (uint64_t)(junk() & 0xff000000) << 32 |
						 number << 32 | junk(),
					 __ATOMIC_SEQ_CST);
	}
}

static struct tern_create_queue_req junk_buffer(void)
{
	uint64_t start = (uintptr_t)a->memory;

	return (struct tern_create_queue_req){
		.records = random() % 4 ? start + junk() % a->size / 8 * 8 :
					  start + junk(),
		.buffer = random() % 4 ? start : start + junk(),
		.length = random() % 2 ? a->size : junk(),
	};
}

/* Returns whether the kernel accepted the command. */
static bool call(uint32_t command, const void *core, size_t core_size)
{
	struct tern_create_queue_req buffer = junk_buffer();
	struct ib_uverbs_cmd_hdr header = {
		command, (sizeof(header) + core_size + sizeof(buffer)) / 4, 16
	};
	char bytes[256];

	memcpy(mempcpy(mempcpy(bytes, &header, sizeof(header)), core,
		       core_size),
	       &buffer, sizeof(buffer));
	return write(a->pd->context->cmd_fd, bytes, header.in_words * 4) > 0;
}

static void forge_commands(const void *data)
{
	uint64_t response[8];
	int accepted = 0, tried;

	become_nobody();
	rig_connect(&rig, 16 * PAGE);
	for (tried = 0; tried < 600; tried += 3) {
		struct ib_uverbs_create_cq cq = { (uintptr_t)response,
						  .cqe = junk(),
						  .comp_vector = junk() % 2,
						  .comp_channel = -1 };
		struct ib_uverbs_resize_cq resize = { (uintptr_t)response,
						      a->cq->handle, junk() };
		struct ib_uverbs_create_qp qp = {
			(uintptr_t)response,
			0,
			a->pd->handle,
			a->cq->handle,
			a->cq->handle,
			0,
			junk(),
			junk(),
			junk() % 40,
			junk() % 40,
			junk() % 600,
			.qp_type = IBV_QPT_RC + random() % 3,
		};

		accepted += call(IB_USER_VERBS_CMD_CREATE_CQ, &cq, sizeof(cq));
		accepted += call(IB_USER_VERBS_CMD_RESIZE_CQ, &resize,
				 sizeof(resize));
		accepted += call(IB_USER_VERBS_CMD_CREATE_QP, &qp, sizeof(qp));
	}
	EXPECT(accepted && accepted < tried);
}

/* Returns a socket that becomes readable when a link or an address changes. */
static int watch_network(void)
{
	struct sockaddr_nl groups = {
		.nl_family = AF_NETLINK,
		.nl_groups = RTMGRP_LINK | RTMGRP_IPV4_IFADDR |
			     RTMGRP_IPV6_IFADDR,
	};
	int watch = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);

	EXPECT(watch >= 0 &&
	       !bind(watch, (struct sockaddr *)&groups, sizeof(groups)));
	return watch;
}

/* ib_core tells every program when the host's network changes. */
static void expect_only_events_of(int network)
{
	struct ibv_async_event event;

	while (is_readable(device_context()->async_fd, 100)) {
		EXPECT(!ibv_get_async_event(device_context(), &event));
		ibv_ack_async_event(&event);
		printf("# the victim got '%s'\n",
		       ibv_event_type_str(event.event_type));
		EXPECT(event.event_type == IBV_EVENT_GID_CHANGE ||
		       event.event_type == IBV_EVENT_PORT_ACTIVE);
		EXPECT(is_readable(network, 0));
	}
}

static void beside_a_victim(const void *misdeed)
{
	int network = watch_network();
	pid_t child = spawn(misdeed, NULL);
	siginfo_t ended = {};

	rig_connect(&rig, PAGE);
	while (!waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) &&
	       !ended.si_pid) {
		expect_traffic(&rig);
		usleep(10000);
	}
	expect_traffic(&rig);
	expect_no_completion(a);
	expect_only_events_of(network);
	exit(await_exit(child));
}

static void *make_qp_of_a(void)
{
	struct ibv_qp_init_attr attr = { .send_cq = a->cq,
					 .recv_cq = a->cq,
					 .qp_type = IBV_QPT_RC,
					 .cap = { 1, 1, 1, 1 } };

	return ibv_create_qp(a->pd, &attr);
}

static void *make_cq(void)
{
	return ibv_create_cq(a->pd->context, 1, NULL, NULL, 0);
}

static void *make_mr(void)
{
	return ibv_reg_mr(a->pd, a->memory, a->size, 0);
}

static int destroy_qp(void *qp)
{
	return ibv_destroy_qp(qp);
}

static int destroy_cq(void *cq)
{
	return ibv_destroy_cq(cq);
}

static int destroy_mr(void *mr)
{
	return ibv_dereg_mr(mr);
}

struct kind {
	void *(*make)(void);
	int (*destroy)(void *object);
};

static const struct kind qps = { make_qp_of_a, destroy_qp },
			 cqs = { make_cq, destroy_cq },
			 mrs = { make_mr, destroy_mr };

/* Returns how many objects could be created. */
static int use_up(const struct kind *kind)
{
	static void *objects[MOST_OBJECTS + 1];
	int count = 0;

	while ((objects[count] = kind->make()))
		EXPECT(++count <= MOST_OBJECTS);
	EXPECT_EQ(errno, ENOMEM);
	expect_traffic(&rig);
	for (int i = 0; i < count; i++)
		EXPECT_EQ(kind->destroy(objects[i]), 0);
	return count;
}

static void run_out(const void *kind)
{
	need_own_provider();
	if (device_limits().max_cq > MOST_OBJECTS)
		skip("the adapter has too many objects to use up");
	rig_connect(&rig, PAGE);
	EXPECT(use_up(kind) > 1000);
	expect_service();
}

static void locked_memory(const void *data)
{
	int count;

	EXPECT(!setrlimit(RLIMIT_MEMLOCK,
			  &(struct rlimit){ 8 * MIB, 8 * MIB }));
	become_nobody();
	rig_connect(&rig, MIB);
	count = use_up(&mrs);
	EXPECT(count > 0 && count < 8);
	EXPECT_EQ(use_up(&mrs), count);
}

static const struct test_case cases[] = {
	{ "scribbled rings and doorbells", beside_a_victim, corrupt_rings,
	  .forges_doorbells = true },
	{ "forged commands", beside_a_victim, forge_commands },
	{ "QPs run out", run_out, &qps },
	{ "CQs run out", run_out, &cqs },
	{ "MRs run out", run_out, &mrs },
	{ "locked memory runs out", locked_memory },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
