// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* vfio-user messages, and the DMA windows that they open. */
#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "device/guest.h"
#include "host/vfio_user.h"

static struct guest *const one = &guests[0];
static u8 reply[VFIO_USER_MAX_REPLY];

/* Return the reply's error. The payload is @count 32-bit words. */
static int ask(u16 command, const u32 *words, size_t count, int fd)
{
	struct passed_fds fds = { { fd }, fd >= 0 };
	u8 message[128] = { 0x34, 0x12, command };
	size_t size = 16 + count * 4;

	put32(message + 4, size);
	memcpy(message + 16, words, count * 4);
	size = vfio_user_handle(one->adapter, message, size, &fds, reply);
	assert_memory_equal(reply, message, 4);
	assert_int_equal(reply[4], size);
	assert_int_equal(reply[8], reply[12] ? 0x21 : 0x01);
	return reply[12];
}

#define WORDS(...) (u32[]){ __VA_ARGS__ }, sizeof((u32[]){ __VA_ARGS__ }) / 4

static void handshake(void **state)
{
	assert_int_equal(ask(1, WORDS(0x00010000), -1), 0);
	expect_bytes(reply + 16, "0000 0000");
	assert_non_null(strstr((char *)reply + 20, "\"max_msg_fds\":16"));
	assert_int_equal(ask(1, WORDS(1), -1), ENOTSUP);
	assert_int_equal(ask(4, WORDS(16, 0, 0, 0), -1), 0);
	expect_bytes(reply + 16, "10000000 03000000 09000000 05000000");
}

static void only_bars_0_and_2(void **state)
{
	for (u32 index = 0; index < 7; index++) {
		assert_int_equal(ask(5, WORDS(32, 0, index, 0, 0, 0, 0, 0), -1),
				 0);
		assert_int_equal(reply[20], index == 0 || index == 2 ? 3 : 0);
	}
	assert_int_equal(ask(5, WORDS(32, 0, 9, 0, 0, 0, 0, 0), -1), EINVAL);
}

static void region_access(void **state)
{
	assert_int_equal(ask(9, WORDS(0, 0, 7, 4), -1), 0);
	expect_bytes(reply + 32, "ed1d7f10");
	assert_int_equal(ask(10, WORDS(0x10, 0, 0, 4, 1), -1), 0);
	assert_int_equal(ask(9, WORDS(0x14, 0, 0, 4), -1), 0);
	expect_bytes(reply + 32, "01000000");
}

static void malformed_messages(void **state)
{
	assert_int_equal(ask(99, WORDS(0), -1), ENOTSUP);
	assert_int_equal(ask(2, WORDS(32, 3), -1), EINVAL);
	assert_int_equal(ask(9, WORDS(253, 0, 7, 4), -1), EINVAL);
	assert_int_equal(ask(9, WORDS(~0U, ~0U, 0, 4), -1), EINVAL);
	assert_int_equal(ask(9, WORDS(0, 0, 0, 4096), -1), EINVAL);
	assert_int_equal(ask(10, WORDS(0, 0, 7, 8, 0), -1), EINVAL);
	assert_int_equal(ask(8, WORDS(20, 0x24, 2, 31, 2), -1), EINVAL);
	assert_int_equal(ask(8, WORDS(20, 0x24, 0, 0, 1), -1), EINVAL);
}

static void interrupt_waits_for_its_eventfd(void **state)
{
	int fd = eventfd(0, EFD_NONBLOCK);
	eventfd_t count = 0;

	assert_int_equal(ask(8, WORDS(20, 0x21, 2, 0, 0), -1), 0);
	pci_interrupt(&one->adapter->pci, 1);
	assert_int_equal(interrupts(one, 1), 0);
	assert_int_equal(ask(8, WORDS(20, 0x24, 2, 1, 1), dup(fd)), 0);
	eventfd_read(fd, &count);
	assert_int_equal(count, 1);
	close(fd);
}

static int map(u32 addr, u32 size, u32 offset, u32 flags)
{
	return ask(2, WORDS(32, flags, offset, 0, addr, 0, size, 0),
		   one->memory_fd);
}

static void windows(void **state)
{
	struct address_space *space = &one->adapter->space;
	u64 length = 2 * PAGE;

	assert_int_equal(map(0x1000, PAGE, 0x9000, 3), 0);
	assert_int_equal(map(0x2000, PAGE, 0x5000, 1), 0);
	assert_int_equal(map(0x2fff, PAGE, 0, 3), EEXIST);
	assert_int_equal(map(0x8000, PAGE, MEMORY_SIZE - 1, 3), EINVAL);
	assert_int_equal(map(0x8000, 0, 0, 3), EINVAL);
	assert_int_equal(space->file_count, 1);

	*dma_translate(space, 0x1010, &length, DMA_WRITE) = 77;
	assert_int_equal(one->memory[0x9010], 77);
	assert_int_equal(length, PAGE - 0x10);
	assert_null(dma_object(space, 0x1ffc, 8, DMA_READ));
	assert_null(dma_object(space, 0x2000, 8, DMA_WRITE));
	assert_non_null(dma_object(space, 0x2000, 8, DMA_READ));

	assert_int_equal(ask(3, WORDS(24, 0, 0x2000, 0, 8, 0), -1), ENOENT);
	assert_int_equal(ask(3, WORDS(24, 0, 0x2000, 0, PAGE, 0), -1), 0);
	assert_null(dma_object(space, 0x2000, 8, DMA_READ));
}

static void windows_are_limited(void **state)
{
	struct address_space *space = &one->adapter->space;

	/* Behind an IOMMU, each page of the guest can be mapped 16 times. */
	for (u64 i = 1; i < 65535 + 16 * MEMORY_SIZE / PAGE; i++)
		assert_int_equal(dma_map(space, i * PAGE, PAGE, 3, -1, 0), 0);
	assert_int_equal(dma_map(space, 0, PAGE, 3, -1, 0), -ENOSPC);
	assert_null(dma_object(space, PAGE, 1, DMA_READ));
}

static void reset_keeps_the_windows(void **state)
{
	assert_int_equal(ask(13, WORDS(0), -1), 0);
	assert_int_equal(registers_read(one->adapter, 0x14, 4), 1);
	assert_int_equal(one->adapter->pci.config[4], 0);
	assert_int_equal(ask(10, WORDS(4, 0, 7, 4, 6), -1), 0);
	guest_start(one);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ROCE_TEST(handshake),
		ROCE_TEST(only_bars_0_and_2),
		ROCE_TEST(region_access),
		ROCE_TEST(malformed_messages),
		ROCE_TEST(interrupt_waits_for_its_eventfd),
		ROCE_TEST(windows),
		ROCE_TEST(windows_are_limited),
		ROCE_TEST(reset_keeps_the_windows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
