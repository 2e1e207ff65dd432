// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * What a program sees that polls memory while messages land in it. The CPU's
 * trap flag lets an observer look after every instruction of the model, so no
 * race has to be won.
 */
#include <signal.h>

#include "device/fake_tcp.h"

#define TRAP_FLAG 0x100
#define SIZE (256 << 10)
#define WATCHED 128

static struct guest *const one = &guests[0], *const two = &guests[1];
static struct test_qp a, b;
static u64 local, remote;
static u32 key;

/* Words of the target, in the order in which they may change. */
static struct {
	u64 *word;
	bool waits; /* for all words before it */
} watched[WATCHED];
static unsigned int watched_count, torn, early, looks;

static bool is_whole(u64 word)
{
	return word == (u8)word * 0x0101010101010101ULL;
}

/* Targets start as zeroes, and messages have no zero byte. */
static void watch_target(int signal)
{
	bool all_landed = true;

	looks++;
	for (unsigned int i = 0; i < watched_count; i++) {
		u64 word = *watched[i].word;

		torn += !is_whole(word);
		early += word && watched[i].waits && !all_landed;
		all_landed &= !!word;
	}
}

static void change_source(int signal)
{
	looks++;
	for (unsigned int i = 0; i < watched_count; i++)
		*watched[i].word = (looks % 255 + 1) * 0x0101010101010101ULL;
}

static void set_tracing(bool on)
{
#ifdef __x86_64__
	u64 flags = __builtin_ia32_readeflags_u64() & ~TRAP_FLAG;

	__builtin_ia32_writeeflags_u64(flags | (on ? TRAP_FLAG : 0));
#else
	print_message("only x86 lets a process trace itself\n");
	skip();
#endif
}

static void pass_streams(void)
{
	for (int from = 0; fabric.tcp && from < 2; from++) {
		struct pipe *out = &streams[from].out;

		stream_feed(&streams[!from], out->bytes, out->length);
		pipe_drop(out, out->length);
	}
}

static void run_observed(void (*observer)(int signal))
{
	signal(SIGTRAP, observer);
	looks = 0;
	set_tracing(true);
	ring_sq(&a);
	for (int i = 0; i < 3; i++) {
		run_for(0);
		pass_streams();
	}
	set_tracing(false);
	assert_int_not_equal(looks, 0);
	expect_cqe(&a, 0);
	while (next_cqe(&a))
		;
}

static void start(void)
{
	local = guest_alloc(one, SIZE);
	remote = guest_alloc(two, SIZE);
	key = make_mr(two, remote, SIZE, ALL_RIGHTS);
	if (fabric.tcp) {
		a = make_qp(one, 0, 0);
		b = make_qp(two, 0, 0);
		give_stream(&a, 0);
		give_stream(&b, STREAM_PASSIVE);
	} else {
		connect_pair(&a, &b);
	}
	a.batching = true;
}

static void start_round(void)
{
	memset(host(one, local), 0x5a, SIZE);
	memset(host(two, remote), 0, SIZE);
	watched_count = 0;
	torn = 0;
	early = 0;
}

static void watch(u64 offset, bool waits)
{
	watched[watched_count].word = (u64 *)host(two, remote + offset);
	watched[watched_count++].waits = waits;
}

static void expect_order(void)
{
	run_observed(watch_target);
	for (unsigned int i = 0; i < watched_count; i++)
		assert_int_equal(*watched[i].word, 0x5a5a5a5a5a5a5a5a);
	assert_int_equal(torn, 0);
	assert_int_equal(early, 0);
}

static void words_land_whole_and_the_last_one_last(void **state)
{
	const u32 lengths[] = { 8, 24, 1016 };

	start();
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		start_round();
		for (u32 at = 0; at < lengths[i]; at += 8)
			watch(at, at + 8 == lengths[i]);
		post_rdma(&a, 0, local + i, lengths[i], remote, key);
		expect_order();
	}
}

/* The message starts in the middle of a word, and its two SGEs cut another. */
static void words_land_whole_from_any_pieces(void **state)
{
	u8 sqe[64] = { [12] = 68 };

	start();
	start_round();
	for (u32 at = 8; at < 72; at += 8)
		watch(at, at == 64);
	put32(sqe + 16, key);
	put64(sqe + 20, remote + 4);
	put64(sqe + 32, local);
	put64(sqe + 40, (u64)DMA_KEY << 32 | 23);
	put64(sqe + 48, local + PAGE);
	put64(sqe + 56, (u64)DMA_KEY << 32 | 45);
	post_sqe(&a, sqe, 2, 0, 2ULL << 56 | SIGNALLED);
	expect_order();
}

static void a_write_lands_after_the_one_before(void **state)
{
	start();
	start_round();
	for (u32 at = 0; at < 200; at += 8)
		watch(PAGE + at, false);
	watch(0, true);
	post_rdma(&a, 0, local, 200, remote + PAGE, key);
	post_rdma(&a, 0, local, 8, remote, key);
	expect_order();
}

/* Three threads would cut this length in the middle of two words. */
static void threads_share_a_copy_by_words(void **state)
{
	const u32 length = (96 << 10) + 40;

	start();
	start_round();
	copier_start(&fabric.engines.copier, 2);
	for (u32 third = 1; third < 3; third++)
		for (u32 at = 0; at < 128; at += 8)
			watch(third * (32 << 10) - 32 + at, false);
	watch(length - 8, true);
	post_rdma(&a, 0, local, length, remote, key);
	expect_order();
}

static void reads_take_words_whole(void **state)
{
	const u32 lengths[] = { 8, 24, 1016 };

	start();
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		start_round();
		for (u32 at = 0; at < lengths[i]; at += 8)
			watch(at, false);
		post_rdma(&a, 1, local + i, lengths[i], remote, key);
		run_observed(change_source);
		for (u32 at = 0; at < lengths[i]; at += 8) {
			u64 word;

			memcpy(&word, host(one, local + i + at), sizeof(word));
			assert_true(is_whole(word) && word);
		}
	}
}

#define EVERY_PATH(f)                                         \
	BOTH_PATHS(f),                                        \
	{                                                     \
		#f " on a stream", f, stream_world, end_world \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		EVERY_PATH(words_land_whole_and_the_last_one_last),
		EVERY_PATH(words_land_whole_from_any_pieces),
		EVERY_PATH(a_write_lands_after_the_one_before),
		ROCE_TEST(threads_share_a_copy_by_words),
		EVERY_PATH(reads_take_words_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
