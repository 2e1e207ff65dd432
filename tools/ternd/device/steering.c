// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "device/fabric.h"
#include "device/steering.h"
#include "transport/iwarp/tcp.h"
#include "transport/roce/ingress.h"

static bool claim_roce(struct port *port, const u8 *frame, size_t length,
		       enum direction direction)
{
	return direction == FROM_LINK &&
	       roce_ingress_claims(endnode_on(port), frame, length);
}

/* The netdev must not disturb a stream that its host has handed over. */
static bool claim_streams(struct port *port, const u8 *frame, size_t length,
			  enum direction direction)
{
	struct tcp *tcp = adapter_on(port)->fabric->tcp;

	return tcp && tcp->claims(tcp, port, frame, length, direction);
}

const steering_rule steering_rules[] = { claim_roce, claim_streams, NULL };
