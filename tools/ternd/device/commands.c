// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "base/setting.h"
#include "device/adapter.h"
#include "device/commands.h"
#include "device/fabric.h"

enum {
	NEEDS_ROCE = BIT(0),
	NEEDS_IWARP = BIT(1),
	NEEDS_EXTENDED = BIT(2),
	NEEDS_DOORBELLS = BIT(3),
	NEEDS_STREAMS = BIT(4),
};

static const struct handler commands[] = {
	{ TERN_CMD_QUERY_DEVICE, "query-device", cmd_query_device },
	{ TERN_CMD_CREATE_QP, "create-qp", cmd_create_qp },
	{ TERN_CMD_DESTROY_QP, "destroy-qp", cmd_destroy_qp },
	{ TERN_CMD_MODIFY_QP, "modify-qp", cmd_modify_qp },
	{ TERN_CMD_CREATE_CQ, "create-cq", cmd_create_cq },
	{ TERN_CMD_DESTROY_CQ, "destroy-cq", cmd_destroy_cq },
	{ TERN_CMD_REFLUSH, "reflush", cmd_reflush },
	{ TERN_CMD_REGISTER_MR, "register-mr", cmd_register_mr },
	{ TERN_CMD_DEREGISTER_MR, "deregister-mr", cmd_deregister_mr },
	{ TERN_CMD_SET_GID, "set-gid", cmd_set_gid, NEEDS_ROCE },
	{ TERN_CMD_CREATE_AH, "create-ah", cmd_create_ah, NEEDS_ROCE },
	{ TERN_CMD_DESTROY_AH, "destroy-ah", cmd_destroy_ah, NEEDS_ROCE },
	{ TERN_CMD_QUERY_QP, "query-qp", cmd_query_qp, NEEDS_ROCE },
	{ TERN_CMD_CREATE_EQ, "create-eq", cmd_create_eq },
	{ TERN_CMD_DESTROY_EQ, "destroy-eq", cmd_destroy_eq },
	{ TERN_CMD_QUERY_FIRMWARE, COMMAND_HEARTBEAT, cmd_query_firmware },
	{ TERN_CMD_SET_MTU, "set-mtu", cmd_set_mtu },
	{ TERN_CMD_GET_STATS, "get-stats", cmd_get_stats },
	{ TERN_CMD_CONFIGURE, "configure", cmd_configure, NEEDS_DOORBELLS },
	{ TERN_CMD_ALLOC_DB, "alloc-db", cmd_alloc_db, NEEDS_DOORBELLS },
	{ TERN_CMD_FREE_DB, "free-db", cmd_free_db, NEEDS_DOORBELLS },
	{ TERN_CMD_SET_RETRANSMISSIONS, "set-retransmissions",
	  cmd_set_retransmissions },
	{ TERN_CMD_SET_ATTRIBUTES, "set-attributes", cmd_set_attributes },
	{ TERN_CMD_QUERY_ATTRIBUTES, "query-attributes", cmd_query_attributes },
	{ TERN_CMD_ANNOUNCE_DRIVER, "announce-driver", cmd_announce_driver },
	{ TERN_CMD_QUERY_PROFILES, "query-profiles", cmd_query_profiles },
	{ TERN_CMD_QUERY_PROFILE, "query-profile", cmd_query_profile },
	{ TERN_CMD_MODIFY_QP_POLICY, "modify-qp", cmd_modify_qp_policy,
	  NEEDS_EXTENDED | NEEDS_ROCE },
	{ TERN_CMD_CREATE_WIDE_QP, "create-qp", cmd_create_wide_qp,
	  NEEDS_EXTENDED },
	{ TERN_CMD_CREATE_WIDE_CQ, "create-cq", cmd_create_wide_cq,
	  NEEDS_EXTENDED },
	{ TERN_CMD_RESIZE_CQ, "resize-cq", cmd_resize_cq, NEEDS_EXTENDED },
	{ TERN_CMD_MODERATE_CQ, "moderate-cq", cmd_moderate_cq,
	  NEEDS_EXTENDED },
	{ TERN_CMD_CREATE_SRQ, "create-srq", cmd_create_srq, NEEDS_EXTENDED },
	{ TERN_CMD_DESTROY_SRQ, "destroy-srq", cmd_destroy_srq,
	  NEEDS_EXTENDED },
	{ TERN_CMD_RESIZE_SRQ, "resize-srq", cmd_resize_srq, NEEDS_EXTENDED },
	{ TERN_CMD_ARM_SRQ, "arm-srq", cmd_arm_srq, NEEDS_EXTENDED },
	{ TERN_CMD_QUERY_SRQ, "query-srq", cmd_query_srq, NEEDS_EXTENDED },
	{ TERN_CMD_REREGISTER_MR, "reregister-mr", cmd_reregister_mr,
	  NEEDS_EXTENDED },
	{ TERN_CMD_ALLOC_WINDOW, "alloc-window", cmd_alloc_window,
	  NEEDS_EXTENDED },
	{ TERN_CMD_JOIN_GROUP, "join-group", cmd_join_group,
	  NEEDS_EXTENDED | NEEDS_ROCE },
	{ TERN_CMD_LEAVE_GROUP, "leave-group", cmd_leave_group,
	  NEEDS_EXTENDED | NEEDS_ROCE },
	{ TERN_CMD_FIND_PEER, "find-peer", cmd_find_peer, NEEDS_STREAMS },
	{ TERN_CMD_TAKE_STREAM, "modify-qp", cmd_take_stream, NEEDS_STREAMS },
	{ TERN_CMD_SET_IWARP_POLICY, "modify-qp", cmd_set_iwarp_policy,
	  NEEDS_EXTENDED | NEEDS_IWARP },
};

const char *command_kind(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (is_word(text, commands[i].kind))
			return commands[i].kind;
	return NULL;
}

const struct handler *command_handler(const struct adapter *adapter, u32 code)
{
	const struct config *config = adapter->node.engine.config;
	unsigned int has =
		(config_is_roce(config) ? NEEDS_ROCE : NEEDS_IWARP) |
		(config->extended ? NEEDS_EXTENDED : 0) |
		(adapter->fabric->tcp ? NEEDS_STREAMS : 0) |
		(config->limits.extended_doorbells ? NEEDS_DOORBELLS : 0);

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].code == code && !(commands[i].needs & ~has))
			return &commands[i];
	return NULL;
}
