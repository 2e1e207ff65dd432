/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The files of the selftest "advertised" share these declarations. */
#ifndef SELFTEST_ADVERTISED_H
#define SELFTEST_ADVERTISED_H

#include "rig.h"

#define MIB (1UL << 20)
/* Counts up to this are reached in seconds, and so in every run. */
#define QUICK_COUNT 5000

extern struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;

struct ibv_device_attr_ex advertised_device(void);
struct ibv_port_attr advertised_port(void);

/* Returns whether this run has time for @count objects or completions. */
bool has_time_for(size_t count);
/*
 * Create a QP on the PD and the CQ of @end. Returns NULL if that fails. @cap
 * receives the capabilities that were granted.
 */
struct ibv_qp *try_qp(const struct end *end, enum ibv_qp_type type,
		      struct ibv_qp_cap *cap);
/* Create a QP with small queues. The case fails if that is refused. */
struct ibv_qp *small_qp(const struct end *end, enum ibv_qp_type type);
/* Post an RDMA read on end a, into its memory at @offset. */
void post_read(size_t offset, uint64_t addr, uint32_t key, size_t length);
/* Do an RDMA read, which must fetch what end b holds at offset @source. */
void expect_read(uint64_t addr, uint32_t key, size_t source, size_t length);

/* advertised_queues.c */
void granted_caps(const void *asked);
void largest_qp(const void *data);
void largest_srq(const void *data);
void largest_cq(const void *data);
void full_cq(const void *data);
void vectors(const void *data);
void read_depths(const void *data);
void timestamps(const void *data);
void moderation(const void *data);

/* advertised_memory.c */
void atomics(const void *data);
void page_sizes(const void *data);
void largest_mr(const void *data);
void largest_message(const void *data);

/* advertised_counts.c */
extern const struct kind pds, cqs, qps, srqs, mrs, mws, ahs;
void count(const void *kind);

/* advertised_port.c */
void pkeys(const void *data);
void gids(const void *data);
void mtu(const void *data);
void groups(const void *data);
void all_attachments(const void *data);
/* Give end b a UD QP, and send it a datagram from end a through @ah. */
void expect_datagram_through(struct ibv_ah *ah);

/* advertised_flags.c */
/* Connect the rig, and give b a second MR to which windows can be bound. */
void connect_for_windows(void);
/* Open the first page of b for reading. Returns the window's key. */
uint32_t bind_window(struct ibv_mw *window);
/* Replace the rig's connection with one on which b receives from @srq. */
void connect_to_srq(struct ibv_srq *srq);
void post_shared_receive(struct ibv_srq *srq, size_t offset, size_t length);
void device_flags(const void *data);
void port_flags(const void *data);

#endif
