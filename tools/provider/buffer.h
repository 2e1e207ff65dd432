/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The memory of a queue: its rings, and after them its doorbell records. */
#ifndef TERN_PROVIDER_BUFFER_H
#define TERN_PROVIDER_BUFFER_H

#include "provider.h"

/* The low half of the resource type that a parent domain's allocator gets. */
enum tern_resource {
	TERN_RESOURCE_CQ = 1,
	TERN_RESOURCE_QP,
	TERN_RESOURCE_SRQ,
};

/**
 * struct tern_buffer - The memory of a CQ, QP or SRQ.
 * @rings: the start of the memory, or NULL if there is none
 * @records: two doorbell records, in a cache line of their own
 * @size: the size of all of the memory
 * @pd: the domain of the queue, or NULL
 * @resource: the kind of queue
 * @custom: whether the memory is from the allocator of that domain
 */
struct tern_buffer {
	u8 *rings;
	__le64 *records;
	size_t size;
	struct ibv_pd *pd;
	enum tern_resource resource;
	bool custom;
};

static inline size_t tern_align(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

int tern_buffer_alloc(struct tern_buffer *buffer, struct ibv_pd *pd,
		      enum tern_resource resource, size_t rings_size);
void tern_buffer_free(struct tern_buffer *buffer);
struct tern_create_queue_req
tern_buffer_request(const struct tern_buffer *buffer);

#endif
