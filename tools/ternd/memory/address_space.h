/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* One adapter's view of guest memory: bus addresses to host pointers. */
#ifndef TERND_MEMORY_ADDRESS_SPACE_H
#define TERND_MEMORY_ADDRESS_SPACE_H

#include "base/util.h"

/*
 * Behind an IOMMU each mapped page can be a window of its own, and a page can
 * be in several MRs. So the number of windows grows with the guest's memory.
 */
#define DMA_BASE_WINDOWS 65535
#define DMA_BYTES_PER_WINDOW 256
#define DMA_MAX_FILES 256

enum dma_access {
	DMA_READ = 1,
	DMA_WRITE = 2,
};

/**
 * struct dma_window - A range of bus addresses.
 * @start: Its first address.
 * @size: Its bytes.
 * @host: Where it is mapped in ternd.
 * @access: The bits of enum dma_access that it allows.
 * @file: The file that it is part of.
 */
struct dma_window {
	u64 start;
	u64 size;
	u8 *host;
	unsigned int access;
	struct dma_file *file;
};

/**
 * struct address_space - The guest memory that an adapter can reach.
 * @windows: A tsearch() tree of windows, which never overlap.
 * @window_count: The windows in that tree.
 * @file_bytes: The size of all of @files.
 * @file_count: The length of @files.
 * @files: The files in which the guest has its memory.
 * @recent: A copy of the window that was used last. It is empty unless
 *          @enabled.
 * @enabled: The adapter is a bus master.
 */
struct address_space {
	void *windows;
	u64 window_count;
	u64 file_bytes;
	unsigned int file_count;
	LIST_HEAD(, dma_file) files;
	struct dma_window recent;
	bool enabled;
};

/* These return 0 or a negative errno. With no @fd, the window is opaque. */
int dma_map(struct address_space *space, u64 start, u64 size,
	    unsigned int access, int fd, u64 offset);
int dma_unmap(struct address_space *space, u64 start, u64 size);
void dma_unmap_all(struct address_space *space);
void dma_enable(struct address_space *space, bool enabled);

bool dma_read(struct address_space *space, u64 addr, void *bytes, u64 size);
bool dma_find(struct address_space *space, u64 addr);

/*
 * Return the host address of @addr, or NULL, and shorten *@length to what is
 * contiguous there. The pointer must not be kept across an unmap.
 */
static inline u8 *dma_translate(struct address_space *space, u64 addr,
				u64 *length, enum dma_access access)
{
	const struct dma_window *window = &space->recent;

	if (addr - window->start >= window->size && !dma_find(space, addr))
		return NULL;
	if (!(window->access & access))
		return NULL;
	*length = MIN(*length, window->size - (addr - window->start));
	return window->host + (addr - window->start);
}

/* Return the host address of an object that must be in one piece, or NULL. */
static inline void *dma_object(struct address_space *space, u64 addr, u64 size,
			       enum dma_access access)
{
	u64 length = size;
	u8 *host = dma_translate(space, addr, &length, access);

	return length == size ? host : NULL;
}

#endif
