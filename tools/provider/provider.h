/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * What all parts of the libibverbs provider share.
 *
 * A CQ's lock is taken before an SRQ's lock. No other locks nest.
 */
#ifndef TERN_PROVIDER_H
#define TERN_PROVIDER_H

#include <errno.h>
#include <infiniband/driver.h>
#include <stdlib.h>
#include <string.h>
#include <util/udma_barrier.h>

#include <tern/regs.h>

#include "caps.h"

#define TERN_MAX_QPS (FIELD_GET(TERN_DB_QPN, ~0ULL) + 1)

enum tern_doorbell {
	TERN_SQ_DOORBELL,
	TERN_RQ_DOORBELL,
	TERN_CQ_DOORBELL,
	TERN_DOORBELLS
};

/**
 * struct tern_context - An open device.
 * @verbs: libibverbs' part
 * @caps: what the device can do
 * @max_cqe: the device's limit, known only if its CQs need spare entries
 * @doorbells: the mapped page for each enum tern_doorbell
 * @tables: guards changes to @qps and @srqs. Pollers read them without it.
 * @qps: the QPs that have queues, by number. The pages of this table that hold
 *	only unused numbers are never touched, and so cost no memory.
 * @srqs: the SRQs, by number
 */
struct tern_context {
	struct verbs_context verbs;
	struct tern_caps caps;
	u32 max_cqe;
	u8 *doorbells[TERN_DOORBELLS];

	pthread_mutex_t tables;
	struct tern_qp *qps[TERN_MAX_QPS];
	struct tern_srq *srqs[TERN_MAX_SRQS];
};

static inline struct tern_context *to_context(struct ibv_context *context)
{
	return container_of(context, struct tern_context, verbs.context);
}

/**
 * struct tern_lock - The lock of a queue.
 * @mutex: Threads sleep on it and never spin, because a guest often has fewer CPUs
 *	than the program has threads.
 * @needed: false if a thread domain promises that only one thread uses the queue
 */
struct tern_lock {
	pthread_mutex_t mutex;
	bool needed;
};

static inline struct tern_lock tern_new_lock(bool needed)
{
	return (struct tern_lock){ PTHREAD_MUTEX_INITIALIZER, needed };
}

static inline void tern_lock(struct tern_lock *lock)
{
	if (lock->needed)
		pthread_mutex_lock(&lock->mutex);
}

static inline void tern_unlock(struct tern_lock *lock)
{
	if (lock->needed)
		pthread_mutex_unlock(&lock->mutex);
}

/*
 * Verbs that return an error number pass it through here. Programs also read it
 * from errno, where libibverbs leaves every refusal of the kernel.
 */
static inline int tern_result(int err)
{
	if (err)
		errno = err;
	return err;
}

/*
 * Filter the result of a command that destroys an object. Recovery removes the
 * device with all its objects, and from then on the kernel answers EIO. The program
 * must still be able to free its side of those objects.
 */
static inline int tern_destroyed(int err)
{
	return err == EIO ? 0 : err;
}

/* Fail a verb that returns an object. */
static inline void *tern_fail(int err)
{
	errno = err;
	return NULL;
}

/* Fail such a verb after its object has been allocated. */
static inline void *tern_discard(void *object, int err)
{
	free(object);
	return tern_fail(err);
}

/* These offsets within a page are the ones that the base adapter is known to take. */
static inline __le64 *tern_doorbell(struct tern_context *context,
				    enum tern_doorbell kind, u32 number)
{
	static const size_t spacing[] = { 128, 32, 8 };

	return (__le64 *)(context->doorbells[kind] +
			  number * spacing[kind] % TERN_ABI_ALIGN);
}

static inline void tern_write_doorbell(__le64 *doorbell, u64 value)
{
	/* Whatever the doorbell announces must be in memory first. */
	udma_to_device_barrier();
	__atomic_store_n(doorbell, htole64(value), __ATOMIC_RELAXED);
}

/* Order stores before loads, as the adapter sees them. */
static inline void tern_full_barrier(void)
{
#ifdef __x86_64__
	/* QEMU with one CPU does not emulate the compiler's locked OR as a fence. */
	__builtin_ia32_mfence();
#else
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

/**
 * tern_ring() - Tell the adapter of new requests, with a doorbell only if needed.
 * @doorbell: the queue's doorbell
 * @record: the queue's doorbell record
 * @value: what both of them get
 *
 * A doorbell traps to the hypervisor, which costs more than the rest of a post. So
 * an adapter may spin on the record of a busy wide queue instead, and it keeps the
 * queue's quiet word nonzero for as long as it does. The provider writes the record
 * and then reads the quiet word. To stop spinning, the adapter clears the quiet
 * word and then reads the record once more. Each side has a full barrier between
 * its write and its read, so at least one of them sees the other's write: either
 * the provider rings, or the adapter finds the request. The quiet word of any other
 * queue stays 0.
 */
static inline void tern_ring(__le64 *doorbell, __le64 *record, u64 value)
{
	const __le64 *quiet = (__le64 *)((uintptr_t)record ^ TERN_QUIET_WORD);

	/* The adapter may go by the record alone. */
	udma_to_device_barrier();
	__atomic_store_n(record, htole64(value), __ATOMIC_RELAXED);
	tern_full_barrier();
	if (!__atomic_load_n(quiet, __ATOMIC_RELAXED))
		tern_write_doorbell(doorbell, value);
}

static inline struct tern_sge tern_sge(u64 addr, u32 length, u32 key)
{
	return (struct tern_sge){ htole64(addr), htole32(length),
				  htole32(key) };
}

/* Each file of verbs contributes its operations. */
extern const struct verbs_context_ops tern_domain_ops, tern_mr_ops, tern_cq_ops,
	tern_qp_ops;
/* Each of these needs the capability of the same name. */
extern const struct verbs_context_ops tern_cq_modify_ops, tern_rereg_mr_ops,
	tern_window_ops, tern_srq_ops, tern_xrc_ops, tern_datagram_ops;

/* context.c */
struct verbs_context *tern_alloc_context(struct ibv_device *device, int fd,
					 void *private_data);
struct verbs_context *tern_import_context(struct ibv_device *device, int fd);

#endif
