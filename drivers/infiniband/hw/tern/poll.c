// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Polling and arming kernel CQs. Nothing in a CQE is trusted. */
#include "cq.h"
#include "qp.h"
#include "srq.h"
#include "trace.h"

static_assert((int)TERN_EXACT_RNR_EXCEEDED == (int)IB_WC_RNR_RETRY_EXC_ERR &&
	      (int)TERN_EXACT_GENERAL == (int)IB_WC_GENERAL_ERR);

/* Returns the outstanding request whose first entry has @counter, or NULL. */
static const struct tern_wr *tern_wq_find(const struct tern_wq *wq, u16 counter)
{
	const struct tern_wr *wr =
		&wq->wrs[tern_ring_index(&wq->queue.ring, counter)];

	/* Pairs with tern_wq_push(). */
	if (!tern_counter_within(counter, wq->ci, smp_load_acquire(&wq->pi)))
		return NULL;
	if (wr->counter != counter ||
	    (u16)(wr->sequence - wq->tail) >= wq->shape.max_wr)
		return NULL;
	return wr;
}

/* Returns whether a signalled request before @wr has yet to complete. */
static bool tern_wr_overtakes(const struct tern_wq *wq,
			      const struct tern_wr *wr)
{
	return wr->signals_before != wq->signals_seen;
}

/* This also retires the unsignalled requests before @wr. */
static void tern_wq_retire(struct tern_wq *wq, const struct tern_wr *wr)
{
	WRITE_ONCE(wq->ci, wr->counter + wr->slots);
	wq->signals_seen += wr->signalled;
	/* Pairs with tern_wq_is_full(). */
	smp_store_release(&wq->tail, wr->sequence + 1);
}

/* Complete a request for which the adapter has given no entry. */
static void tern_wq_flush(struct tern_wq *wq, const struct tern_wr *wr,
			  struct ib_wc *wc)
{
	*wc = (struct ib_wc){
		.wr_id = wr->wr_id,
		.status = IB_WC_WR_FLUSH_ERR,
		.opcode = wq == &wq->qp->rq ? IB_WC_RECV : wr->opcode,
		.qp = &wq->qp->ibqp,
		.port_num = TERN_PORT,
	};
	tern_wq_retire(wq, wr);
}

static void tern_decode_datagram(const struct tern_cqe *cqe, struct ib_wc *wc)
{
	const struct tern_qp_format *format = to_tern_qp(wc->qp)->format;
	u32 word = be32_to_cpu(cqe->datagram);

	wc->wc_flags |= IB_WC_GRH | IB_WC_WITH_NETWORK_HDR_TYPE;
	wc->network_hdr_type = word & TERN_CQE_IPV6 ? RDMA_NETWORK_IPV6 :
						      RDMA_NETWORK_IPV4;
	wc->src_qp = word & format->max_peer_qpn;
	if (format->reports_sl)
		wc->sl = FIELD_GET(TERN_CQE_SL, word);
}

/* Returns false if no receive can have ended like this. */
static bool tern_decode_receive(const struct tern_cqe *cqe,
				const struct tern_wr *wr, struct ib_wc *wc)
{
	u32 min_length = 0;

	if (to_tern_qp(wc->qp)->type == TERN_QP_UD) {
		tern_decode_datagram(cqe, wc);
		min_length = TERN_GRH_SIZE;
	}
	switch (FIELD_GET(TERN_CQE_OPCODE, be32_to_cpu(cqe->header))) {
	case TERN_OP_RECV:
		break;
	case TERN_OP_RECV_INV:
		wc->wc_flags |= IB_WC_WITH_INVALIDATE;
		wc->ex.invalidate_rkey = be32_to_cpu(cqe->invalidated_key);
		break;
	case TERN_OP_RECV_WRITE_IMM:
		wc->opcode = IB_WC_RECV_RDMA_WITH_IMM;
		fallthrough;
	case TERN_OP_RECV_IMM:
		wc->wc_flags |= IB_WC_WITH_IMM;
		wc->ex.imm_data = cpu_to_be32(le32_to_cpu(cqe->immediate));
		break;
	default:
		return false;
	}
	if (wc->opcode == IB_WC_RECV_RDMA_WITH_IMM)
		return !min_length;
	return wc->byte_len >= min_length && wc->byte_len <= wr->length;
}

