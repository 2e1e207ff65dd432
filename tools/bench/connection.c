// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "connection.h"

#define PORT "18530"
#define MESSAGE_SIZE (1UL << 17)

bool is_server;

static struct rdma_addrinfo *server;
static struct rdma_cm_id *listener;

void connections_start(const char *address)
{
	const struct rdma_addrinfo hints = { .ai_flags = is_server ?
								 RAI_PASSIVE :
								 0,
					     .ai_port_space = RDMA_PS_TCP };

	MUST(!rdma_getaddrinfo(address, PORT, &hints, &server));
	if (is_server)
		MUST(!rdma_create_ep(&listener, server, NULL, NULL) &&
		     !rdma_listen(listener, 0));
}

static struct rdma_cm_id *prepare(uint32_t depth)
{
	struct ibv_qp_init_attr attr = { .cap = { depth, 2, 1, 1 },
					 .qp_type = IBV_QPT_RC };
	struct rdma_cm_id *id;

	MUST(!(is_server ? rdma_get_request(listener, &id) :
			   rdma_create_ep(&id, server, NULL, NULL)));
	MUST(!rdma_create_qp(id, NULL, &attr));
	return id;
}

static struct rdma_cm_id *establish(struct rdma_cm_id *id)
{
	struct rdma_conn_param param = { .responder_resources = 1,
					 .initiator_depth = 1,
					 .retry_count = 7,
					 .rnr_retry_count = 7 };

	MUST(!(is_server ? rdma_accept : rdma_connect)(id, &param));
	return id;
}

struct rdma_cm_id *connect_bare(void)
{
	return establish(prepare(1));
}

static char *message_slot(const struct connection *connection,
			  unsigned int slot)
{
	return (char *)connection->messages->addr + slot * MESSAGE_SIZE;
}

/* iWARP needs a receive in good time, and the peer can be one message ahead. */
static void post_message_receive(struct connection *connection,
				 unsigned int slot)
{
	MUST(!rdma_post_recv(connection->id, NULL,
			     message_slot(connection, slot), MESSAGE_SIZE,
			     connection->messages));
}

struct connection connect_with_memory(size_t size)
{
	struct connection connection = { prepare(QUEUE_DEPTH) };

	connection.messages = rdma_reg_msgs(connection.id,
					    touched_memory(3 * MESSAGE_SIZE),
					    3 * MESSAGE_SIZE);
	MUST(connection.messages);
	post_message_receive(&connection, 0);
	post_message_receive(&connection, 1);
	establish(connection.id);
	connection.mr =
		ibv_reg_mr(connection.id->pd, touched_memory(size), size,
			   IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ |
				   IBV_ACCESS_REMOTE_WRITE);
	MUST(connection.mr);
	connection.remote.addr = (uintptr_t)connection.mr->addr;
	connection.remote.key = connection.mr->rkey;
	exchange(&connection, &connection.remote, sizeof(connection.remote));
	return connection;
}

/* The waits sleep, so that an end with nothing to do leaves its core free. */
void exchange(struct connection *connection, void *bytes, size_t size)
{
	struct rdma_cm_id *id = connection->id;
	unsigned int slot = connection->exchanges++ % 2;
	struct ibv_wc sent, received;

	MUST(size <= MESSAGE_SIZE);
	MUST(!rdma_post_send(id, NULL,
			     memcpy(message_slot(connection, 2), bytes, size),
			     size, connection->messages, IBV_SEND_SIGNALED));
	MUST(rdma_get_send_comp(id, &sent) == 1 && !sent.status);
	MUST(rdma_get_recv_comp(id, &received) == 1 && !received.status);
	memcpy(bytes, message_slot(connection, slot), size);
	post_message_receive(connection, slot);
}

void post_rdma(struct connection *connection, enum ibv_wr_opcode opcode,
	       uint32_t length, bool signalled)
{
	struct ibv_sge sge = { (uintptr_t)connection->mr->addr, length,
			       connection->mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = opcode,
		.send_flags = signalled ? IBV_SEND_SIGNALED : 0,
		.wr.rdma = { connection->remote.addr, connection->remote.key },
	};

	MUST(!ibv_post_send(connection->id->qp, &wr, &bad));
}

bool has_completed(struct connection *connection)
{
	struct ibv_wc wc;
	int count = ibv_poll_cq(connection->id->send_cq, 1, &wc);

	MUST(!count || (count == 1 && !wc.status));
	return count;
}
