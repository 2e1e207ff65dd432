/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * ib_core's table of operations. The driver fills in today's table, which is
 * translated as it is given to ib_core.
 */
#ifndef TERN_COMPAT_DEVICE_OPS_H
#define TERN_COMPAT_DEVICE_OPS_H

#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

/* These operations have the same name and type on all supported kernels. */
/* clang-format off */
#define TERN_STEADY_OPS(op)						\
	op(add_gid) op(alloc_mr) op(alloc_mw) op(alloc_pd)		\
	op(alloc_ucontext) op(alloc_xrcd) op(attach_mcast) op(create_ah) \
	op(create_srq) op(dealloc_mw) op(dealloc_pd) op(dealloc_ucontext) \
	op(dealloc_xrcd) op(del_gid) op(dereg_mr) op(destroy_ah)	\
	op(destroy_cq) op(destroy_qp) op(destroy_srq) op(detach_mcast)	\
	op(disassociate_ucontext) op(driver_id) op(fill_res_cq_entry)	\
	op(fill_res_mr_entry) op(fill_res_qp_entry) op(get_dev_fw_str)	\
	op(get_dma_mr) op(iw_accept) op(iw_add_ref) op(iw_connect)	\
	op(iw_create_listen) op(iw_destroy_listen) op(iw_get_qp)	\
	op(iw_reject) op(iw_rem_ref) op(map_mr_sg) op(mmap) op(mmap_free) \
	op(modify_cq) op(modify_qp) op(modify_srq) op(owner) op(poll_cq) \
	op(post_recv) op(post_send) op(post_srq_recv) op(query_ah)	\
	op(query_device) op(query_qp) op(query_srq) op(query_ucontext)	\
	op(req_notify_cq) op(size_ib_ah) op(size_ib_cq) op(size_ib_mw)	\
	op(size_ib_pd) op(size_ib_srq) op(size_ib_ucontext)		\
	op(size_ib_xrcd) op(uverbs_abi_ver)
/* clang-format on */
#define TERN_DECLARE_OP(name) typeof(((struct ib_device_ops *)0)->name) name;
#define TERN_COPY_OP(name) .name = ops->name,

struct ib_dmah;

/* This stands in for today's struct ib_device_ops. */
struct tern_ops {
	TERN_STEADY_OPS(TERN_DECLARE_OP)
	const struct attribute_group *device_group;
	size_t size_ib_qp;
	struct rdma_hw_stats *(*alloc_hw_port_stats)(struct ib_device *dev,
						     u32 port);
	int (*create_cq)(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
			 struct uverbs_attr_bundle *attrs);
	int (*create_qp)(struct ib_qp *qp, struct ib_qp_init_attr *attr,
			 struct ib_udata *udata);
	int (*create_user_ah)(struct ib_ah *ah, struct rdma_ah_init_attr *attr,
			      struct ib_udata *udata);
	int (*get_hw_stats)(struct ib_device *dev, struct rdma_hw_stats *stats,
			    u32 port, int index);
	enum rdma_link_layer (*get_link_layer)(struct ib_device *dev, u32 port);
	int (*get_port_immutable)(struct ib_device *dev, u32 port,
				  struct ib_port_immutable *immutable);
	void (*post_destroy_cq)(struct ib_cq *cq);
	int (*pre_destroy_cq)(struct ib_cq *cq);
	int (*query_gid)(struct ib_device *dev, u32 port, int index,
			 union ib_gid *gid);
	int (*query_pkey)(struct ib_device *dev, u32 port, u16 index, u16 *key);
	int (*query_port)(struct ib_device *dev, u32 port,
			  struct ib_port_attr *attr);
	struct ib_mr *(*reg_user_mr)(struct ib_pd *pd, u64 start, u64 length,
				     u64 iova, int access, struct ib_dmah *dmah,
				     struct ib_udata *udata);
	struct ib_mr *(*rereg_user_mr)(struct ib_mr *mr, int flags, u64 start,
				       u64 length, u64 iova, int access,
				       struct ib_pd *pd,
				       struct ib_udata *udata);
	int (*resize_user_cq)(struct ib_cq *cq, unsigned int entries,
			      struct ib_udata *udata);
};

/* The functions below call these. An operation is the same for all devices. */
static struct tern_ops tern_today;

/* Have ib_core's operation @theirs reach ours through tern_old_@name(). */
#define TERN_ADAPT(theirs, name)                       \
	do {                                           \
		if (ops->name) {                       \
			tern_today.name = ops->name;   \
			old->theirs = tern_old_##name; \
		}                                      \
	} while (0)

#ifdef TERN_LACKS_U32_PORT
#define TERN_PORT_NUMBER u8
#else
#define TERN_PORT_NUMBER u32
#endif

