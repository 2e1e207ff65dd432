// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The passive side of an iWARP connection: a listener takes a TCP client, reads
 * its MPA request and offers it to iw_cm, whose consumer accepts or rejects it.
 */
#include <linux/inet.h>

#include "iwarp_conn.h"
#include "iwarp_handover.h"
#include "iwarp_port.h"

/* Of a listener's clients that have not sent a request, the oldest give way. */
#define TERN_MAX_SILENT_CLIENTS 4096
#define TERN_ACCEPT_RETRY (HZ / 10)

/**
 * struct tern_listener - One listening iw_cm id.
 * @port: the TCP port. The mutex of its socket guards the other members.
 * @cm_id: gets the requests; it is valid only while @port is open
 * @backlog: the limit of @nr_offered
 * @silent: the connections in AWAIT_REQUEST that are not dismissed, oldest first
 * @nr_silent: the length of @silent
 * @nr_offered: the number of connections in AWAIT_DECISION
 */
struct tern_listener {
	struct tern_tcp_port port;
	struct iw_cm_id *cm_id;
	unsigned int backlog;
	struct list_head silent;
	unsigned int nr_silent;
	unsigned int nr_offered;
};

static void tern_unlist_silent(struct tern_listener *listener,
			       struct tern_conn *conn)
{
	lockdep_assert_held(&listener->port.socket.lock);
	if (list_empty(&conn->link))
		return;
	list_del_init(&conn->link);
	listener->nr_silent--;
}

/* The lock order forbids closing the client here, so its own work does that. */
static void tern_dismiss_oldest(struct tern_listener *listener, int reason)
{
	struct tern_conn *conn =
		list_first_entry(&listener->silent, struct tern_conn, link);

	tern_unlist_silent(listener, conn);
	WRITE_ONCE(conn->dismissed, reason);
	tern_socket_schedule(&conn->socket);
}

static void tern_leave_listener(struct tern_conn *conn,
				enum tern_conn_state next)
{
	struct tern_listener *listener = conn->listener;

	/* tern_offer() has already moved the connection to the backlog. */
	if (next == TERN_CONN_AWAIT_DECISION)
		return;
	scoped_guard(mutex, &listener->port.socket.lock) {
		if (conn->phase->state == TERN_CONN_AWAIT_DECISION)
			listener->nr_offered--;
		else
			tern_unlist_silent(listener, conn);
	}
	conn->listener = NULL;
	tern_socket_put(&listener->port.socket);
}

/* The caller must close the connection, with the reason that this returns. */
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

/* The frame is complete, so another byte is an error, as is a hang-up. */
static int tern_watch_offer(struct tern_conn *conn)
{
	return tern_socket_status(&conn->socket) ?:
		       tern_socket_receive(&conn->socket, &conn->input,
					   TERN_MPA_REQUEST, &conn->received);
}

static const struct tern_conn_phase tern_await_decision = {
	.state = TERN_CONN_AWAIT_DECISION,
	.step = tern_watch_offer,
	.timeout = 20 * HZ,
	.leave = tern_leave_listener,
};

/*
 * Returns whether iw_cm has taken the request. The listener's mutex keeps its id
 * from being destroyed meanwhile.
 */
static bool tern_offer(struct tern_conn *conn)
{
	struct tern_listener *listener = conn->listener;

	guard(mutex)(&listener->port.socket.lock);
	/* iw_cm leaks a request that it still holds when the listener goes. */
	if (conn->dismissed || tern_is_ending(tern_conn_dev(conn)) ||
	    listener->nr_offered >= listener->backlog)
		return false;
	/* The id is reserved, so storing under it cannot fail. */
	xa_store(&conn->socket.iwarp->conns, conn->id, conn, GFP_KERNEL);
	if (tern_conn_report(conn, listener->cm_id, IW_CM_EVENT_CONNECT_REQUEST,
			     0, &conn->received))
		return false;
	tern_unlist_silent(listener, conn);
	listener->nr_offered++;
	return true;
}

