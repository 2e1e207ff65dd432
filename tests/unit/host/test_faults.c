// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Injected faults, the stated limits, and guests that go in mid-transfer. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device/guest.h"
#include "host/fault_request.h"

#define MS 1000000ULL
#define LONG (8 << 20)
#define QUERY_DEVICE 0
#define HEARTBEAT 0x102

static struct guest *const one = &guests[0], *const two = &guests[1];
static struct test_qp a, b;

#define TRY(...)                                                     \
	fault_request(one->adapter, (const char *[]){ __VA_ARGS__ }, \
		      ARRAY_SIZE(((const char *[]){ __VA_ARGS__ })))
#define INJECT(...) assert_null(TRY(__VA_ARGS__))

/* Return where the reply will be. */
static const u8 *submit(void)
{
	const u8 *reply = host(one, one->replies + one->command_pi * 8);

	one->command_pi += 4;
	ring(one, 0x200, one->command_pi);
	return reply;
}

static void the_nth_command_fails(void **state)
{
	INJECT("command", "fail", "nth=2");
	assert_int_equal(word_command(one, QUERY_DEVICE, 0), 0);
	assert_int_equal(word_command(one, HEARTBEAT, 0), 0);
	assert_int_equal(word_command(one, QUERY_DEVICE, 0), 2);
	assert_int_equal(word_command(one, QUERY_DEVICE, 0), 0);
}

static void a_kind_of_command_fails(void **state)
{
	INJECT("command", "fail", "kind=query-firmware");
	assert_int_equal(word_command(one, QUERY_DEVICE, 0), 0);
	assert_int_equal(word_command(one, HEARTBEAT, 0), 2);
	assert_non_null(TRY("command", "drop", "kind=nothing"));
	assert_int_equal(word_command(one, HEARTBEAT, 0), 2);
	INJECT("none");
	assert_int_equal(word_command(one, HEARTBEAT, 0), 0);
}

static void commands_are_delayed_or_dropped(void **state)
{
	const u8 *reply;

	INJECT("command", "delay=5ms", "nth=1");
	reply = submit();
	run_for(4 * MS);
	assert_false(reply[0]);
	run_for(MS);
	assert_true(reply[0]);
	INJECT("command", "drop");
	reply = submit();
	run_for(1000 * MS);
	assert_false(reply[0]);
}

static void interrupts_are_lost_repeated_or_late(void **state)
{
	INJECT("interrupts", "lose=1");
	faults_interrupt(&one->adapter->faults, 1);
	faults_interrupt(&one->adapter->faults, 1);
	assert_int_equal(interrupts(one, 1), 1);
	INJECT("interrupts", "repeat");
	faults_interrupt(&one->adapter->faults, 1);
	run_for(MS);
	assert_int_equal(interrupts(one, 1), 2);
	INJECT("events", "delay=5ms");
	faults_interrupt(&one->adapter->faults, 1);
	run_for(4 * MS);
	assert_int_equal(interrupts(one, 1), 0);
	run_for(MS);
	assert_int_equal(interrupts(one, 1), 1);
}

static void a_frozen_adapter_heeds_only_a_reset(void **state)
{
	INJECT("freeze");
	assert_false(*submit());
	assert_int_equal(registers_read(one->adapter, 0x14, 4), 2);
	registers_write(one->adapter, 0x10, 1, 4);
	guest_start(one);
}

static void an_upgrade_lasts_for_its_time(void **state)
{
	const u8 *reply;

	assert_non_null(TRY("upgrade"));
	assert_non_null(TRY("upgrade", "time=soon"));
	INJECT("Upgrade", "TIME=20ms");
	reply = submit();
	put64(host(one, one->records), one->command_pi);
	run_for(15 * MS);
	assert_false(*reply);
	run_for(5 * MS);
	assert_true(*reply);
}

static u8 create_cq(u32 cqn, u32 log_depth)
{
	u8 command[128] = {};

	put32(command + 8, log_depth << 24 | 13 << 20 | cqn);
	put64(command + 12, BUS_BASE);
	put32(command + 20, 1 << 16 | 1);
	return run_command(one, 4, command);
}

