// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases test the iWARP connection manager against itself and against
 * plain TCP sockets.
 */
#include <netinet/tcp.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <tern/ext.h>

#include "ask.h"
#include "inject.h"
#include "rig.h"

#define SILENT_CLIENTS 1000
#define SLOW_COMMAND "command delay=3s kind=modify-qp nth=1"
#define FIXED_PORT 18552
#define REQUEST "MPA ID Req Frame"
#define REPLY "MPA ID Rep Frame"
/* This extension has a cookie that names no QP, and asks for CUBIC. */
#define EXTENSION "\x3f\xf0\x00\x00\x00\x00\x00\x01"
#define GOOD_REQUEST REQUEST "\x00\x81\x00\x02" EXTENSION "hi"
#define GOOD_REPLY REPLY "\x00\x81\x00\x02" EXTENSION "ho"
#define BYTES(text) (&(const struct bytes){ text, sizeof(text) - 1 })

struct bytes {
	const char *data;
	size_t length;
};

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;

static in_port_t start_listener(int backlog)
{
	rig.listener = listen_on(b, device_address.sin_addr, backlog);
	return rdma_get_src_port(rig.listener);
}

static void start_connecting(struct end *end, in_port_t port)
{
	struct rdma_conn_param param = with_data(NULL, 0);

	resolve(end, port);
	EXPECT(!rdma_connect(end->id, &param));
}

static int tcp_connect(in_port_t port)
{
	struct sockaddr_in remote = device_address;
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	remote.sin_port = port;
	EXPECT(!setsockopt(fd, SOL_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)));
	EXPECT(!connect(fd, (struct sockaddr *)&remote, sizeof(remote)));
	return fd;
}

static int tcp_listen(in_port_t *port, int backlog)
{
	struct sockaddr_in local = device_address;
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(local);

	EXPECT(!setsockopt(fd, SOL_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)));
	EXPECT(!bind(fd, (struct sockaddr *)&local, size) &&
	       !listen(fd, backlog));
	EXPECT(!getsockname(fd, (struct sockaddr *)&local, &size));
	*port = local.sin_port;
	return fd;
}

/* A listener whose queue is full ignores further SYNs. */
static in_port_t deaf_port(void)
{
	in_port_t port;

	tcp_listen(&port, 0);
	tcp_connect(port);
	return port;
}

static void put(int fd, const struct bytes *bytes)
{
	EXPECT_EQ(send(fd, bytes->data, bytes->length, MSG_NOSIGNAL),
		  bytes->length);
}

static void send_bytewise(int fd, const struct bytes *bytes)
{
	for (size_t i = 0; i < bytes->length; i++) {
		put(fd, &(struct bytes){ bytes->data + i, 1 });
		usleep(5000);
	}
}

/* Read a frame without private data, and compare all but its cookie. */
static void expect_frame(int fd, const struct bytes *start)
{
	char frame[28];

	EXPECT(is_readable(fd, WAIT_MS));
	EXPECT_EQ(recv(fd, frame, sizeof(frame), MSG_WAITALL), sizeof(frame));
	EXPECT(!memcmp(frame, start->data, start->length));
}

static void expect_closed(int fd)
{
	char byte;

	EXPECT(is_readable(fd, WAIT_MS));
	EXPECT(recv(fd, &byte, 1, 0) <= 0);
}

static void expect_data(struct end *end, enum rdma_cm_event_type type,
			const void *data, size_t length)
{
	struct rdma_cm_event *event = next_event(end, type);

	EXPECT_EQ(event->param.conn.private_data_len, length);
	EXPECT(!memcmp(event->param.conn.private_data, data, length));
	end->id = event->id;
	rdma_ack_cm_event(event);
}

/* Connect end a to a plain TCP socket, which reads the MPA request. */
static int connect_to_tcp(void)
{
	in_port_t port;
	int listener = tcp_listen(&port, 1), fd;

	start_connecting(a, port);
	fd = accept(listener, NULL, NULL);
	expect_frame(fd, BYTES(REQUEST "\x00\x81\x00\x00"));
	return fd;
}

