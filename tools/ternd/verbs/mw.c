// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/engine.h"
#include "verbs/mw.h"
#include "verbs/qp.h"

#define WINDOW_WRITES (TERN_ACCESS_REMOTE_WRITE | TERN_ACCESS_ATOMIC)
#define WINDOW_RIGHTS (WINDOW_WRITES | TERN_ACCESS_REMOTE_READ)

static enum violation find_region(const struct qp *qp,
				  const union tern_sqe *sqe, struct mr **region)
{
	u32 key = le32toh(sqe->bind.mr_key);
	u16 needed = TERN_ACCESS_BIND;
	const struct mr *checked;
	enum violation violation;

	if (le32toh(sqe->bind.flags) & WINDOW_WRITES)
		needed |= TERN_ACCESS_LOCAL_WRITE;
	violation = mr_check((struct accessor){ qp, qp->pd }, key,
			     le64toh(sqe->bind.start),
			     le64toh(sqe->bind.length), needed, &checked);
	if (violation)
		return violation;
	*region = mr_find(qp->engine, key);
	return checked->type == TERN_MR_NORMAL ? VIOLATION_NONE : VIOLATION_KEY;
}

/* Type 1 is bound over its old state, and unbound by a length of 0. */
enum violation mw_bind(const struct qp *qp, const union tern_sqe *sqe)
{
	u32 key = le32toh(sqe->bind.key), flags = le32toh(sqe->bind.flags);
	struct mr *window = mr_find(qp->engine, key), *region = NULL;
	bool type_2 = flags & TERN_BIND_TYPE_2;
	enum violation violation = VIOLATION_NONE;

	if (!window || window->type != TERN_MR_WINDOW ||
	    window->type_2 != type_2 || (type_2 && window->valid))
		return VIOLATION_KEY;
	if (window->pd != qp->pd)
		return VIOLATION_PD;
	if (type_2 ? !sqe->bind.length : flags & TERN_BIND_ZERO_BASED)
		return VIOLATION_BOUNDS;
	if (sqe->bind.length)
		violation = find_region(qp, sqe, &region);
	if (violation)
		return violation;

	mr_disable(window);
	window->key = key;
	if (!region)
		return VIOLATION_NONE;
	region->windows++;
	window->valid = true;
	window->region = region;
	window->region_start = le64toh(sqe->bind.start);
	window->start = flags & TERN_BIND_ZERO_BASED ? 0 : window->region_start;
	window->length = le64toh(sqe->bind.length);
	window->access = flags & WINDOW_RIGHTS;
	window->connection = qp->connection;
	return VIOLATION_NONE;
}