/* Port 0 is the device as a whole. */
static inline struct rdma_hw_stats *
tern_old_alloc_hw_port_stats(struct ib_device *dev, TERN_PORT_NUMBER port)
{
	return port ? tern_today.alloc_hw_port_stats(dev, port) : NULL;
}

static inline int tern_old_get_hw_stats(struct ib_device *dev,
					struct rdma_hw_stats *stats,
					TERN_PORT_NUMBER port, int index)
{
	return tern_today.get_hw_stats(dev, stats, port, index);
}

static inline enum rdma_link_layer
tern_old_get_link_layer(struct ib_device *dev, TERN_PORT_NUMBER port)
{
	return tern_today.get_link_layer(dev, port);
}

static inline int
tern_old_get_port_immutable(struct ib_device *dev, TERN_PORT_NUMBER port,
			    struct ib_port_immutable *immutable)
{
	return tern_today.get_port_immutable(dev, port, immutable);
}

static inline int tern_old_query_gid(struct ib_device *dev,
				     TERN_PORT_NUMBER port, int index,
				     union ib_gid *gid)
{
	return tern_today.query_gid(dev, port, index, gid);
}

static inline int tern_old_query_pkey(struct ib_device *dev,
				      TERN_PORT_NUMBER port, u16 index,
				      u16 *key)
{
	return tern_today.query_pkey(dev, port, index, key);
}

static inline int tern_old_query_port(struct ib_device *dev,
				      TERN_PORT_NUMBER port,
				      struct ib_port_attr *attr)
{
	return tern_today.query_port(dev, port, attr);
}

static inline void tern_adapt_port_ops(struct ib_device_ops *old,
				       const struct tern_ops *ops)
{
#ifdef TERN_LACKS_PORT_STATS
	TERN_ADAPT(alloc_hw_stats, alloc_hw_port_stats);
#else
	old->alloc_hw_port_stats = ops->alloc_hw_port_stats;
#endif
	TERN_ADAPT(get_hw_stats, get_hw_stats);
	TERN_ADAPT(get_link_layer, get_link_layer);
	TERN_ADAPT(get_port_immutable, get_port_immutable);
	TERN_ADAPT(query_gid, query_gid);
	TERN_ADAPT(query_pkey, query_pkey);
	TERN_ADAPT(query_port, query_port);
}

/*
 * When ib_core abandoned the creation of a queue, it used to destroy the queue
 * with the driver data of the creation, and could not cope with a refusal. No
 * probe shows the fix, so these verbs get no driver data to check.
 */
static inline int tern_old_destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	return tern_today.destroy_cq(cq, NULL);
}

static inline int tern_old_destroy_srq(struct ib_srq *srq,
				       struct ib_udata *udata)
{
	return tern_today.destroy_srq(srq, NULL);
}

static inline int tern_old_create_cq(struct ib_cq *cq,
				     const struct ib_cq_init_attr *attr,
				     struct ib_udata *udata)
{
	struct uverbs_attr_bundle *attrs = NULL;

	if (udata)
		attrs = container_of(udata, typeof(*attrs), driver_udata);
	return tern_today.create_cq(cq, attr, attrs);
}

/* ib_free_cq() has stopped its work, but an event may have come since. */
static inline int tern_old_pre_destroy_cq(struct ib_cq *cq,
					  struct ib_udata *udata)
{
	tern_today.pre_destroy_cq(cq);
	if (cq->poll_ctx == IB_POLL_WORKQUEUE ||
	    cq->poll_ctx == IB_POLL_UNBOUND_WORKQUEUE)
		cancel_work_sync(&cq->work);
	return tern_old_destroy_cq(cq, udata);
}

static inline int tern_old_resize_user_cq(struct ib_cq *cq, int entries,
					  struct ib_udata *udata)
{
	if (!udata)
		return -EOPNOTSUPP;
	if (entries <= 0)
		return -EINVAL;
	return tern_today.resize_user_cq(cq, entries, udata);
}

static inline void tern_adapt_cq_ops(struct ib_device_ops *old,
				     const struct tern_ops *ops)
{
#ifdef TERN_LACKS_CQ_ATTRS
	TERN_ADAPT(create_cq, create_cq);
#else
	old->create_cq = ops->create_cq;
#endif
	TERN_ADAPT(destroy_cq, destroy_cq);
#ifdef TERN_LACKS_PRE_DESTROY_CQ
	TERN_ADAPT(destroy_cq, pre_destroy_cq);
#else
	old->pre_destroy_cq = ops->pre_destroy_cq;
	old->post_destroy_cq = ops->post_destroy_cq;
#endif
#ifdef TERN_LACKS_RESIZE_USER_CQ
	TERN_ADAPT(resize_cq, resize_user_cq);
#else
	old->resize_user_cq = ops->resize_user_cq;
#endif
}

