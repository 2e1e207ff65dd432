#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Unload the driver for good, so that kmemleak sees what it left.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

need_disruption
need_tern

check "the driver unloads" rmmod tern
