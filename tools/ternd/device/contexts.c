// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>
#include <tern/cmd.h>

#include "device/contexts.h"
#include "device/pci.h"

#define MAX_PAGE_SHIFT 16

static u64 first_page_of(const struct contexts *contexts, u32 context)
{
	return (CONTEXT_SPACE >> contexts->page_shift) +
	       context * PAGES_PER_CONTEXT;
}

void contexts_reset(struct contexts *contexts)
{
	*contexts = (struct contexts){ .page_shift = TERN_PAGE_SHIFT };
}

bool contexts_set_page_shift(struct contexts *contexts, u8 shift)
{
	if (shift < TERN_PAGE_SHIFT || shift > MAX_PAGE_SHIFT ||
	    memchr(contexts->in_use, true, MAX_CONTEXTS))
		return false;
	contexts->page_shift = shift;
	return true;
}

u64 context_alloc(struct contexts *contexts)
{
	bool *unused = memchr(contexts->in_use, false, MAX_CONTEXTS);
	u64 first;

	if (!unused)
		return 0;
	first = first_page_of(contexts, unused - contexts->in_use);
	if (first + PAGES_PER_CONTEXT > PCI_REGS_SIZE >> contexts->page_shift)
		return 0;
	*unused = true;
	return first;
}

bool context_free(struct contexts *contexts, u64 first_page)
{
	u32 context = context_of(contexts, first_page, PAGE_NAMED_SQ);

	if (context == CONTEXT_NONE)
		return false;
	contexts->in_use[context] = false;
	return true;
}

enum context_page context_page_role(const struct contexts *contexts, u64 page)
{
	return (page - first_page_of(contexts, 0)) % PAGES_PER_CONTEXT;
}

u32 context_of(const struct contexts *contexts, u64 page,
	       enum context_page role)
{
	u64 context = (page - first_page_of(contexts, 0)) / PAGES_PER_CONTEXT;

	if (context >= MAX_CONTEXTS || !contexts->in_use[context] ||
	    page != first_page_of(contexts, context) + role)
		return CONTEXT_NONE;
	return context;
}
