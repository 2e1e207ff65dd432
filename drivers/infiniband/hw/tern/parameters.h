/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The module parameters that keep the names of the vendor's driver. */
#ifndef TERN_PARAMETERS_H
#define TERN_PARAMETERS_H

#include <linux/types.h>

/* Compat mode reserves this many TCP ports. */
#define TERN_RESERVED_PORTS 16

/**
 * enum tern_port_rule - Which end of a connection leads in compat mode.
 * @TERN_LEAD_BY_ADDRESS: the end with the greater address
 * @TERN_LEAD_BY_QPN: the end with the smaller QPN
 */
enum tern_port_rule {
	TERN_LEAD_BY_ADDRESS,
	TERN_LEAD_BY_QPN,
};

/**
 * struct tern_parameters - The parameters, which are fixed once they are checked.
 * @compat_mode: iWARP adapters are presented as RoCEv2 devices
 * @reserve_ports_base: the first of the reserved TCP ports
 * @port_select_rule: an enum tern_port_rule
 * @default_cc: the congestion control, or -1 for the adapter's own
 * @legacy_mode: adapters are asked for their legacy mode
 */
struct tern_parameters {
	bool compat_mode;
	unsigned short reserve_ports_base;
	unsigned int port_select_rule;
	int default_cc;
	bool legacy_mode;
};

extern struct tern_parameters tern_parameters;

int tern_check_parameters(void);

#endif
