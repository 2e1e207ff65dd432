/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* User contexts, each of which owns three doorbell pages. */
#ifndef TERND_DEVICE_CONTEXTS_H
#define TERND_DEVICE_CONTEXTS_H

#include "base/util.h"

#define MAX_CONTEXTS 4096
/* Their pages lie above the kernel's SQ page, whatever the page size is. */
#define CONTEXT_SPACE (8U << 20)

/* These two stand where the number of a context could. */
#define CONTEXT_KERNEL (~0U - 1) /* It owns the fixed doorbell space. */
#define CONTEXT_NONE (~0U)

/* The pages of a context, by the role in which commands name them. */
enum context_page {
	PAGE_NAMED_SQ,
	PAGE_NAMED_RQ,
	PAGE_NAMED_CQ,
	PAGES_PER_CONTEXT
};

/**
 * struct contexts - The contexts of one adapter.
 * @page_shift: The guest's page size, in which doorbell pages are counted.
 * @in_use: Which contexts exist.
 */
struct contexts {
	u8 page_shift;
	bool in_use[MAX_CONTEXTS];
};

void contexts_reset(struct contexts *contexts);
/* Return false for a wrong size, or if a context exists. */
bool contexts_set_page_shift(struct contexts *contexts, u8 shift);
/* Return the first page of a new context, or 0 if there is no room. */
u64 context_alloc(struct contexts *contexts);
bool context_free(struct contexts *contexts, u64 first_page);

enum context_page context_page_role(const struct contexts *contexts, u64 page);
/* Return the context that has @page in this @role, or CONTEXT_NONE. */
u32 context_of(const struct contexts *contexts, u64 page,
	       enum context_page role);

#endif