static bool tern_cqe_is_receive(const struct tern_cqe *cqe)
{
	return FIELD_GET(TERN_CQE_QUEUE, be32_to_cpu(cqe->header)) !=
	       TERN_QUEUE_SEND;
}

/* Returns the queue that @cqe names, or NULL if it completes on another CQ. */
static struct tern_wq *tern_cqe_queue(struct tern_cq *cq, struct tern_qp *qp,
				      const struct tern_cqe *cqe)
{
	if (tern_cqe_is_receive(cqe))
		return &cq->ibcq == qp->ibqp.recv_cq ? &qp->rq : NULL;
	return &cq->ibcq == qp->ibqp.send_cq ? &qp->sq : NULL;
}

/* Retire the request that @cqe names. Returns false if there is none on @cq. */
static bool tern_take_request(struct tern_cq *cq, struct tern_qp *qp,
			      const struct tern_cqe *cqe, struct tern_wr *taken)
{
	struct tern_wq *wq = tern_cqe_queue(cq, qp, cqe);
	u16 counter = be32_to_cpu(cqe->counter);
	const struct tern_wr *wr;
	struct tern_srq_wr shared;

	if (wq == &qp->rq && tern_uses_srq(&qp->ibqp)) {
		if (!tern_srq_retire(to_tern_srq(qp->ibqp.srq), counter,
				     &shared))
			return false;
		*taken = (struct tern_wr){ shared.wr_id, shared.length,
					   counter };
		return true;
	}
	if (!wq || !wq->shape.depth)
		return false;
	wr = tern_wq_find(wq, counter);
	/* No entry may retire a signalled request without completing it. */
	if (!wr || tern_wr_overtakes(wq, wr))
		return false;
	*taken = *wr;
	tern_wq_retire(wq, taken);
	return true;
}

/*
 * An adapter may report an error ahead of the requests before it. Passing over
 * that entry would leave a gap that no later one could cross. So the signalled
 * requests before it are flushed first, one for each call, and their own
 * entries are passed over. Returns whether @wc was filled.
 */
static bool tern_flush_overtaken(struct tern_cq *cq, struct tern_qp *qp,
				 const struct tern_cqe *cqe, struct ib_wc *wc)
{
	struct tern_wq *wq = tern_cqe_queue(cq, qp, cqe);
	const struct tern_wr *wr;

	if (!wq || !wq->shape.depth || READ_ONCE(qp->destroying))
		return false;
	wr = tern_wq_find(wq, be32_to_cpu(cqe->counter));
	if (!wr || !tern_wr_overtakes(wq, wr))
		return false;
	while ((wr = tern_wq_find(wq, wq->ci)) && !wr->signalled)
		tern_wq_retire(wq, wr);
	if (wr)
		tern_wq_flush(wq, wr, wc);
	return wr;
}

