// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <sys/mman.h>
#include <unistd.h>

#include "memory/one_window.h"

struct address_space guest_space;

int open_space(void **state)
{
	int fd = memfd_create("guest", 0);

	guest_space = (struct address_space){};
	assert_int_equal(ftruncate(fd, SPACE_SIZE), 0);
	assert_int_equal(dma_map(&guest_space, SPACE_BASE, SPACE_SIZE,
				 DMA_READ | DMA_WRITE, fd, 0),
			 0);
	dma_enable(&guest_space, true);
	return close(fd);
}

int close_space(void **state)
{
	dma_unmap_all(&guest_space);
	return 0;
}

void *space_at(u64 addr)
{
	void *host = dma_object(&guest_space, addr, 1, DMA_WRITE);

	assert_non_null(host);
	return host;
}
