/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * What the real adapter is known to accept: whatever the mainline driver, the
 * vendor's driver or their providers send to it. A model accepts far more, so a
 * driver that has met only the model could rely on something that no hardware
 * does. The base adapter therefore compares each command and each doorbell with
 * that evidence, and counts and logs the rest. It still carries them out.
 * Documentation/evidence.md has the sources.
 */
#ifndef TERND_DEVICE_EVIDENCE_H
#define TERND_DEVICE_EVIDENCE_H

#include <tern/cmd.h>

#include "verbs/config.h"

struct adapter;

/**
 * struct evidence - What the checks remember of earlier commands and doorbells.
 * @qp_states: The state that each QP last entered by a command.
 * @told_to_stop: Whether each QP's last change was a stop, even a refused one.
 * @receives: The PI in each RQ's last doorbell.
 * @arms: The arm counter that each CQ's next doorbell must have.
 */
struct evidence {
	u8 qp_states[LIMIT_BLOCKS * TERN_QPS_PER_BLOCK];
	bool told_to_stop[LIMIT_BLOCKS * TERN_QPS_PER_BLOCK];
	u16 receives[LIMIT_BLOCKS * TERN_QPS_PER_BLOCK];
	u8 arms[LIMIT_BLOCKS * TERN_CQS_PER_BLOCK];
};

/* The kinds of doorbell, by the queue that is rung. */
enum doorbell_kind {
	DOORBELL_COMMANDS,
	DOORBELL_COMMAND_CQ,
	DOORBELL_EQ,
	DOORBELL_SQ,
	DOORBELL_RQ,
	DOORBELL_CQ,
};

/* These do nothing on the extended adapter. */
void evidence_check_start(struct adapter *adapter);
void evidence_check_command(struct adapter *adapter,
			    const struct tern_cmd *command);
/* Call this for a command that was checked, and that has then succeeded. */
void evidence_note_success(struct adapter *adapter,
			   const struct tern_cmd *command);
/* @offset is that of the write to BAR 0. A QP or CQ that it names must exist. */
void evidence_check_doorbell(struct adapter *adapter, enum doorbell_kind kind,
			     u64 offset, u64 value);

#endif
