/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The TCP port of a listener. */
#ifndef TERN_IWARP_PORT_H
#define TERN_IWARP_PORT_H

#include "iwarp_socket.h"

/**
 * struct tern_tcp_port - Where a listener takes its clients.
 * @socket: the listening socket
 * @net: the listener's network namespace, which rdma_cm holds
 * @local: the address and port
 * @ipv6_only: whether an IPv6 wildcard leaves IPv4 to others
 * @link: in tern_iwarp.ports
 * @stale: the netdev has moved since the TCP socket was made
 */
struct tern_tcp_port {
	struct tern_socket socket;
	struct net *net;
	struct sockaddr_storage local;
	bool ipv6_only;
	struct list_head link;
	bool stale;
};

/* The caller of each of these holds the mutex of the port's socket. */
int tern_port_open(struct tern_tcp_port *port);
void tern_port_close(struct tern_tcp_port *port);
int tern_port_accept(struct tern_tcp_port *port, struct tern_socket *client);

#endif
