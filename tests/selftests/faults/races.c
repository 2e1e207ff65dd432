// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases provoke races, in loops of TERN_ROUNDS rounds. They need two CPUs
 * and the debug kernel to find much.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ask.h"
#include "rig.h"
#include "inject.h"

static struct rig rig;
static struct end *const a = &rig.a, *const b = &rig.b;

/*
 * Sleep for a random time. Each order of magnitude up to @longest_us is equally
 * likely.
 */
static void sleep_randomly(long longest_us)
{
	usleep(random() % longest_us >> random() % 8);
}

static void *destroy_qp(void *data)
{
	struct end *end = data;

	sleep_randomly(20000);
	EXPECT_EQ(ibv_destroy_qp(end->qp), 0);
	end->qp = NULL;
	return NULL;
}

/*
 * librdmacm must not look at a QP that is being destroyed, so it gets only the
 * QP's number.
 */
static void against_set_up(struct end *end,
			   int (*step)(struct rdma_cm_id *,
				       struct rdma_conn_param *))
{
	struct rdma_conn_param param = with_data(NULL, 0);
	pthread_t thread;

	param.qp_num = end->qp->qp_num;
	end->id->qp = NULL;
	EXPECT(!pthread_create(&thread, NULL, destroy_qp, end));
	sleep_randomly(20000);
	step(end->id, &param);
	pthread_join(thread, NULL);
}

static void against_connect(void)
{
	rig_prepare(&rig);
	against_set_up(a, rdma_connect);
}

static void against_accept(void)
{
	rig_prepare(&rig);
	EXPECT(!rdma_connect(a->id, &connection));
	take_request(b);
	against_set_up(b, rdma_accept);
}

static void against_fatal_event(void)
{
	struct ibv_send_wr wr;
	struct ibv_sge sge;

	rig_connect(&rig, PAGE);
	sge = sge_at(a, 0, 8);
	wr = request(IBV_WR_RDMA_WRITE, &sge, b, PAGE);
	post(a, &wr);
	EXPECT_EQ(ibv_destroy_qp(b->qp), 0);
	b->qp = NULL;
}

static void against_retry_timer(void)
{
	struct ibv_send_wr wr;

	rig_connect(&rig, PAGE);
	wr = request(IBV_WR_SEND, NULL, b, 0);
	post(a, &wr);
	if (random() % 2)
		destroy_qp(b);
	destroy_qp(a);
}

static void in_rounds(const void *data)
{
	void (*round)(void) = data;

	for (long i = setting("TERN_ROUNDS", 20); i; i--) {
		round();
		rig_destroy(&rig);
	}
	expect_nothing_left();
	expect_service();
}

/*
 * Numbers are allocated cyclically, so a number is reused at once only when all
 * others are taken.
 */
static void cq_with_event_in_flight(const void *data)
{
	struct ibv_cq *spares[2] = {}, *cq;

	if (device_limits().max_cq > 4096)
		skip("the adapter has too many CQs to use up");
	for (int i = 0;
	     (cq = ibv_create_cq(device_context(), 1, NULL, NULL, 0)); i++)
		spares[i % 2] = cq;
	EXPECT(!ibv_destroy_cq(spares[0]) && !ibv_destroy_cq(spares[1]));
	inject("events delay=20ms");
	for (long i = setting("TERN_ROUNDS", 20); i; i--) {
		rig_connect(&rig, PAGE);
		expect_no_completion(b);
		EXPECT(!ibv_req_notify_cq(b->cq, false));
		expect_traffic(&rig);
		rig_destroy(&rig);
	}
}

static void work_forever(const void *data)
{
	for (;;)
		expect_service();
}

static void killed_anywhere(const void *data)
{
	for (long i = setting("TERN_ROUNDS", 20); i; i--) {
		pid_t child = spawn(work_forever, NULL);
		int status;

		usleep(random() % 600000);
		kill(child, SIGKILL);
		EXPECT(waitpid(child, &status, 0) == child &&
		       WIFSIGNALED(status));
	}
	expect_nothing_left();
	expect_service();
}

