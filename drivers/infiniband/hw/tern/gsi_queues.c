// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The adapter's side of the rings of the software QP 1. */
#include <rdma/ib_mad.h>

#include "cq.h"
#include "gsi.h"

static void tern_gsi_complete(struct tern_qp *qp, enum tern_queue_type queue,
			      u8 opcode, u8 status, struct tern_cqe cqe)
{
	struct tern_cq *cq = to_tern_cq(queue == TERN_QUEUE_SEND ?
						qp->ibqp.send_cq :
						qp->ibqp.recv_cq);
	struct tern_cqe *entry =
		tern_ring_entry(&cq->queue.ring, cq->emulated_pi);
	bool owner = tern_owner_bit(cq->emulated_pi++, cq->queue.ring.depth);

	lockdep_assert_held(&qp->dev->gsi->lock);
	cqe.header = entry->header;
	cqe.qpn = cpu_to_be32(qp->qpn);
	*entry = cqe;
	/* The rest of the entry is valid only after its owner bit. */
	dma_wmb();
	WRITE_ONCE(entry->header,
		   cpu_to_be32((owner ? TERN_CQE_OWNER : 0) |
			       FIELD_PREP(TERN_CQE_OPCODE, opcode) |
			       FIELD_PREP(TERN_CQE_QUEUE, queue) | status));
}

/* The driver has encoded this SQE itself, so its lengths agree with each other. */
static enum tern_wc_status tern_gsi_gather(struct tern_gsi *gsi,
					   const union tern_sqe *sqe)
{
	const struct tern_sge *sge =
		(const void *)(sqe->bytes + TERN_SQE_PAYLOAD);
	u32 length = le32_to_cpu(sqe->data.length);

	if (length > ib_mtu_enum_to_int(tern_active_mtu(gsi->dev)))
		return TERN_WC_SEND_BOUNDS;
	if (le64_to_cpu(sqe->header) & TERN_SQE_INLINE) {
		memcpy(gsi->payload, sge, length);
		return TERN_WC_SUCCESS;
	}
	for (u32 done = 0; done < length; done += le32_to_cpu(sge++->length))
		if (!tern_gsi_copy(gsi->dev, sge, 0, gsi->payload + done,
				   le32_to_cpu(sge->length), DMA_TO_DEVICE))
			return TERN_WC_SEND_KEY;
	return TERN_WC_SUCCESS;
}

static enum tern_wc_status tern_gsi_decode(struct tern_gsi *gsi,
					   const union tern_sqe *sqe,
					   struct tern_datagram *datagram)
{
	u64 header = le64_to_cpu(sqe->header);
	enum tern_wc_status status;

	*datagram = (struct tern_datagram){
		.solicited = header & TERN_SQE_SOLICITED,
		.has_immediate = FIELD_GET(TERN_SQE_OPCODE, header) ==
				 TERN_OP_SEND_IMM,
		.immediate = sqe->data.immediate,
		.pkey = IB_DEFAULT_PKEY_FULL,
		.dest_qpn = le32_to_cpu(sqe->data.ud.qpn),
		.source_qpn = TERN_GSI_QPN,
		.qkey = le32_to_cpu(sqe->data.ud.qkey),
		.psn = gsi->psn++,
		.length = le32_to_cpu(sqe->data.length),
	};
	if (!tern_gsi_address(gsi->dev, le32_to_cpu(sqe->data.ud.ah), datagram))
		return TERN_WC_BAD_SQE;
	status = tern_gsi_gather(gsi, sqe);
	if (!status)
		datagram->payload = gsi->payload;
	return status;
}

/**
 * tern_gsi_take_send() - Consume and complete the next SQE.
 * @qp: QP 1
 * @datagram: receives what is to be sent. It has no payload if the SQE has failed.
 *
 * A failed SQE holds up no other. Only the QP's sender calls this.
 *
 * Return: whether there was an SQE.
 */
