// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * This program is one end of mtus.sh. It exchanges verified messages around
 * each path MTU with any RoCE peer. Its arguments are DEVICE GID_INDEX PORT
 * [SERVER].
 */
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rig.h"

#define AREA (4 * PAGE)
#define ADDS 40

/* Both ends are little-endian. */
struct address {
	union ibv_gid gid;
	uint64_t memory;
	uint32_t qpn, rkey;
};

/* Each end's memory has these parts. */
enum {
	OUTBOX = 0,
	INBOX = AREA,
	WINDOW = 2 * AREA,
	SUM = 3 * AREA
};

static struct end end;
static struct address peer;
static int link_fd, gid_index;

static void open_link(const char *server, const char *port)
{
	struct addrinfo *found, hints = { AI_PASSIVE, AF_INET, SOCK_STREAM };
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	EXPECT(!getaddrinfo(server, port, &hints, &found));
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	setsockopt(fd, SOL_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	if (server) {
		EXPECT(!connect(fd, found->ai_addr, found->ai_addrlen));
		link_fd = fd;
	} else {
		EXPECT(!bind(fd, found->ai_addr, found->ai_addrlen) &&
		       !listen(fd, 1));
		link_fd = accept(fd, NULL, NULL);
	}
}

/* This also waits for the peer. */
static void swap_addresses(void)
{
	struct address own = {
		{}, (uintptr_t)end.memory, end.qp->qp_num, end.mr->rkey
	};

	EXPECT(!ibv_query_gid(end.pd->context, 1, gid_index, &own.gid));
	EXPECT_EQ(write(link_fd, &own, sizeof(own)), sizeof(own));
	EXPECT_EQ(recv(link_fd, &peer, sizeof(peer), MSG_WAITALL),
		  sizeof(peer));
}

static void connect_at(enum ibv_mtu mtu)
{
	struct ibv_qp_init_attr init = {
		.send_cq = end.cq,
		.recv_cq = end.cq,
		.cap = { DEPTH, DEPTH, 1, 1 },
		.qp_type = IBV_QPT_RC,
	};
	/* The PSNs wrap on the way. */
	struct ibv_qp_attr attr = {
		.port_num = 1,
		.qp_access_flags = ALL_ACCESS,
		.path_mtu = mtu,
		.rq_psn = 0xfffff0,
		.sq_psn = 0xfffff0,
		.max_dest_rd_atomic = 4,
		.max_rd_atomic = 4,
		.min_rnr_timer = 14,
		.timeout = 14,
		.retry_cnt = 7,
		.rnr_retry = 7,
		.ah_attr = { .is_global = true, .port_num = 1 },
	};

	end.qp = ibv_create_qp(end.pd, &init);
	EXPECT(end.qp);
	swap_addresses();
	attr.dest_qp_num = peer.qpn;
	attr.ah_attr.grh = (struct ibv_global_route){ .dgid = peer.gid,
						      .sgid_index = gid_index,
						      .hop_limit = 64 };
	connect_by_hand(end.qp, attr);
	swap_addresses();
}

static void fill(size_t offset, size_t size, unsigned int mark)
{
	for (size_t i = 0; i < size; i++)
		end.expected[offset + i] = i * 7 + i / 251 + mark;
}

/* The byte after the message must not have changed. */
static void verify(size_t offset, size_t size, unsigned int mark)
{
	fill(offset, size, mark);
	EXPECT(!memcmp(end.memory + offset, end.expected + offset, size + 1));
}

static void post_to_peer(enum ibv_wr_opcode opcode, size_t offset, size_t size)
{
	struct ibv_sge sge = sge_at(&end, offset, size);
	/* The stock provider crashes on a read that has no SGE. */
	bool has_sge = size || opcode == IBV_WR_RDMA_READ;
	struct ibv_send_wr wr = request(opcode, has_sge ? &sge : NULL, &end, 0);

	if (opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr.wr.atomic.remote_addr = peer.memory + SUM;
		wr.wr.atomic.rkey = peer.rkey;
		wr.wr.atomic.compare_add = 1;
	} else {
		wr.wr.rdma.remote_addr = peer.memory + WINDOW;
		wr.wr.rdma.rkey = peer.rkey;
	}
	post(&end, &wr);
}

static void expect_with_size(int count, size_t size)
{
	while (count--) {
		struct ibv_wc wc = expect_completion(&end, IBV_WC_SUCCESS);

		if (wc.opcode & IBV_WC_RECV)
			EXPECT_EQ(wc.byte_len, size);
	}
}

/* Both ends do the same at once: write, send, and read the write back. */
static void exchange(size_t size, unsigned int mark)
{
	fill(OUTBOX, size, mark);
	memcpy(end.memory + OUTBOX, end.expected + OUTBOX, size);
	post_receive(&end, sge_at(&end, INBOX, 0), 0);
	post_receive(&end, sge_at(&end, INBOX, AREA), 0);
	post_to_peer(IBV_WR_RDMA_WRITE_WITH_IMM, OUTBOX, size);
	post_to_peer(IBV_WR_SEND, OUTBOX, size);
	expect_with_size(4, size);
	verify(WINDOW, size, mark);
	verify(INBOX, size, mark);

	memset(end.memory + INBOX, 0, size);
	post_to_peer(IBV_WR_RDMA_READ, INBOX, size);
	expect_with_size(1, 0);
	verify(INBOX, size, mark);
	/* An empty send says that the window may be written again. */
	post_receive(&end, sge_at(&end, INBOX, 0), 0);
	post_to_peer(IBV_WR_SEND, OUTBOX, 0);
	expect_with_size(2, 0);
}

static void add_many(uint64_t before)
{
	const size_t results = SUM + 8;

	for (uint64_t i = 0; i < ADDS + DEPTH; i++) {
		size_t offset = results + i % DEPTH * 8;

		if (i >= DEPTH) {
			expect_completion(&end, IBV_WC_SUCCESS);
			EXPECT_EQ(*(uint64_t *)(end.memory + offset),
				  before + i - DEPTH);
		}
		if (i < ADDS)
			post_to_peer(IBV_WR_ATOMIC_FETCH_AND_ADD, offset, 8);
	}
	swap_addresses();
	EXPECT_EQ(*(uint64_t *)(end.memory + SUM), before + ADDS);
}

static enum ibv_mtu open_device(const char *name)
{
	struct ibv_device **device = ibv_get_device_list(NULL);
	struct ibv_context *context;
	struct ibv_port_attr port;

	while (device && *device && strcmp((*device)->name, name) != 0)
		device++;
	EXPECT(device && *device);
	context = ibv_open_device(*device);
	EXPECT(context && !ibv_query_port(context, 1, &port));
	end.pd = ibv_alloc_pd(context);
	end.cq = ibv_create_cq(context, 2 * DEPTH, NULL, NULL, 0);
	EXPECT(end.pd && end.cq);
	give_memory(&end, 4 * AREA);
	memset(end.memory + SUM, 0, 8);
	return port.active_mtu;
}

int main(int argc, char **argv)
{
	enum ibv_mtu largest;
	unsigned int mark = 0;

	EXPECT(argc >= 4);
	largest = open_device(argv[1]);
	gid_index = atoi(argv[2]);
	open_link(argv[4], argv[3]);
	for (enum ibv_mtu code = IBV_MTU_256; code <= largest; code++) {
		size_t mtu = 128 << code;
		const size_t sizes[] = { 0,	  1,	   mtu - 1,    mtu,
					 mtu + 1, 2 * mtu, 3 * mtu + 2 };

		connect_at(code);
		for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
			printf("MTU %zu, %zu bytes\n", mtu, sizes[i]);
			exchange(sizes[i], ++mark);
		}
		add_many((code - IBV_MTU_256) * ADDS);
	}
	return 0;
}
