/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The adapter's commands, and the function that carries out each. */
#ifndef TERND_DEVICE_COMMANDS_H
#define TERND_DEVICE_COMMANDS_H

#include <tern/cmd.h>

#include "base/util.h"

/* The driver checks with this kind of command that the adapter lives. */
#define COMMAND_HEARTBEAT "query-firmware"

struct adapter;

/**
 * struct command - A command that is being carried out.
 * @request: A copy of it, which the guest cannot change.
 * @result: What its reply will hold.
 */
struct command {
	struct tern_cmd request;
	u64 result[2];
};

typedef enum tern_cmd_status command_fn(struct adapter *adapter,
					struct command *command);

/**
 * struct handler - A row of the table of commands.
 * @code: The command's code.
 * @kind: The name by which ternctl's faults select it.
 * @run: Carries it out.
 * @needs: What an adapter must have to know it.
 */
struct handler {
	size_t code;
	const char *kind;
	command_fn *run;
	unsigned int needs;
};

/* Return NULL if this adapter does not know the command. */
const struct handler *command_handler(const struct adapter *adapter, u32 code);
/* Return the table's spelling of a kind of command, or NULL if there is none. */
const char *command_kind(const char *text);

/* adapter_commands.c */
command_fn cmd_query_device, cmd_query_firmware, cmd_set_mtu, cmd_create_eq,
	cmd_destroy_eq, cmd_configure, cmd_alloc_db, cmd_free_db;
/* address_commands.c */
command_fn cmd_set_gid, cmd_create_ah, cmd_destroy_ah, cmd_join_group,
	cmd_leave_group;
/* cq_commands.c */
command_fn cmd_create_cq, cmd_create_wide_cq, cmd_destroy_cq, cmd_resize_cq,
	cmd_moderate_cq;
/* iwarp_commands.c */
command_fn cmd_find_peer, cmd_take_stream;
/* mr_commands.c */
command_fn cmd_register_mr, cmd_reregister_mr, cmd_deregister_mr,
	cmd_alloc_window;
/* qp_commands.c */
command_fn cmd_create_qp, cmd_create_wide_qp, cmd_destroy_qp;
/* qp_state_commands.c */
command_fn cmd_modify_qp, cmd_modify_qp_policy, cmd_set_iwarp_policy,
	cmd_query_qp, cmd_reflush;
/* settings_commands.c */
command_fn cmd_get_stats, cmd_set_retransmissions, cmd_set_attributes,
	cmd_query_attributes, cmd_announce_driver, cmd_query_profiles,
	cmd_query_profile;
/* srq_commands.c */
command_fn cmd_create_srq, cmd_destroy_srq, cmd_resize_srq, cmd_arm_srq,
	cmd_query_srq;

#endif
