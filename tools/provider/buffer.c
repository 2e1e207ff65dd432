// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <sys/mman.h>
#include <unistd.h>

#include "buffer.h"
#include "domain.h"

#define CACHE_LINE 64

static u64 resource_type(const struct tern_buffer *buffer)
{
	return (u64)RDMA_DRIVER_ERDMA << 32 | buffer->resource;
}

static void *get_memory(struct tern_buffer *buffer)
{
	const struct tern_pd *pd = buffer->pd ? to_pd(buffer->pd) : NULL;
	void *memory;

	if (pd && pd->parent.alloc) {
		memory = pd->parent.alloc(buffer->pd, pd->parent.pd_context,
					  buffer->size, getpagesize(),
					  resource_type(buffer));
		buffer->custom = (intptr_t)memory !=
				 (intptr_t)IBV_ALLOCATOR_USE_DEFAULT;
		if (buffer->custom)
			return memory ? memset(memory, 0, buffer->size) : NULL;
	}
	memory = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return memory == MAP_FAILED ? NULL : memory;
}

static void put_memory(const struct tern_buffer *buffer)
{
	const struct ibv_parent_domain_init_attr *parent;

	if (!buffer->custom) {
		munmap(buffer->rings, buffer->size);
		return;
	}
	parent = &to_pd(buffer->pd)->parent;
	parent->free(buffer->pd, parent->pd_context, buffer->rings,
		     resource_type(buffer));
}

/* Whole pages, so that a fork takes nothing else from the child. */
int tern_buffer_alloc(struct tern_buffer *buffer, struct ibv_pd *pd,
		      enum tern_resource resource, size_t rings_size)
{
	size_t records = tern_align(rings_size, CACHE_LINE);

	*buffer = (struct tern_buffer){
		.size = tern_align(records + CACHE_LINE, getpagesize()),
		.pd = pd,
		.resource = resource,
	};
	buffer->rings = get_memory(buffer);
	if (!buffer->rings)
		return ENOMEM;
	if (ibv_dontfork_range(buffer->rings, buffer->size)) {
		put_memory(buffer);
		return ENOMEM;
	}
	buffer->records = (__le64 *)(buffer->rings + records);
	if (pd)
		to_pd(pd)->users++;
	return 0;
}

void tern_buffer_free(struct tern_buffer *buffer)
{
	if (!buffer->rings)
		return;
	ibv_dofork_range(buffer->rings, buffer->size);
	put_memory(buffer);
	if (buffer->pd)
		to_pd(buffer->pd)->users--;
}

struct tern_create_queue_req
tern_buffer_request(const struct tern_buffer *buffer)
{
	return (struct tern_create_queue_req){
		.records = (uintptr_t)buffer->records,
		.buffer = (uintptr_t)buffer->rings,
		.length = buffer->size,
	};
}
