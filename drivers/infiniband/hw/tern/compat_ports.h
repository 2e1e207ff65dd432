/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The TCP ports and sequence numbers of a connection in compat mode. */
#ifndef TERN_COMPAT_PORTS_H
#define TERN_COMPAT_PORTS_H

#include <tern/cmd.h>

#include "parameters.h"

/**
 * struct tern_compat_end - One end of a connection.
 * @addr: its IPv4 address
 * @qpn: its QPN, as the verbs report it
 */
struct tern_compat_end {
	__be32 addr;
	u32 qpn;
};

struct tern_connection tern_compat_connection(struct tern_compat_end local,
					      struct tern_compat_end remote,
					      u16 ports_base,
					      enum tern_port_rule rule);

#endif
