// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Turning CQEs into work completions, for both ways of polling. A CQE is copied
 * once, and is passed over unless it names an outstanding request of its CQ.
 */
#include <tern/overrun.h>

#include "cq.h"
#include "qp.h"
#include "srq.h"

/* UCX reads a datagram's IP version from its service level. */
#define SL_IPV6 1
#define SL_IPV4 2

static_assert((int)TERN_EXACT_RNR_EXCEEDED == (int)IBV_WC_RNR_RETRY_EXC_ERR &&
	      (int)TERN_EXACT_GENERAL == (int)IBV_WC_GENERAL_ERR);

static struct tern_cqe *entry_at(const struct tern_cq *cq, u32 counter)
{
	return (struct tern_cqe *)cq->buffer.rings +
	       (counter & (cq->depth - 1));
}

static struct tern_cqe *written_entry(const struct tern_cq *cq, u32 counter)
{
	struct tern_cqe *cqe = entry_at(cq, counter);
	u32 header = be32toh(__atomic_load_n(&cqe->header, __ATOMIC_RELAXED));

	if (!!(header & TERN_CQE_OWNER) != tern_owner_bit(counter, cq->depth))
		return NULL;
	/* The rest of the entry is valid only after its owner bit. */
	udma_from_device_barrier();
	return cqe;
}

static bool is_known_overrun(const struct tern_cq *cq)
{
	return !cq->format.publishes_ci &&
	       cq->progress->flags & TERN_PROGRESS_OVERRUN;
}

/* Check whether a base CQ has lost entries. That is final, and the driver reports it. */
static bool has_overrun(struct tern_cq *cq)
{
	u32 header;

	if (cq->format.publishes_ci)
		return false;
	/* An entry that was read before is sound if the guard still has its mark. */
	udma_from_device_barrier();
	if (!__atomic_load_n(&entry_at(cq, cq->ci - TERN_CQ_SPARE)->qpn,
			     __ATOMIC_RELAXED))
		return is_known_overrun(cq);
	udma_from_device_barrier();
	header = __atomic_load_n(&entry_at(cq, cq->ci)->header,
				 __ATOMIC_RELAXED);
	if (tern_is_overrun(cq->progress->flags & TERN_PROGRESS_SPARE,
			    be32toh(header), cq->ci, cq->depth))
		cq->progress->flags |= TERN_PROGRESS_OVERRUN;
	return is_known_overrun(cq);
}

/* Move past one entry. In a base CQ, the mark lets an overrun show. */
static void consume(struct tern_cq *cq)
{
	if (!cq->format.publishes_ci) {
		__atomic_store_n(&entry_at(cq, cq->ci)->qpn, 0,
				 __ATOMIC_RELAXED);
		__atomic_store_n(&cq->progress->ci, cq->ci + 1,
				 __ATOMIC_RELEASE);
	}
	__atomic_store_n(&cq->ci, cq->ci + 1, __ATOMIC_RELAXED);
}

static void publish_ci(struct tern_cq *cq)
{
	if (!cq->format.publishes_ci)
		return;
	/* The adapter may overwrite the entries as soon as it sees this. */
	udma_from_device_barrier();
	__atomic_store_n(cq->buffer.records, htole64(cq->ci), __ATOMIC_RELEASE);
}

static enum tern_queue_type queue_of(const struct tern_cqe *cqe)
{
	return FIELD_GET(TERN_CQE_QUEUE, be32toh(cqe->header));
}

static void decode_receive(const struct tern_cqe *cqe, bool datagram,
			   struct ibv_wc *wc)
{
	u32 word = be32toh(cqe->datagram);

	wc->opcode = IBV_WC_RECV;
	switch (FIELD_GET(TERN_CQE_OPCODE, be32toh(cqe->header))) {
	case TERN_OP_RECV_INV:
		wc->wc_flags = IBV_WC_WITH_INV;
		wc->invalidated_rkey = be32toh(cqe->invalidated_key);
		break;
	case TERN_OP_RECV_WRITE_IMM:
		wc->opcode = IBV_WC_RECV_RDMA_WITH_IMM;
		__attribute__((fallthrough));
	case TERN_OP_RECV_IMM:
		wc->wc_flags = IBV_WC_WITH_IMM;
		wc->imm_data = htobe32(le32toh(cqe->immediate));
		break;
	default:
		break;
	}
	if (datagram) {
		wc->wc_flags |= IBV_WC_GRH;
		wc->src_qp = FIELD_GET(TERN_CQE_WIDE_SOURCE_QPN, word);
		wc->sl = word & TERN_CQE_IPV6 ? SL_IPV6 : SL_IPV4;
	}
}

