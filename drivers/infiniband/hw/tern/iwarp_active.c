// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The active side of an iWARP connection: it connects TCP, sends the MPA request
 * and waits for the reply.
 *
 * A peer that hangs up on a request may speak another revision of MPA. While
 * there is one left to try, AWAIT_REPLY then goes back to CONNECTING.
 */
#include "iwarp_conn.h"
#include "iwarp_handover.h"
#include "iwarp_qp.h"

static int tern_send_request(struct tern_conn *conn);
static int tern_take_reply(struct tern_conn *conn);

static const struct tern_conn_phase tern_connecting = {
	.state = TERN_CONN_CONNECTING,
	.step = tern_send_request,
	.timeout = 10 * HZ,
};

static const struct tern_conn_phase tern_await_reply = {
	.state = TERN_CONN_AWAIT_REPLY,
	.step = tern_take_reply,
	.timeout = 10 * HZ,
};

static int tern_connect_tcp(struct tern_conn *conn,
			    const struct iw_cm_id *cm_id)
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
	if (!conn->revisions)
		conn->revisions =
			tern_usable_revisions(&conn->socket, &conn->av);
	if (IS_ERR(conn->revisions))
		return PTR_ERR(conn->revisions);
	tern_mpa_propose(&conn->request, *conn->revisions,
			 tern_obeys_read_limits(conn));
	err = tern_socket_send(&conn->socket, TERN_MPA_REQUEST, &conn->request);
	if (err)
		return err;
	/* A peer that lacks this revision hangs up, which must not go unnoticed. */
	tern_socket_set_keepalive(&conn->socket, conn->revisions[1]);
	tern_conn_enter(conn, &tern_await_reply, 0);
	return 0;
}

static int tern_try_next_revision(struct tern_conn *conn)
{
	int err = tern_connect_tcp(conn, conn->cm_id);

	/* From a step, -EAGAIN would mean that the connection is to wait. */
	if (err)
		return err == -EAGAIN ? -EADDRNOTAVAIL : err;
	conn->revisions++;
	tern_conn_enter(conn, &tern_connecting, -ECONNRESET);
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
	    tern_mpa_is_standard(reply) != tern_mpa_is_standard(&conn->request))
		return -EPROTO;
	tern_socket_set_keepalive(&conn->socket, false);
	err = tern_conn_hand_over(conn, TERN_MPA_REQUEST, &conn->request);
	if (err)
		return err;
	err = tern_conn_report(conn, conn->cm_id, IW_CM_EVENT_CONNECT_REPLY, 0,
			       &conn->received);
	if (err) {
		tern_qp_stop(conn->qp, IB_QPS_ERR);
		return err;
	}
	tern_count(tern_conn_dev(conn), TERN_CM_CONNECTED);
	tern_conn_enter(conn, &tern_established, 0);
	return 0;
}

static int tern_start_connecting(struct tern_conn *conn, struct iw_cm_id *cm_id,
				 const struct iw_cm_conn_param *param)
{
	int err;

	guard(mutex)(&conn->socket.lock);
	err = tern_conn_claim_qp(conn, param, &conn->request);
	if (err) {
		tern_conn_discard(conn);
		return err;
	}
	err = tern_connect_tcp(conn, cm_id);
	if (err) {
		tern_conn_close(conn, -ECONNABORTED);
		return err;
	}
	conn->request.private_data = conn->private_data;
	if (param->private_data_len)
		memcpy(conn->private_data, param->private_data,
		       param->private_data_len);
	tern_conn_attach(conn, cm_id);
	tern_conn_enter(conn, &tern_connecting, 0);
	return 0;
}

/**
 * tern_iw_connect() - Start to connect a QP, for iw_cm.
 * @cm_id: the consumer's id, which has both addresses
 * @param: the QP, the read limits and the private data
 *
 * Return: 0, after which one CONNECT_REPLY event follows, or a negative errno.
 */
int tern_iw_connect(struct iw_cm_id *cm_id, struct iw_cm_conn_param *param)
{
	struct tern_conn *conn;
	int err;

	if (!tern_has_family(cm_id, cm_id->m_remote_addr.ss_family))
		return -EAFNOSUPPORT;
	conn = tern_conn_create(to_tern_iwarp(cm_id));
	if (!conn)
		return -ENOMEM;
	err = tern_start_connecting(conn, cm_id, param);
	tern_conn_put(conn);
	return err;
}