static void private_data(const void *reject)
{
	struct rdma_conn_param param;
	unsigned char text[256];

	for (size_t i = 0; i < sizeof(text); i++)
		text[i] = i;
	resolve(a, start_listener(0));
	param = with_data(text, 255);
	EXPECT(!rdma_connect(a->id, &param));
	expect_data(b, RDMA_CM_EVENT_CONNECT_REQUEST, text, 255);
	if (reject) {
		EXPECT(!rdma_reject(b->id, text + 1, 255));
		expect_data(a, RDMA_CM_EVENT_REJECTED, text + 1, 255);
		return;
	}
	make_qp(b);
	param = with_data(text + 1, 255);
	EXPECT(!rdma_accept(b->id, &param));
	expect_data(a, RDMA_CM_EVENT_ESTABLISHED, text + 1, 255);
	await_event(b, RDMA_CM_EVENT_ESTABLISHED);
}

static void accept_and_talk(void)
{
	EXPECT(!rdma_accept(b->id, NULL));
	await_event(a, RDMA_CM_EVENT_ESTABLISHED);
	await_event(b, RDMA_CM_EVENT_ESTABLISHED);
	give_memory(a, PAGE);
	give_memory(b, PAGE);
	expect_traffic(&rig);
}

struct depths {
	int initiator, responder;
};

static struct rdma_conn_param with_depths(struct depths depths)
{
	return (struct rdma_conn_param){ .initiator_depth = depths.initiator,
					 .responder_resources =
						 depths.responder };
}

static void expect_depths(struct end *end, enum rdma_cm_event_type type,
			  struct depths depths)
{
	struct rdma_cm_event *event = next_event(end, type);

	EXPECT_EQ(event->param.conn.initiator_depth, depths.initiator);
	EXPECT_EQ(event->param.conn.responder_resources, depths.responder);
	end->id = event->id;
	rdma_ack_cm_event(event);
}

static void expect_in_force(struct end *end, struct depths depths)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	EXPECT(!ibv_query_qp(
		end->qp, &attr,
		IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_MAX_DEST_RD_ATOMIC, &init));
	EXPECT_EQ(attr.max_rd_atomic, depths.initiator);
	EXPECT_EQ(attr.max_dest_rd_atomic, depths.responder);
}

/* An event has the peer's two depths the other way round. */
static void connect_with_depths(struct depths asked, struct depths given)
{
	struct rdma_conn_param param = with_depths(asked);

	need_feature(TERN_FEATURE_IWARP_POLICY);
	rig_prepare(&rig);
	EXPECT(!rdma_connect(a->id, &param));
	expect_depths(b, RDMA_CM_EVENT_CONNECT_REQUEST,
		      (struct depths){ asked.responder, asked.initiator });
	make_qp(b);
	param = with_depths(given);
	EXPECT(!rdma_accept(b->id, &param));
	expect_depths(a, RDMA_CM_EVENT_ESTABLISHED,
		      (struct depths){ given.responder, given.initiator });
	await_event(b, RDMA_CM_EVENT_ESTABLISHED);
	give_memory(a, PAGE);
	give_memory(b, PAGE);
}

static void post_reads(struct end *end, struct end *from, int count)
{
	struct ibv_send_wr wrs[DEPTH];
	struct ibv_sge sge = sge_at(end, 0, PAGE);

	for (int i = 0; i < count; i++) {
		wrs[i] = request(IBV_WR_RDMA_READ, &sge, from, 0);
		wrs[i].next = i + 1 < count ? &wrs[i + 1] : NULL;
	}
	post(end, wrs);
}

static void depths_are_settled(const void *data)
{
	connect_with_depths((struct depths){ 9, 16 }, (struct depths){ 5, 2 });
	expect_in_force(a, (struct depths){ 2, 16 });
	expect_in_force(b, (struct depths){ 5, 2 });

	post_reads(a, b, DEPTH);
	for (int i = 0; i < DEPTH; i++)
		expect_completion(a, IBV_WC_SUCCESS);
	memcpy(a->expected, b->expected, PAGE);
	expect_memory(&rig);
}

/* These are the depths of an NVMe host and its target. */
static void no_responder_resources(const void *data)
{
	connect_with_depths((struct depths){ 0, 16 }, (struct depths){ 16, 0 });
	post_reads(b, a, 1);
	expect_completion(b, IBV_WC_SUCCESS);
	memcpy(b->expected, a->expected, PAGE);

	memset(b->memory, 0, PAGE);
	memset(b->expected, 0, PAGE);
	post_reads(a, b, 1);
	expect_completion(a, IBV_WC_REM_INV_REQ_ERR);
	expect_memory(&rig);
}

