// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "tern.h"

#define CREATE_TRACE_POINTS
#include "trace.h"
