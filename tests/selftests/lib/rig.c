// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tern/ext.h>

#include "rig.h"

/* This wait is long enough to show something that should not happen. */
#define QUIET_MS 100

struct rdma_conn_param connection = {
	.responder_resources = 4,
	.initiator_depth = 4,
	.retry_count = 7,
	.rnr_retry_count = 7,
};

void (*prepare_qp)(struct end *end, struct ibv_qp_init_attr_ex *attr);

struct ibv_context *device_context(void)
{
	static struct rdma_cm_id *id;

	if (!id) {
		EXPECT(!rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP));
		EXPECT(!rdma_bind_addr(id, (struct sockaddr *)&device_address));
	}
	return id->verbs;
}

/* The stock provider has no thread domains. */
bool is_own_provider(struct ibv_context *context)
{
	struct ibv_td *td = ibv_alloc_td(context, &(struct ibv_td_init_attr){});

	return td && !ibv_dealloc_td(td);
}

bool has_own_provider(void)
{
	return is_own_provider(device_context());
}

bool is_wide(void)
{
	return has_feature(TERN_FEATURE_WIDE) && has_own_provider();
}

void need_own_provider(void)
{
	if (!has_own_provider())
		skip("this needs tern's provider");
}

void need_wide(void)
{
	need_feature(TERN_FEATURE_WIDE);
	need_own_provider();
}

static struct rdma_cm_id *new_id(struct end *end)
{
	struct rdma_cm_id *id;

	if (!end->events)
		end->events = rdma_create_event_channel();
	EXPECT(end->events);
	EXPECT(!rdma_create_id(end->events, &id, NULL, RDMA_PS_TCP));
	return id;
}

struct rdma_cm_id *listen_on(struct end *end, struct in_addr addr, int backlog)
{
	struct sockaddr_in local = { .sin_family = AF_INET, .sin_addr = addr };

	/* rdma_cm may pick a port that the host's TCP is using. */
	for (int tries = 0; tries < 20; tries++) {
		struct rdma_cm_id *id = new_id(end);

		EXPECT(!rdma_bind_addr(id, (struct sockaddr *)&local));
		if (!rdma_listen(id, backlog))
			return id;
		EXPECT_EQ(errno, EADDRINUSE);
		rdma_destroy_id(id);
	}
	fail("no port is free");
}

bool is_readable(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ fd, POLLIN }, 1, timeout_ms) == 1;
}

struct rdma_cm_event *next_event(struct end *end, enum rdma_cm_event_type type)
{
	struct rdma_cm_event *event;

	if (!is_readable(end->events->fd, WAIT_MS))
		fail("%s did not come", rdma_event_str(type));
	EXPECT(!rdma_get_cm_event(end->events, &event));
	if (event->event != type)
		fail("got %s (%d) instead of %s", rdma_event_str(event->event),
		     event->status, rdma_event_str(type));
	return event;
}

void await_event(struct end *end, enum rdma_cm_event_type type)
{
	rdma_ack_cm_event(next_event(end, type));
}

void expect_removal(struct end *end)
{
	enum rdma_cm_event_type type;
	struct rdma_cm_event *event;

	do {
		EXPECT(is_readable(end->events->fd, WAIT_MS));
		EXPECT(!rdma_get_cm_event(end->events, &event));
		type = event->event;
		rdma_ack_cm_event(event);
	} while (type != RDMA_CM_EVENT_DEVICE_REMOVAL);
}

void make_qp(struct end *end)
{
	struct ibv_context *context = end->id->verbs;
	struct ibv_qp_init_attr_ex attr = {
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.qp_type = IBV_QPT_RC,
		.cap = { DEPTH, DEPTH, 6, 1, 96 },
	};

	end->pd = ibv_alloc_pd(context);
	end->channel = ibv_create_comp_channel(context);
	EXPECT(end->pd && end->channel);
	end->cq = ibv_create_cq(context, 2 * DEPTH, NULL, end->channel,
				getpid() % context->num_comp_vectors);
	EXPECT(end->cq);
	attr.send_cq = end->cq;
	attr.recv_cq = end->cq;
	attr.pd = end->pd;
	if (prepare_qp)
		prepare_qp(end, &attr);
	EXPECT(!rdma_create_qp_ex(end->id, &attr));
	end->qp = end->id->qp;
}