static inline struct ib_qp *tern_old_create_qp(struct ib_pd *pd,
					       struct ib_qp_init_attr *attr,
					       struct ib_udata *udata)
{
	struct ib_qp *qp = kzalloc(tern_today.size_ib_qp, GFP_KERNEL);
	int err;

	if (!qp)
		return ERR_PTR(-ENOMEM);
	qp->device = pd ? pd->device : attr->xrcd->device;
	qp->pd = pd;
	qp->qp_type = attr->qp_type;
	qp->send_cq = attr->send_cq;
	qp->recv_cq = attr->recv_cq;
	qp->srq = attr->srq;
	err = tern_today.create_qp(qp, attr, udata);
	if (err)
		kfree(qp);
	return err ? ERR_PTR(err) : qp;
}

static inline int tern_old_destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	int err = tern_today.destroy_qp(qp, NULL);

#ifdef TERN_LACKS_CORE_QP
	if (!err)
		kfree(qp);
#endif
	return err;
}

static inline void tern_adapt_qp_ops(struct ib_device_ops *old,
				     const struct tern_ops *ops)
{
#ifdef TERN_LACKS_CORE_QP
	if (ops->size_ib_qp)
		tern_today.size_ib_qp = ops->size_ib_qp;
	TERN_ADAPT(create_qp, create_qp);
#else
	old->size_ib_qp = ops->size_ib_qp;
	old->create_qp = ops->create_qp;
#endif
	TERN_ADAPT(destroy_qp, destroy_qp);
	TERN_ADAPT(destroy_srq, destroy_srq);
	/* Without it, users reach create_ah, which is the same function. */
#ifndef TERN_LACKS_USER_AH
	old->create_user_ah = ops->create_user_ah;
#endif
}

static inline struct ib_mr *tern_old_reg_user_mr(struct ib_pd *pd, u64 start,
						 u64 length, u64 iova,
						 int access,
						 struct ib_udata *udata)
{
	return tern_today.reg_user_mr(pd, start, length, iova, access, NULL,
				      udata);
}

/* The driver never makes a new MR of the old one. */
static inline int tern_old_rereg_user_mr(struct ib_mr *mr, int flags, u64 start,
					 u64 length, u64 iova, int access,
					 struct ib_pd *pd,
					 struct ib_udata *udata)
{
	int err = PTR_ERR_OR_ZERO(tern_today.rereg_user_mr(
		mr, flags, start, length, iova, access, pd ?: mr->pd, udata));

	if (!err && flags & IB_MR_REREG_TRANS) {
		mr->iova = iova;
		mr->length = length;
	}
	return err;
}

static inline void tern_adapt_mr_ops(struct ib_device_ops *old,
				     const struct tern_ops *ops)
{
#ifdef TERN_LACKS_DMAH
	TERN_ADAPT(reg_user_mr, reg_user_mr);
#else
	old->reg_user_mr = ops->reg_user_mr;
#endif
#ifdef TERN_LACKS_REREG_RETURNS_MR
	TERN_ADAPT(rereg_user_mr, rereg_user_mr);
#else
	old->rereg_user_mr = ops->rereg_user_mr;
#endif
}

/* Programs post and poll in their own memory, which the kernel must not try. */
#define TERN_DATA_PATH_COMMANDS                     \
	(BIT_ULL(IB_USER_VERBS_CMD_POLL_CQ) |       \
	 BIT_ULL(IB_USER_VERBS_CMD_PEEK_CQ) |       \
	 BIT_ULL(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ) | \
	 BIT_ULL(IB_USER_VERBS_CMD_POST_SEND) |     \
	 BIT_ULL(IB_USER_VERBS_CMD_POST_RECV) |     \
	 BIT_ULL(IB_USER_VERBS_CMD_POST_SRQ_RECV))

static inline void tern_set_device_ops(struct ib_device *dev,
				       const struct tern_ops *ops)
{
	struct ib_device_ops *old =
		&(struct ib_device_ops){ TERN_STEADY_OPS(TERN_COPY_OP) };

	tern_adapt_port_ops(old, ops);
	tern_adapt_cq_ops(old, ops);
	tern_adapt_qp_ops(old, ops);
	tern_adapt_mr_ops(old, ops);
#ifdef TERN_LACKS_DEVICE_GROUP
	if (ops->device_group)
		rdma_set_device_sysfs_group(dev, ops->device_group);
#else
	old->device_group = ops->device_group;
#endif
#ifdef TERN_LACKS_DEFAULT_COMMANDS
	/* ib_core still refuses a command whose operation is absent. */
	dev->uverbs_cmd_mask = ~TERN_DATA_PATH_COMMANDS;
	dev->uverbs_ex_cmd_mask = ~0ULL;
#endif
	ib_set_device_ops(dev, old);
}

#define ib_device_ops tern_ops
#define ib_set_device_ops tern_set_device_ops

#endif
