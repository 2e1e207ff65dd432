/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Differences between kernels. */
#ifndef TERN_COMPAT_H
#define TERN_COMPAT_H

#if !__has_include(<rdma/iter.h>)
#error "This kernel is too old for tern, which is built and tested on Linux 7.3."
#endif

#include <rdma/iter.h>

#endif
