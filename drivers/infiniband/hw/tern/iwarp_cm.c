// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The connection manager's start and end, and its operations for iw_cm. */
#include "iwarp_conn.h"
#include "qp.h"

/*
 * iw_cm follows every successful lookup with iw_add_ref(). That is too late
 * for a QP that is being destroyed, so the lookup takes the reference.
 */
static struct ib_qp *tern_iw_get_qp(struct ib_device *ibdev, int qpn)
{
	struct tern_qp *qp = tern_qp_get(to_tern_dev(ibdev), qpn);

	return qp ? &qp->ibqp : NULL;
}

static void tern_iw_add_ref(struct ib_qp *ibqp)
{
}

static void tern_iw_rem_ref(struct ib_qp *ibqp)
{
	tern_qp_put(to_tern_qp(ibqp));
}

static int tern_iw_query_gid(struct ib_device *ibdev, u32 port, int index,
			     union ib_gid *gid)
{
	memset(gid, 0, sizeof(*gid));
	memcpy(gid->raw, to_tern_dev(ibdev)->netdev->perm_addr, ETH_ALEN);
	return 0;
}

const struct ib_device_ops tern_iwarp_ops = {
	.iw_accept = tern_iw_accept,
	.iw_add_ref = tern_iw_add_ref,
	.iw_connect = tern_iw_connect,
	.iw_create_listen = tern_iw_create_listen,
	.iw_destroy_listen = tern_iw_destroy_listen,
	.iw_get_qp = tern_iw_get_qp,
	.iw_reject = tern_iw_reject,
	.iw_rem_ref = tern_iw_rem_ref,
	.query_gid = tern_iw_query_gid,
};

/**
 * tern_iwarp_init() - Start an adapter's connection manager.
 * @dev: an adapter in iWARP mode that has its netdev, and is not yet registered
 *
 * Return: 0 or -ENOMEM.
 */
int tern_iwarp_init(struct tern_dev *dev)
{
	struct tern_iwarp *iwarp = kzalloc_obj(*iwarp);

	if (!iwarp)
		return -ENOMEM;
	/* Storage protocols reconnect while memory is being reclaimed. */
	iwarp->wq = alloc_workqueue("tern_cm", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!iwarp->wq) {
		kfree(iwarp);
		return -ENOMEM;
	}
	iwarp->dev = dev;
	xa_init_flags(&iwarp->conns, XA_FLAGS_ALLOC);
	spin_lock_init(&iwarp->lock);
	INIT_LIST_HEAD(&iwarp->ports);
	dev->iwarp = iwarp;

	strscpy(dev->ibdev.iw_ifname, dev->netdev->name);
	/* The sockets hold their ports, so no port mapper has to. */
	dev->ibdev.iw_driver_flags = IW_F_NO_PORT_MAP;
	return 0;
}

/**
 * tern_iwarp_cleanup() - End an adapter's connection manager.
 * @dev: the adapter, whose consumers are all gone
 *
 * Only two kinds of connection can remain: offers that iw_cm has dropped, and
 * dismissed clients whose work has not run yet.
 */
void tern_iwarp_cleanup(struct tern_dev *dev)
{
	struct tern_iwarp *iwarp = dev->iwarp;
	struct tern_conn *conn;
	unsigned long id;

	xa_for_each(&iwarp->conns, id, conn) {
		/* Its own work may be closing it, so it needs a reference. */
		conn = tern_conn_find(iwarp, id);
		if (!conn)
			continue;
		scoped_guard(mutex, &conn->socket.lock) {
			if (!conn->socket.closed)
				tern_conn_close(conn, -ENODEV);
		}
		tern_conn_put(conn);
	}
	/* After the flush all sockets are closed, so nothing queues new work. */
	flush_workqueue(iwarp->wq);
	destroy_workqueue(iwarp->wq);
	xa_destroy(&iwarp->conns);
	kfree(iwarp);
}
