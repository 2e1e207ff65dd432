// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The state machine of an iWARP connection, and what it owes iw_cm.
 *
 *   NEW > CONNECTING > AWAIT_REPLY > ESTABLISHED > CLOSED          (active)
 *   NEW > AWAIT_REQUEST > AWAIT_DECISION > ESTABLISHED > CLOSED    (passive)
 *
 * A peer that hangs up on a request may speak another revision of MPA. While
 * there is one to try, AWAIT_REPLY then goes back to CONNECTING.
 *
 * Any state can end in CLOSED, through tern_conn_close() alone. From
 * CONNECTING on, an active connection owes one CONNECT_REPLY. An established
 * one owes one CLOSE.
 */
#include <linux/inet.h>
#include <net/ipv6.h>
#include <rdma/ib_addr.h>
#include <rdma/iw_cm.h>
#include <rdma/rdma_cm.h>

#include "iwarp.h"
#include "qp.h"
#include "trace.h"

/* Of a listener's clients that have not sent a request, the oldest give way. */
#define TERN_MAX_SILENT_CLIENTS 4096
#define TERN_ACCEPT_RETRY (HZ / 10)

struct tern_listener {
	struct tern_tcp_port port;
	struct iw_cm_id *cm_id;
	unsigned int backlog;
	/* Connections in AWAIT_REQUEST, oldest first, and AWAIT_DECISION */
	struct list_head silent, offered;
	unsigned int nr_silent, nr_offered;
};

struct tern_conn {
	struct tern_socket socket;
	enum tern_conn_state state;
	/*
	 * iw_cm knows an offered connection by this rather than by a pointer,
	 * because it may drop the offer without a word, or answer it late.
	 */
	u32 id;
	struct tern_listener *listener;
	struct list_head link; /* in one of the listener's lists */
	struct iw_cm_id *cm_id; /* both are held, once there is a consumer */
	struct tern_qp *qp;

	struct tern_mpa_input input;
	struct tern_mpa_frame received;
	struct tern_av av;
	bool streaming; /* the adapter has taken TCP over */

	/* The active side */
	struct tern_mpa_frame request;
	u8 private_data[U8_MAX];
	const u8 *revisions; /* this attempt's, and those that are left */
};

/* A step returns 0 if it changed the state, -EAGAIN, or why to close. */
static int tern_send_request(struct tern_conn *conn);
static int tern_take_reply(struct tern_conn *conn);
static int tern_take_request(struct tern_conn *conn);
static int tern_watch_offer(struct tern_conn *conn);
static int tern_watch_peer(struct tern_conn *conn);

static const struct {
	int (*step)(struct tern_conn *conn);
	unsigned long timeout;
} tern_conn_states[TERN_CONN_CLOSED + 1] = {
	[TERN_CONN_CONNECTING] = { tern_send_request, 10 * HZ },
	[TERN_CONN_AWAIT_REPLY] = { tern_take_reply, 10 * HZ },
	[TERN_CONN_AWAIT_REQUEST] = { tern_take_request, 20 * HZ },
	[TERN_CONN_AWAIT_DECISION] = { tern_watch_offer, 20 * HZ },
	[TERN_CONN_ESTABLISHED] = { tern_watch_peer },
};

static struct tern_dev *tern_conn_dev(const struct tern_conn *conn)
{
	return conn->socket.iwarp->dev;
}

/* Whether the adapter obeys read limits in its own revision of MPA */
static bool tern_keeps_limits(const struct tern_conn *conn)
{
	return tern_has(tern_conn_dev(conn), TERN_CAP_IWARP_POLICY);
}

static void tern_leave_listener(struct tern_conn *conn)
{
	if (!conn->listener)
		return;
	list_del(&conn->link);
	if (conn->state == TERN_CONN_AWAIT_REQUEST)
		conn->listener->nr_silent--;
	else
		conn->listener->nr_offered--;
	conn->listener = NULL;
}

