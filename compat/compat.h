/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Today's interfaces on older kernels. The driver is written for the newest
 * kernel alone; the out-of-tree build puts this before each of its files.
 * The file "probes" says how each TERN_LACKS_ name is found.
 */
#if !defined(TERN_COMPAT_H) && !defined(TERN_PROBING)
#define TERN_COMPAT_H

#include <probed.h>

/* RDS asks for no capability, so any of its users could crash this kernel. */
#if defined(TERN_LACKS_RDS_FIX) && IS_ENABLED(CONFIG_RDS_RDMA)
#define TERN_MASKED_ATOMICS false
#endif

#ifdef TERN_LACKS_SOMETHING

#include <linux/bitfield.h>
#include <linux/inet.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/random.h>
#include <net/tcp.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#include <rdma/iter.h>
#include <rdma/iw_cm.h>
#include <rdma/uverbs_ioctl.h>

/* Memory, strings and numbers */

#ifndef kzalloc_obj
#define kzalloc_obj(object, ...) \
	kzalloc(sizeof(object), (__VA_ARGS__ + 0) ?: GFP_KERNEL)
#define kvzalloc_objs(object, count) kvcalloc(count, sizeof(object), GFP_KERNEL)
#endif

/* min() and max() used to want the very same type on both sides. */
#ifdef __safe_cmp
#undef __typecheck
#define __typecheck(x, y) 1
#endif

#ifndef PAGE_ALIGN_DOWN
#define PAGE_ALIGN_DOWN(address) ALIGN_DOWN(address, PAGE_SIZE)
#endif

#ifdef TERN_LACKS_SHORT_STRSCPY
#undef strscpy
#define strscpy(to, from) ((void)snprintf(to, sizeof(to), "%s", from))
#endif

#ifdef TERN_LACKS_RANDOM_U8
#define get_random_u8() ((u8)get_random_u32())
#endif

#ifdef TERN_LACKS_RANDOM_RANGE
#define get_random_u32_inclusive(least, most) \
	((least) + reciprocal_scale(get_random_u32(), (most) - (least) + 1))
#endif

/* Locks that end with their scope */

#ifdef TERN_LACKS_GUARDS
struct tern_guard {
	void *lock;
	unsigned long flags;
};

/* clang-format off */
#define TERN_GUARD(kind, take, give)					   \
	static inline struct tern_guard tern_take_##kind(void *lock)	   \
	{								   \
		struct tern_guard held = { lock };			   \
									   \
		take;							   \
		return held;						   \
	}								   \
	static inline void tern_give_##kind(const struct tern_guard *held) \
	{								   \
		give;							   \
	}
/* clang-format on */

TERN_GUARD(mutex, mutex_lock(lock), mutex_unlock(held->lock))
TERN_GUARD(spinlock, spin_lock(lock), spin_unlock(held->lock))
TERN_GUARD(spinlock_irqsave, spin_lock_irqsave((spinlock_t *)lock, held.flags),
	   spin_unlock_irqrestore(held->lock, held->flags))

