// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <linux/if_vlan.h>
#include <rdma/ib_mad.h>

#include "context.h"
#include "mr.h"
#include "pd.h"
#include "qp.h"
#include "roce.h"

/* The adapter cannot tag frames or choose their source address. */
static int tern_add_gid(const struct ib_gid_attr *attr, void **context)
{
	struct tern_dev *dev = to_tern_dev(attr->device);

	if (is_vlan_dev(rcu_dereference_protected(attr->ndev, true)))
		return -EOPNOTSUPP;
	return tern_cmd_set_gid(dev, attr->index, &attr->gid);
}

static int tern_del_gid(const struct ib_gid_attr *attr, void **context)
{
	return tern_cmd_set_gid(to_tern_dev(attr->device), attr->index, NULL);
}

static int tern_query_pkey(struct ib_device *ibdev, u32 port, u16 index,
			   u16 *pkey)
{
	if (index)
		return -EINVAL;
	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}

/* ib_core has checked that there is a GRH, and has resolved the MAC. */
static void tern_encode_av(struct tern_av *av, const struct rdma_ah_attr *attr,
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

/* The QP's attributes as they will be after a modify verb. */
static struct tern_policy tern_next_policy(const struct ib_qp_attr *old,
					   const struct ib_qp_attr *new,
					   int mask)
{
#define NEXT(bit, field) ((mask & (bit) ? new : old)->field)
	return (struct tern_policy){
		.access = tern_access_bits(
				  NEXT(IB_QP_ACCESS_FLAGS, qp_access_flags)) &
			  ~TERN_ACCESS_LOCAL,
		.mtu = NEXT(IB_QP_PATH_MTU, path_mtu),
		.timeout = NEXT(IB_QP_TIMEOUT, timeout),
		.retry_count = NEXT(IB_QP_RETRY_CNT, retry_cnt),
		.rnr_retry = NEXT(IB_QP_RNR_RETRY, rnr_retry),
		.rnr_timer = NEXT(IB_QP_MIN_RNR_TIMER, min_rnr_timer),
		.max_reads = NEXT(IB_QP_MAX_QP_RD_ATOMIC, max_rd_atomic),
		.max_peer_reads =
			NEXT(IB_QP_MAX_DEST_RD_ATOMIC, max_dest_rd_atomic),
	};
}

/* Pick from a modify verb what the adapter takes. */
int tern_roce_qp_params(const struct tern_qp *qp, const struct ib_qp_attr *attr,
			int mask, struct tern_roce_params *params)
{
	u32 dest_qpn = qp->attr.dest_qp_num;

	*params = (struct tern_roce_params){
		.policy = tern_next_policy(&qp->attr, attr, mask),
	};
	if (mask & IB_QP_DEST_QPN) {
		dest_qpn = attr->dest_qp_num;
		/* Cut to the adapter's width, it would name another QP. */
		if (dest_qpn > (qp->wide ? IB_QPN_MASK : TERN_MODIFY_QPN))
			return -EINVAL;
		params->mask |= TERN_SET_DEST_QPN;
		params->dest_qpn = dest_qpn;
	}
	if (mask & IB_QP_AV) {
		params->mask |= TERN_SET_AV;
		tern_encode_av(&params->av, &attr->ah_attr,
			       rdma_get_udp_sport(attr->ah_attr.grh.flow_label,
						  qp->qpn, dest_qpn));
	}
	if (mask & IB_QP_EN_SQD_ASYNC_NOTIFY && attr->en_sqd_async_notify)
		params->mask |= TERN_SET_REPORT_DRAINED;
	if (mask & IB_QP_QKEY) {
		params->mask |= TERN_SET_QKEY;
		params->qkey = attr->qkey;
	}
	if (mask & IB_QP_SQ_PSN) {
		params->mask |= TERN_SET_SEND_PSN;
		params->send_psn = attr->sq_psn & TERN_PSN_MASK;
	}
	if (mask & IB_QP_RQ_PSN) {
		params->mask |= TERN_SET_RECV_PSN;
		params->recv_psn = attr->rq_psn & TERN_PSN_MASK;
	}
	return 0;
}

static void tern_ah_release(struct work_struct *work)
{
	struct tern_ah_entry *entry =
		container_of(work, struct tern_ah_entry, release);
	struct tern_dev *dev = entry->dev;
	int err = tern_cmd_destroy_ah(dev, entry->number, entry->pd);

	/* The command is bound to fail if creation never took effect. */
	tern_release_object(dev, entry->created ? err : 0, &dev->ahs,
			    entry->number, NULL, NULL);
	kfree(entry);
}

static int tern_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
			  struct ib_udata *udata)
{
	bool may_sleep = init->flags & RDMA_CREATE_AH_SLEEPABLE;
	gfp_t gfp = may_sleep ? GFP_KERNEL : GFP_ATOMIC;
	struct tern_dev *dev = to_tern_dev(ibah->device);
	struct tern_ah *ah = to_tern_ah(ibah);
	struct tern_ah_entry *entry;
	struct tern_number_resp resp = {};
	struct tern_av av;
	int err;

	if (udata && !tern_wants_wide(dev, udata))
		return -EOPNOTSUPP;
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

	tern_encode_av(&av, init->ah_attr,
		       rdma_flow_label_to_udp_sport(
			       init->ah_attr->grh.flow_label ?: entry->number));
	err = tern_cmd_create_ah(dev, entry->number, entry->pd, &av, may_sleep);
	entry->created = !err;
	resp.number = entry->number;
	if (!err && udata)
		err = ib_respond_udata(udata, resp);
	if (err) {
		queue_work(dev->wq, &entry->release);
		return err;
	}
	ah->entry = entry;
	ah->attr = *init->ah_attr;
	ah->attr.grh.sgid_attr = NULL;
	return 0;
}

static int tern_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	*attr = to_tern_ah(ibah)->attr;
	return 0;
}

/* An AH owns no memory, so a caller that cannot wait for the adapter need not. */
static int tern_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	struct tern_ah_entry *entry = to_tern_ah(ibah)->entry;

	if (flags & RDMA_DESTROY_AH_SLEEPABLE)
		tern_ah_release(&entry->release);
	else
		queue_work(entry->dev->wq, &entry->release);
	return 0;
}

const struct ib_device_ops tern_roce_ops = {
	.add_gid = tern_add_gid,
	.create_ah = tern_create_ah,
	.del_gid = tern_del_gid,
	.destroy_ah = tern_destroy_ah,
	.query_ah = tern_query_ah,
	.query_pkey = tern_query_pkey,

	INIT_RDMA_OBJ_SIZE(ib_ah, tern_ah, ibah),
};

const struct ib_device_ops tern_datagram_ops = {
	.attach_mcast = tern_attach_mcast,
	.create_user_ah = tern_create_ah,
	.detach_mcast = tern_detach_mcast,
};