static void churn(const void *data)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC,
					 .cap = { 1, 1, 1, 1 } };
	struct ibv_qp *qp;

	rig_connect(&rig, PAGE);
	attr.send_cq = a->cq;
	attr.recv_cq = a->cq;
	kill(getppid(), SIGUSR1);
	while ((qp = ibv_create_qp(a->pd, &attr)))
		EXPECT_EQ(ibv_destroy_qp(qp), 0);
	rig_destroy(&rig);
}

static void against_device_failure(const void *data)
{
	sigset_t ready;

	sigemptyset(&ready);
	sigaddset(&ready, SIGUSR1);
	sigprocmask(SIG_BLOCK, &ready, NULL);
	for (long i = setting("TERN_ROUNDS", 20); i > 0; i -= 10) {
		pid_t child = spawn(churn, NULL);

		sigwaitinfo(&ready, NULL);
		end_device("reset");
		EXPECT_EQ(await_exit(child), 0);
	}
	expect_service();
}

static void wrong_mappings(const void *data)
{
	int fd = device_context()->cmd_fd, mapped = 0;

	for (off_t page = 0; page < 64; page++) {
		void *one = mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, fd,
				 page * PAGE);

		mapped += one != MAP_FAILED;
		EXPECT(mmap(NULL, 2 * PAGE, PROT_WRITE, MAP_SHARED, fd,
			    page * PAGE) == MAP_FAILED);
		EXPECT(mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE, fd,
			    page * PAGE) == MAP_FAILED);
		EXPECT(mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, fd,
			    ((off_t)1 << (20 + page % 43)) + page * PAGE) ==
		       MAP_FAILED);
		EXPECT(one == MAP_FAILED ||
		       mremap(one, PAGE, 2 * PAGE, MREMAP_MAYMOVE) ==
			       MAP_FAILED);
	}
	EXPECT_EQ(mapped, 3);
	expect_service();
}

static void rebind(const void *unused)
{
	end_device("unbind");
}

/* Linux takes away the link to the driver before the driver takes the device. */
static struct ibv_device *find_leaving_device(void)
{
	struct ibv_device **devices;
	pid_t child;

	/* libibverbs remembers its choice for a device that it has seen. */
	EXPECT_EQ(await_exit(spawn(rebind, NULL)), 0);
	child = spawn(rebind, NULL);
	while (!access(device_file("device/driver"), F_OK))
		usleep(1000);
	devices = ibv_get_device_list(NULL);
	EXPECT_EQ(await_exit(child), 0);
	for (; devices && *devices; devices++)
		if (!strcmp((*devices)->name, device_name()))
			return *devices;
	return NULL;
}

/*
 * librdmacm keeps a device that has gone, and opens it again for its successor.
 */
static void provider_of_leaving_device(const void *unused)
{
	struct ibv_context *context;
	struct ibv_device *device;

	own_adapter();
	need_own_provider();
	do
		device = find_leaving_device();
	while (!device);
	context = ibv_open_device(device);
	EXPECT(context && is_own_provider(context));
}

static const struct test_case cases[] = {
	{ "destroying a QP against connect", in_rounds, against_connect },
	{ "destroying a QP against accept", in_rounds, against_accept },
	{ "destroying a QP against its fatal event", in_rounds,
	  against_fatal_event },
	{ "destroying a QP against its retry timer", in_rounds,
	  against_retry_timer },
	{ "destroying QPs against the device's failure",
	  against_device_failure },
	{ "choosing a provider against the device's removal",
	  provider_of_leaving_device },
	{ "destroying a CQ with its event in flight", cq_with_event_in_flight },
	{ "a program killed at any point", killed_anywhere },
	{ "mappings with wrong offsets and lengths", wrong_mappings },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
