/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Timers. */
#ifndef TERN_COMPAT_TIMER_H
#define TERN_COMPAT_TIMER_H

#include <linux/timer.h>

#ifdef TERN_LACKS_TIMER_DELETE
static inline int timer_delete(struct timer_list *timer)
{
	return del_timer(timer);
}
#endif

/* This is enough because the driver never arms a timer that it shuts down. */
#ifdef TERN_LACKS_TIMER_SHUTDOWN
static inline int timer_shutdown_sync(struct timer_list *timer)
{
	return del_timer_sync(timer);
}
#endif

#endif