/* Returns the outstanding request whose first entry has this counter, or NULL. */
static const struct tern_wr *find_request(struct tern_wq *wq, u16 counter)
{
	const struct tern_wr *wr;

	if (!wq->shape.depth)
		return NULL;
	wr = &wq->wrs[counter & (wq->shape.depth - 1)];
	if (wr->counter != counter ||
	    (u16)(wr->sequence - wq->tail) >=
		    (u16)(__atomic_load_n(&wq->head, __ATOMIC_RELAXED) -
			  wq->tail))
		return NULL;
	return wr;
}

/* Retiring a request also retires the unsignalled requests before it. */
static bool retire(struct tern_wq *wq, u16 counter, struct ibv_wc *wc)
{
	const struct tern_wr *wr = find_request(wq, counter);

	if (!wr)
		return false;
	wc->wr_id = wr->wr_id;
	wc->opcode = wr->opcode;
	__atomic_store_n(&wq->tail, wr->sequence + 1, __ATOMIC_RELEASE);
	return true;
}

/* Returns the QP that an entry names, if that queue of it completes on @cq. */
static struct tern_qp *qp_of(const struct tern_cq *cq,
			     const struct tern_cqe *cqe)
{
	u32 qpn = be32toh(cqe->qpn);
	const struct ibv_cq *own;
	struct tern_qp *qp;

	if (queue_of(cqe) == TERN_QUEUE_XRC || qpn >= TERN_MAX_QPS)
		return NULL;
	qp = to_context(cq->verbs.cq.context)->qps[qpn];
	if (!qp)
		return NULL;
	own = queue_of(cqe) == TERN_QUEUE_SEND ? qp->verbs.qp.send_cq :
						 qp->verbs.qp.recv_cq;
	return own == &cq->verbs.cq ? qp : NULL;
}

/* Returns the XRC SRQ that an entry names, if it completes on @cq. */
static struct tern_srq *xrc_srq_of(const struct tern_cq *cq,
				   const struct tern_cqe *cqe)
{
	u32 number = be32toh(cqe->srqn);
	struct tern_srq *srq;

	if (number >= TERN_MAX_SRQS)
		return NULL;
	srq = to_context(cq->verbs.cq.context)->srqs[number];
	return srq && srq->verbs.cq == &cq->verbs.cq ? srq : NULL;
}

static u8 status_of(const struct tern_cqe *cqe)
{
	return FIELD_GET(TERN_CQE_STATUS, be32toh(cqe->header));
}

/* A flush that only the destruction of its QP has caused is hidden. */
static bool is_hidden(const struct tern_cq *cq, const struct tern_cqe *cqe)
{
	const struct tern_qp *qp;

	if (status_of(cqe) != TERN_WC_FLUSHED)
		return false;
	qp = qp_of(cq, cqe);
	return qp && qp->destroying;
}

static u64 sqe_header(struct tern_wq *sq, u16 counter)
{
	return le64toh(*(__le64 *)tern_entry(&sq->shape, sq->ring, counter));
}

/* Find the outstanding request before @wr. In a base SQ it can take several slots. */
static const struct tern_wr *
previous_request(struct tern_wq *wq, const struct tern_wr *wr, bool is_send)
{
	if (!is_send)
		return find_request(wq, wr->counter - 1);
	for (int slots = 1; slots <= TERN_SQE_MAX_SLOTS; slots++) {
		const struct tern_wr *found =
			find_request(wq, wr->counter - slots);

		/* The table keeps old requests at the slots where none starts now. */
		if (found && found->sequence == (u16)(wr->sequence - 1) &&
		    (u16)sqe_header(wq, found->counter) == wr->counter)
			return found;
	}
	return NULL;
}

/*
 * Flush in software the requests that an error has overtaken.
 *
 * An adapter may report the error of one request before it has completed the
 * earlier requests of that queue. Taking the entry would retire those requests
 * without a completion. So the entry stays in the ring, and each call completes
 * the oldest earlier request that is owed a completion, as flushed. Whether a send
 * is signalled is read from its SQE, which keeps that work out of posting. When no
 * such request is left, the caller takes the entry. If the adapter's own flushes
 * of those requests come later, they name nothing and are passed over.
 *
 * Returns whether @wc was filled.
 */
