// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The address handles of compat mode, which only the software QP 1 uses. */
#include <net/ipv6.h>

#include "ah.h"
#include "gsi.h"

/**
 * tern_ipv4_ends() - Take the IPv4 addresses from the GIDs of an address vector.
 * @attr: the address vector, whose source GID ib_core has resolved
 * @source: receives this host's address
 * @destination: receives the peer's address
 *
 * Return: 0, or -EAFNOSUPPORT if either GID is an IPv6 address.
 */
int tern_ipv4_ends(const struct rdma_ah_attr *attr, __be32 *source,
		   __be32 *destination)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(attr);
	const struct in6_addr *from =
		(const struct in6_addr *)&grh->sgid_attr->gid;
	const struct in6_addr *to = (const struct in6_addr *)&grh->dgid;

	if (!ipv6_addr_v4mapped(from) || !ipv6_addr_v4mapped(to))
		return -EAFNOSUPPORT;
	*source = from->s6_addr32[3];
	*destination = to->s6_addr32[3];
	return 0;
}

/**
 * tern_gsi_create_ah() - Create an address handle that the adapter never sees.
 * @ibah: the handle
 * @init: its address vector, and whether the caller may sleep
 * @udata: the driver data of a program, which is refused
 *
 * Return: 0 or a negative errno.
 */
int tern_gsi_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
		       struct ib_udata *udata)
{
	gfp_t gfp = init->flags & RDMA_CREATE_AH_SLEEPABLE ? GFP_KERNEL :
							     GFP_ATOMIC;
	struct tern_dev *dev = to_tern_dev(ibah->device);
	struct tern_ah *ah = to_tern_ah(ibah);
	int err;

	if (udata)
		return -EOPNOTSUPP;
	err = tern_ipv4_ends(init->ah_attr, &ah->source, &ah->destination) ?:
		      tern_id_reserve(&dev->ahs, &ah->number, gfp);
	if (err)
		return err;
	ah->attr = *init->ah_attr;
	ah->attr.grh.sgid_attr = NULL;
	tern_id_publish(&dev->ahs, ah->number, ah);
	return 0;
}

/**
 * tern_gsi_destroy_ah() - Destroy such a handle.
 * @ibah: the handle
 * @flags: unused, because this never sleeps
 *
 * Return: 0.
 */
int tern_gsi_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	tern_id_release(&to_tern_dev(ibah->device)->ahs,
			to_tern_ah(ibah)->number);
	return 0;
}

/**
 * tern_gsi_address() - Address a datagram as a handle says.
 * @dev: the adapter
 * @number: the number of the handle
 * @datagram: receives the fields of its IP header
 *
 * Context: with interrupts disabled.
 * Return: false if there is no such handle.
 */
bool tern_gsi_address(struct tern_dev *dev, u32 number,
		      struct tern_datagram *datagram)
{
	const struct tern_ah *ah;

	guard(spinlock)(&dev->ahs.table.xa_lock);
	ah = xa_load(&dev->ahs.table, number);
	if (!ah)
		return false;
	datagram->source = ah->source;
	datagram->destination = ah->destination;
	datagram->tos = ah->attr.grh.traffic_class;
	datagram->ttl = ah->attr.grh.hop_limit;
	return true;
}