/* Returns false if the entry names nothing that is outstanding on this CQ. */
static bool tern_decode_cqe(struct tern_cq *cq, struct tern_qp *qp,
			    const struct tern_cqe *cqe, struct ib_wc *wc)
{
	u32 header = be32_to_cpu(cqe->header);
	bool receive = tern_cqe_is_receive(cqe);
	u8 status = tern_cqe_status(header, qp->format->exact_status);
	struct tern_wr wr;

	if (!tern_take_request(cq, qp, cqe, &wr))
		return false;
	*wc = (struct ib_wc){
		.wr_id = wr.wr_id,
		.status = (enum ib_wc_status)status,
		.opcode = receive ? IB_WC_RECV : wr.opcode,
		.vendor_err = FIELD_GET(TERN_CQE_STATUS, header),
		.byte_len = receive ? be32_to_cpu(cqe->length) : wr.length,
		.qp = &qp->ibqp,
		.port_num = TERN_PORT,
	};
	if (wc->status && qp->type == TERN_QP_RC && !READ_ONCE(qp->stopped))
		tern_qp_mark_stopped(qp);
	if (receive && !wc->status && !tern_decode_receive(cqe, &wr, wc)) {
		tern_count(qp->dev, TERN_BAD_COMPLETIONS);
		wc->status = IB_WC_GENERAL_ERR;
		wc->byte_len = 0;
	}

	if (wc->status && wc->status != IB_WC_WR_FLUSH_ERR)
		tern_count(qp->dev, TERN_COMPLETION_ERRORS);
	trace_tern_completion(qp->dev, cq->cqn, wr.counter, header, wc);
	return true;
}

/* Move past one entry. In a base CQ, the mark lets an overrun show. */
static void tern_cq_consume(struct tern_cq *cq)
{
	struct tern_cqe *entry = tern_ring_entry(&cq->queue.ring, cq->ci++);

	if (!cq->format->publishes_ci)
		WRITE_ONCE(entry->qpn, 0);
}

/* Returns false if there is no entry, or if the CQ has overrun. */
static bool tern_cq_copy_next(struct tern_cq *cq, struct tern_cqe *cqe)
{
	const struct tern_cqe *entry = tern_ring_cqe(&cq->queue.ring, cq->ci);

	if (!entry)
		return false;
	*cqe = *entry;
	/* Check and use the copy alone. */
	barrier();
	return cq->format->publishes_ci || !tern_cq_has_overrun(cq);
}

static void tern_cq_publish_ci(struct tern_cq *cq)
{
	if (!cq->format->publishes_ci)
		return;
	/* The adapter may overwrite the entries as soon as it sees this. */
	mb();
	WRITE_ONCE(*cq->queue.ring.record, cpu_to_le64(cq->ci));
}

/* What software flushes comes after the adapter's own entries. */
static int tern_poll_flushed(struct tern_cq *cq, int budget, struct ib_wc *wc)
{
	int polled = 0;

	while (polled < budget && !list_empty(&cq->flushing)) {
		struct tern_wq *wq = list_first_entry(&cq->flushing,
						      struct tern_wq,
						      flush_link);
		const struct tern_wr *wr = tern_wq_find(wq, wq->ci);

		if (!wr) {
			list_del_init(&wq->flush_link);
			continue;
		}
		tern_wq_flush(wq, wr, &wc[polled++]);
	}
	return polled;
}

/**
 * tern_poll_cq() - Take completions from a kernel CQ.
 * @ibcq: the CQ
 * @budget: the most to take
 * @wc: receives them
 *
 * An entry that names no outstanding request of this CQ's QPs is counted and
 * passed over.
 *
 * Context: any.
 * Return: how many completions were taken.
 */
int tern_poll_cq(struct ib_cq *ibcq, int budget, struct ib_wc *wc)
{
	struct tern_dev *dev = to_tern_dev(ibcq->device);
	struct tern_cq *cq = to_tern_cq(ibcq);
	struct tern_ring *ring = &cq->queue.ring;
	u32 skipped = 0;
	int polled = 0;

	guard(spinlock_irqsave)(&cq->lock);
	while (polled < budget && skipped < ring->depth) {
		struct tern_cqe cqe;
		struct tern_qp *qp;
		u8 status;

		if (!tern_cq_copy_next(cq, &cqe)) {
			polled += tern_poll_flushed(cq, budget - polled,
						    wc + polled);
			break;
		}
		qp = xa_load(&cq->qps, be32_to_cpu(cqe.qpn));
		status = FIELD_GET(TERN_CQE_STATUS, be32_to_cpu(cqe.header));
		if (unlikely(status) && qp &&
		    tern_flush_overtaken(cq, qp, &cqe, &wc[polled])) {
			polled++;
			continue;
		}
		tern_cq_consume(cq);
		if (qp && tern_decode_cqe(cq, qp, &cqe, &wc[polled]) &&
		    (status != TERN_WC_FLUSHED || !READ_ONCE(qp->destroying))) {
			polled++;
			continue;
		}
		skipped++;
		/* The adapter may flush what nobody is waiting for any more. */
		if (status != TERN_WC_FLUSHED ||
		    (qp && !READ_ONCE(qp->destroying) &&
		     !READ_ONCE(qp->flushed_in_software)))
			tern_count(dev, TERN_BAD_COMPLETIONS);
	}
	if (polled || skipped)
		tern_cq_publish_ci(cq);
	return polled;
}

