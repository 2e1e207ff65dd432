// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases test standard iWARP between two hosts, which both run this
 * program. In some cases one host acts as a plain TCP program that spells out
 * the RFCs' frames.
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tern/ext.h>

#include "rig.h"

#define CONTROL_PORT 18550
#define PORT 18551
#define REQUEST "MPA ID Req Frame"
#define REPLY "MPA ID Rep Frame"
#define UNTAGGED(opcode, queue, msn) \
	"\x41" opcode "\0\0\0\0\0\0\0" queue "\0\0\0" msn "\0\0\0\0"
#define SEND(msn) UNTAGGED("\x43", "\0", msn)
#define NO_OFFSET "\0\0\0\0\0\0\0\0"
#define EMPTY_WRITE "\xc1\x40\0\0\0\1" NO_OFFSET
#define EMPTY_READ                   \
	UNTAGGED("\x41", "\1", "\1") \
	"\0\0\0\1" NO_OFFSET "\0\0\0\0\0\0\0\1" NO_OFFSET
#define EMPTY_RESPONSE "\xc1\x42\0\0\0\1" NO_OFFSET
#define BYTES(text) { text, sizeof(text) - 1 }
#define TEXT(text) ((struct bytes)BYTES(text))

struct bytes {
	const char *data;
	size_t length;
};

/*
 * A script has the frames that start a connection, and each side's first send.
 */
struct script {
	struct bytes request, reply;
	struct bytes ready, ready_answer; /* These two are ULPDUs. */
	struct bytes active_send;
	/* The resets that refuse other MPA revisions are lost. */
	bool loses_resets;
};

static struct end own;
static struct sockaddr_in peer = { AF_INET };
static bool first;
static int control;

static int tcp_listen(in_port_t port)
{
	struct sockaddr_in local = { AF_INET, htons(port),
				     device_address.sin_addr };
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	EXPECT(!setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 },
			   sizeof(int)));
	EXPECT(!bind(fd, (struct sockaddr *)&local, sizeof(local)) &&
	       !listen(fd, 1));
	return fd;
}

static int tcp_connect(in_port_t port)
{
	peer.sin_port = htons(port);
	for (;; usleep(20000)) {
		int fd = socket(AF_INET, SOCK_STREAM, 0);

		if (!connect(fd, (struct sockaddr *)&peer, sizeof(peer)))
			return fd;
		close(fd);
	}
}

/* Wait for the other host, and return what it says. */
static bool meet(bool word)
{
	EXPECT_EQ(write(control, &word, 1), 1);
	EXPECT_EQ(read(control, &word, 1), 1);
	return word;
}

static void find_peer(void)
{
	long guest = setting("LAB_GUEST", 0);

	if (getenv("TERN_PEER"))
		EXPECT(inet_aton(getenv("TERN_PEER"), &peer.sin_addr));
	else if (setting("LAB_GUESTS", 0) == 2)
		peer.sin_addr.s_addr = htonl(
			ntohl(device_address.sin_addr.s_addr) + 3 - 2 * guest);
	else
		skip("no peer was given; set TERN_PEER");
	first = ntohl(device_address.sin_addr.s_addr) <
		ntohl(peer.sin_addr.s_addr);
	if (first) {
		int listener = tcp_listen(CONTROL_PORT);

		control = accept(listener, NULL, NULL);
		close(listener);
	} else {
		control = tcp_connect(CONTROL_PORT);
	}
}

/*
 * Returns whether this host is to use its adapter, while the other host uses
 * plain TCP.
 */
static bool takes_adapter(void)
{
	bool able = has_feature(TERN_FEATURE_STREAMS), other;

	find_peer();
	other = meet(able);
	if (!able && !other)
		skip("neither adapter speaks standard iWARP");
	return able && (first || !other);
}

/* The following functions run on the side that uses its adapter. */

static void post_receives(void)
{
	give_memory(&own, PAGE);
	for (int i = 0; i < 3; i++)
		post_receive(&own, sge_at(&own, 0, 100), 0);
}