struct ibv_qp *unused_qp(const struct end *end)
{
	struct ibv_qp_init_attr attr = { .send_cq = end->cq,
					 .recv_cq = end->cq,
					 .qp_type = IBV_QPT_RC,
					 .cap = { DEPTH, DEPTH, 1, 1 } };
	struct ibv_qp *qp = ibv_create_qp(end->pd, &attr);

	EXPECT(qp);
	return qp;
}

void resolve_route(struct end *end, in_port_t port)
{
	struct sockaddr_in remote = device_address;

	remote.sin_port = port;
	end->id = new_id(end);
	EXPECT(!rdma_resolve_addr(end->id, NULL, (struct sockaddr *)&remote,
				  WAIT_MS));
	await_event(end, RDMA_CM_EVENT_ADDR_RESOLVED);
	EXPECT(!rdma_resolve_route(end->id, WAIT_MS));
	await_event(end, RDMA_CM_EVENT_ROUTE_RESOLVED);
}

void resolve(struct end *end, in_port_t port)
{
	resolve_route(end, port);
	make_qp(end);
}

void take_request(struct end *end)
{
	struct rdma_cm_event *event =
		next_event(end, RDMA_CM_EVENT_CONNECT_REQUEST);

	end->id = event->id;
	rdma_ack_cm_event(event);
	make_qp(end);
}

struct rdma_conn_param with_data(const void *data, unsigned char length)
{
	struct rdma_conn_param param = connection;

	param.private_data = data;
	param.private_data_len = length;
	return param;
}

void give_memory(struct end *end, size_t size)
{
	static uint64_t state = 1;
	size_t total = size + 2 * PAGE;
	uint64_t *words = aligned_alloc(PAGE, total);

	end->expected = malloc(total);
	EXPECT(words && end->expected);
	for (size_t i = 0; i < total / sizeof(*words); i++) {
		state = state * 6364136223846793005 + 1442695040888963407;
		words[i] = state;
	}
	memcpy(end->expected, words, total);
	end->expected += PAGE;
	end->memory = (unsigned char *)words + PAGE;
	end->size = size;
	end->mr = ibv_reg_mr(end->pd, end->memory, size, ALL_ACCESS);
	EXPECT(end->mr);
}

void rig_prepare(struct rig *rig)
{
	*rig = (struct rig){};
	rig->listener = listen_on(&rig->b, device_address.sin_addr, 0);
	resolve(&rig->a, rdma_get_src_port(rig->listener));
}

void rig_connect(struct rig *rig, size_t size)
{
	struct rdma_conn_param param = with_data(NULL, 0);

	rig_prepare(rig);
	EXPECT(!rdma_connect(rig->a.id, &param));
	take_request(&rig->b);
	EXPECT(!rdma_accept(rig->b.id, &param));
	await_event(&rig->a, RDMA_CM_EVENT_ESTABLISHED);
	await_event(&rig->b, RDMA_CM_EVENT_ESTABLISHED);
	give_memory(&rig->a, size);
	give_memory(&rig->b, size);
}

static void expect_end_memory(const struct end *end, const char *name)
{
	long i = -PAGE;

	if (!memcmp(end->memory + i, end->expected + i, end->size + 2 * PAGE))
		return;
	while (end->memory[i] == end->expected[i])
		i++;
	fail("byte %ld of %s is %#x, not %#x", i, name, end->memory[i],
	     end->expected[i]);
}

void expect_memory(const struct rig *rig)
{
	expect_end_memory(&rig->a, "a");
	expect_end_memory(&rig->b, "b");
}

static void *lend_ring(struct ibv_pd *pd, void *context, size_t size,
		       size_t alignment, uint64_t type)
{
	struct exposed_ring *ring = context;

	*ring = (struct exposed_ring){ aligned_alloc(alignment, size), size };
	return ring->bytes;
}

static void take_ring_back(struct ibv_pd *pd, void *context, void *bytes,
			   uint64_t type)
{
	free(bytes);
}

struct ibv_pd *exposing_domain(struct ibv_pd *pd, struct exposed_ring *ring)
{
	struct ibv_parent_domain_init_attr attr = {
		.pd = pd,
		.comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
			     IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT,
		.alloc = lend_ring,
		.free = take_ring_back,
		.pd_context = ring,
	};
	struct ibv_pd *domain = ibv_alloc_parent_domain(pd->context, &attr);

