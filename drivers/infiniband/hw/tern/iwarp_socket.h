/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The TCP sockets of the connection manager. No function waits for the network. */
#ifndef TERN_IWARP_SOCKET_H
#define TERN_IWARP_SOCKET_H

#include <linux/in6.h>
#include <linux/kref.h>

#include "iwarp.h"
#include "mpa.h"

struct tern_socket;

/**
 * struct tern_socket_ops - How a socket calls its owner.
 * @advance: The socket may have news, or its timeout may have passed. This is
 *	called from the socket's work with a reference but without the mutex, and
 *	can be called once more after the socket was closed.
 * @free: The last reference is gone.
 */
struct tern_socket_ops {
	void (*advance)(struct tern_socket *socket);
	void (*free)(struct tern_socket *socket);
};

/**
 * struct tern_socket - A TCP socket, and the lock and lifetime of its owner.
 * @iwarp: the connection manager
 * @ops: the owner's operations
 * @refs: one until the socket is closed, one while @work is queued or running,
 *	and one for each other user
 * @work: calls the owner
 * @wait: queues @work when @sock has news
 * @timer: queues @work at @deadline
 * @lock: guards the rest, and the owner. The owner initialises it, so that each
 *	kind of owner has its own lock class.
 * @closed: tern_socket_close() has been called
 * @sock: the kernel's socket, or NULL while there is none
 * @deadline: when the current timeout passes, in jiffies
 */
struct tern_socket {
	struct tern_iwarp *iwarp;
	const struct tern_socket_ops *ops;
	struct kref refs;
	struct work_struct work;
	wait_queue_entry_t wait;
	struct timer_list timer;

	struct mutex lock; /* Guards the rest, and the owner. */
	bool closed;
	struct socket *sock;
	unsigned long deadline;
};

/**
 * struct tern_addresses - Both ends of a TCP connection.
 * @local: this host's address; an IPv4 address is mapped to IPv6
 * @remote: the peer's address, in the same form
 * @local_port: this host's port
 * @remote_port: the peer's port
 */
struct tern_addresses {
	struct in6_addr local, remote;
	__be16 local_port, remote_port;
};

static inline void tern_socket_get(struct tern_socket *socket)
{
	kref_get(&socket->refs);
}

void tern_socket_init(struct tern_socket *socket, struct tern_iwarp *iwarp,
		      const struct tern_socket_ops *ops);
void tern_socket_put(struct tern_socket *socket);
void tern_socket_schedule(struct tern_socket *socket);

/* The caller of each of these holds the socket's mutex. */
void tern_socket_release(struct tern_socket *socket);
void tern_socket_close(struct tern_socket *socket);
int tern_socket_listen(struct tern_socket *socket, struct net *net,
		       const struct sockaddr_storage *local, bool ipv6_only);
int tern_socket_accept(struct tern_socket *socket,
		       struct tern_socket *listener);
int tern_socket_connect(struct tern_socket *socket, struct net *net,
			const struct sockaddr_storage *local,
			const struct sockaddr_storage *remote, u8 tos);
void tern_socket_set_keepalive(struct tern_socket *socket, bool on);
void tern_socket_set_timeout(struct tern_socket *socket, unsigned long timeout);
bool tern_socket_timed_out(const struct tern_socket *socket);
int tern_socket_status(struct tern_socket *socket);
int tern_socket_send(struct tern_socket *socket, enum tern_mpa_kind kind,
		     const struct tern_mpa_frame *frame);
int tern_socket_receive(struct tern_socket *socket,
			struct tern_mpa_input *input, enum tern_mpa_kind kind,
			struct tern_mpa_frame *frame);
void tern_socket_addresses(struct tern_socket *socket,
			   struct tern_addresses *addresses);

#endif
