// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Each connection of compat mode has a reserved port at one end, so that no
 * ordinary TCP connection can have the same addresses and ports. The sockets
 * here only hold those ports, in every network namespace, and never listen.
 */
#include <linux/in.h>
#include <linux/net.h>
#include <net/net_namespace.h>
#include <net/netns/generic.h>

#include "parameters.h"
#include "reserved_ports.h"

/**
 * struct tern_reservations - The reserved ports of one namespace.
 * @sockets: a bound socket for each port, or NULL where the port was not free
 */
struct tern_reservations {
	struct socket *sockets[TERN_RESERVED_PORTS];
};

static unsigned int tern_reservations_id;

static int tern_hold_port(struct net *net, u16 port, struct socket **holder)
{
	struct sockaddr_in any = { AF_INET, htons(port) };
	struct socket *sock;
	int err;

	/* This is a kernel's socket, which must not keep its namespace alive. */
	err = __sock_create(net, AF_INET, SOCK_STREAM, IPPROTO_TCP, &sock,
			    true);
	if (err)
		return err;
	err = kernel_bind(sock, (struct sockaddr_unsized *)&any, sizeof(any));
	if (err)
		sock_release(sock);
	else
		*holder = sock;
	return err;
}

/* A missing reservation only risks a clash, so it must not cost a namespace. */
static int __net_init tern_reservations_init(struct net *net)
{
	struct tern_reservations *held = net_generic(net, tern_reservations_id);

	for (int i = 0; i < TERN_RESERVED_PORTS; i++) {
		u16 port = tern_parameters.reserve_ports_base + i;
		int err = tern_hold_port(net, port, &held->sockets[i]);

		if (err)
			pr_warn_ratelimited(KBUILD_MODNAME
					    ": cannot reserve TCP port %u for compat mode: %pe\n",
					    port, ERR_PTR(err));
	}
	return 0;
}

static void __net_exit tern_reservations_exit(struct net *net)
{
	struct tern_reservations *held = net_generic(net, tern_reservations_id);

	for (int i = 0; i < TERN_RESERVED_PORTS; i++)
		if (held->sockets[i])
			sock_release(held->sockets[i]);
}

static struct pernet_operations tern_reservations_ops = {
	.init = tern_reservations_init,
	.exit = tern_reservations_exit,
	.id = &tern_reservations_id,
	.size = sizeof(struct tern_reservations),
};

/**
 * tern_reserve_ports() - In compat mode, reserve the ports from now on.
 *
 * Return: 0 or a negative errno.
 */
int tern_reserve_ports(void)
{
	return tern_parameters.compat_mode ?
		       register_pernet_subsys(&tern_reservations_ops) :
		       0;
}

/**
 * tern_release_ports() - Undo tern_reserve_ports().
 */
void tern_release_ports(void)
{
	if (tern_parameters.compat_mode)
		unregister_pernet_subsys(&tern_reservations_ops);
}
