// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* What both sides of an iWARP connection share: its life, its QP and its end. */
#include <net/ipv6.h>
#include <rdma/ib_addr.h>

#include "iwarp_conn.h"
#include "iwarp_handover.h"
#include "iwarp_qp.h"
#include "trace.h"

/* Only the end concerns the host now. The adapter reports the end of a stream. */
static int tern_watch_peer(struct tern_conn *conn)
{
	if (conn->streaming)
		return -EAGAIN;
	return tern_socket_status(&conn->socket) ?: -EAGAIN;
}

static const struct tern_conn_phase tern_new = { .state = TERN_CONN_NEW };
static const struct tern_conn_phase tern_closed = { .state = TERN_CONN_CLOSED };
const struct tern_conn_phase tern_established = {
	.state = TERN_CONN_ESTABLISHED,
	.step = tern_watch_peer,
};

static void tern_conn_advance(struct tern_socket *socket)
{
	struct tern_conn *conn = container_of(socket, struct tern_conn, socket);
	int err;

	guard(mutex)(&socket->lock);
	if (socket->closed)
		return;
	do
		err = conn->phase->step(conn);
	while (!err);

	if (err != -EAGAIN)
		tern_conn_close(conn, err);
	else if (conn->phase->timeout && tern_socket_timed_out(socket))
		tern_conn_close(conn, -ETIMEDOUT);
}

static void tern_conn_free(struct tern_socket *socket)
{
	kfree(container_of(socket, struct tern_conn, socket));
}

static const struct tern_socket_ops tern_conn_socket_ops = {
	.advance = tern_conn_advance,
	.free = tern_conn_free,
};

/**
 * tern_conn_create() - Make a connection in the state NEW.
 * @iwarp: the connection manager
 *
 * Before the caller releases the connection's mutex for the first time, it must
 * have entered another state, or closed or discarded the connection.
 *
 * Return: the connection with a reference for the caller, or NULL.
 */
struct tern_conn *tern_conn_create(struct tern_iwarp *iwarp)
{
	struct tern_conn *conn = kzalloc_obj(*conn);

	if (!conn)
		return NULL;
	if (xa_alloc_cyclic(&iwarp->conns, &conn->id, NULL, xa_limit_31b,
			    &iwarp->next_id, GFP_KERNEL) < 0) {
		kfree(conn);
		return NULL;
	}
	conn->phase = &tern_new;
	mutex_init(&conn->socket.lock);
	tern_socket_init(&conn->socket, iwarp, &tern_conn_socket_ops);
	return conn;
}

/**
 * tern_conn_find() - Look up a connection that has been offered to iw_cm.
 * @iwarp: the connection manager
 * @id: the connection's id
 *
 * Return: the connection with a reference for the caller, or NULL. It may have
 * been closed by the time that the caller has its mutex.
 */
struct tern_conn *tern_conn_find(struct tern_iwarp *iwarp, unsigned long id)
{
	struct tern_conn *conn;

	guard(spinlock)(&iwarp->conns.xa_lock);
	conn = xa_load(&iwarp->conns, id);
	if (conn)
		tern_socket_get(&conn->socket);
	return conn;
}

/**
 * tern_conn_enter() - Change a connection's state, and start its timeout.
 * @conn: the connection
 * @phase: the new state
 * @reason: 0, or the negative errno that has caused the change, for the trace
 */
void tern_conn_enter(struct tern_conn *conn,
		     const struct tern_conn_phase *phase, int reason)
{
	lockdep_assert_held(&conn->socket.lock);
	trace_tern_conn_state(tern_conn_dev(conn), conn->id,
			      conn->qp ? conn->qp->qpn : 0, conn->phase->state,
			      phase->state, reason);
	if (conn->phase->leave)
		conn->phase->leave(conn, phase->state);
	conn->phase = phase;
	tern_socket_set_timeout(&conn->socket, phase->timeout);
}

/**
 * tern_conn_claim_qp() - Give a connection the QP that its consumer names.
 * @conn: a connection without a QP
 * @param: what the consumer passed to connect or accept
 * @frame: receives the consumer's and the QP's part of our MPA frame
 *
 * The claim comes before the check that the QP is idle. So whoever stops the QP
 * meanwhile either finds this connection and closes it, or makes the check fail.
 *
 * Return: 0, or -EINVAL, after which the caller must close the connection.
 */