/* The mainline driver gets the reply that it knows, and all its reads. */
static void request_without_depths(const void *data)
{
	int fd = tcp_connect(start_listener(0));
	char reply[28];

	put(fd, BYTES(GOOD_REQUEST));
	expect_depths(b, RDMA_CM_EVENT_CONNECT_REQUEST,
		      (struct depths){ 128, 128 });
	make_qp(b);
	EXPECT(!rdma_accept(b->id, &connection));
	EXPECT_EQ(recv(fd, reply, sizeof(reply), MSG_WAITALL), sizeof(reply));
	EXPECT(!memcmp(reply + 24, "\0\0\0\1", 4));
	expect_in_force(
		b, (struct depths){ has_feature(TERN_FEATURE_IWARP_POLICY) ?
					    connection.initiator_depth :
					    128,
				    128 });
}

static void wildcard(const void *data)
{
	start_connecting(
		a, rdma_get_src_port(listen_on(b, (struct in_addr){}, 0)));
	take_request(b);
	accept_and_talk();
}

static void dual_stack(const void *data)
{
	struct sockaddr_in6 any = { AF_INET6, htons(FIXED_PORT) };

	if (kernel_is_before("5.13"))
		skip("this iw_cm does not say whether a listener wants IPv4 too");
	b->events = rdma_create_event_channel();
	EXPECT(!rdma_create_id(b->events, &rig.listener, NULL, RDMA_PS_TCP));
	EXPECT(!rdma_set_option(rig.listener, RDMA_OPTION_ID,
				RDMA_OPTION_ID_AFONLY, &(int){ 0 },
				sizeof(int)));
	EXPECT(!rdma_bind_addr(rig.listener, (struct sockaddr *)&any));
	EXPECT(!rdma_listen(rig.listener, 0));
	start_connecting(a, any.sin6_port);
	take_request(b);
	accept_and_talk();
}

static void foreign_listener(const void *data)
{
	struct sockaddr_in any = { AF_INET };
	int host = socket(AF_INET, SOCK_STREAM, 0);

	if (unshare(CLONE_NEWNET))
		skip("making a network namespace needs privilege");
	any.sin_port = htons(FIXED_PORT + 1);
	b->events = rdma_create_event_channel();
	EXPECT(!rdma_create_id(b->events, &rig.listener, NULL, RDMA_PS_TCP));
	EXPECT(!rdma_bind_addr(rig.listener, (struct sockaddr *)&any));
	EXPECT(!rdma_listen(rig.listener, 0));
	EXPECT(!bind(host, (struct sockaddr *)&any, sizeof(any)) &&
	       !listen(host, 1));
}

/* The addresses go along, so only the namespace stands in the client's way. */
static void netdev_leaves_client(const void *data)
{
	struct rdma_conn_param param = with_data(NULL, 0);
	char netdev[IFNAMSIZ];
	int moved, err;

	if (!setting("LAB_GUEST", 0))
		skip("this moves the netdev, which only the lab allows");
	find_netdev(netdev);
	resolve(a, htons(FIXED_PORT));
	moved = !shell(
		"dev=%s; ip addr save dev $dev scope global >/tmp/tern-addresses && "
		"ip netns add tern-away && ip link set $dev netns tern-away up && "
		"ip -n tern-away addr restore </tmp/tern-addresses",
		netdev);
	err = rdma_connect(a->id, &param) ? errno : 0;
	EXPECT(!shell(
		"ip -n tern-away link set %s netns $$ up && ip netns delete tern-away && "
		"ip addr restore </tmp/tern-addresses",
		netdev));
	EXPECT(moved);
	EXPECT_EQ(err, ENETUNREACH);
	expect_service();
}

static void nobody_listens(const void *data)
{
	in_port_t port;

	close(tcp_listen(&port, 1));
	start_connecting(a, port);
	await_event(a, RDMA_CM_EVENT_REJECTED);
}

static void backlog(const void *data)
{
	in_port_t port = start_listener(2);
	int third;

	for (int i = 0; i < 2; i++) {
		put(tcp_connect(port), BYTES(GOOD_REQUEST));
		take_request(b);
	}
	third = tcp_connect(port);
	put(third, BYTES(GOOD_REQUEST));
	expect_frame(third, BYTES(REPLY "\x20\x81\x00\x00" EXTENSION));

	EXPECT(!rdma_reject(b->id, NULL, 0));
	start_connecting(a, port);
	take_request(b);
	accept_and_talk();
}

