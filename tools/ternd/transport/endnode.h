/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* An adapter as the transports see it: a verbs engine on a port. */
#ifndef TERND_TRANSPORT_ENDNODE_H
#define TERND_TRANSPORT_ENDNODE_H

#include "net/port.h"
#include "verbs/qp.h"

/**
 * struct endnode - One end of all its QPs' connections.
 * @engine: The verbs engine.
 * @port: The port. Every port of a network belongs to an endnode.
 * @receiver: The task that takes RoCEv2 packets from the port's ingress.
 * @counters: What the engine, the port and the transports count for ternctl.
 */
struct endnode {
	struct engine engine;
	struct port port;
	struct task receiver;
	u64 counters[COUNTERS];
};

static inline struct endnode *endnode_of(const struct qp *qp)
{
	return container_of(qp->engine, struct endnode, engine);
}

static inline struct port *port_of(const struct qp *qp)
{
	return &endnode_of(qp)->port;
}

/* @port may be NULL. */
static inline struct endnode *endnode_on(struct port *port)
{
	return port ? container_of(port, struct endnode, port) : NULL;
}

/* Return the endnode of this process that has this address, or NULL. */
static inline struct endnode *endnode_find(const struct endnode *asker,
					   const u8 *mac)
{
	return endnode_on(port_find(asker->port.network, mac));
}

#endif
