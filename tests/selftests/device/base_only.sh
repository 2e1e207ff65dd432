#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# A driver that was built without CONFIG_INFINIBAND_TERN_EXTENDED must treat the
# extended adapter as a base one. This script fails with the usual driver, and
# so it also shows that a suite has loaded the intended module.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_tern
need_programs ternctl ibv_devinfo

adapter_is_extended()
{
	ternctl adapters | grep "\<$SELF\>.*\<extended\>"
}

has_no_srqs()
{
	ibv_devinfo -d "$DEV" -v | grep -P 'max_srq:\s+0$'
}

uses_no_feature()
{
	! has_feature -1
}

check "the adapter is an extended one" adapter_is_extended
check "the driver uses none of its features" uses_no_feature
check "the device offers no SRQs" has_no_srqs