int tern_conn_claim_qp(struct tern_conn *conn,
		       const struct iw_cm_conn_param *param,
		       struct tern_mpa_frame *frame)
{
	struct tern_iwarp *iwarp = conn->socket.iwarp;
	struct tern_qp *qp;

	lockdep_assert_held(&conn->socket.lock);
	if (param->private_data_len > U8_MAX || param->ord > TERN_MAX_READS ||
	    param->ird > TERN_MAX_READS)
		return -EINVAL;
	qp = tern_qp_get(iwarp->dev, param->qpn);
	if (!qp)
		return -EINVAL;
	scoped_guard(spinlock, &iwarp->lock) {
		if (!qp->conn) {
			qp->conn = conn;
			conn->qp = qp;
		}
	}
	if (!conn->qp) {
		tern_qp_put(qp);
		return -EINVAL;
	}
	*frame = (struct tern_mpa_frame){
		.cookie = qp->cookie,
		.congestion = qp->dev->caps.congestion,
		.ird = param->ird,
		.ord = param->ord,
		.private_length = param->private_data_len,
		.private_data = param->private_data,
	};
	return tern_qp_is_idle(qp) ? 0 : -EINVAL;
}

/**
 * tern_conn_attach() - Owe a consumer the events of a connection from now on.
 * @conn: a connection that has claimed its QP
 * @cm_id: the consumer's id, whose connect or accept must then succeed
 */
void tern_conn_attach(struct tern_conn *conn, struct iw_cm_id *cm_id)
{
	lockdep_assert_held(&conn->socket.lock);
	cm_id->add_ref(cm_id);
	conn->cm_id = cm_id;
}

/**
 * tern_conn_hand_over() - Connect the QP, once both MPA frames are known.
 * @conn: a connection that has claimed its QP and received the peer's frame
 * @kind: which of the two frames is ours
 * @ours: this side's frame. If it is the reply, this function has it sent.
 *
 * Return: as tern_hand_over().
 */
int tern_conn_hand_over(struct tern_conn *conn, enum tern_mpa_kind kind,
			const struct tern_mpa_frame *ours)
{
	conn->streaming = tern_mpa_is_standard(ours);
	return tern_hand_over(&conn->socket, conn->qp, &conn->av, kind, ours,
			      &conn->received);
}

static void tern_set_address(struct tern_conn *conn,
			     struct sockaddr_storage *storage,
			     const struct in6_addr *addr, __be16 port)
{
	struct sockaddr_in6 *ipv6 = (struct sockaddr_in6 *)storage;

	rdma_gid2ip((struct sockaddr *)storage, (const union ib_gid *)addr);
	ipv6->sin6_port = port;
	if (ipv6_addr_type(addr) & IPV6_ADDR_LINKLOCAL &&
	    storage->ss_family == AF_INET6)
		ipv6->sin6_scope_id = tern_conn_dev(conn)->netdev->ifindex;
}

/**
 * tern_conn_report() - Give iw_cm an event.
 * @conn: the connection; while it is open, the event has its addresses
 * @cm_id: the id that gets the event
 * @type: the event
 * @status: 0 or a negative errno
 * @frame: the frame whose private data goes along, or NULL
 *
 * Return: 0 or -ENOMEM. Only a request or an event with private data can fail.
 */
int tern_conn_report(struct tern_conn *conn, struct iw_cm_id *cm_id,
		     enum iw_cm_event_type type, int status,
		     const struct tern_mpa_frame *frame)
{
	struct iw_cm_event event = {
		.event = type,
		.status = status,
		.provider_data = xa_mk_value(conn->id),
		.ird = min_t(u16, conn->received.ird, TERN_MAX_READS),
		.ord = min_t(u16, conn->received.ord, TERN_MAX_READS),
	};
	struct tern_addresses ends;

	lockdep_assert_held(&conn->socket.lock);
	if (!conn->socket.closed) {
		tern_socket_addresses(&conn->socket, &ends);
		tern_set_address(conn, &event.local_addr, &ends.local,
				 ends.local_port);
		tern_set_address(conn, &event.remote_addr, &ends.remote,
				 ends.remote_port);
	}
	if (frame && frame->private_length) {
		event.private_data = (void *)frame->private_data;
		event.private_data_len = frame->private_length;
	}
	return cm_id->event_handler(cm_id, &event);
}