#define TERN_HOLD(kind, name)                                        \
	struct tern_guard name                                       \
		__attribute__((cleanup(tern_give_##kind), unused)) = \
			tern_take_##kind
#define guard(kind) TERN_HOLD(kind, __UNIQUE_ID(guard))
#define scoped_guard(kind, ...)                                          \
	for (TERN_HOLD(kind, scope)(__VA_ARGS__), *ended = NULL; !ended; \
	     ended = &scope)
#endif

#ifndef devm_mutex_init
#define devm_mutex_init(device, lock) \
	({                            \
		mutex_init(lock);     \
		0;                    \
	})
#endif

/* Timers and work. The driver never arms a timer that it is shutting down. */

#ifdef TERN_LACKS_TIMER_DELETE
#define timer_delete del_timer
#endif

#ifdef TERN_LACKS_TIMER_SHUTDOWN
#define timer_shutdown_sync del_timer_sync
#endif

#ifdef TERN_LACKS_DISABLE_WORK
/* Work that is not pending has no use for its CPU number. */
#define TERN_WORK_DISABLED (-1)

/* Guards that mark. Being weak, there is one for the whole module. */
extern spinlock_t tern_work_lock;
__weak DEFINE_SPINLOCK(tern_work_lock);

static inline void disable_delayed_work(struct delayed_work *work)
{
	guard(spinlock_irqsave)(&tern_work_lock);
	cancel_delayed_work(work);
	work->cpu = TERN_WORK_DISABLED;
}

static inline void disable_delayed_work_sync(struct delayed_work *work)
{
	disable_delayed_work(work);
	cancel_delayed_work_sync(work);
}

static inline void enable_delayed_work(struct delayed_work *work)
{
	guard(spinlock_irqsave)(&tern_work_lock);
	work->cpu = WORK_CPU_UNBOUND;
}

/* Work that stays marked as pending cannot be queued. */
static inline void disable_work_sync(struct work_struct *work)
{
	while (test_and_set_bit(WORK_STRUCT_PENDING_BIT, work_data_bits(work)))
		cancel_work_sync(work);
	flush_work(work);
}

static inline void tern_queue_enabled(typeof(mod_delayed_work) *queue,
				      struct workqueue_struct *wq,
				      struct delayed_work *work,
				      unsigned long delay)
{
	guard(spinlock_irqsave)(&tern_work_lock);
	if (work->cpu != TERN_WORK_DISABLED)
		queue(wq, work, delay);
}

#define mod_delayed_work(...) tern_queue_enabled(mod_delayed_work, __VA_ARGS__)
#define queue_delayed_work(...) \
	tern_queue_enabled(queue_delayed_work, __VA_ARGS__)
#endif

/* PCI */

#ifndef DEFINE_SIMPLE_DEV_PM_OPS
#define DEFINE_SIMPLE_DEV_PM_OPS SIMPLE_DEV_PM_OPS
#endif

#ifndef pm_sleep_ptr
#define pm_sleep_ptr(ops) (ops)
#endif

#ifdef TERN_LACKS_PCI_DEV_GROUPS
#define dev_groups driver.dev_groups
#endif

#ifdef TERN_LACKS_PCIM_ALL_REGIONS
/* There, pcim_enable_device() makes this one managed. */
#define pcim_request_all_regions pci_request_regions
#endif

/* A saved state used to serve only once. No probe can tell, and none need. */
static inline void tern_restore_state(struct pci_dev *pdev)
{
	pdev->state_saved = true;
	pci_restore_state(pdev);
}

#define pci_restore_state tern_restore_state

/* The network */

/* Nor can a probe tell whether this takes NULL. */
static inline void tern_netdev_put(struct net_device *netdev)
{
	if (netdev)
		(dev_put)(netdev);
}

#define dev_put tern_netdev_put

#ifdef TERN_LACKS_DST_DEV
#define dst_dev(dst) READ_ONCE((dst)->dev)
#endif

#ifdef TERN_LACKS_UNSIZED_SOCKADDR
#define sockaddr_unsized sockaddr
#endif

#ifdef TERN_LACKS_STORAGE_IS_ANY
#define inet_addr_is_any(address) inet_addr_is_any((struct sockaddr *)(address))
#endif

#ifdef TERN_LACKS_TCP_CLOCK_TS
#define tcp_clock_ts(in_microseconds) tcp_time_stamp_raw()
#endif

#ifdef TERN_LACKS_NET_UPGRADE
/* A user's socket holds its namespace from the start. */
#define sock_create_kern(...) __sock_create(__VA_ARGS__, 0)
#define sk_net_refcnt_upgrade(sk) ((sk)->sk_kern_sock = 1)
#endif

/* ib_core's constants. What it cannot name, tern does not offer. */

#ifdef TERN_LACKS_ERDMA_ID
#define RDMA_DRIVER_ERDMA 19
#endif

#ifdef TERN_LACKS_FLUSH
#define IB_ACCESS_FLUSH_GLOBAL 0
#define IB_DEVICE_FLUSH_GLOBAL 0
#endif

#ifdef TERN_LACKS_ATOMIC_WRITE
#define IB_DEVICE_ATOMIC_WRITE 0
#define IB_WR_ATOMIC_WRITE 15
#define IB_WC_ATOMIC_WRITE IB_WC_RDMA_WRITE
#endif

#ifdef TERN_LACKS_KERNEL_CAPS
#define kernel_cap_flags device_cap_flags
#define IBK_LOCAL_DMA_LKEY IB_DEVICE_LOCAL_DMA_LKEY
#endif

#ifndef IB_QP_ATTR_STANDARD_BITS
#define IB_QP_ATTR_STANDARD_BITS (2 * IB_QP_DEST_QPN - 1)
#endif

#ifdef TERN_LACKS_REGISTERED_HANDLER
#define registered_event_handler event_handler
#endif

#ifdef TERN_LACKS_AFONLY
/* That is never NULL, so an IPv6 listener leaves IPv4 to others. */
#define afonly context
#endif

/* ib_core's functions */

#ifdef TERN_LACKS_UMEM_GET_VA
#define ib_umem_get_va ib_umem_get
#endif

#ifdef TERN_LACKS_UMEM_START
static inline dma_addr_t ib_umem_start_dma_addr(struct ib_umem *umem)
{
	struct ib_block_iter block;

	rdma_umem_for_each_dma_block(umem, &block, PAGE_SIZE)
		break;
	return rdma_block_iter_dma_address(&block) + ib_umem_offset(umem);
}
#endif

static inline int tern_udata_in(struct ib_udata *udata, void *request,
				size_t size, size_t least)
{
	int err;

	if (udata->inlen < least)
		return -EINVAL;
	err = copy_struct_from_user(request, size, udata->inbuf, udata->inlen);
	return err == -E2BIG ? -EOPNOTSUPP : err;
}

static inline int tern_udata_out(struct ib_udata *udata, const void *response,
				 size_t size)
{
	size = min(size, udata->outlen);
	if (copy_to_user(udata->outbuf, response, size) ||
	    clear_user(udata->outbuf + size, udata->outlen - size))
		return -EFAULT;
	return 0;
}

#ifndef ib_copy_validate_udata_in
#define ib_copy_validate_udata_in(udata, request, last)   \
	tern_udata_in(udata, &(request), sizeof(request), \
		      offsetofend(typeof(request), last))
#endif

#ifndef ib_respond_udata
#define ib_respond_udata(udata, response) \
	tern_udata_out(udata, &(response), sizeof(response))
#endif

#ifdef TERN_LACKS_NO_UDATA_IO
static inline int ib_no_udata_io(struct ib_udata *udata)
{
	if (!udata)
		return 0;
	if (udata->inlen && !ib_is_udata_cleared(udata, 0, udata->inlen))
		return -EOPNOTSUPP;
	return udata->outlen ? tern_udata_out(udata, "", 0) : 0;
}
#endif

#ifdef TERN_LACKS_UDP_SPORT
#define rdma_get_udp_sport(label, qpn, peer) \
	rdma_flow_label_to_udp_sport((label) ?: rdma_calc_flow_label(qpn, peer))
#endif

#ifdef TERN_LACKS_STAT_DESC
struct rdma_stat_desc {
	const char *name;
};

#define rdma_alloc_hw_stats_struct(descs, ...) \
	rdma_alloc_hw_stats_struct((const char *const *)(descs), __VA_ARGS__)
#endif

#ifdef TERN_LACKS_CURR_PORT_STATE
static inline enum ib_port_state ib_get_curr_port_state(struct net_device *dev)
{
	if (!netif_running(dev) || !netif_carrier_ok(dev))
		return IB_PORT_DOWN;
	return IB_PORT_ACTIVE;
}
#endif

/* Port events, which ib_core used to leave to each driver */

#ifdef TERN_LACKS_PORT_EVENTS
struct tern_port_watch {
	struct notifier_block notifier;
	struct ib_device *ibdev;
	enum ib_port_state state; /* guarded by the RTNL */
};

static inline int tern_port_changed(struct notifier_block *notifier,
				    unsigned long kind, void *info)
{
	struct tern_port_watch *watch =
		container_of(notifier, struct tern_port_watch, notifier);
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	struct ib_event event = { .device = watch->ibdev,
				  .element.port_num = 1 };
	enum ib_port_state state = ib_get_curr_port_state(netdev);
	struct ib_device *paired =
		ib_device_get_by_netdev(netdev, RDMA_DRIVER_UNKNOWN);

	if (!paired)
		return NOTIFY_DONE;
	if (paired == watch->ibdev && state != watch->state) {
		watch->state = state;
		event.event = state == IB_PORT_ACTIVE ? IB_EVENT_PORT_ACTIVE :
							IB_EVENT_PORT_ERR;
		ib_dispatch_event(&event);
	}
	ib_device_put(paired);
	return NOTIFY_DONE;
}

static inline int tern_register_watched(struct ib_device *ibdev,
					const char *name, struct device *dma)
{
	struct tern_port_watch *watch = kzalloc_obj(*watch);
	int err = watch ? ib_register_device(ibdev, name, dma) : -ENOMEM;

	if (!err) {
		watch->notifier.notifier_call = tern_port_changed;
		watch->ibdev = ibdev;
		dev_set_drvdata(&ibdev->dev, watch);
		err = register_netdevice_notifier(&watch->notifier);
		if (err)
			ib_unregister_device(ibdev);
	}
	if (err)
		kfree(watch);
	return err;
}

static inline void tern_unregister_watched(struct ib_device *ibdev)
{
	struct tern_port_watch *watch = dev_get_drvdata(&ibdev->dev);

	unregister_netdevice_notifier(&watch->notifier);
	kfree(watch);
	ib_unregister_device(ibdev);
}

#define ib_register_device tern_register_watched
#define ib_unregister_device tern_unregister_watched
#endif

/*
 * The table of operations. The driver fills in today's, which is translated
 * as it is given to ib_core.
 */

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

/* What the functions below call. An operation is the same for all devices. */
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
	return tern_today.destroy_cq(cq, udata);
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
#ifdef TERN_LACKS_PRE_DESTROY_CQ
	if (ops->destroy_cq)
		tern_today.destroy_cq = ops->destroy_cq;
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
	int err = tern_today.destroy_qp(qp, udata);

	if (!err)
		kfree(qp);
	return err;
}

static inline void tern_adapt_qp_ops(struct ib_device_ops *old,
				     const struct tern_ops *ops)
{
#ifdef TERN_LACKS_CORE_QP
	if (ops->size_ib_qp)
		tern_today.size_ib_qp = ops->size_ib_qp;
	TERN_ADAPT(create_qp, create_qp);
	TERN_ADAPT(destroy_qp, destroy_qp);
#else
	old->size_ib_qp = ops->size_ib_qp;
	old->create_qp = ops->create_qp;
#endif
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

#endif /* TERN_LACKS_SOMETHING */
#endif
