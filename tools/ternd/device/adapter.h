/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* One adapter: its registers and everything that a reset discards. */
#ifndef TERND_DEVICE_ADAPTER_H
#define TERND_DEVICE_ADAPTER_H

#include "base/counters.h"
#include "device/fabric.h"
#include "device/injection.h"
#include "device/pci.h"
#include "net/port.h"
#include "verbs/address.h"
#include "verbs/cq.h"
#include "verbs/multicast.h"

#define ADAPTER_NAME_SIZE 64
#define ADAPTER_CONTEXTS 4096
#define ADAPTER_DMA_KEY 0xffffff00U

#define ADAPTER_SETUP_SIZE 0x80

/* Exists while the adapter is initialised. Unused parts cost no memory. */
struct objects {
	struct qp *qps[PROFILE_MAX_BLOCKS * TERN_QPS_PER_BLOCK];
	struct cq *cqs[PROFILE_MAX_BLOCKS * TERN_CQS_PER_BLOCK];
	struct srq *srqs[TERN_MAX_SRQS];
	u32 highest_qp, highest_srq; /* that have been in use */
	struct mr *mrs[PROFILE_MAX_BLOCKS * TERN_MRS_PER_BLOCK];
	struct group groups[TERN_MAX_GROUPS];
	struct ah ahs[PROFILE_MAX_AHS];
	struct gid_entry gids[PROFILE_MAX_GIDS];
	bool contexts[ADAPTER_CONTEXTS];
};

struct adapter {
	struct fabric *fabric;
	char name[ADAPTER_NAME_SIZE]; /* empty once it has been removed */
	struct port port;
	struct task receiver;
	u64 counters[COUNTERS];
	struct pci pci;
	struct address_space space;
	struct injection injection;

	u8 setup[ADAPTER_SETUP_SIZE]; /* registers as they were written */
	struct objects *objects;
	struct ring command_ring;
	u16 command_pi, command_ci;
	struct cq command_cq;
	struct eq eqs[TERN_MAX_VECTORS];
	struct eq aeq;
	u32 mtu;
	u8 page_shift;
	bool frozen; /* it claims to be initialised, and heeds only a reset */
	struct injection_state injected;
	u64 stats[TERN_STAT_COUNT];
};

static inline bool adapter_is_roce(const struct adapter *adapter)
{
	return adapter->fabric->protocol == TERN_PROTOCOL_ROCE;
}

static inline const struct profile *profile_of(const struct adapter *adapter)
{
	return &adapter->fabric->profile;
}

/* The numbers of objects are below these. */
static inline u32 adapter_qps(const struct adapter *adapter)
{
	return profile_of(adapter)->blocks * TERN_QPS_PER_BLOCK;
}

static inline u32 adapter_cqs(const struct adapter *adapter)
{
	return profile_of(adapter)->blocks * TERN_CQS_PER_BLOCK;
}

static inline u32 adapter_mrs(const struct adapter *adapter)
{
	return profile_of(adapter)->blocks * TERN_MRS_PER_BLOCK;
}

void adapter_reset(struct adapter *adapter);
void adapter_freeze(struct adapter *adapter);
/* Accesses to BAR 0. Those of the wrong width do nothing. */
u64 adapter_read(struct adapter *adapter, u64 offset, u32 size);
void adapter_write(struct adapter *adapter, u64 offset, u64 value, u32 size);

#endif
