// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * This program is both ends of rds.sh. "rds_peer LOCAL" starts a server and
 * prints its process id. "rds_peer LOCAL PEER CASE" runs one case against that
 * server.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <linux/rds.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

#define MAIN_PORT 18530
#define SLOW_PORT 18531 /* The server reads this port only on request. */
#define MAX_PAYLOAD 40000
#define REGION (128 << 10)

enum kind {
	DATA,
	COUNT, /* Ask how many DATA came in order, and restart the count. */
	DRAIN, /* Ask the same for the slow port. */
	EXPOSE, /* Ask for a cookie for the server's region. */
	COMPARE, /* Ask whether that region holds the pattern @number. */
	HIDE, /* Withdraw the region, which keeps RDS from reconnecting. */
};

struct message {
	uint32_t kind;
	uint32_t number;
	unsigned char payload[MAX_PAYLOAD];
};

union control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(struct rds_atomic_args))];
};

static struct sockaddr_in local = { AF_INET }, peer = { AF_INET };
static _Alignas(4096) unsigned char region[REGION];
static struct message message;
static union control control;
static int fd;

static int bound_socket(int port, int buffer_size)
{
	int sock = socket(AF_RDS, SOCK_SEQPACKET, 0), transport = RDS_TRANS_IB;

	local.sin_port = htons(port);
	EXPECT(sock >= 0);
	EXPECT(!setsockopt(sock, SOL_RDS, SO_RDS_TRANSPORT, &transport,
			   sizeof(transport)));
	EXPECT(!buffer_size || !setsockopt(sock, SOL_SOCKET, SO_RCVBUF,
					   &buffer_size, sizeof(buffer_size)));
	EXPECT(!bind(sock, (struct sockaddr *)&local, sizeof(local)));
	return sock;
}

static void fill(unsigned char *bytes, size_t size, uint32_t seed)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = (i + seed) * 2654435761U >> 13;
}

static bool holds(const unsigned char *bytes, size_t size, uint32_t seed)
{
	static unsigned char expected[REGION];

	fill(expected, size, seed);
	return !memcmp(bytes, expected, size);
}

static size_t payload_size(uint32_t number)
{
	return number * 7919 % (number % 8 ? 500 : MAX_PAYLOAD);
}

/* A control message is added unless @type is 0. Returns 0 or an errno. */
static int try_send(enum kind kind, uint32_t number, int flags, int type,
		    const void *data, size_t size)
{
	size_t payload = kind == DATA ? payload_size(number) : 0;
	struct iovec vector = { &message,
				offsetof(struct message, payload) + payload };
	struct msghdr header = { &peer, sizeof(peer), &vector, 1 };

	message.kind = kind;
	message.number = number;
	fill(message.payload, payload, number);
	if (type) {
		control.header =
			(struct cmsghdr){ CMSG_LEN(size), SOL_RDS, type };
		memcpy(CMSG_DATA(&control.header), data, size);
		header.msg_control = &control;
		header.msg_controllen = CMSG_SPACE(size);
	}
	return sendmsg(fd, &header, flags) < 0 ? errno : 0;
}

static void send_plain(enum kind kind, uint32_t number)
{
	EXPECT_EQ(try_send(kind, number, 0, 0, NULL, 0), 0);
}

/* Returns the length or -1. Sets the peer, and the first control message or none. */
static ssize_t try_receive(int sock, int flags)
{
	struct iovec vector = { &message, sizeof(message) };
	struct sockaddr_in from = {};
	struct msghdr header = { &from, sizeof(from), &vector,
				 1,	&control,     sizeof(control) };
	ssize_t length;

	control.header.cmsg_type = 0;
	length = recvmsg(sock, &header, flags);
	EXPECT(length >= 0 || (flags & MSG_DONTWAIT && errno == EAGAIN));
	if (length > 0)
		peer = from;
	return length;
}

static ssize_t receive(int sock)
{
	return try_receive(sock, 0);
}

static bool is_data(ssize_t length, uint32_t number)
{
	size_t size = payload_size(number);

	return message.number == number &&
	       (size_t)length == offsetof(struct message, payload) + size &&
	       holds(message.payload, size, number);
}

static uint32_t drain(int sock, uint32_t count)
{
	uint32_t good = 0;

	for (uint32_t i = 0; i < count; i++)
		good += is_data(receive(sock), i);
	return good;
}