static bool flush_overtaken(struct tern_cq *cq, const struct tern_cqe *cqe,
			    struct ibv_wc *wc)
{
	bool is_send = queue_of(cqe) == TERN_QUEUE_SEND;
	const struct tern_wr *wr, *oldest = NULL;
	struct tern_qp *qp = qp_of(cq, cqe);
	u16 counter = be32toh(cqe->counter);
	struct tern_wq *wq;

	if (!qp || qp->destroying)
		return false;
	wq = is_send ? &qp->sq : &qp->rq;
	wr = find_request(wq, counter);
	while (wr && wr->sequence != wq->tail) {
		wr = previous_request(wq, wr, is_send);
		if (wr && (!is_send ||
			   sqe_header(wq, wr->counter) & TERN_SQE_SIGNALLED))
			oldest = wr;
	}
	if (!oldest)
		return false;
	*wc = (struct ibv_wc){ .status = IBV_WC_WR_FLUSH_ERR,
			       .qp_num = qp->verbs.qp.qp_num };
	retire(wq, oldest->counter, wc);
	if (!is_send)
		wc->opcode = IBV_WC_RECV;
	return true;
}

/* Returns false if the entry names nothing that is outstanding. */
static bool decode(struct tern_cq *cq, const struct tern_cqe *cqe,
		   struct ibv_wc *wc)
{
	u32 header = be32toh(cqe->header);
	u16 counter = be32toh(cqe->counter);
	struct tern_qp *qp;
	struct tern_srq *srq;

	*wc = (struct ibv_wc){
		.status = (enum ibv_wc_status)tern_cqe_status(
			header, cq->format.exact_status),
		.vendor_err = FIELD_GET(TERN_CQE_STATUS, header),
		.byte_len = be32toh(cqe->length),
		.qp_num = be32toh(cqe->qpn),
	};
	if (queue_of(cqe) == TERN_QUEUE_XRC) {
		srq = xrc_srq_of(cq, cqe);
		decode_receive(cqe, false, wc);
		return srq && tern_srq_retire(srq, counter, wc);
	}
	qp = qp_of(cq, cqe);
	if (!qp)
		return false;
	if (wc->status)
		qp->stopped = true;
	if (queue_of(cqe) == TERN_QUEUE_SEND)
		return retire(&qp->sq, counter, wc);
	if (!(qp->verbs.qp.srq ?
		      tern_srq_retire(to_srq(qp->verbs.qp.srq), counter, wc) :
		      retire(&qp->rq, counter, wc)))
		return false;
	decode_receive(cqe, qp->verbs.qp.qp_type == IBV_QPT_UD, wc);
	return true;
}

/* Returns whether there is a completion. @cqe receives the entry that caused it. */
static bool poll_one(struct tern_cq *cq, struct tern_cqe *cqe,
		     struct ibv_wc *wc)
{
	const struct tern_cqe *entry;

	while ((entry = written_entry(cq, cq->ci))) {
		*cqe = *entry;
		if (has_overrun(cq))
			return false;
		if (status_of(cqe) && flush_overtaken(cq, cqe, wc))
			return true;
		consume(cq);
		if (decode(cq, cqe, wc) && !is_hidden(cq, cqe))
			return true;
		publish_ci(cq);
	}
	return false;
}

/**
 * tern_poll_cq() - Carry out ibv_poll_cq().
 * @ibcq: the CQ
 * @budget: the most completions to return
 * @wc: receives them
 *
 * Return: their number, or -EOVERFLOW if a base CQ has lost entries.
 */
int tern_poll_cq(struct ibv_cq *ibcq, int budget, struct ibv_wc *wc)
{
	struct tern_cq *cq = to_cq(ibcq);
	struct tern_cqe cqe;
	int polled = 0;

	tern_lock(&cq->lock);
	while (polled < budget && poll_one(cq, &cqe, &wc[polled]))
		polled++;
	if (polled)
		publish_ci(cq);
	else if (has_overrun(cq))
		polled = -EOVERFLOW;
	tern_unlock(&cq->lock);
	return polled;
}

/**
 * tern_cq_has_completions() - Look ahead without taking an entry.
 * @cq: the CQ, whose lock is not held
 *
 * Return: whether a poll would give the program a completion or an error.
 */
bool tern_cq_has_completions(struct tern_cq *cq)
{
	const struct tern_cqe *cqe;
	bool found;

	tern_lock(&cq->lock);
	found = has_overrun(cq);
	for (u32 i = 0;
	     !found && i < cq->depth && (cqe = written_entry(cq, cq->ci + i));
	     i++)
		found = !is_hidden(cq, cqe);
	tern_unlock(&cq->lock);
	return found;
}

