/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Locks that end with their scope, or with their device. */
#ifndef TERN_COMPAT_LOCKING_H
#define TERN_COMPAT_LOCKING_H

#include <linux/device.h>
#include <linux/mutex.h>
#include <linux/spinlock.h>

#ifdef TERN_LACKS_GUARDS
/**
 * struct tern_guard - A lock that is held until this variable's scope ends.
 * @lock: the mutex or spinlock
 * @flags: the saved state of interrupts, for the kind of guard that has one
 */
struct tern_guard {
	void *lock;
	unsigned long flags;
};

static inline struct tern_guard tern_take_mutex(struct mutex *lock)
{
	mutex_lock(lock);
	return (struct tern_guard){ lock };
}

static inline void tern_give_mutex(const struct tern_guard *held)
{
	mutex_unlock(held->lock);
}

static inline struct tern_guard tern_take_spinlock(spinlock_t *lock)
{
	spin_lock(lock);
	return (struct tern_guard){ lock };
}

static inline void tern_give_spinlock(const struct tern_guard *held)
{
	spin_unlock(held->lock);
}

static inline struct tern_guard tern_take_spinlock_irqsave(spinlock_t *lock)
{
	struct tern_guard held = { lock };

	spin_lock_irqsave(lock, held.flags);
	return held;
}

static inline void tern_give_spinlock_irqsave(const struct tern_guard *held)
{
	spin_unlock_irqrestore(held->lock, held->flags);
}

#define TERN_HOLD(kind, name)                                        \
	struct tern_guard name                                       \
		__attribute__((cleanup(tern_give_##kind), unused)) = \
			tern_take_##kind
#define guard(kind) TERN_HOLD(kind, __UNIQUE_ID(guard))
#define scoped_guard(kind, ...)                                          \
	for (TERN_HOLD(kind, scope)(__VA_ARGS__), *ended = NULL; !ended; \
	     ended = &scope)
#endif

/* Such a mutex is never destroyed, which only mutex debugging could notice. */
#ifndef devm_mutex_init
static inline int devm_mutex_init(struct device *device, struct mutex *lock)
{
	mutex_init(lock);
	return 0;
}
#endif

#endif