static _Noreturn void serve(int slow)
{
	rds_rdma_cookie_t cookie = 0;
	struct rds_get_mr_args expose = { { (uintptr_t)region, REGION },
					  (uintptr_t)&cookie,
					  RDS_RDMA_READWRITE };
	uint32_t next = 0, wrong = 0;

	for (;;) {
		ssize_t length = receive(fd);

		if (message.kind == DATA) {
			wrong += !is_data(length, next++);
		} else if (message.kind == COUNT) {
			send_plain(COUNT, wrong ? -wrong : next);
			next = 0;
			wrong = 0;
		} else if (message.kind == DRAIN) {
			send_plain(DRAIN, drain(slow, message.number));
		} else if (message.kind == EXPOSE) {
			memset(region, 0, REGION);
			EXPECT_EQ(try_send(EXPOSE, 0, 0, RDS_CMSG_RDMA_MAP,
					   &expose, sizeof(expose)),
				  0);
		} else if (message.kind == HIDE) {
			struct rds_free_mr_args hide = { cookie,
							 RDS_RDMA_INVALIDATE };

			EXPECT(!cookie || !setsockopt(fd, SOL_RDS, RDS_FREE_MR,
						      &hide, sizeof(hide)));
			cookie = 0;
			send_plain(HIDE, 0);
		} else {
			send_plain(COMPARE,
				   holds(region, REGION, message.number));
		}
	}
}

static int32_t ask(enum kind kind, uint32_t number)
{
	send_plain(kind, number);
	EXPECT(receive(fd) && message.kind == kind);
	return message.number;
}

static void datagrams(void)
{
	for (uint32_t i = 0; i < 600; i++)
		send_plain(DATA, i);
	EXPECT_EQ(ask(COUNT, 0), 600);
}

static rds_rdma_cookie_t server_region(void)
{
	ask(EXPOSE, 0);
	EXPECT_EQ(control.header.cmsg_type, RDS_CMSG_RDMA_DEST);
	return *(rds_rdma_cookie_t *)CMSG_DATA(&control.header);
}

static uint64_t rds_counter(const char *name)
{
	static struct rds_info_counter counters[256];
	socklen_t size = sizeof(counters);

	EXPECT(getsockopt(fd, SOL_RDS, RDS_INFO_COUNTERS, counters, &size) >=
	       0);
	for (size_t i = 0; i < size / sizeof(*counters); i++)
		if (!strcmp((char *)counters[i].name, name))
			return counters[i].value;
	fail("RDS has no counter %s", name);
}

/*
 * This records what has come back from an operation, and from the question that
 * travels with it.
 */
struct outcome {
	bool notified, answered;
	uint32_t answer;
};

static void receive_outcome(struct outcome *outcome, int flags)
{
	const struct rds_rdma_notify *notice =
		(void *)CMSG_DATA(&control.header);
	ssize_t length = try_receive(fd, flags);

	if (length < 0)
		return;
	if (length) {
		outcome->answered = true;
		outcome->answer = message.number;
		return;
	}
	EXPECT_EQ(control.header.cmsg_type, RDS_CMSG_RDMA_STATUS);
	EXPECT_EQ(notice->status, RDS_RDMA_SUCCESS);
	outcome->notified = true;
}

/* Returns whether the server's region holds @pattern after the transfer. */
static bool transfer(const struct rds_rdma_args *args, uint32_t pattern)
{
	struct outcome outcome = {};

	EXPECT_EQ(try_send(COMPARE, pattern, 0, RDS_CMSG_RDMA_ARGS, args,
			   sizeof(*args)),
		  0);
	while (!outcome.notified || !outcome.answered)
		receive_outcome(&outcome, 0);
	return outcome.answer;
}

static void rdma(void)
{
	struct rds_iovec own = { (uintptr_t)region, REGION };
	struct rds_rdma_args args = { server_region(),
				      { 0, REGION },
				      (uintptr_t)&own,
				      1,
				      RDS_RDMA_READWRITE | RDS_RDMA_NOTIFY_ME };

	fill(region, REGION, 5);
	EXPECT(transfer(&args, 5));
	memset(region, 0, REGION);
	args.flags = RDS_RDMA_NOTIFY_ME | RDS_RDMA_FENCE;
	transfer(&args, 5);
	EXPECT(holds(region, REGION, 5));
	ask(HIDE, 0);
}

/* RDS counts an atomic's completion after it has queued the notification. */
static uint64_t atomics_completed(void)
{
	return rds_counter("ib_atomic_cswp") + rds_counter("ib_atomic_fadd");
}

/*
 * The answer acknowledges the message that carried the atomic. If RDS polls it
 * from the receive CQ before it polls the atomic from the send CQ,
 * rds_send_remove_from_sock() takes the message off its socket and passes on
 * only an RDMA notifier. The atomic then completes with no notification.
 */
static uint64_t atomic(int type, struct rds_atomic_args *args)
{
	uint64_t resets = rds_counter("conn_reset");
	uint64_t before = atomics_completed();
	long deadline = now_ms() + WAIT_MS;
	struct outcome outcome = {};

	memset(region, 0xa5, sizeof(uint64_t));
	EXPECT_EQ(try_send(COMPARE, 0, 0, type, args, sizeof(*args)), 0);
	while (!outcome.answered)
		receive_outcome(&outcome, 0);
	while (atomics_completed() == before) {
		EXPECT(now_ms() < deadline);
		usleep(1000);
	}
	if (!outcome.notified)
		receive_outcome(&outcome, MSG_DONTWAIT);
	/* A completion with an error would have ended the connection. */
	EXPECT_EQ(rds_counter("conn_reset"), resets);
	if (!outcome.notified)
		puts("the answer overtook the completion");
	return *(uint64_t *)region;
}

