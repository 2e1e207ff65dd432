// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * rdma_bench server|client SERVER_ADDRESS MEASURE COUNT: what perftest cannot
 * measure. Each line of output is a name and its value.
 */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "connection.h"

#define MIB (1UL << 20)
#define GIB (1UL << 30)
#define PAGE 4096UL
#define SLICES 50
#define SLICE_SECONDS 0.05
#define PAUSE_US 200000
#define STALL_SECONDS 50e-6
#define BATCH 64

static void *array(size_t count, size_t size)
{
	void *items = calloc(count, size);

	MUST(items);
	return items;
}

static void meet(struct connection *connection)
{
	exchange(connection, &(char){ 0 }, 1);
}

/* Connect serially, each time with new CQs and a new QP. The first is not timed. */
static void measure_connections(size_t count)
{
	struct connection first = connect_with_memory(PAGE);
	double start = seconds();

	for (size_t i = 0; i < count; i++)
		connect_bare();
	printf("connections %f\n", count / (seconds() - start));
	meet(&first);
}

static struct ibv_qp **make_qps(struct connection *connection, size_t count)
{
	struct ibv_qp **qps = (struct ibv_qp **)array(count, sizeof(void *));
	struct rdma_cm_id *id = connection->id;
	double start = seconds();

	for (size_t i = 0; i < count; i++) {
		qps[i] = ibv_create_qp(id->pd, &(struct ibv_qp_init_attr){
						       .send_cq = id->send_cq,
						       .recv_cq = id->recv_cq,
						       .cap = { 1, 1, 1, 1 },
						       .qp_type = IBV_QPT_RC });
		MUST(qps[i]);
	}
	printf("qps_%zu %f\n", count, count / (seconds() - start));
	return qps;
}

static void measure_qps(size_t count)
{
	struct connection connection = connect_with_memory(PAGE);

	if (!is_server)
		free((void *)make_qps(&connection, count));
	meet(&connection);
}

/* Returns ternd's own memory in KiB, or 0 outside the lab. */
static double ternd_memory(void)
{
	FILE *answer = popen("ternctl usage | awk 'NR == 2 { print $2 }'", "r");
	char text[32] = "";

	MUST(answer && fgets(text, sizeof(text), answer));
	pclose(answer);
	return strtod(text, NULL);
}

static void measure_mrs(size_t count)
{
	struct connection connection = connect_with_memory(PAGE);

	if (!is_server) {
		double memory = ternd_memory(), start = seconds();

		for (size_t i = 0; i < count; i++)
			MUST(rdma_reg_msgs(connection.id, connection.mr->addr,
					   PAGE));
		printf("mrs_%zu %f\n", count, count / (seconds() - start));
		printf("mr_memory_%zu %f\n", count,
		       (ternd_memory() - memory) / count);
	}
	meet(&connection);
}

/*
 * Returns the rate of the best time slice, because the host's other work can only
 * lower a rate. The slices are spread out, because a virtual host's cores can
 * be far apart for seconds.
 */
static double write_rate(struct connection *connection)
{
	double best = 0;

	for (int slice = 0; slice < SLICES; slice++) {
		double start = seconds(), batches = 0;

		for (; seconds() < start + SLICE_SECONDS; batches++) {
			for (int i = 1; i <= BATCH; i++)
				post_rdma(connection, IBV_WR_RDMA_WRITE, 64,
					  i == BATCH);
			while (!has_completed(connection))
				;
		}
		best = MAX(best, batches * BATCH / (seconds() - start));
		usleep(PAUSE_US);
	}
	return best;
}

/* The new QPs take the same path as the connection. */
static void connect_by_hand(struct connection *connection, struct ibv_qp **qps,
			    size_t count)
{
	uint32_t *numbers = array(count, sizeof(*numbers));

	for (size_t i = 0; i < count; i++)
		numbers[i] = qps[i]->qp_num;
	exchange(connection, numbers, count * sizeof(*numbers));
	for (int state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++) {
		struct ibv_qp_attr attr = { .qp_state = state };
		int mask;

		MUST(!rdma_init_qp_attr(connection->id, &attr, &mask));
		for (size_t i = 0; i < count; i++) {
			attr.dest_qp_num = numbers[i];
			MUST(!ibv_modify_qp(qps[i], &attr, mask));
		}
	}
	free(numbers);
}

