// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Address handles, and the address vectors that QPs share with them. */
#include <net/ipv6.h>

#include "ah.h"
#include "context.h"
#include "pd.h"

/**
 * tern_encode_av() - Encode the way to a peer.
 * @av: receives the address vector
 * @attr: the address, which has a GRH and whose MAC ib_core has resolved
 * @udp_port: the source port of the packets
 */
void tern_encode_av(struct tern_av *av, const struct rdma_ah_attr *attr,
		    u16 udp_port)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(attr);
	bool ipv6 = !ipv6_addr_v4mapped((const struct in6_addr *)&grh->dgid);

	*av = (struct tern_av){
		.flow = cpu_to_le32((grh->flow_label & TERN_AV_FLOW_LABEL) |
				    (ipv6 ? TERN_AV_IPV6 : 0)),
		.traffic_class = grh->traffic_class,
		.hop_limit = grh->hop_limit,
		.sl = rdma_ah_get_sl(attr),
		.udp_port = cpu_to_le16(udp_port),
		.sgid_index = cpu_to_le16(grh->sgid_attr->index),
	};
	memcpy(av->dmac, attr->roce.dmac, sizeof(av->dmac));
	memcpy(av->dgid, grh->dgid.raw, sizeof(av->dgid));
}

static void tern_ah_release(struct work_struct *work)
{
	struct tern_ah_entry *entry =
		container_of(work, struct tern_ah_entry, release);
	struct tern_dev *dev = entry->dev;
	int err = tern_cmd_destroy_ah(dev, entry->number, entry->pd);

	/* The command is bound to fail if the creation never took effect. */
	tern_release_object(dev, entry->created ? err : 0, &dev->ahs,
			    entry->number, NULL, NULL);
	kfree(entry);
}

/**
 * tern_create_ah() - Create an address handle.
 * @ibah: the AH
 * @init: the address, and whether the caller can sleep
 * @udata: the driver data of the verb, or NULL for a caller in the kernel
 *
 * Return: 0 or a negative errno.
 */
int tern_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
		   struct ib_udata *udata)
{
	bool may_sleep = init->flags & RDMA_CREATE_AH_SLEEPABLE;
	gfp_t gfp = may_sleep ? GFP_KERNEL : GFP_ATOMIC;
	struct tern_dev *dev = to_tern_dev(ibah->device);
	struct tern_ah *ah = to_tern_ah(ibah);
	struct tern_ah_entry *entry;
	struct tern_number_resp resp = {};
	struct tern_av av;
	u32 label;
	int err;

	if (udata && !tern_caller_has(dev, udata, TERN_CAP_DATAGRAMS))
		return -EOPNOTSUPP;
	if (udata && udata->outlen < sizeof(resp))
		return -EINVAL;
	err = ib_is_udata_in_empty(udata);
	if (err)
		return err;
	entry = kzalloc_obj(*entry, gfp);
	if (!entry)
		return -ENOMEM;
	err = tern_id_reserve(&dev->ahs, &entry->number, gfp);
	if (err) {
		kfree(entry);
		return err;
	}
	INIT_WORK(&entry->release, tern_ah_release);
	entry->dev = dev;
	entry->pd = to_tern_pd(ibah->pd)->number;

	label = init->ah_attr->grh.flow_label ?: entry->number;
	tern_encode_av(&av, init->ah_attr, rdma_flow_label_to_udp_sport(label));
	err = tern_cmd_create_ah(dev, entry->number, entry->pd, &av, may_sleep);
	entry->created = !err;
	resp.number = entry->number;
	if (!err && udata)
		err = ib_respond_udata(udata, resp);
	if (err) {
		queue_work(dev->wq, &entry->release);
		return err;
	}
	ah->number = entry->number;
	ah->entry = entry;
	ah->attr = *init->ah_attr;
	ah->attr.grh.sgid_attr = NULL;
	return 0;
}

/**
 * tern_query_ah() - Report the address of an address handle.
 * @ibah: the AH
 * @attr: receives the address
 *
 * Return: 0.
 */
int tern_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	*attr = to_tern_ah(ibah)->attr;
	return 0;
}

/**
 * tern_destroy_ah() - Destroy an address handle.
 * @ibah: the AH
 * @flags: whether the caller can sleep
 *
 * An AH owns no memory, so a caller that cannot sleep leaves the command to a
 * work item.
 *
 * Return: 0.
 */
int tern_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	struct tern_ah_entry *entry = to_tern_ah(ibah)->entry;

	if (flags & RDMA_DESTROY_AH_SLEEPABLE)
		tern_ah_release(&entry->release);
	else
		queue_work(entry->dev->wq, &entry->release);
	return 0;
}
