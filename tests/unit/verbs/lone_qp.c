// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "verbs/lone_qp.h"
#include "verbs/qp_state.h"
#include "verbs/qp_task.h"

#define DEPTH 64
#define AEQ SPACE_BASE
#define CQ (SPACE_BASE + 0x1000)
#define SQ (SPACE_BASE + 0x2000)
#define RQ (SPACE_BASE + 0x3000)

struct sched lone_sched;
struct qp *lone_qp;

static struct engine_group group;
static struct config config;
static struct engine *started;

static void ignore_interrupt(struct engine *engine, unsigned int vector)
{
}

void lone_qp_start(struct engine *engine, u64 *counters,
		   const struct transport_ops *transport)
{
	struct qp model = {
		.engine = engine,
		.traits = qp_traits_of(TERN_QP_RC),
		.transport = transport,
		.qpn = 2,
		.sq.ring = ring_contiguous(SQ, DEPTH, 32),
		.rq.ring = ring_contiguous(RQ, DEPTH, 32),
	};

	open_space(NULL);
	sched_init(&lone_sched);
	engine_group_init(&group, &lone_sched);
	config = (struct config){ .protocol = TERN_PROTOCOL_ROCE,
				  .mtu = 1500,
				  .limits = full_limits };
	*engine = (struct engine){ &config, &group, &guest_space,
				   ignore_interrupt, counters };
	started = engine;
	assert_true(engine_start(engine));
	assert_true(eq_start(&engine->aeq, engine, AEQ, DEPTH, 0));
	assert_int_equal(cq_create(&(struct cq){
				 .engine = engine,
				 .eq = &engine->aeq,
				 .cqn = 1,
				 .ring = ring_contiguous(CQ, DEPTH, 32) }),
			 TERN_CMD_OK);
	model.sq.cq = cq_find(engine, 1);
	model.rq.cq = model.sq.cq;
	assert_int_equal(qp_create(&model), TERN_CMD_OK);
	lone_qp = qp_find(engine, model.qpn);
	qp_set_state(lone_qp, TERN_ROCE_RTS);
	run_scheduler(&lone_sched, 0);
}

int lone_qp_end(void **state)
{
	engine_stop(started);
	return close_space(state);
}

void lone_qp_post(u64 opcode, u64 flags)
{
	u16 next = lone_qp->sq.pi + 2;

	put64(space_at(SQ + lone_qp->sq.pi * 32ULL),
	      1ULL << 52 | opcode << 27 | TERN_SQE_SIGNALLED | flags | next);
	qp_doorbell(lone_qp, TERN_QUEUE_SEND, next);
	run_scheduler(&lone_sched, 0);
}

void lone_qp_expect(const char *hex)
{
	u8 statuses[DEPTH];
	size_t count = parse_hex(statuses, hex);

	assert_int_equal(cq_find(started, 1)->pi, count);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(*(u8 *)space_at(CQ + i * 32 + 3), statuses[i]);
}
