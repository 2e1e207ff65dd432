// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The PCI function, registers, commands, doorbells and events. */
#include "device/guest.h"

static struct guest *const one = &guests[0], *const two = &guests[1];

static void configuration_space(void **state)
{
	const u8 *config = one->adapter->pci.config;
	u8 ones[256];

	memset(ones, 0xff, sizeof(ones));
	pci_config_write(&one->adapter->pci, 0, ones, sizeof(ones));
	expect_bytes(config, "ed1d 7f10 0604 1000 00 00 8002");
	expect_bytes(config + 0x10,
		     "040000fc ffffffff 00f0ffff 00000000 00000000 00000000");
	expect_bytes(config + 0x30, "00000000 40");
	expect_bytes(config + 0x40, "11 50 1fc0 02000000 02080000");
}

static void registers(void **state)
{
	assert_int_not_equal(registers_read(one->adapter, 0x00, 4), 0);
	assert_int_equal(registers_read(one->adapter, 0x0c, 4), 1);
	assert_int_equal(registers_read(one->adapter, 0x18, 4), 0x007e0001);
	assert_int_equal(registers_read(one->adapter, 0x1c, 4), 0x5254);
}

static void query_device(void **state)
{
	assert_int_equal(word_command(one, 0, 0), 0);
	expect_bytes(host(one, one->replies + 2 * 32),
		     "80000200 00000008 b80f1026 00051400 10800000 4ac0ff00");
}

static void bad_commands_are_refused(void **state)
{
	static const u32 need_an_object[] = { 2,  3,  5,     6,	   9,
					      16, 17, 0x101, 0x109 };

	assert_int_not_equal(word_command(one, 7, 0), 0);
	for (size_t i = 0; i < ARRAY_SIZE(need_an_object); i++) {
		assert_int_not_equal(word_command(one, need_an_object[i], 9),
				     0);
		assert_int_not_equal(word_command(one, need_an_object[i], ~0U),
				     0);
	}
	assert_int_not_equal(word_command(one, 5, make_qp(one, 0, 0).qpn), 0);
}

static void command_counters_wrap(void **state)
{
	for (int i = 0; i < 0x10000 / 4 + 10; i++)
		assert_int_equal(word_command(one, 0x102, 0), 0);
}

static void command_interrupts(void **state)
{
	assert_int_equal(interrupts(one, 0), 0);
	ring(one, 0x300, 1U << 31 | 2);
	assert_int_equal(interrupts(one, 0), 0);
	word_command(one, 0, 0);
	word_command(one, 0, 0);
	assert_int_equal(interrupts(one, 0), 1);

	/* The handler has missed the second reply, and rearms. */
	ring(one, 0x300, 1U << 31 | 3);
	ring(one, 0x100, 1U << 31 | 1);
	assert_int_equal(interrupts(one, 0), 1);
}

static void arm(struct test_qp *qp)
{
	ring(qp->guest, 0x79000, (u64)qp->qpn << 32 | 1U << 31 | qp->cq_ci);
}

static void complete_something(struct test_qp *qp)
{
	post_recv(qp, 0, 0);
	assert_int_equal(set_state(qp, 6), 0);
}

static void full_eq_loses_nothing(void **state)
{
	for (int i = 0; i < 6; i++) {
		struct test_qp qp = make_qp(one, 0, 0);

		arm(&qp);
		complete_something(&qp);
	}
	assert_int_equal(interrupts(one, 1), 1);
	expect_bytes(host(one, one->ceq), "02000080 01000000");
	expect_bytes(host(one, one->ceq + 3 * 16), "05000080");

	ring(one, 0x108, 1U << 31 | 4);
	assert_int_equal(interrupts(one, 1), 1);
	expect_bytes(host(one, one->ceq), "06000000");
	expect_bytes(host(one, one->ceq + 16), "07000000");
}

static void late_arm_fires_once(void **state)
{
	struct test_qp qp = make_qp(one, 0, 0);

	complete_something(&qp);
	arm(&qp);
	assert_int_equal(interrupts(one, 1), 1);
	ring(one, 0x108, 1U << 31 | 1);
	arm(&qp);
	assert_int_equal(interrupts(one, 1), 0);
}