static void slow_request(const void *data)
{
	int fd = tcp_connect(start_listener(0));

	send_bytewise(fd, BYTES(GOOD_REQUEST));
	expect_data(b, RDMA_CM_EVENT_CONNECT_REQUEST, "hi", 2);
	make_qp(b);
	EXPECT(!rdma_accept(b->id, NULL));
	expect_frame(fd, BYTES(REPLY "\x00\x81\x00\x00"));
	await_event(b, RDMA_CM_EVENT_ESTABLISHED);
	close(fd);
	await_event(b, RDMA_CM_EVENT_DISCONNECTED);
}

static void slow_reply(const void *data)
{
	const struct linger reset = { 1, 0 };
	int fd = connect_to_tcp();

	send_bytewise(fd, BYTES(GOOD_REPLY));
	expect_data(a, RDMA_CM_EVENT_ESTABLISHED, "ho", 2);
	EXPECT(!setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset)));
	close(fd);
	await_event(a, RDMA_CM_EVENT_DISCONNECTED);
}

static void bad_request(const void *data)
{
	const struct bytes *bytes = data;
	long before = port_counter("cm_bad_frames");
	int fd;

	rig_connect(&rig, PAGE);
	fd = tcp_connect(rdma_get_src_port(rig.listener));
	put(fd, bytes);
	/* Only the end of the stream shows that a frame was cut off. */
	if (!memcmp(bytes->data, GOOD_REQUEST, bytes->length - 1) &&
	    bytes->length < sizeof(GOOD_REQUEST) - 1)
		shutdown(fd, SHUT_WR);
	expect_closed(fd);
	EXPECT(!is_readable(b->events->fd, 0));
	EXPECT(port_counter("cm_bad_frames") > before);
	expect_traffic(&rig);
}

static void bad_reply(const void *data)
{
	int fd = connect_to_tcp();

	put(fd, data);
	shutdown(fd, SHUT_WR);
	await_event(a, RDMA_CM_EVENT_CONNECT_ERROR);
	expect_closed(fd);
}

static void markers(const void *data)
{
	int fd = tcp_connect(start_listener(0));

	put(fd, BYTES(REQUEST "\xc5\x81\x00\x02" EXTENSION "hi"));
	expect_frame(fd, BYTES(REPLY "\x25\x81\x00\x00" EXTENSION));
	expect_closed(fd);
}

static void both_disconnect(const void *data)
{
	for (int round = 0; round < 10; round++) {
		rig_connect(&rig, PAGE);
		post_receive(a, sge_at(a, 0, 1), 0);
		post_receive(b, sge_at(b, 0, 1), 0);
		EXPECT(!rdma_disconnect(a->id) && !rdma_disconnect(b->id));
		await_event(a, RDMA_CM_EVENT_DISCONNECTED);
		await_event(b, RDMA_CM_EVENT_DISCONNECTED);
		expect_completion(a, IBV_WC_WR_FLUSH_ERR);
		expect_completion(b, IBV_WC_WR_FLUSH_ERR);
	}
}

static void disconnect(struct end *end)
{
	EXPECT(!rdma_disconnect(end->id));
}

static void abort_qp(struct end *end)
{
	EXPECT(!set_state(end->qp, IBV_QPS_ERR));
}

static void destroy_qp(struct end *end)
{
	rdma_destroy_qp(end->id);
}

static void destroy_id(struct end *end)
{
	EXPECT(!rdma_destroy_id(end->id));
}

static void peer_sees_end(const void *data)
{
	void (*end_it)(struct end *end) = data;

	for (int side = 0; side < 2; side++) {
		struct end *other = side ? a : b;

		rig_connect(&rig, PAGE);
		post_receive(other, sge_at(other, 0, 1), 0);
		end_it(side ? b : a);
		await_event(other, RDMA_CM_EVENT_DISCONNECTED);
		expect_completion(other, IBV_WC_WR_FLUSH_ERR);
		expect_state(other, IBV_QPS_ERR);
	}
}

static void listener_closes(const void *data)
{
	in_port_t port = start_listener(0);
	int silent = tcp_connect(port), pending = tcp_connect(port);

	start_connecting(a, port);
	take_request(b);
	put(pending, BYTES(GOOD_REQUEST));
	EXPECT(is_readable(b->events->fd, WAIT_MS));
	EXPECT(!rdma_destroy_id(rig.listener));
	expect_closed(silent);
	expect_frame(pending, BYTES(REPLY "\x20\x81\x00\x00"));
	accept_and_talk();
}