bool tern_gsi_take_send(struct tern_qp *qp, struct tern_datagram *datagram)
{
	struct tern_gsi *gsi = qp->dev->gsi;
	enum tern_wc_status status;
	union tern_sqe sqe;
	u64 header;

	guard(spinlock_irqsave)(&qp->sq.lock);
	guard(spinlock)(&gsi->lock);
	if (gsi->state != TERN_ROCE_RTS || tern_software_flushes(qp) ||
	    gsi->sq_ci == qp->sq.pi)
		return false;
	for (int i = 0; i < TERN_SQE_MAX_SLOTS; i++)
		memcpy(sqe.bytes + i * TERN_SLOT_SIZE,
		       tern_ring_entry(&qp->sq.queue.ring, gsi->sq_ci + i),
		       TERN_SLOT_SIZE);
	header = le64_to_cpu(sqe.header);
	status = tern_gsi_decode(gsi, &sqe, datagram);
	if (status || header & TERN_SQE_SIGNALLED)
		tern_gsi_complete(qp, TERN_QUEUE_SEND,
				  FIELD_GET(TERN_SQE_OPCODE, header), status,
				  (struct tern_cqe){
					  .counter = cpu_to_be32(gsi->sq_ci) });
	gsi->sq_ci = FIELD_GET(TERN_SQE_NEXT_PI, header);
	return true;
}

/* The payload follows 40 bytes, which end with the IPv4 header. */
static bool tern_gsi_scatter(struct tern_dev *dev, const struct tern_sge *sge,
			     const struct iphdr *ip,
			     const struct tern_datagram *datagram)
{
	u8 grh[TERN_GRH_SIZE] = {};

	memcpy(grh + sizeof(grh) - sizeof(*ip), ip, sizeof(*ip));
	return tern_gsi_copy(dev, sge, 0, grh, sizeof(grh), DMA_FROM_DEVICE) &&
	       tern_gsi_copy(dev, sge, sizeof(grh), (void *)datagram->payload,
			     datagram->length, DMA_FROM_DEVICE);
}

/**
 * tern_gsi_give_receive() - Put a datagram into the next receive.
 * @qp: QP 1
 * @ip: the packet's IP header
 * @datagram: what the packet says
 *
 * A stranger's packet that is too long costs no receive.
 *
 * Return: %TERN_GSI_RECEIVED, or the counter of the reason for dropping it.
 */
enum tern_counter tern_gsi_give_receive(struct tern_qp *qp,
					const struct iphdr *ip,
					const struct tern_datagram *datagram)
{
	u32 length = TERN_GRH_SIZE + datagram->length;
	struct tern_gsi *gsi = qp->dev->gsi;
	const struct tern_rqe *rqe;
	bool placed;

	guard(spinlock_irqsave)(&qp->rq.lock);
	guard(spinlock)(&gsi->lock);
	if (gsi->state < TERN_ROCE_RTR || tern_software_flushes(qp) ||
	    gsi->rq_ci == qp->rq.pi)
		return TERN_GSI_NO_RECEIVE;
	rqe = tern_ring_entry(&qp->rq.queue.ring, gsi->rq_ci);
	if (length > le32_to_cpu(rqe->sges[0].length))
		return TERN_GSI_MALFORMED;
	placed = tern_gsi_scatter(qp->dev, rqe->sges, ip, datagram);
	tern_gsi_complete(qp, TERN_QUEUE_RECV,
			  datagram->has_immediate ? TERN_OP_RECV_IMM :
						    TERN_OP_RECV,
			  placed ? TERN_WC_SUCCESS : TERN_WC_RECV_KEY,
			  (struct tern_cqe){
				  .counter = cpu_to_be32(gsi->rq_ci),
				  .immediate =
					  cpu_to_le32(be32_to_cpu(datagram->immediate)),
				  .length = cpu_to_be32(length),
				  .datagram = cpu_to_be32(datagram->source_qpn),
			  });
	gsi->rq_ci++;
	return TERN_GSI_RECEIVED;
}
