/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What the vendor's driver can set for a whole adapter. */
#ifndef TERND_DEVICE_SETTINGS_H
#define TERND_DEVICE_SETTINGS_H

#include "base/util.h"

/**
 * struct settings - The settings of one adapter. A reset zeroes them.
 * @retransmissions: The retries of later iWARP connections, or 0 for the default.
 * @attributes: The enum tern_attribute bits that are turned on.
 * @delayed_acks: How many acknowledgements may be delayed.
 *
 * The last two change nothing that a program can see, so they are only stored.
 */
struct settings {
	u8 retransmissions;
	u32 attributes;
	u8 delayed_acks;
};

#endif
