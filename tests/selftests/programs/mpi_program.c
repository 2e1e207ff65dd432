// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Run MPI's collectives and one-sided operations, and check every result. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT 65536

static int rank, ranks;

static void expect(long actual, long expected, const char *what)
{
	if (actual == expected)
		return;
	fprintf(stderr, "rank %d: %s gave %ld, not %ld\n", rank, what, actual,
		expected);
	MPI_Abort(MPI_COMM_WORLD, 1);
}

static long value(int from, int to, long i)
{
	return from * 1000003L + to * 10007L + i;
}

static void collectives(long *out, long *in)
{
	for (long i = 0; i < (long)ranks * COUNT; i++)
		out[i] = value(rank, i / COUNT, i % COUNT);
	MPI_Alltoall(out, COUNT, MPI_LONG, in, COUNT, MPI_LONG, MPI_COMM_WORLD);
	for (long i = 0; i < (long)ranks * COUNT; i++)
		expect(in[i], value(i / COUNT, rank, i % COUNT), "all to all");

	MPI_Allreduce(out, in, COUNT, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
	MPI_Bcast(out, COUNT, MPI_LONG, 0, MPI_COMM_WORLD);
	for (long i = 0; i < COUNT; i++) {
		expect(in[i], value(ranks - 1, 0, i), "a reduction");
		expect(out[i], value(0, 0, i), "a broadcast");
	}
}

/* The window has COUNT values, and then a counter. */
static void one_sided(long *buffer)
{
	int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
	long *exposed, one = 1, ticket, sum;
	MPI_Win window;

	MPI_Win_allocate((COUNT + 1) * sizeof(long), sizeof(long),
			 MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
	exposed[COUNT] = 0;
	for (long i = 0; i < COUNT; i++)
		buffer[i] = value(rank, next, i);
	MPI_Win_fence(0, window);
	MPI_Put(buffer, COUNT, MPI_LONG, next, 0, COUNT, MPI_LONG, window);
	MPI_Win_fence(0, window);
	MPI_Get(buffer, COUNT, MPI_LONG, previous, 0, COUNT, MPI_LONG, window);
	MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
	for (long i = 0; i < COUNT; i++) {
		expect(exposed[i], value(previous, rank, i), "a put");
		expect(buffer[i],
		       value((previous + ranks - 1) % ranks, previous, i),
		       "a get");
	}

	MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
	MPI_Fetch_and_op(&one, &ticket, MPI_LONG, 0, COUNT, MPI_SUM, window);
	MPI_Win_unlock(0, window);
	ticket = 1L << ticket;
	MPI_Allreduce(&ticket, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
	expect(sum, (1L << ranks) - 1, "fetch and add");
	MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
	long *out, *in;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	out = calloc(ranks, COUNT * sizeof(long));
	in = calloc(ranks, COUNT * sizeof(long));
	expect(out && in, 1, "allocation");
	collectives(out, in);
	one_sided(in);
	return MPI_Finalize();
}
