#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# In the lab: delay this guest's frames. The mainline driver misses an iWARP
# reply that comes before it has begun to watch for one.

exec tc qdisc replace dev eth0 root netem delay 50ms limit 100000
