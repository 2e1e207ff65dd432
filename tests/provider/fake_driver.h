/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The kernel's side of the provider. The tests call the real libibverbs, and only
 * its commands to the kernel are replaced.
 */
#ifndef TESTS_FAKE_DRIVER_H
#define TESTS_FAKE_DRIVER_H

#include "provider.h"

/**
 * struct fake_driver - What the driver answers, and what it has been asked.
 * @features: the TERN_FEATURE_* bits that it agrees to
 * @flags: the TERN_CONTEXT_* flags that it answers with
 * @iwarp: whether the device is in iWARP mode
 * @max_cqe: the limit that it reports
 * @query_error: the errno with which a query of the device fails, or 0
 * @error: the errno with which creating or destroying a queue fails, or 0
 * @next_qpn: the number of the next QP
 * @next_number: the number of the next CQ, SRQ or AH
 * @event_held: whether a release of a CQ's events reports one that was held
 * @queries: counts the queries of the device
 * @reflushes: counts the requests to flush a stopped QP
 * @holds: the number of holds of CQ events that are in force
 * @deliveries: counts the requests to deliver an event that was held
 * @on_destroy_qp: if set, this plays the adapter while a QP is destroyed
 */
struct fake_driver {
	u32 features;
	u32 flags;
	bool iwarp;
	u32 max_cqe;
	int query_error;
	int error;
	u32 next_qpn;
	u32 next_number;
	bool event_held;

	unsigned int queries;
	unsigned int reflushes;
	int holds;
	unsigned int deliveries;
	void (*on_destroy_qp)(void);
};

extern struct fake_driver driver;

/* Open a device that the fake driver serves. Returns NULL with errno set. */
struct ibv_context *fake_open(void);

#endif
