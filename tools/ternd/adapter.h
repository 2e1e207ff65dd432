/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* One adapter: its registers and everything that a reset discards. */
#ifndef TERND_ADAPTER_H
#define TERND_ADAPTER_H

#include "address.h"
#include "counters.h"
#include "cq.h"
#include "fabric.h"
#include "link.h"
#include "multicast.h"
#include "pci.h"

#define ADAPTER_BLOCKS 128
#define ADAPTER_QPS (ADAPTER_BLOCKS * TERN_QPS_PER_BLOCK)
#define ADAPTER_CQS (ADAPTER_BLOCKS * TERN_CQS_PER_BLOCK)
#define ADAPTER_MRS (ADAPTER_BLOCKS * TERN_MRS_PER_BLOCK)
#define ADAPTER_CONTEXTS 4096
#define ADAPTER_LOG_GIDS 5
#define ADAPTER_LOG_AHS 16
#define ADAPTER_LOG_CQ_DEPTH 20
#define ADAPTER_LOG_RQ_DEPTH 15
#define ADAPTER_LOG_MR_SIZE 38
#define ADAPTER_DMA_KEY 0xffffff00U

#define ADAPTER_SETUP_SIZE 0x80

/* Exists while the adapter is initialised. Unused parts cost no memory. */
struct objects {
	struct qp *qps[ADAPTER_QPS];
	struct cq *cqs[ADAPTER_CQS];
	struct srq *srqs[TERN_MAX_SRQS];
	struct mr *mrs[ADAPTER_MRS];
	struct group groups[TERN_MAX_GROUPS];
	struct ah ahs[BIT(ADAPTER_LOG_AHS)];
	struct gid_entry gids[BIT(ADAPTER_LOG_GIDS)];
	bool contexts[ADAPTER_CONTEXTS];
};

/* The Ethernet device that the adapter is paired with. */
struct netdev {
	/* NULL if there is none. Returns false if it has no room. */
	bool (*deliver)(void *context, const u8 *frame, size_t length);
	void *context;
	struct backlog backlog;
};

struct adapter {
	struct fabric *fabric;
	const char *name;
	unsigned int index; /* in the fabric */
	struct port port; /* shared with the netdev, as is its MAC address */
	struct link link;
	struct netdev netdev;
	struct frame_queue ingress;
	struct task receiver;
	u64 counters[COUNTERS];
	struct pci pci;
	struct dma dma;

	u8 setup[ADAPTER_SETUP_SIZE]; /* registers as they were written */
	struct objects *objects;
	struct ring command_ring;
	u16 command_ci;
	struct cq command_cq;
	struct eq eqs[TERN_MAX_VECTORS];
	struct eq aeq;
	u32 mtu;
	u8 page_shift;
	u64 stats[TERN_STAT_COUNT];
};

static inline bool adapter_is_roce(const struct adapter *adapter)
{
	return adapter->fabric->protocol == TERN_PROTOCOL_ROCE;
}

void adapter_reset(struct adapter *adapter);
/* Accesses to BAR 0. Those of the wrong width do nothing. */
u64 adapter_read(struct adapter *adapter, u64 offset, u32 size);
void adapter_write(struct adapter *adapter, u64 offset, u64 value, u32 size);

#endif