/* Returns the counter after the entries that wait to be polled. */
static u32 tern_cq_end(const struct tern_cq *cq)
{
	const struct tern_ring *ring = &cq->queue.ring;
	u32 end = cq->ci;

	while (end - cq->ci < ring->depth && tern_ring_cqe(ring, end))
		end++;
	return end;
}

static bool tern_cq_has_entries_locked(struct tern_cq *cq)
{
	lockdep_assert_held(&cq->lock);
	return (!cq->overrun && tern_ring_cqe(&cq->queue.ring, cq->ci)) ||
	       !list_empty(&cq->flushing);
}

static bool tern_cq_has_entries(struct tern_cq *cq)
{
	guard(spinlock_irqsave)(&cq->lock);
	return tern_cq_has_entries_locked(cq);
}

/**
 * tern_req_notify_cq() - Arm a kernel CQ.
 * @ibcq: the CQ
 * @flags: which completions raise the event, and whether to report waiting
 *	ones
 *
 * Context: any.
 * Return: 1 if a report was asked for and completions are waiting, or else 0.
 */
int tern_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	bool report = flags & IB_CQ_REPORT_MISSED_EVENTS;
	struct tern_cq *cq = to_tern_cq(ibcq);
	u64 value = TERN_DB_ARM | FIELD_PREP(TERN_DB_CQN, cq->cqn);
	u32 known;

	if ((flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED)
		value |= TERN_DB_SOLICITED;

	guard(spinlock_irqsave)(&cq->lock);
	/* Entries that the result reports need no interrupt as well. */
	known = cq->format->moderated && report ? tern_cq_end(cq) : cq->ci;
	value |= FIELD_PREP(TERN_DB_ARM_COUNT, cq->arms) |
		 FIELD_PREP(TERN_DB_EVENT_COUNT, READ_ONCE(cq->events) % 4) |
		 (known & TERN_DB_CI);
	cq->arms++;
	WRITE_ONCE(cq->last_arm, flags);
	WRITE_ONCE(cq->armed, true);
	/* Whoever emulates the CQ writes an entry, and then takes the arm. */
	if (cq->emulated)
		smp_mb(); /* Pairs with the exchange in tern_cq_take_arm(). */
	else if (cq->format->publishes_ci)
		writeq(value, cq->queue.ring.doorbell);
	else
		tern_ring_doorbell(&cq->queue.ring, value);
	return report && tern_cq_has_entries_locked(cq);
}

/**
 * tern_cq_resume_events() - End a hold of a kernel CQ's events.
 * @cq: the CQ
 *
 * An event that was held back is delivered if completions are waiting.
 * Otherwise the CQ is armed again, as its consumer expects.
 *
 * Context: process.
 */
void tern_cq_resume_events(struct tern_cq *cq)
{
	if (!tern_cq_release_events(cq))
		return;
	if (tern_cq_has_entries(cq)) {
		tern_cq_deliver_event(cq);
		return;
	}
	tern_req_notify_cq(&cq->ibcq, READ_ONCE(cq->last_arm));
	/* A flush in software has given no event while the CQ was not armed. */
	if (!list_empty(&cq->flushing))
		tern_cq_raise_event(cq);
}