static void start_listening(void)
{
	struct sockaddr_in local = { AF_INET, htons(PORT),
				     device_address.sin_addr };
	struct rdma_cm_id *id;

	own.events = rdma_create_event_channel();
	EXPECT(!rdma_create_id(own.events, &id, NULL, RDMA_PS_TCP));
	EXPECT(!rdma_bind_addr(id, (struct sockaddr *)&local) &&
	       !rdma_listen(id, 0));
	meet(true);
}

static void accept_one(void)
{
	start_listening();
	take_request(&own);
	post_receives();
	EXPECT(!rdma_accept(own.id, &connection));
	await_event(&own, RDMA_CM_EVENT_ESTABLISHED);
}

static void start_connecting(struct rdma_conn_param param)
{
	meet(true);
	device_address.sin_addr = peer.sin_addr;
	resolve(&own, htons(PORT));
	post_receives();
	EXPECT(!rdma_connect(own.id, &param));
}

static void expect_end(int receives)
{
	await_event(&own, RDMA_CM_EVENT_DISCONNECTED);
	while (receives--)
		expect_completion(&own, IBV_WC_WR_FLUSH_ERR);
	if (has_feature(TERN_FEATURE_STREAMS))
		expect_state(&own, IBV_QPS_ERR);
}

static void say_hi_and_hear_ho(void)
{
	struct ibv_sge sge = sge_at(&own, 200, 2);
	struct ibv_send_wr wr = request(IBV_WR_SEND, &sge, &own, 0);

	memcpy(own.memory + 200, "hi", 2);
	post(&own, &wr);
	expect_completion(&own, IBV_WC_SUCCESS);
	expect_completion(&own, IBV_WC_SUCCESS);
	EXPECT(!memcmp(own.memory, "ho", 2));
	meet(true);
	expect_end(2);
}

/* The following functions run on the side that uses plain TCP. */

static struct bytes framed(struct bytes ulpdu, bool with_crc)
{
	size_t size = (2 + ulpdu.length + 3) & ~3;
	unsigned char *fpdu = calloc(1, size + 4);
	uint32_t crc = ~0U;

	fpdu[1] = ulpdu.length;
	memcpy(fpdu + 2, ulpdu.data, ulpdu.length);
	for (size_t bit = 0; bit < size * 8; bit++)
		crc = crc >> 1 ^
		      ((crc ^ fpdu[bit / 8] >> bit % 8) & 1 ? 0x82f63b78 : 0);
	crc = with_crc ? htole32(~crc) : 0;
	memcpy(fpdu + size, &crc, sizeof(crc));
	return (struct bytes){ (char *)fpdu, ulpdu.length ? size + 4 : 0 };
}

static void put(int fd, struct bytes bytes, int flags)
{
	EXPECT_EQ(send(fd, bytes.data, bytes.length, flags), bytes.length);
}

static void expect(int fd, struct bytes bytes)
{
	char got[128];

	if (bytes.length)
		EXPECT_EQ(recv(fd, got, bytes.length, MSG_WAITALL),
			  bytes.length);
	EXPECT(!memcmp(got, bytes.data, bytes.length));
}

static void expect_closed(int fd)
{
	EXPECT_EQ(recv(fd, &(char){ 0 }, 1, 0), 0);
}

static int request_by_tcp(const struct script *script)
{
	int fd;

	meet(true);
	fd = tcp_connect(PORT);
	put(fd, script->request, 0);
	expect(fd, script->reply);
	return fd;
}

/* Acknowledge what has come. A socket under repair then closes without a reset. */
static void lose_reset(int fd)
{
	EXPECT(!setsockopt(fd, SOL_TCP, TCP_QUICKACK, &(int){ 1 },
			   sizeof(int)));
	EXPECT(!setsockopt(fd, SOL_TCP, TCP_REPAIR, &(int){ TCP_REPAIR_ON },
			   sizeof(int)));
}

static void hang_up(int fd)
{
	meet(true);
	shutdown(fd, SHUT_WR);
	expect_closed(fd);
}

/* The cases follow. */

