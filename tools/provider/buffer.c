// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Getting and freeing the memory of queues. */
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

/**
 * tern_buffer_alloc() - Get zeroed memory for a queue.
 * @buffer: receives the memory
 * @pd: a domain, whose allocator is used if it has one, or NULL
 * @resource: the kind of queue
 * @rings_size: the size of the queue's rings
 *
 * A child of fork() does not inherit the memory. The memory is made of whole pages,
 * so that the child loses nothing else with it.
 *
 * Return: 0 or ENOMEM.
 */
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

/**
 * tern_buffer_free() - Free the memory of a queue that the adapter no longer uses.
 * @buffer: the buffer, which may have no memory
 */
void tern_buffer_free(struct tern_buffer *buffer)
{
	if (!buffer->rings)
		return;
	ibv_dofork_range(buffer->rings, buffer->size);
	put_memory(buffer);
	if (buffer->pd)
		to_pd(buffer->pd)->users--;
}

/**
 * tern_buffer_request() - Describe a buffer to the driver.
 * @buffer: the buffer
 *
 * Return: the driver data of the verb that creates or resizes its queue.
 */
struct tern_create_queue_req
tern_buffer_request(const struct tern_buffer *buffer)
{
	return (struct tern_create_queue_req){
		.records = (uintptr_t)buffer->records,
		.buffer = (uintptr_t)buffer->rings,
		.length = buffer->size,
	};
}
