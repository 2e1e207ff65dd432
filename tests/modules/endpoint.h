/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* A reliable message endpoint on the kernel's verbs, connected by hand. */
#ifndef ENDPOINT_H
#define ENDPOINT_H

#include <rdma/ib_verbs.h>

struct endpoint;

/*
 * The endpoint borrows a buffer, and hands it back exactly once by calling
 * @done, in process context. A status of 0 means sent, or received with
 * @length set; -ECANCELED means that the endpoint has closed or failed.
 */
struct endpoint_buffer {
	void *data; /* from kmalloc() */
	u32 length;
	void (*done)(struct endpoint_buffer *buffer, int status);

	/* Private to the endpoint */
	struct list_head link;
	enum dma_data_direction direction;
	u64 dma;
};

/* What two endpoints must tell each other, by some other means. */
struct endpoint_address {
	union ib_gid gid;
	u32 qpn;
	u32 psn;
	u8 mac[ETH_ALEN];
};

struct endpoint_ops {
	/* Lend a buffer for one message to come. Returning NULL is allowed. */
	struct endpoint_buffer *(*get_receive_buffer)(void *context);
};

struct endpoint *endpoint_create(struct ib_device *device, u8 gid_index,
				 u32 psn, const struct endpoint_ops *ops,
				 void *context,
				 struct endpoint_address *address);
int endpoint_connect(struct endpoint *ep, const struct endpoint_address *peer);
int endpoint_send(struct endpoint *ep, struct endpoint_buffer *buffer);
void endpoint_destroy(struct endpoint *ep);

#endif
