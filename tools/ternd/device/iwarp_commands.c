// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The commands with which a driver hands a standard iWARP connection over. */
#include "device/adapter.h"
#include "device/commands.h"
#include "device/fabric.h"
#include "transport/iwarp/stream.h"

enum tern_cmd_status cmd_find_peer(struct adapter *adapter,
				   struct command *command)
{
	const struct endnode *peer =
		endnode_find(&adapter->node, command->request.bytes);

	if (peer && peer->engine.objects)
		command->result[0] = TERN_PEER_DIRECT;
	if (engine_of(adapter)->config->wire_only)
		command->result[0] |= TERN_PEER_STANDARD_FIRST;
	return TERN_CMD_OK;
}

enum tern_cmd_status cmd_take_stream(struct adapter *adapter,
				     struct command *command)
{
	const struct tern_cmd_stream *body = &command->request.stream;
	struct qp *qp = qp_find(engine_of(adapter), le32toh(body->qpn));

	if (!qp || qp_can_receive(qp) || body->max_reads > TERN_MAX_READS ||
	    body->max_peer_reads > TERN_MAX_READS ||
	    le32toh(body->unread) > TERN_MAX_UNREAD)
		return TERN_CMD_INVALID;
	return stream_connect(qp, adapter->fabric->tcp, body) ?
		       TERN_CMD_OK :
		       TERN_CMD_NO_ROOM;
}