static enum tern_counter tern_close_counter(const struct tern_conn *conn,
					    int reason)
{
	if (conn->phase->state == TERN_CONN_ESTABLISHED)
		return TERN_CM_CLOSED;
	switch (reason) {
	case -ETIMEDOUT:
		return TERN_CM_TIMEOUTS;
	case -EPROTO:
		return TERN_CM_BAD_FRAMES;
	case -ECONNREFUSED:
		return conn->cm_id ? TERN_CM_REJECTS_RECEIVED :
				     TERN_CM_REJECTS_SENT;
	default:
		return TERN_CM_ABORTED;
	}
}

/**
 * tern_conn_discard() - End a connection without counting or reporting it.
 * @conn: the connection
 */
void tern_conn_discard(struct tern_conn *conn)
{
	xa_erase(&conn->socket.iwarp->conns, conn->id);
	if (conn->qp) {
		scoped_guard(spinlock, &conn->socket.iwarp->lock)
			conn->qp->conn = NULL;
		tern_qp_put(conn->qp);
		conn->qp = NULL;
	}
	tern_socket_close(&conn->socket);
}

static void tern_report_disconnect(struct tern_conn *conn, int reason)
{
	struct iw_cm_id *cm_id = conn->cm_id;

	if (reason)
		tern_conn_report(conn, cm_id, IW_CM_EVENT_DISCONNECT, 0, NULL);
	tern_conn_report(conn, cm_id, IW_CM_EVENT_CLOSE, 0, NULL);
}

/* The event must arrive, even if there is no memory for a reject's private data. */
static void tern_report_failure(struct tern_conn *conn, int reason)
{
	const enum iw_cm_event_type type = IW_CM_EVENT_CONNECT_REPLY;

	if (!conn->received.reject ||
	    tern_conn_report(conn, conn->cm_id, type, reason, &conn->received))
		tern_conn_report(conn, conn->cm_id, type, reason, NULL);
}

/**
 * tern_conn_close() - End a connection, and send the events that it owes.
 * @conn: an open connection
 * @reason: a negative errno, or 0 if this side has stopped its QP
 *
 * The events come last, because the consumer may answer them by using the QP or
 * the port again at once.
 *
 * Context: may sleep, and waits for the adapter if the connection is established.
 */
void tern_conn_close(struct tern_conn *conn, int reason)
{
	bool established = conn->phase == &tern_established;

	tern_count(tern_conn_dev(conn), tern_close_counter(conn, reason));
	if (established)
		tern_qp_stop(conn->qp, IB_QPS_SQD);
	else if (!reason)
		reason = -ECONNABORTED;
	tern_conn_enter(conn, &tern_closed, reason);
	tern_conn_discard(conn);
	if (!conn->cm_id)
		return;
	if (established)
		tern_report_disconnect(conn, reason);
	else
		tern_report_failure(conn, reason);
	conn->cm_id->rem_ref(conn->cm_id);
	conn->cm_id = NULL;
}

/* Returns the QP's connection with a reference for the caller, or NULL. */
static struct tern_conn *tern_conn_of_qp(struct tern_qp *qp)
{
	guard(spinlock)(&qp->dev->iwarp->lock);
	if (qp->conn)
		tern_socket_get(&qp->conn->socket);
	return qp->conn;
}

/* Only the end of a stream comes with a @reason. */
static void tern_close_if_stopped(struct tern_qp *qp, int reason)
{
	struct tern_conn *conn = tern_conn_of_qp(qp);

	if (!conn)
		return;
	scoped_guard(mutex, &conn->socket.lock) {
		if (!conn->socket.closed && READ_ONCE(qp->stopped) &&
		    (!reason || conn->streaming))
			tern_conn_close(conn, reason);
	}
	tern_conn_put(conn);
}

/**
 * tern_iwarp_qp_stopped() - End the connection of a QP that has stopped.
 * @qp: the QP, which may also be connecting, or have no connection
 *
 * Context: may sleep. The caller must not hold the QP's state lock.
 */
void tern_iwarp_qp_stopped(struct tern_qp *qp)
{
	tern_close_if_stopped(qp, 0);
}

/**
 * tern_iwarp_hang_up() - End a connection whose stream the adapter has closed.
 * @work: the QP's @hang_up
 */
void tern_iwarp_hang_up(struct work_struct *work)
{
	struct tern_qp *qp = container_of(work, struct tern_qp, hang_up);

	tern_close_if_stopped(qp, -ECONNRESET);
}