static int tern_take_request(struct tern_conn *conn)
{
	int err = READ_ONCE(conn->dismissed);
	const u8 *revisions;

	if (!err)
		err = tern_socket_receive(&conn->socket, &conn->input,
					  TERN_MPA_REQUEST, &conn->received);
	if (err)
		return err;
	revisions = tern_usable_revisions(&conn->socket, &conn->av);
	if (IS_ERR(revisions))
		return tern_send_reject(conn, NULL, 0);
	/* Unlike a reject, hanging up lets the peer try another revision. */
	if (!strchr((const char *)revisions, conn->received.revision))
		return -EPROTO;
	if (conn->received.unsupported || !tern_offer(conn))
		return tern_send_reject(conn, NULL, 0);
	tern_conn_enter(conn, &tern_await_decision, 0);
	return 0;
}

static const struct tern_conn_phase tern_await_request = {
	.state = TERN_CONN_AWAIT_REQUEST,
	.step = tern_take_request,
	.timeout = 20 * HZ,
	.leave = tern_leave_listener,
};

static struct tern_conn *tern_find_offer(struct iw_cm_id *cm_id)
{
	return tern_conn_find(to_tern_iwarp(cm_id),
			      xa_to_value(cm_id->provider_data));
}

static int tern_send_accept(struct tern_conn *conn,
			    const struct iw_cm_conn_param *param)
{
	struct tern_mpa_frame reply;
	int err = tern_conn_claim_qp(conn, param, &reply);

	if (err)
		return err;
	reply.congestion =
		tern_mpa_agree_congestion(reply.congestion, &conn->received);
	tern_mpa_answer(&reply, &conn->received, tern_obeys_read_limits(conn));
	return tern_conn_hand_over(conn, TERN_MPA_REPLY, &reply);
}

/*
 * iw_cm does not reject after a failed accept, so this function does. A client
 * would take a mere hang-up for a hint to ask again in another revision.
 */
static int tern_accept_offer(struct tern_conn *conn, struct iw_cm_id *cm_id,
			     const struct iw_cm_conn_param *param)
{
	int err;

	guard(mutex)(&conn->socket.lock);
	if (conn->phase != &tern_await_decision)
		return -ECONNRESET;
	err = tern_send_accept(conn, param);
	if (err) {
		tern_conn_close(conn, tern_send_reject(conn, NULL, 0));
		return err;
	}
	tern_conn_attach(conn, cm_id);
	tern_count(tern_conn_dev(conn), TERN_CM_ACCEPTED);
	tern_conn_enter(conn, &tern_established, 0);
	tern_conn_report(conn, cm_id, IW_CM_EVENT_ESTABLISHED, 0, NULL);
	return 0;
}

/**
 * tern_iw_accept() - Accept an offered connection, for iw_cm.
 * @cm_id: the id that iw_cm has made for the offer
 * @param: the QP, the read limits and the private data
 *
 * Return: 0, with one ESTABLISHED event; -ECONNRESET if the peer has given up or
 * the offer has timed out; or another negative errno.
 */
int tern_iw_accept(struct iw_cm_id *cm_id, struct iw_cm_conn_param *param)
{
	struct tern_conn *conn = tern_find_offer(cm_id);
	int err;

	if (!conn)
		return -ECONNRESET;
	err = tern_accept_offer(conn, cm_id, param);
	tern_conn_put(conn);
	return err;
}

/**
 * tern_iw_reject() - Reject an offered connection, for iw_cm.
 * @cm_id: the id that iw_cm has made for the offer
 * @private_data: for the peer
 * @private_length: its length in bytes
 *
 * Return: 0, also if the offer has ended by itself.
 */
int tern_iw_reject(struct iw_cm_id *cm_id, const void *private_data,
		   u8 private_length)
{
	struct tern_conn *conn = tern_find_offer(cm_id);

	if (!conn)
		return 0;
	scoped_guard(mutex, &conn->socket.lock) {
		if (conn->phase == &tern_await_decision)
			tern_conn_close(conn,
					tern_send_reject(conn, private_data,
							 private_length));
	}
	tern_conn_put(conn);
	return 0;
}

