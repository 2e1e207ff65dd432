// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The life and the states of the software QP 1, and the work that sends. */
#include <linux/rtnetlink.h>
#include <net/udp_tunnel.h>

#include "cq.h"
#include "gsi.h"

/* Other work gets its turn after this many packets. */
#define TERN_GSI_BUDGET 64

static void tern_gsi_send(struct work_struct *work)
{
	struct tern_gsi *gsi = container_of(work, struct tern_gsi, sender);
	struct tern_qp *qp = tern_qp_get(gsi->dev, TERN_GSI_QPN);
	struct tern_datagram datagram;
	int taken = 0;

	if (!qp)
		return;
	while (taken < TERN_GSI_BUDGET && tern_gsi_take_send(qp, &datagram)) {
		bool sent = datagram.payload &&
			    !tern_gsi_transmit(gsi->dev, &datagram);

		tern_count(gsi->dev, sent ? TERN_GSI_SENT : TERN_GSI_UNSENT);
		taken++;
	}
	if (taken)
		tern_cq_raise_event(to_tern_cq(qp->ibqp.send_cq));
	if (taken == TERN_GSI_BUDGET)
		tern_gsi_doorbell(qp);
	tern_qp_put(qp);
}

/**
 * tern_gsi_doorbell() - Have what has been posted to the SQ sent.
 * @qp: QP 1
 *
 * Context: any.
 */
void tern_gsi_doorbell(struct tern_qp *qp)
{
	queue_work(qp->dev->wq, &qp->dev->gsi->sender);
}

/**
 * tern_gsi_set_state() - Do for QP 1 what the adapter's modify command would.
 * @qp: QP 1, whose state lock is held
 * @code: an enum tern_roce_state
 * @attr: unused, because the QP's own copy of the attributes serves
 * @mask: unused
 *
 * On return a QP that is not ready touches no buffer, and writes no CQE.
 *
 * Return: 0.
 */
int tern_gsi_set_state(struct tern_qp *qp, u8 code,
		       const struct ib_qp_attr *attr, int mask)
{
	struct tern_gsi *gsi = qp->dev->gsi;

	guard(spinlock_irqsave)(&gsi->lock);
	gsi->state = code;
	if (code == TERN_ROCE_RESET) {
		gsi->sq_ci = 0;
		gsi->rq_ci = 0;
	} else if (code == TERN_ROCE_RTS) {
		tern_gsi_doorbell(qp);
	} else if (code == TERN_ROCE_ERROR) {
		WRITE_ONCE(qp->flushed_in_software, true);
	}
	return 0;
}

/**
 * tern_gsi_create() - Do for QP 1 what the adapter's create command would.
 * @qp: QP 1
 *
 * Return: 0, or -EINVAL if the adapter has been writing to one of its CQs.
 */
int tern_gsi_create(struct tern_qp *qp)
{
	return tern_cq_emulate(to_tern_cq(qp->ibqp.send_cq))	     ?:
		       tern_cq_emulate(to_tern_cq(qp->ibqp.recv_cq)) ?:
		       tern_gsi_set_state(qp, TERN_ROCE_RESET, NULL, 0);
}

/**
 * tern_gsi_destroy() - Do for QP 1 what the adapter's destroy command would.
 * @qp: QP 1
 */
void tern_gsi_destroy(struct tern_qp *qp)
{
	tern_gsi_set_state(qp, TERN_ROCE_RESET, NULL, 0);
}

/**
 * tern_gsi_follow_netdev() - Keep the UDP socket in the namespace of the netdev.
 * @dev: the adapter, which has a socket only while its netdev is being followed
 *
 * Context: under the RTNL.
 */
void tern_gsi_follow_netdev(struct tern_dev *dev)
{
	struct tern_gsi *gsi = dev->gsi;

	ASSERT_RTNL();
	if (gsi->socket) {
		udp_tunnel_sock_release(gsi->socket);
		/* A packet that found the socket may still be on its way to @dev. */
		synchronize_net();
	}
	gsi->socket = dev->report_moves ? tern_gsi_open_socket(dev) : NULL;
}

/**
 * tern_gsi_init() - Prepare an adapter's software QP 1.
 * @dev: the adapter
 *
 * Return: 0 or -ENOMEM.
 */
int tern_gsi_init(struct tern_dev *dev)
{
	struct tern_gsi *gsi = kzalloc_obj(*gsi);

	if (!gsi)
		return -ENOMEM;
	gsi->dev = dev;
	spin_lock_init(&gsi->lock);
	INIT_WORK(&gsi->sender, tern_gsi_send);
	dev->gsi = gsi;
	return 0;
}

/**
 * tern_gsi_cleanup() - Undo tern_gsi_init().
 * @dev: the adapter, which has no QP 1 and no socket any more
 */
void tern_gsi_cleanup(struct tern_dev *dev)
{
	cancel_work_sync(&dev->gsi->sender);
	kfree(dev->gsi);
}
