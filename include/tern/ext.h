/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What the extended adapter adds to the interface. */
#ifndef TERN_EXT_H
#define TERN_EXT_H

#include <tern/types.h>

/* A vendor-specific PCI capability announces the extensions. Its fields: */
enum tern_ext_cap {
	TERN_EXT_LENGTH = 2, /* u8 */
	TERN_EXT_VERSION = 3, /* u8; changes to keep old drivers away */
	TERN_EXT_SIGNATURE = 4, /* le32 */
	TERN_EXT_FEATURES = 8, /* le32 */
	TERN_EXT_SIZE = 12,
};

#define TERN_EXT_MAGIC 0x4e524554 /* "TERN" */
#define TERN_EXT_CURRENT 1

#define TERN_FEATURE_POLICY BIT(0)
#define TERN_FEATURE_WIDE BIT(1)
#define TERN_FEATURE_STREAMS BIT(2)
#define TERN_FEATURE_IWARP_POLICY BIT(3)

/* A count of RNR retries that means "without end". */
#define TERN_RNR_FOREVER 7

/* What governs a reliable connection, in InfiniBand's encodings. */
struct tern_policy {
	u8 access; /* the remote TERN_ACCESS_* bits */
	u8 mtu; /* 128 times this power of two; 0 takes the port's */
	u8 timeout; /* 4.096 us times this power of two; 0 is none */
	u8 retry_count;
	u8 rnr_retry;
	u8 rnr_timer; /* asked of the peer */
	u8 max_reads; /* and atomics, in flight as the requester */
	u8 max_peer_reads; /* the same as the responder */
};

static_assert(sizeof(struct tern_policy) == 8);

#endif
