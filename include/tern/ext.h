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

/**
 * struct tern_policy - What governs a reliable connection, in InfiniBand's
 *	encodings.
 * @access: the remote TERN_ACCESS_* rights
 * @mtu: the path MTU is 128 times this power of two; 0 takes the port's
 * @timeout: the timeout is 4.096 us times this power of two; 0 is none
 * @retry_count: how often a lost packet is sent again
 * @rnr_retry: how often a send is repeated while the peer has no receive
 * @rnr_timer: how long the peer is asked to wait in that case
 * @max_reads: the reads and atomics in flight as the requester
 * @max_peer_reads: the same as the responder
 */
struct tern_policy {
	u8 access;
	u8 mtu;
	u8 timeout;
	u8 retry_count;
	u8 rnr_retry;
	u8 rnr_timer;
	u8 max_reads;
	u8 max_peer_reads;
};

static_assert(sizeof(struct tern_policy) == 8);

#endif
