/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* ib_core's constants and functions. */
#ifndef TERN_COMPAT_RDMA_H
#define TERN_COMPAT_RDMA_H

#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#include <rdma/iter.h>
#include <rdma/iw_cm.h>

/* Tern does not offer a feature that ib_core cannot name. */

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

#ifndef IB_QP_ATTR_STANDARD_BITS
#define IB_QP_ATTR_STANDARD_BITS (2 * IB_QP_DEST_QPN - 1)
#endif

#ifdef TERN_LACKS_KERNEL_CAPS
static inline void tern_offer_local_dma_lkey(struct ib_device_attr *attr)
{
	attr->device_cap_flags |= IB_DEVICE_LOCAL_DMA_LKEY;
}

#define tern_offer_local_dma_lkey tern_offer_local_dma_lkey
#endif

/* iw_cm does not pass this option on, so an IPv6 listener leaves IPv4 to others. */
#ifdef TERN_LACKS_AFONLY
static inline bool tern_is_afonly(const struct iw_cm_id *cm_id)
{
	return true;
}

#define tern_is_afonly tern_is_afonly
#endif

#ifdef TERN_LACKS_UMEM_GET_VA
static inline struct ib_umem *ib_umem_get_va(struct ib_device *device,
					     unsigned long address, size_t size,
					     int access)
{
	return ib_umem_get(device, address, size, access);
}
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

#ifdef TERN_LACKS_UDP_SPORT
static inline u16 rdma_get_udp_sport(u32 flow_label, u32 qpn, u32 remote_qpn)
{
	return rdma_flow_label_to_udp_sport(
		flow_label ?: rdma_calc_flow_label(qpn, remote_qpn));
}
#endif

/* An array of these has the layout of the array of names that ib_core expects. */
#ifdef TERN_LACKS_STAT_DESC
struct rdma_stat_desc {
	const char *name;
};

static inline struct rdma_hw_stats *
tern_alloc_named_stats(const struct rdma_stat_desc *descs, int count,
		       unsigned long lifespan)
{
	return rdma_alloc_hw_stats_struct(&descs->name, count, lifespan);
}

#define rdma_alloc_hw_stats_struct tern_alloc_named_stats
#endif

#ifdef TERN_LACKS_CURR_PORT_STATE
static inline enum ib_port_state ib_get_curr_port_state(struct net_device *dev)
{
	if (!netif_running(dev) || !netif_carrier_ok(dev))
		return IB_PORT_DOWN;
	return IB_PORT_ACTIVE;
}
#endif

#endif
