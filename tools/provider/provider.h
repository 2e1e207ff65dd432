/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * What all parts of the libibverbs provider share.
 *
 * A CQ's lock is taken before an SRQ's. No other locks nest.
 */
#ifndef TERN_PROVIDER_H
#define TERN_PROVIDER_H

#include <errno.h>
#include <infiniband/driver.h>
#include <stdlib.h>
#include <string.h>
#include <util/udma_barrier.h>

#include <rdma/tern-abi.h>
#include <tern/ext.h>
#include <tern/regs.h>
#include <tern/wide.h>

#define TERN_MAX_QPS (FIELD_GET(TERN_DB_QPN, ~0ULL) + 1)

enum tern_doorbell {
	TERN_SQ_DOORBELL,
	TERN_RQ_DOORBELL,
	TERN_CQ_DOORBELL,
	TERN_DOORBELLS
};

struct tern_context {
	struct verbs_context verbs;
	bool wide, roce, atomics;
	u8 *doorbells[TERN_DOORBELLS];

	pthread_mutex_t tables; /* for changing these two */
	/* By number. The pages of unused numbers are never touched. */
	struct tern_qp *qps[TERN_MAX_QPS];
	struct tern_srq *srqs[TERN_MAX_SRQS];
};

static inline struct tern_context *to_context(struct ibv_context *context)
{
	return container_of(context, struct tern_context, verbs.context);
}

/* A thread domain makes locking unnecessary. */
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
 * For verbs that return an error number. Programs also read it from errno,
 * where libibverbs leaves every refusal of the kernel.
 */
static inline int tern_result(int err)
{
	if (err)
		errno = err;
	return err;
}

/*
 * The result of a command that destroys an object. Recovery removes the device
 * with all its objects, and from then on the kernel answers EIO. The program
 * must still be able to free its side of them.
 */
static inline int tern_destroyed(int err)
{
	return err == EIO ? 0 : err;
}

/* For verbs that return an object. */
static inline void *tern_fail(int err)
{
	errno = err;
	return NULL;
}

/* The same for one that has been allocated. */
static inline void *tern_discard(void *object, int err)
{
	free(object);
	return tern_fail(err);
}

/* The places in a page are those that the base adapter is known to take. */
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
	/* To QEMU with one CPU, the compiler's locked instruction is no fence. */
	__builtin_ia32_mfence();
#else
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

/* Only a wide work queue ever has its quiet word set. */
static inline void tern_ring(__le64 *doorbell, __le64 *record, u64 value)
{
	const __le64 *quiet = (__le64 *)((uintptr_t)record ^ TERN_QUIET_WORD);

	/* The adapter may go by the record alone. */
	udma_to_device_barrier();
	__atomic_store_n(record, htole64(value), __ATOMIC_RELAXED);
	/* The adapter clears the word, and then reads the record once more. */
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
/* These need wide queues, and the last two RoCEv2. */
extern const struct verbs_context_ops tern_wide_mr_ops, tern_wide_cq_ops,
	tern_srq_ops, tern_datagram_ops, tern_xrc_ops;

/* context.c */
struct verbs_context *tern_alloc_context(struct ibv_device *device, int fd,
					 void *private_data);
struct verbs_context *tern_import_context(struct ibv_device *device, int fd);

#endif