static void qp_goes_while_connecting(const void *data)
{
	start_connecting(a, deaf_port());
	destroy_qp(a);
	await_event(a, RDMA_CM_EVENT_CONNECT_ERROR);
}

static void qp_goes_before_reply(const void *data)
{
	int fd = connect_to_tcp();

	destroy_qp(a);
	await_event(a, RDMA_CM_EVENT_CONNECT_ERROR);
	expect_closed(fd);
}

static void qp_goes_before_accept(const void *data)
{
	struct rdma_conn_param param = with_data(NULL, 0);

	start_connecting(a, start_listener(0));
	take_request(b);
	param.qp_num = b->qp->qp_num;
	destroy_qp(b);
	EXPECT(rdma_accept(b->id, &param));
	await_event(a, RDMA_CM_EVENT_REJECTED);
}

/* With no QP in the id, librdmacm modifies none before it accepts. */
static void take_qp_from_id(void)
{
	connection.qp_num = b->qp->qp_num;
	b->id->qp = NULL;
}

static void adapter_refuses_accept(const void *data)
{
	const char *adapter = own_adapter();
	int fd = tcp_connect(start_listener(0)), err;

	put(fd, BYTES(GOOD_REQUEST));
	take_request(b);
	take_qp_from_id();
	EXPECT(ask_lab("ternctl fault %s command fail kind=modify-qp nth=1",
		       adapter));
	err = rdma_accept(b->id, &connection);
	EXPECT(ask_lab("ternctl fault %s none", adapter));
	EXPECT(err);
	expect_frame(fd, BYTES(REPLY "\x20\x81\x00\x00" EXTENSION));
	expect_closed(fd);
}

static long count_faults(void)
{
	const char *name = " faults_injected ";
	char *counters = ask_lab("ternctl counters %s", own_adapter());

	EXPECT(counters && strstr(counters, name));
	return strtol(strstr(counters, name) + strlen(name), NULL, 10);
}

/* Make the next change of a QP slow. Returns the count of faults so far. */
static long delay_next_command(void)
{
	long before = count_faults();

	inject(SLOW_COMMAND);
	return before;
}

/*
 * Once the slow command has begun, take another client from listening to
 * rejection. That needs no command, which would queue behind the slow one. It
 * must end before @slow gets the event that its command leads to.
 */
static void overtake(struct end *slow, long faults_before)
{
	struct end other = {};
	int fd;

	while (count_faults() == faults_before)
		usleep(10000);
	fd = tcp_connect(rdma_get_src_port(
		listen_on(&other, device_address.sin_addr, 0)));
	put(fd, BYTES(GOOD_REQUEST));
	expect_data(&other, RDMA_CM_EVENT_CONNECT_REQUEST, "hi", 2);
	EXPECT(!rdma_reject(other.id, NULL, 0));
	expect_frame(fd, BYTES(REPLY "\x20\x81\x00\x00"));
	EXPECT(!is_readable(slow->events->fd, 0));
}

static void slow_connect(const void *data)
{
	int fd = connect_to_tcp();
	long before = delay_next_command();

	put(fd, BYTES(GOOD_REPLY));
	overtake(a, before);
	await_event(a, RDMA_CM_EVENT_ESTABLISHED);
}

static void *accept_request(void *unused)
{
	EXPECT(!rdma_accept(b->id, &connection));
	return NULL;
}

static void slow_accept(const void *data)
{
	pthread_t thread;
	long before;

	put(tcp_connect(start_listener(0)), BYTES(GOOD_REQUEST));
	take_request(b);
	take_qp_from_id();
	before = delay_next_command();
	EXPECT(!pthread_create(&thread, NULL, accept_request, NULL));
	overtake(b, before);
	EXPECT(!pthread_join(thread, NULL));
	await_event(b, RDMA_CM_EVENT_ESTABLISHED);
}

static void peer_goes_before_accept(const void *data)
{
	int fd = tcp_connect(start_listener(0));

	put(fd, BYTES(GOOD_REQUEST));
	take_request(b);
	shutdown(fd, SHUT_WR);
	expect_closed(fd);
	EXPECT(rdma_accept(b->id, NULL));
}

static void expect_elapsed(long start, long seconds)
{
	EXPECT(now_ms() - start >= seconds * 1000 - 100);
}