static void tern_conn_enter(struct tern_conn *conn, enum tern_conn_state state,
			    int reason)
{
	lockdep_assert_held(&conn->socket.iwarp->lock);
	trace_tern_conn_state(tern_conn_dev(conn), conn->id,
			      conn->qp ? conn->qp->qpn : 0, conn->state, state,
			      reason);
	tern_leave_listener(conn);
	conn->state = state;
	tern_socket_set_timeout(&conn->socket, tern_conn_states[state].timeout);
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

/* Only an event with private data, or a request, can fail. */
static int tern_report(struct tern_conn *conn, struct iw_cm_id *cm_id,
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

	if (!status) {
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

static enum tern_counter tern_outcome(const struct tern_conn *conn, int reason)
{
	if (conn->state == TERN_CONN_ESTABLISHED)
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

static void tern_conn_attach(struct tern_conn *conn, struct iw_cm_id *cm_id,
			     struct tern_qp *qp)
{
	cm_id->add_ref(cm_id);
	conn->cm_id = cm_id;
	refcount_inc(&qp->refs);
	conn->qp = qp;
	qp->conn = conn;
}

static void tern_conn_free(struct tern_conn *conn)
{
	if (conn->cm_id) {
		conn->qp->conn = NULL;
		tern_qp_put(conn->qp);
		conn->cm_id->rem_ref(conn->cm_id);
	}
	xa_erase(&conn->socket.iwarp->conns, conn->id);
	tern_socket_close(&conn->socket);
	kfree(conn);
}

/* A @reason of 0 says that this end has stopped its QP. */
static void tern_conn_close(struct tern_conn *conn, int reason)
{
	struct iw_cm_id *cm_id = conn->cm_id;

	tern_count(tern_conn_dev(conn), tern_outcome(conn, reason));
	if (conn->state == TERN_CONN_ESTABLISHED) {
		tern_qp_stop(conn->qp, IB_QPS_SQD);
		if (reason)
			tern_report(conn, cm_id, IW_CM_EVENT_DISCONNECT, 0,
				    NULL);
		tern_report(conn, cm_id, IW_CM_EVENT_CLOSE, 0, NULL);
	} else if (cm_id) {
		reason = reason ?: -ECONNABORTED;
		if (!conn->received.reject ||
		    tern_report(conn, cm_id, IW_CM_EVENT_CONNECT_REPLY, reason,
				&conn->received))
			tern_report(conn, cm_id, IW_CM_EVENT_CONNECT_REPLY,
				    reason, NULL);
	}
	tern_conn_enter(conn, TERN_CONN_CLOSED, reason);
	tern_conn_free(conn);
}

static void tern_conn_advance(struct tern_socket *socket)
{
	struct tern_conn *conn = container_of(socket, struct tern_conn, socket);
	int err;

	do
		err = tern_conn_states[conn->state].step(conn);
	while (!err);

	if (err != -EAGAIN)
		tern_conn_close(conn, err);
	else if (tern_conn_states[conn->state].timeout &&
		 tern_socket_timed_out(socket))
		tern_conn_close(conn, -ETIMEDOUT);
}

static struct tern_conn *tern_conn_alloc(struct tern_iwarp *iwarp)
{
	struct tern_conn *conn = kzalloc_obj(*conn);

	if (!conn)
		return NULL;
	if (xa_alloc_cyclic(&iwarp->conns, &conn->id, conn, xa_limit_31b,
			    &iwarp->next_id, GFP_KERNEL) < 0) {
		kfree(conn);
		return NULL;
	}
	tern_socket_init(&conn->socket, iwarp, tern_conn_advance);
	return conn;
}

/* On the passive side @ours is the reply, and this sees that it is sent. */
static int tern_hand_over(struct tern_conn *conn, struct tern_qp *qp,
			  const struct tern_mpa_frame *ours)
{
	bool passive = ours != &conn->request;
	struct tern_mpa_terms terms;
	int err;

	err = tern_mpa_settle(passive ? TERN_MPA_REPLY : TERN_MPA_REQUEST, ours,
			      &conn->received, &terms);
	if (err)
		return err;
	if (ours->revision != TERN_MPA_OWN) {
		conn->streaming = true;
		return tern_hand_over_stream(&conn->socket, qp, &conn->av,
					     &terms, passive ? ours : NULL);
	}
	/* The QP must be ready before the peer learns that it may send. */
	err = tern_hand_over_own(&conn->socket, qp, &terms, &conn->received,
				 passive ? tern_mpa_size(ours) : 0);
	if (err || !passive)
		return err;
	err = tern_socket_send(&conn->socket, TERN_MPA_REPLY, ours);
	if (err)
		tern_qp_stop(qp, IB_QPS_ERR);
	return err;
}

/*
 * iw_cm does not tell a driver the consumer's network namespace, and the current
 * task is no guide for kernel users or after a restart. Its only client is
 * rdma_cm, whose context for a listening or connecting id is the rdma_cm_id.
 */
static struct net *tern_consumer_net(const struct iw_cm_id *cm_id)
{
	const struct rdma_cm_id *id = cm_id->context;

	return id->route.addr.dev_addr.net;
}

static int tern_dial(struct tern_conn *conn, const struct iw_cm_id *cm_id)
{
	return tern_socket_connect(&conn->socket, tern_consumer_net(cm_id),
				   &cm_id->m_local_addr, &cm_id->m_remote_addr,
				   cm_id->tos_set ? cm_id->tos : 0);
}

static int tern_send_request(struct tern_conn *conn)
{
	int err = tern_socket_status(&conn->socket);

	if (err)
		return err;
	conn->revisions =
		conn->revisions ?:
				  tern_usable_revisions(&conn->socket, &conn->av);
	if (IS_ERR(conn->revisions))
		return PTR_ERR(conn->revisions);
	tern_mpa_propose(&conn->request, *conn->revisions,
			 tern_keeps_limits(conn));
	err = tern_socket_send(&conn->socket, TERN_MPA_REQUEST, &conn->request);
	if (err)
		return err;
	/* A peer that lacks this revision hangs up, which must not go unnoticed. */
	tern_socket_probe_peer(&conn->socket, conn->revisions[1]);
	tern_conn_enter(conn, TERN_CONN_AWAIT_REPLY, 0);
	return 0;
}

static int tern_try_next_revision(struct tern_conn *conn)
{
	int err = tern_dial(conn, conn->cm_id);

	/* The caller would take this for "wait". */
	if (err)
		return err == -EAGAIN ? -EADDRNOTAVAIL : err;
	conn->revisions++;
	tern_conn_enter(conn, TERN_CONN_CONNECTING, -ECONNRESET);
	return 0;
}

static int tern_take_reply(struct tern_conn *conn)
{
	const struct tern_mpa_frame *reply = &conn->received;
	int err = tern_socket_receive(&conn->socket, &conn->input,
				      TERN_MPA_REPLY, &conn->received);

	if (err == -ECONNRESET && !conn->input.received && conn->revisions[1])
		return tern_try_next_revision(conn);
	if (err)
		return err;
	if (reply->reject)
		return -ECONNREFUSED;
	if (reply->unsupported ||
	    (reply->revision == TERN_MPA_OWN) !=
		    (conn->request.revision == TERN_MPA_OWN))
		return -EPROTO;
	tern_socket_probe_peer(&conn->socket, false);
	err = tern_hand_over(conn, conn->qp, &conn->request);
	if (err)
		return err;
	err = tern_report(conn, conn->cm_id, IW_CM_EVENT_CONNECT_REPLY, 0,
			  &conn->received);
	if (err) {
		tern_qp_stop(conn->qp, IB_QPS_ERR);
		return err;
	}
	tern_count(tern_conn_dev(conn), TERN_CM_CONNECTED);
	tern_conn_enter(conn, TERN_CONN_ESTABLISHED, 0);
	return 0;
}

/* Returns the reason for closing, which the caller must do. */
static int tern_send_reject(struct tern_conn *conn, const void *private_data,
			    u8 private_length)
{
	struct tern_mpa_frame reply = {
		.reject = true,
		.cookie = conn->received.cookie,
		.congestion = conn->received.congestion,
		.private_length = private_length,
		.private_data = private_data,
	};

	tern_mpa_answer(&reply, &conn->received, false);
	return tern_socket_send(&conn->socket, TERN_MPA_REPLY, &reply) ?:
		       -ECONNREFUSED;
}

static int tern_take_request(struct tern_conn *conn)
{
	struct tern_listener *listener = conn->listener;
	int err = tern_socket_receive(&conn->socket, &conn->input,
				      TERN_MPA_REQUEST, &conn->received);
	const u8 *revisions;

	if (err)
		return err;
	revisions = tern_usable_revisions(&conn->socket, &conn->av);
	if (IS_ERR(revisions))
		return tern_send_reject(conn, NULL, 0);
	/* Unlike a reject, hanging up lets the peer try another. */
	if (!strchr((const char *)revisions, conn->received.revision))
		return -EPROTO;
	/* iw_cm leaks a request that it still holds when the listener goes. */
	if (conn->received.unsupported || tern_is_ending(tern_conn_dev(conn)) ||
	    listener->nr_offered >= listener->backlog ||
	    tern_report(conn, listener->cm_id, IW_CM_EVENT_CONNECT_REQUEST, 0,
			&conn->received))
		return tern_send_reject(conn, NULL, 0);

	tern_conn_enter(conn, TERN_CONN_AWAIT_DECISION, 0);
	conn->listener = listener;
	list_add_tail(&conn->link, &listener->offered);
	listener->nr_offered++;
	return 0;
}

/* The frame is complete, so one more byte, like the end, is an error. */
static int tern_watch_offer(struct tern_conn *conn)
{
	return tern_socket_status(&conn->socket) ?:
		       tern_socket_receive(&conn->socket, &conn->input,
					   TERN_MPA_REQUEST, &conn->received);
}

/* Only the end concerns the host now. Of a stream, the adapter reports that. */
static int tern_watch_peer(struct tern_conn *conn)
{
	if (conn->streaming)
		return -EAGAIN;
	return tern_socket_status(&conn->socket) ?: -EAGAIN;
}

/* End the connection, or the attempt at one, of a QP that has stopped. */
void tern_iwarp_qp_stopped(struct tern_qp *qp)
{
	struct tern_iwarp *iwarp = qp->dev->iwarp;

	guard(mutex)(&iwarp->lock);
	if (qp->conn && READ_ONCE(qp->stopped))
		tern_conn_close(qp->conn, 0);
}

void tern_iwarp_hang_up(struct work_struct *work)
{
	struct tern_qp *qp = container_of(work, struct tern_qp, hang_up);

	guard(mutex)(&qp->dev->iwarp->lock);
	if (qp->conn && qp->conn->streaming && READ_ONCE(qp->stopped))
		tern_conn_close(qp->conn, -ECONNRESET);
}

/* The base adapter has no room for an IPv6 address. */
static bool tern_has_family(struct iw_cm_id *cm_id, sa_family_t family)
{
	return family == AF_INET ||
	       (family == AF_INET6 &&
		tern_has(to_tern_dev(cm_id->device), TERN_CAP_IPV6));
}

static struct tern_iwarp *to_tern_iwarp(struct iw_cm_id *cm_id)
{
	return to_tern_dev(cm_id->device)->iwarp;
}

/* Returns the QP with a reference, if it can be connected. */
static struct tern_qp *tern_get_idle_qp(struct tern_iwarp *iwarp,
					const struct iw_cm_conn_param *param)
{
	struct tern_qp *qp;

	lockdep_assert_held(&iwarp->lock);
	if (param->private_data_len > U8_MAX || param->ord > TERN_MAX_READS ||
	    param->ird > TERN_MAX_READS)
		return NULL;
	qp = tern_qp_get(iwarp->dev, param->qpn);
	if (qp && (qp->conn || !tern_qp_is_idle(qp))) {
		tern_qp_put(qp);
		return NULL;
	}
	return qp;
}

static struct tern_mpa_frame
tern_own_frame(const struct tern_qp *qp, const struct iw_cm_conn_param *param)
{
	return (struct tern_mpa_frame){
		.cookie = qp->cookie,
		.congestion = qp->dev->caps.congestion,
		.ird = param->ird,
		.ord = param->ord,
		.private_length = param->private_data_len,
		.private_data = param->private_data,
	};
}

static int tern_start_connecting(struct tern_conn *conn, struct iw_cm_id *cm_id,
				 struct tern_qp *qp,
				 const struct iw_cm_conn_param *param)
{
	int err = tern_dial(conn, cm_id);

	if (err) {
		tern_conn_close(conn, -ECONNABORTED);
		return err;
	}
	conn->request = tern_own_frame(qp, param);
	conn->request.private_data = conn->private_data;
	if (param->private_data_len)
		memcpy(conn->private_data, param->private_data,
		       param->private_data_len);
	tern_conn_attach(conn, cm_id, qp);
	tern_conn_enter(conn, TERN_CONN_CONNECTING, 0);
	return 0;
}

static int tern_iw_connect(struct iw_cm_id *cm_id,
			   struct iw_cm_conn_param *param)
{
	struct tern_iwarp *iwarp = to_tern_iwarp(cm_id);
	struct tern_conn *conn;
	struct tern_qp *qp;
	int err;

	if (!tern_has_family(cm_id, cm_id->m_remote_addr.ss_family))
		return -EAFNOSUPPORT;
	guard(mutex)(&iwarp->lock);
	qp = tern_get_idle_qp(iwarp, param);
	if (!qp)
		return -EINVAL;
	conn = tern_conn_alloc(iwarp);
	err = conn ? tern_start_connecting(conn, cm_id, qp, param) : -ENOMEM;
	tern_qp_put(qp);
	return err;
}

/* NULL if the peer has given up, or the offer has timed out. */
static struct tern_conn *tern_find_offer(struct iw_cm_id *cm_id)
{
	struct tern_iwarp *iwarp = to_tern_iwarp(cm_id);
	struct tern_conn *conn;

	lockdep_assert_held(&iwarp->lock);
	conn = xa_load(&iwarp->conns, xa_to_value(cm_id->provider_data));
	return conn && conn->state == TERN_CONN_AWAIT_DECISION ? conn : NULL;
}

static int tern_send_accept(struct tern_conn *conn, struct tern_qp *qp,
			    const struct iw_cm_conn_param *param)
{
	struct tern_mpa_frame reply = tern_own_frame(qp, param);

	reply.congestion =
		tern_mpa_agree_congestion(reply.congestion, &conn->received);
	tern_mpa_answer(&reply, &conn->received, tern_keeps_limits(conn));
	return tern_hand_over(conn, qp, &reply);
}

/*
 * After a failure iw_cm will not reject, so this does. A client would take a mere
 * hang-up for a hint to ask again in another revision.
 */
static int tern_iw_accept(struct iw_cm_id *cm_id,
			  struct iw_cm_conn_param *param)
{
	struct tern_iwarp *iwarp = to_tern_iwarp(cm_id);
	struct tern_conn *conn;
	struct tern_qp *qp;
	int err;

	guard(mutex)(&iwarp->lock);
	conn = tern_find_offer(cm_id);
	if (!conn)
		return -ECONNRESET;
	qp = tern_get_idle_qp(iwarp, param);
	if (!qp) {
		tern_conn_close(conn, tern_send_reject(conn, NULL, 0));
		return -EINVAL;
	}

	err = tern_send_accept(conn, qp, param);
	if (err) {
		tern_conn_close(conn, tern_send_reject(conn, NULL, 0));
	} else {
		tern_conn_attach(conn, cm_id, qp);
		tern_count(iwarp->dev, TERN_CM_ACCEPTED);
		tern_conn_enter(conn, TERN_CONN_ESTABLISHED, 0);
		tern_report(conn, cm_id, IW_CM_EVENT_ESTABLISHED, 0, NULL);
	}
	tern_qp_put(qp);
	return err;
}

static int tern_iw_reject(struct iw_cm_id *cm_id, const void *private_data,
			  u8 private_length)
{
	struct tern_conn *conn;

	guard(mutex)(&to_tern_iwarp(cm_id)->lock);
	conn = tern_find_offer(cm_id);
	if (conn)
		tern_conn_close(conn, tern_send_reject(conn, private_data,
						       private_length));
	return 0;
}

/* One client for each call, so that others are served in between. */
static void tern_listener_advance(struct tern_socket *socket)
{
	struct tern_listener *listener =
		container_of(socket, struct tern_listener, port.socket);
	struct tern_conn *conn = tern_conn_alloc(socket->iwarp);
	int err = conn ? tern_port_accept(&listener->port, &conn->socket) :
			 -ENOMEM;

	if (err) {
		if (conn)
			tern_conn_free(conn);
		if (err != -EAGAIN)
			tern_socket_set_timeout(socket, TERN_ACCEPT_RETRY);
		return;
	}
	if (listener->nr_silent == TERN_MAX_SILENT_CLIENTS)
		tern_conn_close(list_first_entry(&listener->silent,
						 struct tern_conn, link),
				-ETIMEDOUT);
	tern_conn_enter(conn, TERN_CONN_AWAIT_REQUEST, 0);
	conn->listener = listener;
	list_add_tail(&conn->link, &listener->silent);
	listener->nr_silent++;
}

#ifndef tern_is_afonly
static bool tern_is_afonly(const struct iw_cm_id *cm_id)
{
	return cm_id->afonly;
}
#endif

/* An adapter without IPv6 serves the IPv4 half of a dual-stack wildcard. */
static struct sockaddr_storage tern_listen_address(struct iw_cm_id *cm_id)
{
	struct sockaddr_storage local = cm_id->m_local_addr;

	if (tern_has_family(cm_id, local.ss_family) || tern_is_afonly(cm_id) ||
	    !inet_addr_is_any(&local))
		return local;
	*(struct sockaddr_in *)&local = (struct sockaddr_in){
		.sin_family = AF_INET,
		.sin_port =
			((struct sockaddr_in6 *)&cm_id->m_local_addr)->sin6_port,
	};
	return local;
}

static int tern_iw_create_listen(struct iw_cm_id *cm_id, int backlog)
{
	struct tern_iwarp *iwarp = to_tern_iwarp(cm_id);
	struct sockaddr_storage local = tern_listen_address(cm_id);
	struct tern_listener *listener;
	int err;

	if (!tern_has_family(cm_id, local.ss_family))
		return -EAFNOSUPPORT;
	listener = kzalloc_obj(*listener);
	if (!listener)
		return -ENOMEM;
	listener->cm_id = cm_id;
	listener->backlog = backlog;
	INIT_LIST_HEAD(&listener->silent);
	INIT_LIST_HEAD(&listener->offered);
	listener->port.net = tern_consumer_net(cm_id);
	listener->port.local = local;
	listener->port.ipv6_only = tern_is_afonly(cm_id);
	tern_socket_init(&listener->port.socket, iwarp, tern_listener_advance);

	guard(mutex)(&iwarp->lock);
	err = tern_port_open(&listener->port);
	if (err) {
		kfree(listener);
		return err;
	}
	cm_id->provider_data = listener;
	return 0;
}

/* Offers outlive their listener: the consumer may still accept them. */
static int tern_iw_destroy_listen(struct iw_cm_id *cm_id)
{
	struct tern_listener *listener = cm_id->provider_data;
	struct tern_conn *conn, *next;

	guard(mutex)(&to_tern_iwarp(cm_id)->lock);
	list_for_each_entry_safe(conn, next, &listener->silent, link)
		tern_conn_close(conn, -ECONNABORTED);
	list_for_each_entry_safe(conn, next, &listener->offered, link)
		tern_leave_listener(conn);
	tern_port_close(&listener->port);
	kfree(listener);
	return 0;
}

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

int tern_iwarp_init(struct tern_dev *dev)
{
	struct tern_iwarp *iwarp;

	iwarp = kzalloc_obj(*iwarp);
	if (!iwarp)
		return -ENOMEM;
	iwarp->dev = dev;
	mutex_init(&iwarp->lock);
	xa_init_flags(&iwarp->conns, XA_FLAGS_ALLOC);
	spin_lock_init(&iwarp->ready_lock);
	INIT_LIST_HEAD(&iwarp->ready);
	INIT_WORK(&iwarp->work, tern_socket_work);
	tern_ports_init(iwarp);
	dev->iwarp = iwarp;

	strscpy(dev->ibdev.iw_ifname, dev->netdev->name);
	/* The sockets hold their ports, so no port mapper has to. */
	dev->ibdev.iw_driver_flags = IW_F_NO_PORT_MAP;
	return 0;
}

/* With all consumers gone, only offers that iw_cm dropped can remain. */
void tern_iwarp_cleanup(struct tern_dev *dev)
{
	struct tern_iwarp *iwarp = dev->iwarp;
	struct tern_conn *conn;
	unsigned long id;

	tern_ports_cleanup(iwarp);
	mutex_lock(&iwarp->lock);
	xa_for_each(&iwarp->conns, id, conn)
		tern_conn_close(conn, -ENODEV);
	mutex_unlock(&iwarp->lock);
	cancel_work_sync(&iwarp->work);
	mutex_destroy(&iwarp->lock);
	kfree(iwarp);
}
