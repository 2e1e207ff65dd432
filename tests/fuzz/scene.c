// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include "scene.h"

#define TURNS_PER_STEP 8

struct scene scene = { &guests[0], &guests[1] };

static const u8 *input;
static size_t left;

void take_bytes(void *bytes, size_t size)
{
	size_t have = MIN(size, left);

	memset(mempcpy(bytes, input, have), 0, size - have);
	input += have;
	left -= have;
}

u64 take(size_t size)
{
	u64 value = 0;

	take_bytes(&value, size);
	return value;
}

void mutate(u8 *bytes, size_t size)
{
	for (int i = take(1) % 8; i; i--) {
		size_t offset = take(1) % size, width = 1 << take(1) % 4;

		take_bytes(bytes + offset, MIN(width, size - offset));
	}
}

void post_something(struct test_qp *qp, u8 kind)
{
	u32 length = kind / 4 * 40;

	if (kind % 4 == 2) {
		post_recv(&scene.peer, scene.target, REGION_SIZE);
		post_send(qp, scene.local, length);
	} else if (kind % 4 == 3) {
		post_add(qp, scene.local, scene.target, scene.key, 1);
	} else {
		post_rdma(qp, kind % 2, scene.local, length, scene.target,
			  scene.key);
	}
}

void compose_wide(u8 sqe[STRIDE], u8 opcode)
{
	bool sends = opcode == 2 || opcode == 3;
	u8 *sge = sqe + (sends ? 16 : 32);

	memset(sqe, 0, STRIDE);
	put32(sqe + 12, 1500);
	put32(sqe + 16, scene.key);
	put64(sqe + 20, scene.target);
	put32(sqe + 28, 9);
	put64(sge, scene.local);
	put64(sge + 8, (u64)DMA_KEY << 32 | 1500);
	post_shared(0, scene.target, REGION_SIZE, scene.key);
}

static u8 *guard(int side)
{
	return host(scene.victim, side ? scene.target + REGION_SIZE :
					 scene.target - sizeof(SECRET));
}

static void connect_guests(u8 type)
{
	if (fabric.config.protocol == TERN_PROTOCOL_ROCE) {
		connect_pair(&scene.own, &scene.peer);
		connect_wide(&scene.wide_own, &scene.wide_peer, type, 9);
		return;
	}
	scene.own = make_qp(scene.hostile, 0, 0);
	scene.peer = make_qp(scene.victim, 0, 0);
	scene.wide_own = make_wide_qp(scene.hostile, 0, PD, 0);
	scene.wide_peer = make_wide_qp(scene.victim, 0, PD, 9);
	hand_over(&scene.own, &scene.peer, 0);
	hand_over(&scene.peer, &scene.own, 0);
}

static void set_up(u8 choice)
{
	static int (*const worlds[])(void **) = { roce_world, wire_world,
						  iwarp_world };

	worlds[choice % 3](NULL);
	memset(frames, 0, sizeof(frames));
	fabric.config.limits.blocks = 1;
	scene.local = guest_alloc(scene.hostile, REGION_SIZE);
	scene.target = guest_alloc(scene.victim, REGION_SIZE + 2 * PAGE) + PAGE;
	scene.key = make_mr(scene.victim, scene.target, REGION_SIZE,
			    ALL_RIGHTS | 0x100);
	make_mr(scene.hostile, scene.local, REGION_SIZE, ALL_RIGHTS);
	for (int side = 0; side < 2; side++)
		memcpy(guard(side), SECRET, sizeof(SECRET));
	make_srq(0, 0);
	connect_guests(choice / 3 % 4);
}

static void check_victim(void)
{
	for (int side = 0; side < 2; side++)
		assert_memory_equal(guard(side), SECRET, sizeof(SECRET));
	assert_null(memmem(host(scene.hostile, scene.local), REGION_SIZE,
			   SECRET, sizeof(SECRET)));
}

/* Long work is cut short. A turn that never ends is libFuzzer's timeout. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	input = data;
	left = size;
	set_up(take(1));
	while (left) {
		u64 now = fabric.sched.now + (1ULL << take(1) % 32);

		step();
		for (int i = 0; i < TURNS_PER_STEP; i++)
			sched_run(&fabric.sched, now);
	}
	check_victim();
	return end_world(NULL);
}