/* The ends take turns, so that each is timed on a quiet host. */
static void measure_crowd(size_t count)
{
	struct connection connection = connect_with_memory(PAGE);
	struct ibv_qp **idle = NULL;
	double memory = 0;

	if (!is_server) {
		memory = ternd_memory();
		printf("alone_%zu %f\n", count, write_rate(&connection));
		idle = make_qps(&connection, count);
	}
	meet(&connection);
	idle = idle ?: make_qps(&connection, count);
	connect_by_hand(&connection, idle, count);
	meet(&connection);
	if (!is_server) {
		printf("qp_memory_%zu %f\n", count,
		       (ternd_memory() - memory) / (2.0 * count));
		printf("crowded_%zu %f\n", count, write_rate(&connection));
	}
	meet(&connection);
	free((void *)idle);
}

/* Returns the latency in microseconds. @stream, if there is one, is kept busy. */
static double read_latency(struct connection *connection, size_t count,
			   struct connection *stream)
{
	double *times = array(count, sizeof(*times)), result;

	for (int i = 0; stream && i < 2; i++)
		post_rdma(stream, IBV_WR_RDMA_WRITE, GIB, true);
	for (size_t i = 0; i < count; i++) {
		double start = seconds();

		post_rdma(connection, IBV_WR_RDMA_READ, 8, true);
		while (!has_completed(connection))
			;
		times[i] = (seconds() - start) * 1e6;
		if (stream && has_completed(stream))
			post_rdma(stream, IBV_WR_RDMA_WRITE, GIB, true);
	}
	result = median(times, count);
	free(times);
	return result;
}

static void measure_neighbour(size_t count)
{
	struct connection small = connect_with_memory(PAGE);
	struct connection stream = connect_with_memory(GIB);

	if (!is_server) {
		/* The first copy also maps the pages into ternd. */
		post_rdma(&stream, IBV_WR_RDMA_WRITE, GIB, true);
		while (!has_completed(&stream))
			;
		printf("undisturbed %f\n", read_latency(&small, count, NULL));
		printf("beside_stream %f\n",
		       read_latency(&small, count, &stream));
	}
	meet(&small);
}

/* Unlike perftest's, this writer sleeps, and leaves its core to ternd. */
static void measure_stream(size_t count)
{
	struct connection connection = connect_with_memory(MIB);
	double start = seconds();
	struct ibv_wc wc;

	for (size_t batch = 0; !is_server && batch <= count; batch++) {
		for (int i = 1; batch < count && i <= BATCH; i++)
			post_rdma(&connection, IBV_WR_RDMA_WRITE, MIB,
				  i == BATCH);
		if (batch)
			MUST(rdma_get_send_comp(connection.id, &wc) == 1 &&
			     !wc.status);
	}
	printf("stream %f\n", count * BATCH / (seconds() - start));
	meet(&connection);
}

/* Count how often each second a guest stands still while both merely spin. */
static void measure_stalls(size_t count)
{
	struct connection connection = connect_with_memory(PAGE);
	double last = seconds(), end = last + count, stalls = 0;

	while (last < end) {
		double now = seconds();

		stalls += now - last > STALL_SECONDS;
		last = now;
	}
	printf("stalls %f\n", stalls / count);
	meet(&connection);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(size_t count);
	} measures[] = {
		{ "connections", measure_connections },
		{ "qps", measure_qps },
		{ "mrs", measure_mrs },
		{ "crowd", measure_crowd },
		{ "neighbour", measure_neighbour },
		{ "stream", measure_stream },
		{ "stalls", measure_stalls },
	};

	for (size_t i = 0;
	     argc == 5 && i < sizeof(measures) / sizeof(*measures); i++) {
		if (strcmp(argv[3], measures[i].name) != 0)
			continue;
		is_server = !strcmp(argv[1], "server");
		connections_start(argv[2]);
		measures[i].run(MAX(strtoul(argv[4], NULL, 10), 1));
		return 0;
	}
	errx(EXIT_FAILURE,
	     "usage: rdma_bench server|client SERVER_ADDRESS MEASURE COUNT");
}