	EXPECT(domain);
	return domain;
}

struct ibv_sge sge_at(const struct end *end, size_t offset, size_t length)
{
	return (struct ibv_sge){ (uintptr_t)end->memory + offset, length,
				 end->mr->lkey };
}

struct ibv_send_wr request(enum ibv_wr_opcode opcode, struct ibv_sge *sge,
			   const struct end *to, size_t offset)
{
	struct ibv_send_wr wr = {
		.opcode = opcode,
		.sg_list = sge,
		.num_sge = !!sge,
		.send_flags = IBV_SEND_SIGNALED,
	};
	uint64_t addr = (uintptr_t)to->memory + offset;

	if (opcode == IBV_WR_ATOMIC_CMP_AND_SWP ||
	    opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr.wr.atomic.remote_addr = addr;
		wr.wr.atomic.rkey = to->mr->rkey;
	} else {
		wr.wr.rdma.remote_addr = addr;
		wr.wr.rdma.rkey = to->mr->rkey;
	}
	return wr;
}

void post(struct end *end, struct ibv_send_wr *wr)
{
	struct ibv_send_wr *bad;

	EXPECT_EQ(ibv_post_send(end->qp, wr, &bad), 0);
}

void post_receive(struct end *end, struct ibv_sge sge, uint64_t wr_id)
{
	struct ibv_recv_wr *bad, wr = { wr_id, NULL, &sge, !!sge.length };

	EXPECT_EQ(ibv_post_recv(end->qp, &wr, &bad), 0);
}

static bool poll_for(struct end *end, struct ibv_wc *wc, long timeout_ms)
{
	long deadline = now_ms() + timeout_ms;
	int polled;

	while (!(polled = ibv_poll_cq(end->cq, 1, wc)) && now_ms() < deadline)
		sched_yield();
	EXPECT(polled >= 0);
	return polled;
}

struct ibv_wc expect_completion(struct end *end, enum ibv_wc_status status)
{
	struct ibv_wc wc;

	if (!poll_for(end, &wc, WAIT_MS))
		fail("no completion came for '%s'", ibv_wc_status_str(status));
	if (wc.status != status)
		fail("a request ended with '%s', not '%s'",
		     ibv_wc_status_str(wc.status), ibv_wc_status_str(status));
	EXPECT(!end->qp || wc.qp_num == end->qp->qp_num);
	return wc;
}

void expect_no_completion(struct end *end)
{
	struct ibv_wc wc;

	EXPECT(!poll_for(end, &wc, QUIET_MS));
}

void expect_cq_event(struct end *end)
{
	struct ibv_cq *cq;
	void *context;

	EXPECT(is_readable(end->channel->fd, WAIT_MS));
	EXPECT(!ibv_get_cq_event(end->channel, &cq, &context) && cq == end->cq);
	ibv_ack_cq_events(cq, 1);
}

void expect_state(struct end *end, enum ibv_qp_state state)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	EXPECT_EQ(ibv_query_qp(end->qp, &attr, IBV_QP_STATE, &init), 0);
	EXPECT_EQ(attr.qp_state, state);
}

int set_state(struct ibv_qp *qp, enum ibv_qp_state state)
{
	return ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = state },
			     IBV_QP_STATE);
}

int move_qp(struct ibv_qp *qp, struct ibv_qp_attr attr, enum ibv_qp_state state,
	    int mask)
{
	attr.qp_state = state;
	return ibv_modify_qp(qp, &attr, mask);
}

struct ibv_qp_attr path_to(const struct end *end, uint32_t qpn)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	EXPECT(!ibv_query_qp(end->id->qp, &attr, IBV_QP_AV, &init));
	attr.ah_attr.is_global = true;
	attr.ah_attr.port_num = 1;
	attr.ah_attr.grh.traffic_class = 0x28;
	return (struct ibv_qp_attr){
		.ah_attr = attr.ah_attr,
		.port_num = 1,
		.qp_access_flags = ALL_ACCESS,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = qpn,
		.rq_psn = 0xfffffe,
		.sq_psn = 0xfffffe,
		.max_dest_rd_atomic = 3,
		.max_rd_atomic = 2,
		.min_rnr_timer = 11,
		.timeout = 17,
		.retry_cnt = 6,
		.rnr_retry = 7,
	};
}