/* All timeouts run at once, so that the test waits only for the longest. */
static void timeouts(const void *data)
{
	const struct rlimit files = { 2 * SILENT_CLIENTS, 2 * SILENT_CLIENTS };
	long before = port_counter("cm_timeouts"), start = now_ms();
	struct end no_syn_ack = {}, no_reply = {};
	in_port_t port = start_listener(0), mute;
	int silent[SILENT_CLIENTS], unanswered;

	EXPECT(!setrlimit(RLIMIT_NOFILE, &files));
	start_connecting(&no_syn_ack, deaf_port());
	tcp_listen(&mute, 1);
	start_connecting(&no_reply, mute);
	unanswered = tcp_connect(port);
	put(unanswered, BYTES(GOOD_REQUEST));
	take_request(b);

	for (int i = 0; i < SILENT_CLIENTS; i++)
		silent[i] = tcp_connect(port);
	start_connecting(a, port);
	take_request(b);
	accept_and_talk();
	EXPECT(!is_readable(silent[SILENT_CLIENTS - 1], 0));

	await_event(&no_syn_ack, RDMA_CM_EVENT_UNREACHABLE);
	await_event(&no_reply, RDMA_CM_EVENT_UNREACHABLE);
	expect_elapsed(start, 10);
	expect_closed(unanswered);
	expect_elapsed(start, 20);
	for (int i = 0; i < SILENT_CLIENTS; i++)
		expect_closed(silent[i]);
	EXPECT(port_counter("cm_timeouts") >= before + SILENT_CLIENTS + 3);
	expect_traffic(&rig);
}

#define CASE(name, run, data) { name, run, data, IWARP }

static const struct test_case cases[] = {
	CASE("private data both ways", private_data, NULL),
	CASE("private data on reject", private_data, "reject"),
	CASE("depths are reported and settled", depths_are_settled, NULL),
	CASE("a side without responder resources refuses reads",
	     no_responder_resources, NULL),
	CASE("a request without depths", request_without_depths, NULL),
	CASE("a wildcard listener", wildcard, NULL),
	CASE("a listener on :: serves IPv4", dual_stack, NULL),
	CASE("a listener in another namespace takes no port", foreign_listener,
	     NULL),
	CASE("a client does not follow the netdev to another namespace",
	     netdev_leaves_client, NULL),
	CASE("nobody listens", nobody_listens, NULL),
	CASE("requests beyond the backlog are rejected", backlog, NULL),
	CASE("a request a byte at a time", slow_request, NULL),
	CASE("a reply a byte at a time", slow_reply, NULL),
	CASE("a cut-off request", bad_request,
	     BYTES(REQUEST "\x00\x81\x00\x02")),
	CASE("an oversized request", bad_request,
	     BYTES(REQUEST "\x00\x81\x01\x01" EXTENSION)),
	CASE("a request with a byte too many", bad_request,
	     BYTES(GOOD_REQUEST "!")),
	CASE("a request of another revision", bad_request,
	     BYTES(REQUEST "\x00\x01\x00\x00")),
	CASE("a foreign request", bad_request, BYTES("GET / HTTP/1.0\r\n")),
	CASE("a cut-off reply", bad_reply, BYTES(REPLY "\x00")),
	CASE("a request in place of a reply", bad_reply, BYTES(GOOD_REQUEST)),
	CASE("a reply that wants a CRC", bad_reply,
	     BYTES(REPLY "\x40\x81\x00\x00" EXTENSION)),
	CASE("a request for markers is rejected", markers, NULL),
	CASE("both ends disconnect at once", both_disconnect, NULL),
	CASE("the peer sees a disconnect", peer_sees_end, disconnect),
	CASE("the peer sees an abort", peer_sees_end, abort_qp),
	CASE("the peer sees a QP destroyed", peer_sees_end, destroy_qp),
	CASE("the peer sees an id destroyed", peer_sees_end, destroy_id),
	CASE("a listener closes with requests pending", listener_closes, NULL),
	CASE("a QP goes while TCP connects", qp_goes_while_connecting, NULL),
	CASE("a QP goes before the reply", qp_goes_before_reply, NULL),
	CASE("a QP goes before the accept", qp_goes_before_accept, NULL),
	CASE("an accept that the adapter refuses is a reject",
	     adapter_refuses_accept, NULL),
	CASE("a slow connect holds up no other handshake", slow_connect, NULL),
	CASE("a slow accept holds up no other handshake", slow_accept, NULL),
	CASE("the peer goes before the accept", peer_goes_before_accept, NULL),
	CASE("every timeout, and a thousand silent clients", timeouts, NULL),
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