static void accepts(const void *data)
{
	const struct script *script = data;
	bool crc = script->request.data[16] & 0x40;
	int fd;

	if (takes_adapter()) {
		accept_one();
		say_hi_and_hear_ho();
		return;
	}
	fd = request_by_tcp(script);
	EXPECT(!script->ready.length || !is_readable(fd, 700));
	put(fd, framed(script->ready, crc), 0);
	expect(fd, framed(script->ready_answer, crc));
	expect(fd, framed(TEXT(SEND("\1") "hi"), crc));
	put(fd, framed(script->active_send, crc), 0);
	hang_up(fd);
}

/* The peer hangs up on other revisions, and sends data along with its reply. */
static void connects(const void *data)
{
	const struct script *script = data;
	bool active = takes_adapter();
	char header[20] = {};
	int listener, fd = -1;

	if (script->loses_resets && (!meet(!geteuid()) || geteuid()))
		skip("losing a reset needs root");
	if (active) {
		start_connecting(connection);
		await_event(&own, RDMA_CM_EVENT_ESTABLISHED);
		say_hi_and_hear_ho();
		return;
	}
	listener = tcp_listen(PORT);
	meet(true);
	while (header[17] != script->request.data[17]) {
		if (fd >= 0 && script->loses_resets)
			lose_reset(fd);
		close(fd);
		fd = accept(listener, NULL, NULL);
		EXPECT(recv(fd, header, sizeof(header),
			    MSG_WAITALL | MSG_PEEK) > 0);
	}
	expect(fd, script->request);
	put(fd, script->reply, MSG_MORE);
	put(fd, framed(TEXT(SEND("\1") "ho"), true), 0);
	expect(fd, framed(script->ready, true));
	put(fd, framed(script->ready_answer, true), 0);
	expect(fd, framed(script->active_send, true));
	hang_up(fd);
}

static void rejects(const void *data)
{
	if (takes_adapter()) {
		start_listening();
		meet(true);
		EXPECT(!is_readable(own.events->fd, 0));
		return;
	}
	expect_closed(request_by_tcp(data));
	meet(true);
}

static void terminates(const void *data)
{
	int fd;

	if (takes_adapter()) {
		accept_one();
		expect_qp_event(own.qp, IBV_EVENT_QP_REQ_ERR);
		expect_end(3);
		EXPECT(!memcmp(own.memory, own.expected, own.size));
		return;
	}
	fd = request_by_tcp(data);
	put(fd, framed(TEXT(SEND("\1") "ho"), false), 0);
	expect(fd,
	       framed(TEXT(UNTAGGED("\x47", "\2", "\1") "\x20\x02\0\0"), true));
	expect_closed(fd);
}

static void expect_text(enum rdma_cm_event_type type, const char *text)
{
	struct rdma_cm_event *event = next_event(&own, type);

	EXPECT_EQ(event->param.conn.private_data_len, 255);
	EXPECT(!memcmp(event->param.conn.private_data, text, 255));
	own.id = event->id;
	rdma_ack_cm_event(event);
}

static void private_data(const void *reject)
{
	bool active = takes_adapter();
	char text[256];
	struct rdma_conn_param param = with_data(text + !active, 255);

	for (size_t i = 0; i < sizeof(text); i++)
		text[i] = i;
	if (active) {
		start_connecting(param);
		expect_text(reject ? RDMA_CM_EVENT_REJECTED :
				     RDMA_CM_EVENT_ESTABLISHED,
			    text + 1);
	} else {
		start_listening();
		expect_text(RDMA_CM_EVENT_CONNECT_REQUEST, text);
		make_qp(&own);
		EXPECT(!(reject ? rdma_reject(own.id, text + 1, 255) :
				  rdma_accept(own.id, &param)));
	}
	meet(true);
}

static void connect_verbs(const void *data)
{
	if (first) {
		accept_one();
	} else {
		start_connecting(connection);
		await_event(&own, RDMA_CM_EVENT_ESTABLISHED);
	}
	meet(true);
}

static void connect_and_die(const void *data)
{
	connect_verbs(NULL);
	raise(SIGKILL);
}

/*
 * The first letter of @data says how the connection ends, and the second letter
 * says which host ends it.
 */
