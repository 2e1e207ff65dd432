/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* How much the adapters offer. A real one may offer less than ternd can. */
#ifndef TERND_VERBS_PROFILE_H
#define TERND_VERBS_PROFILE_H

#include <tern/cmd.h>

#define PROFILE_MAX_BLOCKS 128
#define PROFILE_MAX_GIDS 32
#define PROFILE_MAX_AHS 65536

/* The numbers are powers of two. */
struct profile {
	u64 blocks, gids, ahs, cq_depth, rq_depth, mr_size, vectors;
	bool atomics, multi_level_mtt, extended_doorbells;
	bool initialised; /* as if another driver had left it running */
};

extern const struct profile full_profile;

/* Apply a setting such as "gids=4". Returns NULL, or what was expected. */
const char *profile_set(struct profile *profile, const char *setting);

#endif
