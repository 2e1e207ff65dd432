#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Unload the driver for good, so that kmemleak sees what it left.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_tern

need_module tern_latecomer

check "a late user waits" insmod "$MODULE"
check "the driver unloads" rmmod tern
check "the late user was refused" grep -x 2 /sys/module/tern_latecomer/parameters/refusals
rmmod tern_latecomer
