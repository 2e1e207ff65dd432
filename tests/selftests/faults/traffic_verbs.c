// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The client writes a pattern and says so. The server checks it, replaces it
 * and answers. The client reads and checks that. Each connection has its own
 * process, which ends at the first error or when the other end is silent.
 */
#include <rdma/rdma_verbs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"
#include "traffic.h"

#define PORT "18540"
#define WORDS 4096
#define SILENCE_SECONDS 8
#define RETRY_US 500000

static struct {
	struct note {
		uint64_t seed, count;
	} sent, received;
	uint64_t words[WORDS];
} memory;

struct offer {
	uint64_t addr;
	uint32_t key;
};

static struct ibv_mr *mr;

static struct rdma_cm_id *make_endpoint(const char *address, int flags)
{
	const struct rdma_addrinfo hints = { .ai_flags = flags |
							 RAI_NUMERICHOST,
					     .ai_port_space = RDMA_PS_TCP };
	struct ibv_qp_init_attr attr = { .cap = { 4, 1, 1, 1 },
					 .qp_type = IBV_QPT_RC };
	struct rdma_addrinfo *info;
	struct rdma_cm_id *id;

	EXPECT(freopen("/dev/null", "w", stdout));
	EXPECT(!rdma_getaddrinfo(address, PORT, &hints, &info));
	EXPECT(!rdma_create_ep(&id, info, NULL, &attr));
	return id;
}

static void post_receive(struct rdma_cm_id *id)
{
	EXPECT(!rdma_post_recv(id, NULL, &memory.received,
			       sizeof(memory.received), mr));
}

static struct rdma_conn_param prepare(struct rdma_cm_id *id)
{
	alarm(SILENCE_SECONDS);
	mr = ibv_reg_mr(id->pd, &memory, sizeof(memory),
			IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ |
				IBV_ACCESS_REMOTE_WRITE);
	EXPECT(mr);
	post_receive(id);
	return (struct rdma_conn_param){ .responder_resources = 1,
					 .initiator_depth = 1,
					 .retry_count = 7,
					 .rnr_retry_count = 7 };
}

static void await_send(struct rdma_cm_id *id)
{
	struct ibv_wc wc;

	EXPECT(rdma_get_send_comp(id, &wc) == 1 && !wc.status);
}

static void send_note(struct rdma_cm_id *id, struct note note)
{
	memory.sent = note;
	EXPECT(!rdma_post_send(id, NULL, &memory.sent, sizeof(note), mr,
			       IBV_SEND_SIGNALED));
	await_send(id);
}

static struct note await_note(struct rdma_cm_id *id)
{
	struct ibv_wc wc;
	struct note note;

	alarm(SILENCE_SECONDS);
	EXPECT(rdma_get_recv_comp(id, &wc) == 1 && !wc.status);
	note = memory.received;
	post_receive(id);
	return note;
}

static void serve_connection(const void *unused)
{
	struct rdma_cm_id *id,
		*listener = make_endpoint("0.0.0.0", RAI_PASSIVE);
	struct rdma_conn_param param;
	struct offer offer;

	EXPECT(!rdma_listen(listener, 1) && !rdma_get_request(listener, &id));
	param = prepare(id);
	offer = (struct offer){ (uintptr_t)memory.words, mr->rkey };
	param.private_data = &offer;
	param.private_data_len = sizeof(offer);
	EXPECT(!rdma_accept(id, &param));
	rdma_destroy_ep(listener);
	for (struct note note; !counts->stopping; send_note(id, note)) {
		note = await_note(id);
		verify_pattern(memory.words, note.count, note.seed);
		fill_pattern(memory.words, note.count, ++note.seed);
	}
}

static void use_connection(const void *address)
{
	struct rdma_cm_id *id = make_endpoint(address, 0);
	struct rdma_conn_param param = prepare(id);
	struct offer offer;

	EXPECT(!rdma_connect(id, &param));
	memcpy(&offer, id->event->param.conn.private_data, sizeof(offer));
	while (!counts->stopping) {
		struct note note = { random(), 1 + random() % WORDS };
		size_t size = note.count * sizeof(*memory.words);

		fill_pattern(memory.words, note.count, note.seed);
		EXPECT(!rdma_post_write(id, NULL, memory.words, size, mr, 0,
					offer.addr, offer.key));
		send_note(id, note);
		await_note(id);
		EXPECT(!rdma_post_read(id, NULL, memory.words, size, mr,
				       IBV_SEND_SIGNALED, offer.addr,
				       offer.key));
		await_send(id);
		verify_pattern(memory.words, note.count, note.seed + 1);
		counts->messages++;
		usleep(TRAFFIC_PAUSE_US);
	}
}

static void repeat(void (*connection)(const void *), const void *data)
{
	alarm(0);
	while (!counts->stopping) {
		pid_t child = spawn(connection, data);

		do
			usleep(RETRY_US);
		while (!counts->stopping && !waitpid(child, NULL, WNOHANG));
		if (counts->stopping && !waitpid(child, NULL, WNOHANG)) {
			kill(child, SIGKILL);
			waitpid(child, NULL, 0);
		}
	}
}

void serve_messages(const void *unused)
{
	repeat(serve_connection, NULL);
}

void send_messages(const void *address)
{
	repeat(use_connection, address);
}
