/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The software QP 1 of compat mode, over which ib_cm sends its messages.
 *
 * The adapter takes no part in it. The QP has the same rings as any kernel QP,
 * and the driver plays the adapter's role: it consumes SQEs and RQEs, and writes
 * CQEs. Posting, polling and flushing therefore need no code of their own. The
 * packets are ordinary RoCEv2, and travel through the host's IP stack.
 */
#ifndef TERN_GSI_H
#define TERN_GSI_H

#include "gsi_packet.h"
#include "qp.h"

/**
 * struct tern_gsi - The software QP 1 of one adapter.
 * @dev: the adapter
 * @socket: the UDP socket that receives, or NULL; under the RTNL
 * @sender: the work that consumes SQEs
 * @lock: guards @state, @sq_ci, @rq_ci and the writing of CQEs. It nests inside
 *	the lock of a work queue, which keeps a flush from overtaking a request.
 * @state: the QP's state, as the adapter would know it
 * @sq_ci: the slots of the SQ that have been consumed
 * @rq_ci: the entries of the RQ that have been consumed
 * @psn: the next PSN; only @sender uses it
 * @payload: the payload that is being sent; only @sender uses it
 */
struct tern_gsi {
	struct tern_dev *dev;
	struct sock *socket;
	struct work_struct sender;
	spinlock_t lock; /* Guards the next three members. */
	enum tern_roce_state state;
	u16 sq_ci, rq_ci;
	u32 psn;
	u8 payload[TERN_GSI_MAX_PAYLOAD];
};

/* gsi.c */
int tern_gsi_init(struct tern_dev *dev);
void tern_gsi_cleanup(struct tern_dev *dev);
int tern_gsi_create(struct tern_qp *qp);
void tern_gsi_destroy(struct tern_qp *qp);
int tern_gsi_set_state(struct tern_qp *qp, u8 code,
		       const struct ib_qp_attr *attr, int mask);
void tern_gsi_doorbell(struct tern_qp *qp);
void tern_gsi_follow_netdev(struct tern_dev *dev);

/* gsi_queues.c */
bool tern_gsi_take_send(struct tern_qp *qp, struct tern_datagram *datagram);
enum tern_counter tern_gsi_give_receive(struct tern_qp *qp,
					const struct iphdr *ip,
					const struct tern_datagram *datagram);

/* gsi_ah.c */
int tern_gsi_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
		       struct ib_udata *udata);
int tern_gsi_destroy_ah(struct ib_ah *ibah, u32 flags);
bool tern_gsi_address(struct tern_dev *dev, u32 number,
		      struct tern_datagram *datagram);
int tern_ipv4_ends(const struct rdma_ah_attr *attr, __be32 *source,
		   __be32 *destination);

/* gsi_memory.c */
bool tern_gsi_copy(struct tern_dev *dev, const struct tern_sge *sge, u32 offset,
		   void *bytes, u32 length, enum dma_data_direction direction);

/* gsi_socket.c */
struct sock *tern_gsi_open_socket(struct tern_dev *dev);
int tern_gsi_transmit(struct tern_dev *dev,
		      const struct tern_datagram *datagram);

#endif