static bool belongs_to(const struct tern_cqe *cqe, u32 number, bool xrc)
{
	return (queue_of(cqe) == TERN_QUEUE_XRC) == xrc &&
	       be32toh(xrc ? cqe->srqn : cqe->qpn) == number;
}

/**
 * tern_cq_purge() - Remove the unpolled entries of one QP or XRC SRQ.
 * @ibcq: the CQ, whose lock is not held
 * @number: the QP or SRQ, for which the adapter writes no more entries
 * @xrc: whether @number is that of an XRC SRQ
 *
 * The other entries move towards the newest entry, because the adapter goes on
 * writing after it.
 */
void tern_cq_purge(struct ibv_cq *ibcq, u32 number, bool xrc)
{
	const __be32 owner = htobe32(TERN_CQE_OWNER);
	struct tern_cq *cq = to_cq(ibcq);
	struct ibv_wc dropped;
	u32 from, to;

	tern_lock(&cq->lock);
	if (has_overrun(cq)) {
		tern_unlock(&cq->lock);
		return;
	}
	from = cq->ci;
	while (from - cq->ci < cq->depth && written_entry(cq, from))
		from++;
	for (to = from; from != cq->ci;) {
		struct tern_cqe kept = *entry_at(cq, --from), *target;

		if (belongs_to(&kept, number, xrc)) {
			/* This gives an SRQ its receive back. */
			decode(cq, &kept, &dropped);
			continue;
		}
		target = entry_at(cq, --to);
		kept.header = (kept.header & ~owner) | (target->header & owner);
		*target = kept;
	}
	while (cq->ci != to)
		consume(cq);
	/* The entries that were moved must not land on top of new ones. */
	udma_to_device_barrier();
	publish_ci(cq);
	tern_unlock(&cq->lock);
}

static struct tern_cq *from_ex(struct ibv_cq_ex *cq)
{
	return to_cq(ibv_cq_ex_to_cq(cq));
}

static int next_poll(struct ibv_cq_ex *ex)
{
	struct tern_cq *cq = from_ex(ex);
	struct tern_cqe cqe;

	if (!poll_one(cq, &cqe, &cq->wc))
		return has_overrun(cq) ? tern_result(EOVERFLOW) : ENOENT;
	cq->time = (u64)be32toh(cqe.time_high) << 32 | be32toh(cqe.time_low);
	publish_ci(cq);
	ex->wr_id = cq->wc.wr_id;
	ex->status = cq->wc.status;
	return 0;
}

static void end_poll(struct ibv_cq_ex *cq)
{
	tern_unlock(&from_ex(cq)->lock);
}

static int start_poll(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr)
{
	int err;

	if (attr->comp_mask)
		return tern_result(EINVAL);
	tern_lock(&from_ex(cq)->lock);
	err = next_poll(cq);
	if (err)
		end_poll(cq);
	return err;
}

#define READER(type, field, member)                    \
	static type read_##field(struct ibv_cq_ex *cq) \
	{                                              \
		return from_ex(cq)->member;            \
	}

READER(enum ibv_wc_opcode, opcode, wc.opcode)
READER(u32, vendor_err, wc.vendor_err)
READER(u32, byte_len, wc.byte_len)
READER(__be32, imm_data, wc.imm_data)
READER(u32, qp_num, wc.qp_num)
READER(u32, src_qp, wc.src_qp)
READER(unsigned int, wc_flags, wc.wc_flags)
READER(u32, slid, wc.slid)
READER(u8, sl, wc.sl)
READER(u8, dlid_path_bits, wc.dlid_path_bits)
READER(uint64_t, completion_ts, time)

/**
 * tern_set_poll_ops() - Give a CQ the operations of the extended way of polling.
 * @cq: the new CQ
 */
void tern_set_poll_ops(struct ibv_cq_ex *cq)
{
	cq->start_poll = start_poll;
	cq->next_poll = next_poll;
	cq->end_poll = end_poll;
	cq->read_opcode = read_opcode;
	cq->read_vendor_err = read_vendor_err;
	cq->read_byte_len = read_byte_len;
	cq->read_imm_data = read_imm_data;
	cq->read_qp_num = read_qp_num;
	cq->read_src_qp = read_src_qp;
	cq->read_wc_flags = read_wc_flags;
	cq->read_slid = read_slid;
	cq->read_sl = read_sl;
	cq->read_dlid_path_bits = read_dlid_path_bits;
	cq->read_completion_ts = read_completion_ts;
}