/* Returns whether @conn has got a client. It is NULL if memory was short. */
static bool tern_take_client(struct tern_listener *listener,
			     struct tern_conn *conn)
{
	struct tern_socket *socket = &listener->port.socket;
	int err;

	guard(mutex)(&socket->lock);
	if (socket->closed)
		return false;
	err = conn ? tern_port_accept(&listener->port, &conn->socket) : -ENOMEM;
	if (err) {
		if (err != -EAGAIN)
			tern_socket_set_timeout(socket, TERN_ACCEPT_RETRY);
		return false;
	}
	if (listener->nr_silent == TERN_MAX_SILENT_CLIENTS)
		tern_dismiss_oldest(listener, -ETIMEDOUT);
	tern_socket_get(socket);
	conn->listener = listener;
	list_add_tail(&conn->link, &listener->silent);
	listener->nr_silent++;
	return true;
}

/* Each call takes one client, and the socket asks for another call if more wait. */
static void tern_listener_advance(struct tern_socket *socket)
{
	struct tern_listener *listener =
		container_of(socket, struct tern_listener, port.socket);
	struct tern_conn *conn = tern_conn_create(socket->iwarp);

	if (!conn) {
		tern_take_client(listener, NULL);
		return;
	}
	scoped_guard(mutex, &conn->socket.lock) {
		if (tern_take_client(listener, conn))
			tern_conn_enter(conn, &tern_await_request, 0);
		else
			tern_conn_discard(conn);
	}
	tern_conn_put(conn);
}

static void tern_listener_free(struct tern_socket *socket)
{
	kfree(container_of(socket, struct tern_listener, port.socket));
}

static const struct tern_socket_ops tern_listener_socket_ops = {
	.advance = tern_listener_advance,
	.free = tern_listener_free,
};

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

/**
 * tern_iw_create_listen() - Start to listen, for iw_cm.
 * @cm_id: the consumer's id, which has the address
 * @backlog: how many offers may await a decision; further requests are rejected
 *
 * Return: 0 or a negative errno.
 */
int tern_iw_create_listen(struct iw_cm_id *cm_id, int backlog)
{
	struct sockaddr_storage local = tern_listen_address(cm_id);
	struct tern_listener *listener;
	struct tern_socket *socket;
	int err;

	if (!tern_has_family(cm_id, local.ss_family))
		return -EAFNOSUPPORT;
	listener = kzalloc_obj(*listener);
	if (!listener)
		return -ENOMEM;
	listener->cm_id = cm_id;
	listener->backlog = backlog;
	INIT_LIST_HEAD(&listener->silent);
	listener->port.net = tern_consumer_net(cm_id);
	listener->port.local = local;
	listener->port.ipv6_only = tern_is_afonly(cm_id);
	socket = &listener->port.socket;
	mutex_init(&socket->lock);
	tern_socket_init(socket, to_tern_iwarp(cm_id),
			 &tern_listener_socket_ops);

	mutex_lock(&socket->lock);
	err = tern_port_open(&listener->port);
	mutex_unlock(&socket->lock);
	if (err)
		tern_socket_put(socket);
	else
		cm_id->provider_data = listener;
	return err;
}

/**
 * tern_iw_destroy_listen() - Stop listening, for iw_cm.
 * @cm_id: the listening id, which gets no event once this has returned
 *
 * Offers outlive their listener, because the consumer may still accept them.
 *
 * Return: 0.
 */
int tern_iw_destroy_listen(struct iw_cm_id *cm_id)
{
	struct tern_listener *listener = cm_id->provider_data;

	scoped_guard(mutex, &listener->port.socket.lock) {
		while (listener->nr_silent)
			tern_dismiss_oldest(listener, -ECONNABORTED);
		tern_port_close(&listener->port);
	}
	tern_socket_put(&listener->port.socket);
	return 0;
}
