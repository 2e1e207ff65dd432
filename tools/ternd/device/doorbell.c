// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <string.h>

#include "device/adapter.h"
#include "device/doorbell.h"
#include "verbs/qp.h"
#include "verbs/srq.h"

/* Above the kernel's SQ page, which mainline makes page 95 of any size. */
#define CONTEXT_SPACE (8U << 20)
#define KERNEL_SQ_PAGE 95
#define MAX_PAGE_SHIFT 16

static u64 page_of(const struct adapter *adapter, u32 context,
		   enum context_page role)
{
	return (CONTEXT_SPACE >> adapter->page_shift) +
	       context * PAGES_PER_CONTEXT + role;
}

u32 doorbell_context(const struct adapter *adapter, u64 page,
		     enum context_page role)
{
	u64 context = (page - page_of(adapter, 0, 0)) / PAGES_PER_CONTEXT;

	if (context >= ADAPTER_CONTEXTS ||
	    !adapter->objects->contexts[context] ||
	    page != page_of(adapter, context, role))
		return CONTEXT_NONE;
	return context;
}

enum tern_cmd_status doorbell_configure(struct adapter *adapter,
					struct command *command)
{
	u32 word = le32toh(command->request.word);
	u8 shift = FIELD_GET(TERN_CONFIGURE_PAGE_SHIFT, word);

	if (!(word & TERN_CONFIGURE_PAGE_VALID))
		return TERN_CMD_OK;
	if (shift < TERN_PAGE_SHIFT || shift > MAX_PAGE_SHIFT ||
	    memchr(adapter->objects->contexts, true, ADAPTER_CONTEXTS))
		return TERN_CMD_INVALID;
	adapter->page_shift = shift;
	return TERN_CMD_OK;
}

enum tern_cmd_status doorbell_alloc(struct adapter *adapter,
				    struct command *command)
{
	bool *contexts = adapter->objects->contexts;
	bool *unused = memchr(contexts, false, ADAPTER_CONTEXTS);
	u64 first;

	if (!unused)
		return TERN_CMD_NO_ROOM;
	first = page_of(adapter, unused - contexts, 0);
	if (first + PAGES_PER_CONTEXT > PCI_REGS_SIZE >> adapter->page_shift)
		return TERN_CMD_NO_ROOM;
	*unused = true;
	command->result[0] =
		FIELD_PREP(TERN_DB_SQ_PAGE, first + PAGE_NAMED_SQ) |
		FIELD_PREP(TERN_DB_RQ_PAGE, first + PAGE_NAMED_RQ) |
		FIELD_PREP(TERN_DB_CQ_PAGE, first + PAGE_NAMED_CQ);
	return TERN_CMD_OK;
}

enum tern_cmd_status doorbell_free(struct adapter *adapter,
				   struct command *command)
{
	u32 context = doorbell_context(
		adapter, le16toh(command->request.db.sq_page), PAGE_NAMED_SQ);

	if (context == CONTEXT_NONE)
		return TERN_CMD_INVALID;
	adapter->objects->contexts[context] = false;
	return TERN_CMD_OK;
}

static void ring_qp(struct adapter *adapter, u32 context,
		    enum tern_queue_type queue, u64 value)
{
	struct qp *qp = qp_find(adapter, FIELD_GET(TERN_DB_QPN, value));

	if (qp && qp->context == context)
		qp_doorbell(qp, queue, FIELD_GET(TERN_DB_PI, value));
}

static void ring_receives(struct adapter *adapter, u32 context, u64 value)
{
	struct srq *srq;

	if (!(value & TERN_DB_SHARED)) {
		ring_qp(adapter, context, TERN_QUEUE_RECV, value);
		return;
	}
	srq = srq_find(adapter, FIELD_GET(TERN_DB_QPN, value));
	if (srq && srq->context == context)
		srq_doorbell(srq, FIELD_GET(TERN_DB_PI, value));
}

static void ring_cq(struct adapter *adapter, u32 context, u64 value)
{
	struct cq *cq = cq_find(adapter, FIELD_GET(TERN_DB_CQN, value));

	if (cq && cq->context == context)
		cq_doorbell(cq, value);
}

static void ring_context_page(struct adapter *adapter, u64 page, u64 value)
{
	enum context_page role =
		(page - page_of(adapter, 0, 0)) % PAGES_PER_CONTEXT;
	u32 context = doorbell_context(adapter, page, role);

	/* Known from mainline: the RQ and CQ pages are used crosswise. */
	if (role == PAGE_NAMED_SQ)
		ring_qp(adapter, context, TERN_QUEUE_SEND, value);
	else if (role == PAGE_NAMED_CQ)
		ring_receives(adapter, context, value);
	else
		ring_cq(adapter, context, value);
}

static void ring_register(struct adapter *adapter, u64 offset, u64 value)
{
	u64 eqn = (offset - TERN_REG_EQ_DB) / sizeof(u64);

	if (offset == TERN_REG_AEQ_DB)
		eq_doorbell(&adapter->aeq, value);
	else if (offset == TERN_REG_CMD_RING_DB)
		command_doorbell(adapter, value);
	else if (offset == TERN_REG_CMD_CQ_DB)
		cq_doorbell(&adapter->command_cq, value);
	else if (eqn < TERN_MAX_VECTORS)
		eq_doorbell(&adapter->eqs[eqn], value);
}

void doorbell_ring(struct adapter *adapter, u64 offset, u64 value)
{
	u64 page = offset >> adapter->page_shift;

	if (offset >= CONTEXT_SPACE)
		ring_context_page(adapter, page, value);
	else if (offset < TERN_DB_SQ_SPACE)
		ring_register(adapter, offset, value);
	else if (offset < TERN_DB_RQ_SPACE || page == KERNEL_SQ_PAGE)
		ring_qp(adapter, CONTEXT_KERNEL, TERN_QUEUE_SEND, value);
	else if (offset < TERN_DB_CQ_SPACE)
		ring_receives(adapter, CONTEXT_KERNEL, value);
	else if (offset < TERN_DB_SPACE_END)
		ring_cq(adapter, CONTEXT_KERNEL, value);
}