/* The object with this word in its command can be made, and the next cannot. */
static void expect_last(u32 code, u8 *command, size_t offset, u32 word)
{
	put32(command + offset, word + 1);
	assert_int_not_equal(run_command(one, code, command), 0);
	put32(command + offset, word);
	assert_int_equal(run_command(one, code, command), 0);
}

static u8 *last_command(void)
{
	static u8 command[128];

	return memcpy(command,
		      host(one, one->commands + (one->command_pi - 4) * 32),
		      sizeof(command));
}

static void numbers_have_limits(void **state)
{
	u8 command[128] = {};

	make_qp(one, 0, 0);
	expect_last(1, last_command(), 8, 8 << 20 | (131072 - 1));
	make_mr(one, BUS_BASE, PAGE, ALL_RIGHTS);
	expect_last(8, last_command(), 8, 1U << 31 | (262144 - 1));
	assert_int_not_equal(create_cq(262144, 8), 0);
	assert_int_equal(create_cq(262144 - 1, 8), 0);
	memcpy(command + 12, one->gid, 16);
	expect_last(14, command, 8, 32 - 1);
	memset(command, 0, sizeof(command));
	put_av(command + 16, two);
	expect_last(15, command, 12, 65536 - 1);
}

static void sizes_have_limits(void **state)
{
	assert_int_not_equal(create_cq(9, 21), 0);
	assert_int_equal(create_cq(9, 20), 0);
	connect_pair(&a, &b);
	post_rdma(&a, 0, BUS_BASE, (1U << 31) + 1, BUS_BASE, 0);
	run_for(0);
	assert_int_not_equal(next_cqe(&a)[3], 0);
	assert_int_equal(one->adapter->node.engine.stats[TERN_STAT_TX_BYTES],
			 0);
}

static void files_have_a_limit(void **state)
{
	for (u64 i = 1; i <= 256; i++) {
		int fd = memfd_create("more", 0);

		assert_int_equal(ftruncate(fd, PAGE), 0);
		assert_int_equal(dma_map(&one->adapter->space, i * PAGE, PAGE,
					 DMA_READ, fd, 0),
				 i < 256 ? 0 : -ENOMEM);
		close(fd);
	}
}

static void interrupt_a_write(void (*blow)(struct adapter *adapter))
{
	u64 source = guest_alloc(one, LONG), target = guest_alloc(two, LONG);
	const u8 *cqe;

	connect_pair(&a, &b);
	*host(one, source) = 1;
	post_rdma(&a, 0, source, LONG, target,
		  make_mr(two, target, LONG, ALL_RIGHTS));
	while (!*host(two, target))
		sched_run(&fabric.sched, fabric.sched.now);
	blow(two->adapter);
	run_for(10000 * MS);
	cqe = next_cqe(&a);
	assert_non_null(cqe);
	assert_int_not_equal(cqe[3], 0);
	assert_int_equal(word_command(one, QUERY_DEVICE, 0), 0);
}

static void unmap(struct adapter *adapter)
{
	dma_unmap_all(&adapter->space);
}

static void the_target_unmaps_its_memory(void **state)
{
	interrupt_a_write(unmap);
}

static void the_target_reboots(void **state)
{
	interrupt_a_write(adapter_reset_function);
}

static void the_target_dies(void **state)
{
	interrupt_a_write(adapter_unplug);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ROCE_TEST(the_nth_command_fails),
		ROCE_TEST(a_kind_of_command_fails),
		ROCE_TEST(commands_are_delayed_or_dropped),
		ROCE_TEST(interrupts_are_lost_repeated_or_late),
		ROCE_TEST(a_frozen_adapter_heeds_only_a_reset),
		ROCE_TEST(an_upgrade_lasts_for_its_time),
		ROCE_TEST(numbers_have_limits),
		ROCE_TEST(sizes_have_limits),
		ROCE_TEST(files_have_a_limit),
		BOTH_PATHS(the_target_unmaps_its_memory),
		BOTH_PATHS(the_target_reboots),
		BOTH_PATHS(the_target_dies),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
