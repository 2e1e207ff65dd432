/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* iWARP connection management, over the host's TCP. */
#ifndef TERN_IWARP_H
#define TERN_IWARP_H

#include <linux/in6.h>

#include "conn_states.h"
#include "iwarp_qp.h"
#include "mpa.h"

/* Set-up is rare and short, so one mutex serves all of an adapter's. */
struct tern_iwarp {
	struct tern_dev *dev;
	struct mutex lock; /* guards all sockets, listeners and connections */
	struct xarray conns; /* by their id */
	u32 next_id;

	struct list_head ports; /* of all listeners */
	struct work_struct follow; /* the netdev has changed its namespace */

	spinlock_t ready_lock; /* guards @ready; taken in socket callbacks */
	struct list_head ready;
	struct work_struct work;
};

/* A TCP socket whose owner is called, under the mutex, when it has news. */
struct tern_socket {
	struct tern_iwarp *iwarp;
	struct socket *sock;
	void (*advance)(struct tern_socket *socket);
	wait_queue_entry_t wait;
	struct list_head ready;
	struct timer_list timer;
	unsigned long deadline;
};

/* Where a listener takes its clients; see iwarp_port.c. */
struct tern_tcp_port {
	struct tern_socket socket;
	struct list_head link;
	struct net *net; /* the listener's, which rdma_cm holds */
	struct sockaddr_storage local;
	bool ipv6_only;
};

/* IPv4 addresses are mapped to IPv6. */
struct tern_addresses {
	struct in6_addr local, remote;
	__be16 local_port, remote_port;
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
void tern_iwarp_qp_stopped(struct tern_qp *qp);
void tern_iwarp_hang_up(struct work_struct *work);

/* iwarp_handover.c */
const u8 *tern_usable_revisions(struct tern_socket *socket, struct tern_av *av);
int tern_hand_over_own(struct tern_socket *socket, struct tern_qp *qp,
		       const struct tern_mpa_terms *terms,
		       const struct tern_mpa_frame *theirs, size_t unsent);
int tern_hand_over_stream(struct tern_socket *socket, struct tern_qp *qp,
			  const struct tern_av *av,
			  const struct tern_mpa_terms *terms,
			  const struct tern_mpa_frame *reply);

/* iwarp_port.c */
void tern_ports_init(struct tern_iwarp *iwarp);
void tern_ports_netdev_moved(struct tern_dev *dev);
void tern_ports_cleanup(struct tern_iwarp *iwarp);
int tern_port_open(struct tern_tcp_port *port);
void tern_port_close(struct tern_tcp_port *port);
int tern_port_accept(struct tern_tcp_port *port, struct tern_socket *client);

/* iwarp_socket.c: no function waits for the network. */
void tern_socket_work(struct work_struct *work);
void tern_socket_init(struct tern_socket *socket, struct tern_iwarp *iwarp,
		      void (*advance)(struct tern_socket *socket));
void tern_socket_release(struct tern_socket *socket);
void tern_socket_close(struct tern_socket *socket);
int tern_socket_listen(struct tern_socket *socket, struct net *net,
		       const struct sockaddr_storage *local, bool ipv6_only);
int tern_socket_accept(struct tern_socket *socket,
		       struct tern_socket *listener);
int tern_socket_connect(struct tern_socket *socket, struct net *net,
			const struct sockaddr_storage *local,
			const struct sockaddr_storage *remote, u8 tos);
void tern_socket_probe_peer(struct tern_socket *socket, bool on);
void tern_socket_poke(struct tern_socket *socket);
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
