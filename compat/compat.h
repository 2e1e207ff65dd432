/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * Today's interfaces on older kernels. The driver is written for the newest
 * kernel alone, and the out-of-tree build puts this header before each of its
 * files. The file "probes" says how each TERN_LACKS_ name is found.
 *
 * A missing function is supplied as a function. One that has changed is wrapped,
 * and its name then refers to the wrapper. A missing member of a structure cannot
 * be supplied, so the driver reads it through an accessor that it defines under
 * #ifndef, and a header here defines another version first.
 */
#if !defined(TERN_COMPAT_H) && !defined(TERN_PROBING)
#define TERN_COMPAT_H

#include <probed.h>

/* RDS asks for no capability, so any of its users could crash this kernel. */
#if defined(TERN_LACKS_RDS_FIX) && IS_ENABLED(CONFIG_RDS_RDMA)
#define TERN_MASKED_ATOMICS false
#endif

#ifdef TERN_LACKS_SOMETHING

/* The kernel's own headers must be read before any of their names is wrapped. */
#include <linux/inet.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <net/tcp.h>
#include <net/udp_tunnel.h>
#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>
#include <rdma/iw_cm.h>
#include <rdma/uverbs_ioctl.h>

#include "library.h"
#include "locking.h"
#include "timer.h"
#include "pci.h"
#include "net.h"
#include "rdma.h"
#include "udata.h"
#include "port_events.h"
#include "device_ops.h"

#endif
#endif
