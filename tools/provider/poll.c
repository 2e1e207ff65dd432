// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Turning CQEs into work completions, for both ways of polling. */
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

static void publish_ci(struct tern_cq *cq)
{
	if (!cq->wide)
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

/* This also retires the unsignalled requests before that one. */
static bool retire(struct tern_wq *wq, u16 counter, struct ibv_wc *wc)
{
	const struct tern_wr *wr;

	if (!wq->shape.depth)
		return false;
	wr = &wq->wrs[counter & (wq->shape.depth - 1)];
	if (wr->counter != counter ||
	    (u16)(wr->sequence - wq->tail) >=
		    (u16)(__atomic_load_n(&wq->head, __ATOMIC_RELAXED) -
			  wq->tail))
		return false;
	wc->wr_id = wr->wr_id;
	wc->opcode = wr->opcode;
	__atomic_store_n(&wq->tail, wr->sequence + 1, __ATOMIC_RELEASE);
	return true;
}

/* Returns false if the entry names nothing that is outstanding. */
static bool decode(struct tern_cq *cq, const struct tern_cqe *cqe,
		   struct ibv_wc *wc)
{
	struct tern_context *context = to_context(cq->verbs.cq.context);
	u32 header = be32toh(cqe->header);
	u16 counter = be32toh(cqe->counter);
	struct tern_qp *qp;
	struct tern_srq *srq;

	*wc = (struct ibv_wc){
		.status = (enum ibv_wc_status)tern_cqe_status(header, cq->wide),
		.vendor_err = FIELD_GET(TERN_CQE_STATUS, header),
		.byte_len = be32toh(cqe->length),
		.qp_num = be32toh(cqe->qpn),
	};
	if (queue_of(cqe) == TERN_QUEUE_XRC) {
		srq = context->srqs[be32toh(cqe->srqn) % TERN_MAX_SRQS];
		decode_receive(cqe, false, wc);
		return srq && tern_srq_retire(srq, counter, wc);
	}
	qp = context->qps[wc->qp_num % TERN_MAX_QPS];
	if (!qp)
		return false;
	if (queue_of(cqe) == TERN_QUEUE_SEND)
		return retire(&qp->sq, counter, wc);
	if (!(qp->verbs.qp.srq ?
		      tern_srq_retire(to_srq(qp->verbs.qp.srq), counter, wc) :
		      retire(&qp->rq, counter, wc)))
		return false;
	decode_receive(cqe, qp->verbs.qp.qp_type == IBV_QPT_UD, wc);
	return true;
}

/* The entry stays valid until the CI is published. */
static const struct tern_cqe *poll_one(struct tern_cq *cq, struct ibv_wc *wc)
{
	const struct tern_cqe *cqe;

	while ((cqe = written_entry(cq, cq->ci))) {
		__atomic_store_n(&cq->ci, cq->ci + 1, __ATOMIC_RELAXED);
		if (decode(cq, cqe, wc))
			break;
		publish_ci(cq);
	}
	return cqe;
}

int tern_poll_cq(struct ibv_cq *ibcq, int budget, struct ibv_wc *wc)
{
	struct tern_cq *cq = to_cq(ibcq);
	int polled = 0;

	tern_lock(&cq->lock);
	while (polled < budget && poll_one(cq, &wc[polled]))
		polled++;
	if (polled)
		publish_ci(cq);
	tern_unlock(&cq->lock);
	return polled;
}

static bool belongs_to(const struct tern_cqe *cqe, u32 number, bool xrc)
{
	return (queue_of(cqe) == TERN_QUEUE_XRC) == xrc &&
	       be32toh(xrc ? cqe->srqn : cqe->qpn) == number;
}

/* The others move towards the newest, after which the adapter goes on. */
void tern_cq_purge(struct ibv_cq *ibcq, u32 number, bool xrc)
{
	const __be32 owner = htobe32(TERN_CQE_OWNER);
	struct tern_cq *cq = to_cq(ibcq);
	struct ibv_wc dropped;
	u32 from, to;

	tern_lock(&cq->lock);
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
	__atomic_store_n(&cq->ci, to, __ATOMIC_RELAXED);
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
	const struct tern_cqe *cqe = poll_one(cq, &cq->wc);

	if (!cqe)
		return ENOENT;
	cq->time = (u64)be32toh(cqe->time_high) << 32 | be32toh(cqe->time_low);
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
