#!/bin/sh
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run the selftest "advertised" with rdma-core's stock provider.

RDMAV_DRIVERS=erdma exec "$(dirname "$0")/advertised" "$@"
