// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* A guest writes anything to its registers, commands, rings and page tables. */
#include "scene.h"

static void submit_command(u8 *command)
{
	struct guest *guest = scene.hostile;

	memcpy(host(guest, guest->commands + guest->command_pi % 512 * 32),
	       command, 128);
	guest->command_pi += 4;
	ring(guest, 0x200, guest->command_pi);
}

/* The ring still holds the commands of the set-up, which make good patterns. */
static void vary_command(void)
{
	struct guest *guest = scene.hostile;
	u8 command[128], code = take(1);

	memcpy(command, host(guest, guest->commands + take(1) % 16 * 128),
	       sizeof(command));
	if (code & 0x80) {
		command[2] = code & 0x1f;
		command[3] = code >> 5 & 3;
	}
	mutate(command, sizeof(command));
	submit_command(command);
}

static void vary_request(void)
{
	struct test_qp *qp = &scene.own;
	u16 first = qp->sq_pi;
	u8 sqe[128] = {};

	post_something(qp, take(1));
	for (u16 i = 0; i < (u16)(qp->sq_pi - first); i++)
		memcpy(sqe + i * 32,
		       host(qp->guest, qp->sq + (first + i) % DEPTH * 32), 32);
	mutate(sqe, sizeof(sqe));
	post_sqe(qp, sqe, 1 + (sqe[6] >> 4 & 3), sqe[3] >> 3,
		 (u64)sqe[7] << 56 | (sqe[3] & 7) << 24 | sqe[2] << 16);
}

static void vary_wide_request(void)
{
	u8 sqe[STRIDE], opcode = take(1) % 32;

	compose_wide(sqe, opcode);
	mutate(sqe, sizeof(sqe));
	post_wide(&scene.wide_own, sqe, opcode, take(1) ^ 1);
}

static void vary_receive(void)
{
	struct test_qp *qp = &scene.own;
	u8 *rqe = host(qp->guest, qp->rq + qp->rq_pi % DEPTH * 32);

	post_recv(qp, scene.local, REGION_SIZE);
	mutate(rqe, 32);
	post_send(&scene.peer, scene.target, take(2) % REGION_SIZE);
}

static void write_memory(void)
{
	u64 offset = take(3) % (scene.hostile->allocated - 128);

	mutate(scene.hostile->memory + offset, 128);
}

static void write_register(void)
{
	static const u32 bases[] = { 0,	      0x200,   0x1000,	0x5f000,
				     0x61000, 0x62000, 0x64000, 0x1000000 };
	u64 offset = bases[take(1) % ARRAY_SIZE(bases)];
	u32 size = 4 << take(1) % 2;

	offset += take(2) * 4;
	registers_write(scene.hostile->adapter, offset, take(size), size);
	registers_read(scene.hostile->adapter, offset, size);
}

void step(void)
{
	static void (*const steps[])(
		void) = { vary_command, vary_request, vary_wide_request,
			  vary_receive, write_memory, write_register };

	steps[take(1) % ARRAY_SIZE(steps)]();
}
