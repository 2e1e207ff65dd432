/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Event queues and their interrupts. */
#ifndef TERN_EQ_H
#define TERN_EQ_H

#include "ring.h"

/* Only the handler of its vector touches an EQ, so it has no lock. */
struct tern_eq {
	struct tern_dev *dev;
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

#endif
