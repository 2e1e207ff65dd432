/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A connection between the two ends of rdma_bench. */
#ifndef BENCH_CONNECTION_H
#define BENCH_CONNECTION_H

#include <rdma/rdma_verbs.h>
#include <stdbool.h>

#include "common.h"

#define QUEUE_DEPTH 128

/**
 * struct connection - One end of a connection.
 * @id: the rdma_cm id, with its QP and CQs
 * @mr: the memory that this end offers to the peer
 * @messages: two slots for incoming messages, and one for an outgoing message
 * @exchanges: counts the calls of exchange()
 * @remote: the memory that the peer offers
 * @remote.addr: its address
 * @remote.key: its remote key
 */
struct connection {
	struct rdma_cm_id *id;
	struct ibv_mr *mr;
	struct ibv_mr *messages;
	unsigned int exchanges;
	struct {
		uint64_t addr;
		uint32_t key;
	} remote;
};

extern bool is_server;

void connections_start(const char *address);
/* Connect with the smallest queues, and register no memory. */
struct rdma_cm_id *connect_bare(void);
/* Each end offers @size bytes. */
struct connection connect_with_memory(size_t size);
/* Replace @bytes with the peer's bytes. This also synchronises the two ends. */
void exchange(struct connection *connection, void *bytes, size_t size);
void post_rdma(struct connection *connection, enum ibv_wr_opcode opcode,
	       uint32_t length, bool signalled);
/* Returns whether a request has completed. */
bool has_completed(struct connection *connection);

#endif