static u64 allocate_doorbells(struct guest *guest)
{
	assert_int_equal(word_command(guest, 0x108, 7), 0);
	return guest->result[0];
}

static void doorbells_have_owners(void **state)
{
	u64 own = allocate_doorbells(one), other = allocate_doorbells(one);
	struct test_qp user = make_qp(one, 0, own), kernel = make_qp(one, 0, 0);
	u64 post = (u64)user.qpn << 32 | 1, arming = (post - 1) | 1U << 31;

	set_state(&user, 6);
	set_state(&kernel, 6);
	ring(one, 0x5f000, post);
	ring(one, 0x61000, post);
	for (int shift = 0; shift < 64; shift += 16) {
		ring(one, (u16)(other >> shift) * PAGE, post);
		ring(one, (u16)(own >> shift) * PAGE,
		     (u64)kernel.qpn << 32 | 1);
	}
	assert_null(next_cqe(&user));
	assert_null(next_cqe(&kernel));

	/* RQs are rung through the "CQ" page, and CQs through the "RQ" page. */
	ring(one, (u16)own * PAGE + 128, post);
	assert_int_equal(expect_cqe(&user, 15)[2], 0);
	ring(one, (u16)(own >> 32) * PAGE + 32, post);
	assert_int_equal(expect_cqe(&user, 15)[2], 1);
	ring(one, (other >> 48) * PAGE + 8, arming);
	assert_int_equal(interrupts(one, 1), 0);
	ring(one, (own >> 48) * PAGE + 8, arming);
	assert_int_equal(interrupts(one, 1), 1);
}

static void doorbell_pages_run_out(void **state)
{
	u64 last = 0;
	u8 command[128] = { [8] = 7 };

	for (int i = 0; i < 4096; i++)
		last = allocate_doorbells(one);
	assert_true((last >> 48) * PAGE < 64 << 20);
	assert_int_not_equal(word_command(one, 0x108, 7), 0);
	put32(command + 12, (u32)(u16)last << 16 | last >> 48);
	assert_int_equal(run_command(one, 0x109, command), 0);
	assert_int_equal(allocate_doorbells(one), last);
}

static void statistics(void **state)
{
	u64 buffer = guest_alloc(one, 256);
	u8 command[128] = { [25] = 1 };
	struct test_qp a, b;

	connect_pair(&a, &b);
	post_recv(&b, guest_alloc(two, PAGE), PAGE);
	post_send(&a, buffer, 1025);
	put64(command + 16, buffer);
	assert_int_equal(run_command(one, 0x104, command), 0);
	expect_bytes(host(one, buffer), "6655");
	expect_bytes(host(one, buffer + 16),
		     "0100000000000000 0200000000000000 0104000000000000");
}

static void reset_discards_objects(void **state)
{
	struct test_qp qp = make_qp(one, 0, 0);

	registers_write(one->adapter, 0x10, 1, 4);
	assert_int_equal(registers_read(one->adapter, 0x14, 4), 1);
	ring(one, 0x200, 400);
	guest_start(one);
	assert_int_not_equal(word_command(one, 17, qp.qpn), 0);
	assert_int_equal(make_qp(one, 0, 0).qpn, qp.qpn);
}

static void no_dma_without_bus_mastering(void **state)
{
	struct test_qp a, b;
	u64 target = guest_alloc(two, PAGE);
	u32 rkey = make_mr(two, target, PAGE, ALL_RIGHTS);

	connect_pair(&a, &b);
	pci_config_write(&two->adapter->pci, 4, &(u8){ 2 }, 1);
	post_rdma(&a, 0, one->commands, 128, target, rkey);
	expect_cqe(&a, 4);
	expect_bytes(host(two, target), "00000000");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ROCE_TEST(configuration_space),
		ROCE_TEST(registers),
		ROCE_TEST(query_device),
		ROCE_TEST(bad_commands_are_refused),
		ROCE_TEST(command_counters_wrap),
		ROCE_TEST(command_interrupts),
		ROCE_TEST(full_eq_loses_nothing),
		ROCE_TEST(late_arm_fires_once),
		ROCE_TEST(doorbells_have_owners),
		ROCE_TEST(doorbell_pages_run_out),
		ROCE_TEST(statistics),
		ROCE_TEST(reset_discards_objects),
		ROCE_TEST(no_dma_without_bus_mastering),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
