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
#include "iwarp_port.h"

#define TERN_LISTEN_RETRY HZ

static int tern_port_listen(struct tern_tcp_port *port)
{
	if (!tern_reaches_net(port->socket.iwarp, port->net))
		return 0;
	return tern_socket_listen(&port->socket, port->net, &port->local,
				  port->ipv6_only);
}

/**
 * tern_port_open() - Start to listen.
 * @port: a port whose socket, namespace and address are set
 *
 * Return: 0, or a negative errno after closing the port.
 */
int tern_port_open(struct tern_tcp_port *port)
{
	struct tern_iwarp *iwarp = port->socket.iwarp;
	int err;

	/* The port is listed first, so that it misses no move of the netdev. */
	scoped_guard(spinlock, &iwarp->lock)
		list_add_tail(&port->link, &iwarp->ports);
	err = tern_port_listen(port);
	if (err)
		tern_port_close(port);
	return err;
}

/**
 * tern_port_close() - Stop listening, and close the port's socket.
 * @port: an open port
 */
void tern_port_close(struct tern_tcp_port *port)
{
	scoped_guard(spinlock, &port->socket.iwarp->lock)
		list_del(&port->link);
	tern_socket_close(&port->socket);
}

static bool tern_port_take_stale(struct tern_tcp_port *port)
{
	bool stale;

	guard(spinlock)(&port->socket.iwarp->lock);
	stale = port->stale;
	port->stale = false;
	return stale;
}

/**
 * tern_port_accept() - Take one client, and follow the netdev if it has moved.
 * @port: an open port
 * @client: receives the connection; the caller holds its mutex too
 *
 * Return: 0; -EAGAIN if no client waits, in which case the port's owner is called
 * again when one comes; or another negative errno.
 */
int tern_port_accept(struct tern_tcp_port *port, struct tern_socket *client)
{
	/* The netdev's index may have changed too, so the socket is made anew. */
	if (tern_port_take_stale(port))
		tern_socket_release(&port->socket);
	if (port->socket.sock)
		return tern_socket_accept(client, &port->socket);
	/* A program may have taken the port while the netdev was elsewhere. */
	if (tern_port_listen(port))
		tern_socket_set_timeout(&port->socket, TERN_LISTEN_RETRY);
	return -EAGAIN;
}

/**
 * tern_ports_netdev_moved() - Let all ports follow the netdev to its namespace.
 * @dev: the adapter
 *
 * Context: process context. The RTNL may be held, so the sockets are left to each
 * port's own work.
 */
void tern_ports_netdev_moved(struct tern_dev *dev)
{
	struct tern_tcp_port *port;

	guard(spinlock)(&dev->iwarp->lock);
	list_for_each_entry(port, &dev->iwarp->ports, link) {
		port->stale = true;
		tern_socket_schedule(&port->socket);
	}
}