static void atomics(void)
{
	struct rds_atomic_args args = { server_region(), (uintptr_t)region, 0,
					.flags = RDS_RDMA_NOTIFY_ME };

	args.fadd.add = 0xff;
	EXPECT_EQ(atomic(RDS_CMSG_ATOMIC_FADD, &args), 0);
	args.m_fadd.add = 0x101;
	args.m_fadd.nocarry_mask = 0x80;
	EXPECT_EQ(atomic(RDS_CMSG_MASKED_ATOMIC_FADD, &args), 0xff);
	args.cswp.compare = 0x100;
	args.cswp.swap = 0x1234;
	EXPECT_EQ(atomic(RDS_CMSG_ATOMIC_CSWP, &args), 0x100);
	args.m_cswp.compare = 0x04;
	args.m_cswp.compare_mask = 0x0f;
	args.m_cswp.swap = 0xffff;
	args.m_cswp.swap_mask = 0xf000;
	EXPECT_EQ(atomic(RDS_CMSG_MASKED_ATOMIC_CSWP, &args), 0x1234);
	args.fadd.add = 0;
	EXPECT_EQ(atomic(RDS_CMSG_ATOMIC_FADD, &args), 0xf234);
	ask(HIDE, 0);
}

static void refused(void)
{
	struct rds_atomic_args args = { server_region(), (uintptr_t)region, 0,
					.flags = RDS_RDMA_NOTIFY_ME };

	fill(region, sizeof(uint64_t), 9);
	EXPECT_EQ(try_send(COMPARE, 0, 0, RDS_CMSG_ATOMIC_FADD, &args,
			   sizeof(args)),
		  EOPNOTSUPP);
	/* poll() would not do, since it also reports changes in congestion. */
	sleep(1);
	EXPECT_EQ(try_receive(fd, MSG_DONTWAIT), -1);
	EXPECT(holds(region, sizeof(uint64_t), 9));
}

/* Returns how many it sent before the slow port was reported as congested. */
static uint32_t congest(void)
{
	uint32_t sent = 0;
	int err;

	peer.sin_port = htons(SLOW_PORT);
	while ((err = try_send(DATA, sent, MSG_DONTWAIT, 0, NULL, 0)) !=
	       ENOBUFS) {
		EXPECT(!err || err == EAGAIN);
		if (err)
			usleep(1000);
		sent += !err;
		EXPECT(sent < 20000);
	}
	peer.sin_port = htons(MAIN_PORT);
	return sent;
}

static void congestion(void)
{
	uint32_t sent = congest();

	EXPECT(sent && !congest());
	EXPECT_EQ(ask(DRAIN, sent), sent);
	peer.sin_port = htons(SLOW_PORT);
	send_plain(DATA, 0);
	peer.sin_port = htons(MAIN_PORT);
	EXPECT_EQ(ask(DRAIN, 1), 1);
}

/* The words on standard output ask for the link's state. */
static void outage(void)
{
	uint32_t sent = 0;
	uint64_t resets;

	/* A case that has failed may have left the region exposed. */
	ask(HIDE, 0);
	EXPECT_EQ(ask(COUNT, 0), 0);
	resets = rds_counter("conn_reset");
	puts("down");
	while (rds_counter("conn_reset") == resets) {
		int err = try_send(DATA, sent, MSG_DONTWAIT, 0, NULL, 0);

		EXPECT(!err || err == EAGAIN || err == ENOBUFS);
		sent += !err;
		usleep(err ? 20000 : 1000);
	}
	puts("up");
	for (int i = 0; i < 100; i++)
		send_plain(DATA, sent++);
	EXPECT_EQ(ask(COUNT, 0), sent);
}

static int start_server(void)
{
	int slow = bound_socket(SLOW_PORT, 16384);
	pid_t child;

	fd = bound_socket(MAIN_PORT, 0);
	child = fork();
	if (child)
		return printf("%d\n", child) < 0 || child < 0;
	dup2(STDERR_FILENO, STDOUT_FILENO);
	serve(slow);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { { "datagrams", datagrams },   { "rdma", rdma },
		      { "atomics", atomics },	    { "refused", refused },
		      { "congestion", congestion }, { "outage", outage } };

	setlinebuf(stdout);
	EXPECT((argc == 2 || argc == 4) && inet_aton(argv[1], &local.sin_addr));
	if (argc == 2)
		return start_server();
	EXPECT(inet_aton(argv[2], &peer.sin_addr));
	peer.sin_port = htons(MAIN_PORT);
	fd = bound_socket(0, 0);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (!strcmp(argv[3], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	fail("there is no case %s", argv[3]);
}
