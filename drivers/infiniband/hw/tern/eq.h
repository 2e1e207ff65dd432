/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Event queues and their interrupts. */
#ifndef TERN_EQ_H
#define TERN_EQ_H

#include "ring.h"

struct tern_eq;

/* Takes the two words of one entry, with the EQ's lock held and interrupts off. */
typedef void tern_eq_handler(struct tern_eq *eq, u32 header, u32 number);

/**
 * struct tern_eq - An event queue.
 * @dev: the adapter
 * @handle: is called for each entry
 * @lock: is held while an event is handled
 * @ring: the entries
 * @ci: the counter of the next entry to handle
 * @vector: the MSI-X vector, which is also the number of a completion EQ
 * @name: the name of its interrupt
 */
struct tern_eq {
	struct tern_dev *dev;
	tern_eq_handler *handle;
	spinlock_t lock; /* Guards @ci. */
	struct tern_ring ring;
	u16 ci;
	u8 vector;
	char name[40];
};

int tern_control_eqs_init(struct tern_dev *dev, tern_eq_handler *command,
			  tern_eq_handler *async);
void tern_control_eqs_cleanup(struct tern_dev *dev);
int tern_ceq_init(struct tern_dev *dev, struct tern_eq *eq, u8 vector,
		  tern_eq_handler *completion);
void tern_ceq_cleanup(struct tern_eq *eq);
void tern_eq_quiesce(struct tern_eq *eq);
void tern_eq_catch_up(struct tern_eq *eq);
void tern_eqs_poll(struct tern_dev *dev);

#endif
