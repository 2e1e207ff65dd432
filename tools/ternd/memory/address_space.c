// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "memory/address_space.h"

/**
 * struct dma_file - A file of guest memory, which is mapped once for all its windows.
 * @link: Its place in the address space's list.
 * @identity: Tells whether another descriptor names the same file.
 * @writable: It is mapped for writing.
 * @users: The windows that lie in it.
 * @host: Where it is mapped.
 */
struct dma_file {
	LIST_ENTRY(dma_file) link;
	struct stat identity;
	bool writable;
	unsigned int users;
	u8 *host;
};

static int compare_windows(const void *left, const void *right)
{
	const struct dma_window *a = left, *b = right;

	if (a->start + (a->size - 1) < b->start)
		return -1;
	return a->start > b->start + (b->size - 1);
}

static struct dma_window *find_overlap(struct address_space *space, u64 start,
				       u64 size)
{
	struct dma_window key = { .start = start, .size = size };
	void *node = tfind(&key, &space->windows, compare_windows);

	return node ? *(struct dma_window **)node : NULL;
}

static struct dma_file *map_file(struct address_space *space, int fd,
				 const struct stat *identity, bool writable)
{
	struct dma_file *file;

	LIST_FOREACH(file, &space->files, link)
		if (file->identity.st_dev == identity->st_dev &&
		    file->identity.st_ino == identity->st_ino &&
		    file->identity.st_size == identity->st_size &&
		    file->writable >= writable)
			return file;

	if (space->file_count == DMA_MAX_FILES)
		return NULL;
	file = calloc(1, sizeof(*file));
	if (!file)
		return NULL;
	file->host = mmap(NULL, identity->st_size,
			  PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED,
			  fd, 0);
	if (file->host == MAP_FAILED) {
		free(file);
		return NULL;
	}
	file->identity = *identity;
	file->writable = writable;
	LIST_INSERT_HEAD(&space->files, file, link);
	space->file_count++;
	space->file_bytes += identity->st_size;
	return file;
}

static int attach_file(struct address_space *space, struct dma_window *window,
		       unsigned int access, int fd, u64 offset)
{
	struct stat identity;

	if (fstat(fd, &identity))
		return -errno;
	if (offset > (u64)identity.st_size ||
	    window->size > identity.st_size - offset)
		return -EINVAL;
	window->file = map_file(space, fd, &identity, access & DMA_WRITE);
	if (!window->file)
		return -ENOMEM;
	window->file->users++;
	window->host = window->file->host + offset;
	window->access = access;
	return 0;
}

static void remove_window(struct address_space *space,
			  struct dma_window *window)
{
	struct dma_file *file = window->file;

	tdelete(window, &space->windows, compare_windows);
	space->window_count--;
	space->recent.size = 0;
	free(window);
	if (!file || --file->users)
		return;
	munmap(file->host, file->identity.st_size);
	LIST_REMOVE(file, link);
	space->file_count--;
	space->file_bytes -= file->identity.st_size;
	free(file);
}

int dma_map(struct address_space *space, u64 start, u64 size,
	    unsigned int access, int fd, u64 offset)
{
	struct dma_window *window;
	int err;

	if (!size || start + (size - 1) < start)
		return -EINVAL;
	if (find_overlap(space, start, size))
		return -EEXIST;
	if (space->window_count >=
	    DMA_BASE_WINDOWS + space->file_bytes / DMA_BYTES_PER_WINDOW)
		return -ENOSPC;
	window = calloc(1, sizeof(*window));
	if (!window)
		return -ENOMEM;
	window->start = start;
	window->size = size;
	if (!tsearch(window, &space->windows, compare_windows)) {
		free(window);
		return -ENOMEM;
	}
	space->window_count++;

	err = fd < 0 ? 0 : attach_file(space, window, access, fd, offset);
	if (err)
		remove_window(space, window);
	return err;
}

int dma_unmap(struct address_space *space, u64 start, u64 size)
{
	struct dma_window *window = find_overlap(space, start, 1);

	if (!window || window->start != start || window->size != size)
		return -ENOENT;
	remove_window(space, window);
	return 0;
}

void dma_unmap_all(struct address_space *space)
{
	/* A node of the tree starts with the pointer to its item. */
	while (space->windows)
		remove_window(space, *(struct dma_window **)space->windows);
}

void dma_enable(struct address_space *space, bool enabled)
{
	space->enabled = enabled;
	space->recent.size = 0;
}

bool dma_find(struct address_space *space, u64 addr)
{
	struct dma_window *window = find_overlap(space, addr, 1);

	if (!window || !space->enabled)
		return false;
	space->recent = *window;
	return true;
}

bool dma_read(struct address_space *space, u64 addr, void *bytes, u64 size)
{
	for (u64 done = 0, length; done < size; done += length) {
		const u8 *piece;

		length = size - done;
		piece = dma_translate(space, addr + done, &length, DMA_READ);
		if (!piece)
			return false;
		memcpy((u8 *)bytes + done, piece, length);
	}
	return true;
}
