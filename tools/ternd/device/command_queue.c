// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "device/adapter.h"
#include "device/commands.h"

static void reply(struct command_queue *queue, const struct command *command,
		  u32 code, enum tern_cmd_status status)
{
	struct tern_cqe entry = {
		.header =
			htobe32(FIELD_PREP(TERN_CQE_OPCODE, code) |
				FIELD_PREP(TERN_CQE_QUEUE, TERN_QUEUE_COMMAND) |
				status),
		.counter = htobe32(queue->ci),
	};

	for (int i = 0; i < 4; i++)
		entry.result[i] = htobe32(command->result[i / 2] >> i % 2 * 32);
	cq_push(&queue->cq, &entry, false);
}

/* Return false if the next command has to wait. */
static bool execute_next(struct adapter *adapter)
{
	struct command_queue *queue = &adapter->commands;
	enum command_action action = COMMAND_RUN;
	struct command command = {};
	u8 *slot = (u8 *)&command.request;
	const struct handler *handler;
	enum tern_cmd_status status;
	u32 code;

	for (int i = 0; i < TERN_CMD_SLOTS; i++, slot += TERN_SLOT_SIZE)
		if (!ring_read(&adapter->space, &queue->ring, queue->ci + i,
			       slot))
			return false;
	code = FIELD_GET(TERN_CMD_CODE, le64toh(command.request.header));
	handler = command_handler(adapter, code);
	if (!queue->has_waited)
		action = faults_on_command(&adapter->faults,
					   handler ? handler->kind : "");
	queue->has_waited = action == COMMAND_DELAY;

	if (!queue->has_waited)
		evidence_check_command(adapter, &command.request);
	switch (action) {
	case COMMAND_RUN:
		status = handler ? handler->run(adapter, &command) :
				   TERN_CMD_UNKNOWN;
		if (!status)
			evidence_note_success(adapter, &command.request);
		reply(queue, &command, code, status);
		break;
	case COMMAND_FAIL:
		reply(queue, &command, code, TERN_CMD_INVALID);
		break;
	case COMMAND_DROP:
		break;
	case COMMAND_DELAY:
		timer_start(engine_of(adapter)->group->sched, &queue->delay,
			    adapter->faults.rules.command.delay);
		return false;
	}
	queue->ci += TERN_CMD_SLOTS;
	return true;
}

static void execute_all(struct adapter *adapter)
{
	struct command_queue *queue = &adapter->commands;

	/* A command must not overtake a request that was posted before it. */
	poller_run(&engine_of(adapter)->group->poller);
	while (!queue->delay.armed &&
	       (u16)(queue->pi - queue->ci) >= TERN_CMD_SLOTS &&
	       execute_next(adapter))
		;
}

static void end_delay(struct timer *timer)
{
	execute_all(container_of(timer, struct adapter, commands.delay));
}

bool command_queue_start(struct adapter *adapter, u64 ring, u64 cq, u32 depth)
{
	adapter->commands = (struct command_queue){
		.ring = ring_contiguous(ring, depth, TERN_SLOT_SIZE),
		.cq.engine = engine_of(adapter),
		.cq.heeds_sequence = !engine_of(adapter)->config->extended,
		.cq.eq = &engine_of(adapter)->eqs[0],
		.cq.ring = ring_contiguous(cq, depth, sizeof(struct tern_cqe)),
		.delay.expire = end_delay,
	};
	return ring_is_valid(&adapter->commands.ring, TERN_MAX_QUEUE_DEPTH);
}

void command_queue_stop(struct adapter *adapter)
{
	timer_stop(engine_of(adapter)->group->sched, &adapter->commands.delay);
}

void command_doorbell(struct adapter *adapter, u64 value)
{
	struct command_queue *queue = &adapter->commands;
	u16 pi = FIELD_GET(TERN_DB_PI, value);

	if ((u16)(pi - queue->ci) > queue->ring.depth)
		return;
	queue->pi = pi;
	execute_all(adapter);
}
