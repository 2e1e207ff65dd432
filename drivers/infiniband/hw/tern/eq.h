/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Event queues and their interrupts. */
#ifndef TERN_EQ_H
#define TERN_EQ_H

#include <linux/xarray.h>

#include "ring.h"

struct tern_eq {
	struct tern_dev *dev;
	void (*handle)(struct tern_eq *eq, u32 header, u32 number);
	spinlock_t lock; /* of the CI; held while an event is handled */
	struct xarray cqs; /* those that use it, so that vectors share no lock */
	struct tern_ring ring;
	u16 ci;
	u8 vector;
	char name[40];
};

int tern_control_eqs_init(struct tern_dev *dev);
void tern_control_eqs_cleanup(struct tern_dev *dev);
int tern_ceqs_init(struct tern_dev *dev);
void tern_ceqs_cleanup(struct tern_dev *dev);
void tern_eq_quiesce(struct tern_eq *eq);
void tern_eq_catch_up(struct tern_eq *eq);
void tern_eqs_poll(struct tern_dev *dev);
void tern_eq_simulate(struct tern_eq *eq, u32 cqn);

#endif