void connect_by_hand(struct ibv_qp *qp, struct ibv_qp_attr attr)
{
	int left_out =
		qp->qp_type != IBV_QPT_UC ?
			0 :
			IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER |
				(TO_RTS & ~IBV_QP_STATE & ~IBV_QP_SQ_PSN);

	EXPECT_EQ(move_qp(qp, attr, IBV_QPS_INIT, TO_INIT), 0);
	EXPECT_EQ(move_qp(qp, attr, IBV_QPS_RTR, TO_RTR & ~left_out), 0);
	EXPECT_EQ(move_qp(qp, attr, IBV_QPS_RTS, TO_RTS & ~left_out), 0);
}

struct ibv_async_event expect_async(enum ibv_event_type type)
{
	struct ibv_async_event event;

	if (!is_readable(device_context()->async_fd, WAIT_MS))
		fail("'%s' did not come", ibv_event_type_str(type));
	EXPECT(!ibv_get_async_event(device_context(), &event));
	ibv_ack_async_event(&event);
	if (event.event_type != type)
		fail("got '%s' instead of '%s'",
		     ibv_event_type_str(event.event_type),
		     ibv_event_type_str(type));
	return event;
}

void expect_qp_event(const struct ibv_qp *qp, enum ibv_event_type type)
{
	EXPECT(expect_async(type).element.qp == qp);
}

void expect_no_async(void)
{
	struct ibv_async_event event;

	if (!is_readable(device_context()->async_fd, QUIET_MS))
		return;
	EXPECT(!ibv_get_async_event(device_context(), &event));
	fail("'%s' came", ibv_event_type_str(event.event_type));
}

struct ibv_wc expect_send(struct rig *rig, size_t offset, size_t length)
{
	struct ibv_sge sge = sge_at(&rig->a, 0, length);
	struct ibv_send_wr wr = request(IBV_WR_SEND, &sge, &rig->b, 0);
	struct ibv_wc wc;

	post(&rig->a, &wr);
	wc = expect_completion(&rig->b, IBV_WC_SUCCESS);
	EXPECT_EQ(wc.byte_len, length);
	expect_completion(&rig->a, IBV_WC_SUCCESS);
	memcpy(rig->b.expected + offset, rig->a.memory, length);
	expect_memory(rig);
	return wc;
}

void expect_traffic(struct rig *rig)
{
	post_receive(&rig->b, sge_at(&rig->b, 0, 100), 0);
	expect_send(rig, 0, 100);
}

size_t find_doorbells(uint64_t **pages, size_t room)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	size_t count = 0;
	char line[512];

	while (count < room && fgets(line, sizeof(line), maps))
		if (strstr(line, "w-s ") && strstr(line, "uverbs"))
			pages[count++] = (void *)strtoul(line, NULL, 16);
	fclose(maps);
	return count;
}

void tear_down(struct end *end)
{
	if (end->qp)
		EXPECT_EQ(ibv_destroy_qp(end->qp), 0);
	if (end->mr) {
		EXPECT_EQ(ibv_dereg_mr(end->mr), 0);
		free(end->memory - PAGE);
		free(end->expected - PAGE);
	}
	if (end->cq)
		EXPECT_EQ(ibv_destroy_cq(end->cq), 0);
	if (end->channel)
		EXPECT_EQ(ibv_destroy_comp_channel(end->channel), 0);
	if (end->pd)
		EXPECT_EQ(ibv_dealloc_pd(end->pd), 0);
	if (end->id) {
		end->id->qp = NULL;
		EXPECT_EQ(rdma_destroy_id(end->id), 0);
	}
	*end = (struct end){ .events = end->events };
}

void rig_destroy(struct rig *rig)
{
	tear_down(&rig->a);
	tear_down(&rig->b);
	EXPECT_EQ(rdma_destroy_id(rig->listener), 0);
	rdma_destroy_event_channel(rig->a.events);
	rdma_destroy_event_channel(rig->b.events);
}

void expect_service(void)
{
	struct rig rig;

	rig_connect(&rig, PAGE);
	expect_traffic(&rig);
	rig_destroy(&rig);
}

struct ibv_device_attr device_limits(void)
{
	struct ibv_device_attr limits;

	EXPECT(!ibv_query_device(device_context(), &limits));
	return limits;
}

void need_atomics(void)
{
	if (device_limits().atomic_cap == IBV_ATOMIC_NONE)
		skip("the adapter has no atomics");
}
