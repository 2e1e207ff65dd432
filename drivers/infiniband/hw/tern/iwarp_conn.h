/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * An iWARP connection. It goes through these states:
 *
 *   NEW > CONNECTING > AWAIT_REPLY > ESTABLISHED > CLOSED          (active)
 *   NEW > AWAIT_REQUEST > AWAIT_DECISION > ESTABLISHED > CLOSED    (passive)
 *
 * iwarp_active.c and iwarp_passive.c have the states of their own sides. Any
 * state can end in CLOSED. From CONNECTING on, an active connection owes iw_cm
 * one CONNECT_REPLY, and an established connection owes it one CLOSE.
 */
#ifndef TERN_IWARP_CONN_H
#define TERN_IWARP_CONN_H

#include <rdma/iw_cm.h>
#include <rdma/rdma_cm.h>

#include "conn_states.h"
#include "iwarp_socket.h"

struct tern_conn;

/**
 * struct tern_conn_phase - What a connection does in one state.
 * @state: the state
 * @step: Looks for news. It returns 0 if it changed the state, -EAGAIN to wait
 *	for more, or the reason for closing the connection.
 * @timeout: how long the state may last in jiffies, or 0 for no limit
 * @leave: Optional. It is called before the connection enters the next state.
 */
struct tern_conn_phase {
	enum tern_conn_state state;
	int (*step)(struct tern_conn *conn);
	unsigned long timeout;
	void (*leave)(struct tern_conn *conn, enum tern_conn_state next);
};

/**
 * struct tern_conn - One connection, or the attempt at one.
 * @socket: the TCP socket. Its mutex guards the other members, except where they
 *	name another lock.
 * @id: iw_cm knows an offered connection by this and not by a pointer, because it
 *	may drop the offer without a word, or answer it late
 * @phase: the current state
 * @qp: the QP, with a reference, from the consumer's connect or accept on
 * @cm_id: the consumer's id, with a reference, while events are owed to it
 * @input: the bytes of the peer's frame
 * @received: that frame, once it is complete
 * @av: the next hop, for a standard revision of MPA
 * @streaming: the adapter has taken TCP over
 * @request: active side: our frame
 * @private_data: active side: the private data of @request
 * @revisions: active side: the revision of this attempt, then those left to try
 * @listener: passive side: the listener, with a reference, until the decision
 * @link: passive side: in the listener's silent clients; under its mutex
 * @dismissed: passive side: a negative errno once the listener has given this
 *	client up; written under the listener's mutex
 */
struct tern_conn {
	struct tern_socket socket;
	u32 id;
	const struct tern_conn_phase *phase;
	struct tern_qp *qp;
	struct iw_cm_id *cm_id;

	struct tern_mpa_input input;
	struct tern_mpa_frame received;
	struct tern_av av;
	bool streaming;

	struct tern_mpa_frame request;
	u8 private_data[U8_MAX];
	const u8 *revisions;

	struct tern_listener *listener;
	struct list_head link;
	int dismissed;
};

static inline struct tern_dev *tern_conn_dev(const struct tern_conn *conn)
{
	return conn->socket.iwarp->dev;
}

static inline void tern_conn_put(struct tern_conn *conn)
{
	tern_socket_put(&conn->socket);
}

/* Whether the adapter obeys read limits in its own revision of MPA too. */
static inline bool tern_obeys_read_limits(const struct tern_conn *conn)
{
	return tern_has(tern_conn_dev(conn), TERN_CAP_IWARP_POLICY);
}

static inline struct tern_iwarp *to_tern_iwarp(struct iw_cm_id *cm_id)
{
	return to_tern_dev(cm_id->device)->iwarp;
}

/* The base adapter has no room for an IPv6 address. */
static inline bool tern_has_family(struct iw_cm_id *cm_id, sa_family_t family)
{
	return family == AF_INET ||
	       (family == AF_INET6 &&
		tern_has(to_tern_dev(cm_id->device), TERN_CAP_IPV6));
}

/*
 * iw_cm does not tell a driver the consumer's network namespace, and the current
 * task is no guide for kernel users or after a restart. Its only client is
 * rdma_cm, whose context for a listening or connecting id is the rdma_cm_id.
 */
static inline struct net *tern_consumer_net(const struct iw_cm_id *cm_id)
{
	const struct rdma_cm_id *id = cm_id->context;

	return id->route.addr.dev_addr.net;
}

/* iwarp_conn.c */
extern const struct tern_conn_phase tern_established;
struct tern_conn *tern_conn_create(struct tern_iwarp *iwarp);
struct tern_conn *tern_conn_find(struct tern_iwarp *iwarp, unsigned long id);

/* The caller of each of these holds the connection's mutex and a reference. */
void tern_conn_enter(struct tern_conn *conn,
		     const struct tern_conn_phase *phase, int reason);
int tern_conn_claim_qp(struct tern_conn *conn,
		       const struct iw_cm_conn_param *param,
		       struct tern_mpa_frame *frame);
void tern_conn_attach(struct tern_conn *conn, struct iw_cm_id *cm_id);
int tern_conn_hand_over(struct tern_conn *conn, enum tern_mpa_kind kind,
			const struct tern_mpa_frame *ours);
int tern_conn_report(struct tern_conn *conn, struct iw_cm_id *cm_id,
		     enum iw_cm_event_type type, int status,
		     const struct tern_mpa_frame *frame);
void tern_conn_discard(struct tern_conn *conn);
void tern_conn_close(struct tern_conn *conn, int reason);

/* iwarp_active.c */
int tern_iw_connect(struct iw_cm_id *cm_id, struct iw_cm_conn_param *param);

/* iwarp_passive.c */
int tern_iw_create_listen(struct iw_cm_id *cm_id, int backlog);
int tern_iw_destroy_listen(struct iw_cm_id *cm_id);
int tern_iw_accept(struct iw_cm_id *cm_id, struct iw_cm_conn_param *param);
int tern_iw_reject(struct iw_cm_id *cm_id, const void *private_data,
		   u8 private_length);

#endif
