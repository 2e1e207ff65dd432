/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * iWARP connection management, over the host's TCP.
 *
 * Each connection and each listener has its own mutex, reference count and work
 * item, all in its struct tern_socket. The lock order, outermost first, is:
 *
 *   a connection's mutex > a listener's mutex > lock_sock()
 *   a connection's mutex > lock_sock() > tern_qp.state_lock
 *   any of these, or the RTNL > tern_iwarp.lock                 (a spinlock)
 *
 * Of the manager's locks, only a connection's mutex is ever held across a
 * command to the adapter, and nobody holds the mutexes of two connections. So a
 * slow command delays only the connection that sent it. A listener that wants
 * to be rid of a client marks it, and the client's own work then closes it.
 */
#ifndef TERN_IWARP_H
#define TERN_IWARP_H

#include "tern.h"

struct tern_qp;

/**
 * struct tern_iwarp - The connection manager of one adapter.
 * @dev: the adapter
 * @wq: runs the work of all sockets. It is not the device's queue, so that work
 *	which waits for the adapter cannot crowd out the watchdog and the flushes.
 * @conns: the connections by their ids. Each connection reserves an id, and is
 *	stored under it once it is offered to iw_cm. The xarray's own lock keeps a
 *	connection alive until a lookup has taken its reference.
 * @next_id: where the search for a free id goes on
 * @lock: guards @ports, each port's @stale, and each QP's @conn; process context
 * @ports: the TCP ports of all listeners
 */
struct tern_iwarp {
	struct tern_dev *dev;
	struct workqueue_struct *wq;
	struct xarray conns;
	u32 next_id;
	spinlock_t lock; /* Guards @ports and each QP's connection. */
	struct list_head ports;
};

/* Only users in the namespace of its netdev may use an adapter's TCP. */
static inline bool tern_reaches_net(const struct tern_iwarp *iwarp,
				    const struct net *net)
{
	return net_eq(dev_net(iwarp->dev->netdev), net);
}

/* iwarp.c */
extern const struct tern_protocol_ops tern_iwarp_protocol;

/* iwarp_cm.c */
extern const struct ib_device_ops tern_iwarp_ops;
int tern_iwarp_init(struct tern_dev *dev);
void tern_iwarp_cleanup(struct tern_dev *dev);

/* iwarp_conn.c */
void tern_iwarp_qp_stopped(struct tern_qp *qp);
void tern_iwarp_hang_up(struct work_struct *work);

/* iwarp_port.c */
void tern_ports_netdev_moved(struct tern_dev *dev);

#endif