static void ends(const void *data)
{
	const char *how = data;
	bool ender;

	find_peer();
	ender = first == (how[1] == '1');
	if (ender && *how == 'k') {
		await_exit(spawn(connect_and_die, NULL));
	} else {
		connect_verbs(NULL);
		if (ender)
			EXPECT(!(*how == 'd' ? rdma_disconnect(own.id) :
					       set_state(own.qp, IBV_QPS_ERR)));
		expect_end(3);
	}
	meet(true);
}

#define CASE(name, run, data) { name, run, data, IWARP }
#define SCRIPT(request, reply, ready, answer, send, ...)                     \
	(&(const struct script){ BYTES(REQUEST request), BYTES(REPLY reply), \
				 BYTES(ready), BYTES(answer), BYTES(send),   \
				 __VA_ARGS__ })
#define ENHANCED "\x50\x02\0\4"
#define ALL_READY ENHANCED "\xc0\4\xc0\4"
#define X16 "xxxxxxxxxxxxxxxx"
#define X64 X16 X16 X16 X16

static const struct test_case cases[] = {
	CASE("accepts revision 1 without a CRC", accepts,
	     SCRIPT("\0\1\0\0", "\0\1\0\0", "", "", SEND("\1") "ho")),
	CASE("accepts a write as ready", accepts,
	     SCRIPT(ENHANCED "\x80\2\x80\x09", ENHANCED "\x80\4\x80\2",
		    EMPTY_WRITE, "", SEND("\1") "ho")),
	CASE("accepts a read as ready", accepts,
	     SCRIPT(ENHANCED "\x80\4\x40\4", ENHANCED "\x80\4\x40\4",
		    EMPTY_READ, EMPTY_RESPONSE, SEND("\1") "ho")),
	CASE("accepts a send as ready", accepts,
	     SCRIPT(ENHANCED "\xc0\4\0\4", ENHANCED "\xc0\4\0\4", SEND("\1"),
		    "", SEND("\2") "ho")),
	CASE("falls back to revision 1", connects,
	     SCRIPT("\x40\1\0\0", "\0\1\0\0", "", "", SEND("\1") "hi")),
	CASE("falls back although the peer's reset is lost", connects,
	     SCRIPT("\x40\1\0\0", "\0\1\0\0", "", "", SEND("\1") "hi",
		    .loses_resets = true)),
	CASE("sends a write as ready", connects,
	     SCRIPT(ALL_READY, ENHANCED "\x80\4\x80\4", EMPTY_WRITE, "",
		    SEND("\1") "hi")),
	CASE("sends a read as ready", connects,
	     SCRIPT(ALL_READY, ENHANCED "\x80\4\x40\4", EMPTY_READ,
		    EMPTY_RESPONSE, SEND("\1") "hi")),
	CASE("sends a send as ready", connects,
	     SCRIPT(ALL_READY, ENHANCED "\xc0\4\0\4", SEND("\1"), "",
		    SEND("\2") "hi")),
	CASE("rejects markers", rejects,
	     SCRIPT("\x80\1\0\0", "\x20\1\0\0", "", "", "")),
	CASE("rejects 256 bytes of private data", rejects,
	     SCRIPT("\0\1\1\0" X64 X64 X64 X64, "\x20\1\0\0", "", "", "")),
	CASE("terminates on a bad CRC", terminates,
	     SCRIPT("\x40\1\0\0", "\x40\1\0\0", "", "", "")),
	CASE("private data both ways", private_data, NULL),
	CASE("private data on reject", private_data, "reject"),
	CASE("the passive side disconnects", ends, "d1"),
	CASE("the active side disconnects", ends, "d2"),
	CASE("the passive side aborts", ends, "a1"),
	CASE("the active side aborts", ends, "a2"),
	CASE("the passive side is killed", ends, "k1"),
	CASE("the active side is killed", ends, "k2"),
};

/* siw has less room for inline data than the rig asks for. */
static void without_inline_data(struct end *end,
				struct ibv_qp_init_attr_ex *attr)
{
	attr->cap.max_inline_data = 0;
}

int main(int argc, char **argv)
{
	prepare_qp = without_inline_data;
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
