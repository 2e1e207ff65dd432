// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * In compat mode no TCP handshake precedes a connection, so each end works out
 * the same ports and sequence numbers by itself. Both agree on a leading end.
 * Its port is the low half of its QPN, and the other end's port is one of the
 * reserved ports, chosen by the high bits of that QPN. The leading address and
 * the two ports thus name one QP, and no ordinary socket has them.
 *
 * The vendor's driver defines these rules, and a peer may run that driver.
 */
#include <linux/swab.h>

#include "compat_ports.h"

#define TERN_SEQUENCE_FACTOR 4

/* The last octet of an address weighs most. */
static u32 tern_address_weight(__be32 addr)
{
	return swab32(be32_to_cpu(addr));
}

/*
 * With TERN_LEAD_BY_QPN the vendor's rule leaves equal QPNs without a leader, and
 * the connection is dead. Here the addresses decide in that case.
 */
static bool tern_leads(struct tern_compat_end end, struct tern_compat_end other,
		       enum tern_port_rule rule)
{
	if (end.addr == other.addr ||
	    (rule == TERN_LEAD_BY_QPN && end.qpn != other.qpn))
		return end.qpn < other.qpn;
	return tern_address_weight(end.addr) > tern_address_weight(other.addr);
}

static __le32 tern_first_sequence(u16 port)
{
	return cpu_to_le32(TERN_SEQUENCE_FACTOR * swab16(port));
}

/**
 * tern_compat_connection() - Describe one end's connection for its adapter.
 * @local: that end
 * @remote: the other end, whose QPN has at most 20 bits
 * @ports_base: the first of the reserved ports
 * @rule: how the leading end is chosen
 *
 * Return: the connection, with the peer's QPN in place of a cookie.
 */
struct tern_connection tern_compat_connection(struct tern_compat_end local,
					      struct tern_compat_end remote,
					      u16 ports_base,
					      enum tern_port_rule rule)
{
	bool leads = tern_leads(local, remote, rule);
	u32 qpn = leads ? local.qpn : remote.qpn;
	u16 leading_port = qpn, reserved_port = ports_base + (qpn >> 16);
	u16 local_port = leads ? leading_port : reserved_port;
	u16 remote_port = leads ? reserved_port : leading_port;

	return (struct tern_connection){
		.peer_cookie = cpu_to_le32(remote.qpn),
		.remote_addr = remote.addr,
		.local_addr = local.addr,
		.local_port = cpu_to_be16(local_port),
		.remote_port = cpu_to_be16(remote_port),
		.send_seq = tern_first_sequence(local_port),
		.recv_seq = tern_first_sequence(remote_port),
	};
}
