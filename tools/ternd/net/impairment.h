/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What can be wrong with a link. */
#ifndef TERND_NET_IMPAIRMENT_H
#define TERND_NET_IMPAIRMENT_H

#include "base/util.h"

/**
 * struct impairment - What happens to the frames that a port sends.
 * @loss: The percentage that is dropped.
 * @duplicate: The percentage that is sent twice.
 * @reorder: The percentage that is held back, so that later frames pass it.
 * @delay: The nanoseconds for which every frame is held back.
 */
struct impairment {
	double loss, duplicate, reorder;
	u64 delay;
};

/*
 * Apply a setting such as "loss=5%" or "delay=10ms". Return NULL, or what was
 * expected instead.
 */
const char *impairment_set(struct impairment *impairment, const char *setting);

#endif
