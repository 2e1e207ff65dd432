/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The TCP ports that compat mode keeps from the host's sockets. */
#ifndef TERN_RESERVED_PORTS_H
#define TERN_RESERVED_PORTS_H

int tern_reserve_ports(void);
void tern_release_ports(void);

#endif