/**
 * tern_cq_emulate() - Let software write a CQ's entries in the adapter's place.
 * @cq: a CQ of the kernel, which from now on serves only emulated QPs
 *
 * Return: 0, or -EINVAL if the adapter may have written to it.
 */
int tern_cq_emulate(struct tern_cq *cq)
{
	guard(spinlock_irqsave)(&cq->lock);
	if (!cq->emulated && (cq->user || cq->ci || !xa_empty(&cq->qps)))
		return -EINVAL;
	cq->emulated = true;
	return 0;
}

/**
 * tern_cq_add_qp() - Let a kernel CQ's pollers find a QP.
 * @cq: the CQ
 * @qp: the QP
 *
 * Each CQ has a table of its own, so that pollers of different CQs share no
 * lock.
 *
 * Return: 0 or -ENOMEM.
 */
int tern_cq_add_qp(struct tern_cq *cq, struct tern_qp *qp)
{
	if (cq->emulated != tern_qp_is_emulated(qp))
		return -EINVAL;
	return xa_err(xa_store_irq(&cq->qps, qp->qpn, qp, GFP_KERNEL));
}

/**
 * tern_cq_remove_qp() - Hide a QP from a kernel CQ's pollers.
 * @cq: the CQ
 * @qp: the QP
 *
 * Afterwards no poller of @cq is using @qp.
 */
void tern_cq_remove_qp(struct tern_cq *cq, struct tern_qp *qp)
{
	guard(spinlock_irqsave)(&cq->lock);
	xa_erase(&cq->qps, qp->qpn);
}

/**
 * tern_cq_purge() - Remove the unpolled entries of one QP.
 * @cq: a kernel CQ
 * @qp: a QP for which the adapter writes no more entries
 *
 * The other entries move towards the newest, because the adapter goes on
 * writing after that one.
 */
static void tern_cq_purge(struct tern_cq *cq, struct tern_qp *qp)
{
	const __be32 owner = cpu_to_be32(TERN_CQE_OWNER);
	struct tern_ring *ring = &cq->queue.ring;
	u32 from, to;

	guard(spinlock_irqsave)(&cq->lock);
	if (&cq->ibcq == qp->ibqp.send_cq)
		list_del_init(&qp->sq.flush_link);
	if (&cq->ibcq == qp->ibqp.recv_cq)
		list_del_init(&qp->rq.flush_link);
	if (tern_cq_has_overrun(cq))
		return;
	from = tern_cq_end(cq);
	for (to = from; from != cq->ci;) {
		struct tern_cqe kept =
			*(struct tern_cqe *)tern_ring_entry(ring, --from);
		struct tern_cqe *target;
		struct tern_wr dropped;

		if (be32_to_cpu(kept.qpn) == qp->qpn) {
			if (qp->ibqp.srq && tern_cqe_is_receive(&kept))
				tern_take_request(cq, qp, &kept, &dropped);
			continue;
		}
		target = tern_ring_entry(ring, --to);
		kept.header = (kept.header & ~owner) | (target->header & owner);
		*target = kept;
	}
	while (cq->ci != to)
		tern_cq_consume(cq);
	tern_cq_publish_ci(cq);
}

/**
 * tern_qp_purge_cqs() - Remove a QP's unpolled entries from its CQs.
 * @qp: a QP for which the adapter writes no more entries
 *
 * A program's CQs are left to its provider.
 */
void tern_qp_purge_cqs(struct tern_qp *qp)
{
	if (qp->user)
		return;
	tern_cq_purge(to_tern_cq(qp->ibqp.send_cq), qp);
	if (qp->ibqp.recv_cq != qp->ibqp.send_cq)
		tern_cq_purge(to_tern_cq(qp->ibqp.recv_cq), qp);
}
