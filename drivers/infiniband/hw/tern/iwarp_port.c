// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The TCP port of a listener.
 *
 * rdma_cm puts a wildcard listener on every adapter, whatever its network
 * namespace, and fails it altogether if one adapter refuses. But only a listener
 * in the namespace of the paired netdev can be served, and any other must not
 * take a port there. So a port has a socket only while the netdev is in the
 * listener's namespace, and gains or loses it when the netdev moves.
 */
#include "iwarp.h"

#define TERN_LISTEN_RETRY HZ

static int tern_port_listen(struct tern_tcp_port *port)
{
	if (!tern_reaches_net(port->socket.iwarp, port->net))
		return 0;
	return tern_socket_listen(&port->socket, port->net, &port->local,
				  port->ipv6_only);
}

/* The caller has initialised all of @port but its link. */
int tern_port_open(struct tern_tcp_port *port)
{
	struct tern_iwarp *iwarp = port->socket.iwarp;
	int err;

	lockdep_assert_held(&iwarp->lock);
	err = tern_port_listen(port);
	if (err)
		tern_socket_close(&port->socket);
	else
		list_add_tail(&port->link, &iwarp->ports);
	return err;
}

void tern_port_close(struct tern_tcp_port *port)
{
	tern_socket_close(&port->socket);
	list_del(&port->link);
}

/* Returns -EAGAIN if there is no client. The port's owner is then called later. */
int tern_port_accept(struct tern_tcp_port *port, struct tern_socket *client)
{
	if (port->socket.sock)
		return tern_socket_accept(client, &port->socket);
	/* A program may have taken the port while the netdev was elsewhere. */
	if (tern_port_listen(port))
		tern_socket_set_timeout(&port->socket, TERN_LISTEN_RETRY);
	return -EAGAIN;
}

/* The netdev's index may have changed too, so every socket is made anew. */
static void tern_ports_follow(struct work_struct *work)
{
	struct tern_iwarp *iwarp =
		container_of(work, struct tern_iwarp, follow);
	struct tern_tcp_port *port;

	guard(mutex)(&iwarp->lock);
	list_for_each_entry(port, &iwarp->ports, link) {
		tern_socket_release(&port->socket);
		tern_socket_poke(&port->socket);
	}
}

void tern_ports_netdev_moved(struct tern_dev *dev)
{
	queue_work(dev->wq, &dev->iwarp->follow);
}

void tern_ports_init(struct tern_iwarp *iwarp)
{
	INIT_LIST_HEAD(&iwarp->ports);
	INIT_WORK(&iwarp->follow, tern_ports_follow);
}

void tern_ports_cleanup(struct tern_iwarp *iwarp)
{
	cancel_work_sync(&iwarp->follow);
}
