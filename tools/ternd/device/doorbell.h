/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Doorbells, and the pages that tell whose they are. */
#ifndef TERND_DEVICE_DOORBELL_H
#define TERND_DEVICE_DOORBELL_H

#include "device/command.h"

/* A context is the owner of three pages; other numbers index them. */
#define CONTEXT_KERNEL (~0U - 1) /* the fixed doorbell space */
#define CONTEXT_NONE (~0U)

/* The pages of a context, by the role in which commands name them. */
enum context_page {
	PAGE_NAMED_SQ,
	PAGE_NAMED_RQ,
	PAGE_NAMED_CQ,
	PAGES_PER_CONTEXT
};

command_fn doorbell_configure, doorbell_alloc, doorbell_free;
u32 doorbell_context(const struct adapter *adapter, u64 page,
		     enum context_page role);
void doorbell_ring(struct adapter *adapter, u64 offset, u64 value);

#endif
