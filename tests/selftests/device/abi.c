// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * What the driver promises to user space besides the verbs themselves: the
 * rules for driver data, its files in sysfs, and the names in its tracepoints.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#include <tern/codes.h>
#include <uapi/rdma/tern-abi.h>

#include "rig.h"

#define STALE 0xa5
#define RINGS_SIZE ((size_t)16 * PAGE)

/* Driver data in both directions, with room beyond what the driver knows. */
struct udata {
	struct tern_create_queue_req queue;
	unsigned char unknown[8];
	unsigned char response[64];
	size_t in_size, out_size;
	__u32 *core_response;
};

/* A command of the write() interface, and the size of the driver's response. */
struct verb {
	unsigned int command;
	const void *request;
	size_t request_size;
	bool has_queue;
	size_t response_size;
};

#define VERB(name, body, ...)                                            \
	((struct verb){ IB_USER_VERBS_CMD_##name, &(body), sizeof(body), \
			__VA_ARGS__ })

static struct rig rig;
/* The response of a verb that makes an object starts with its handle. */
static __u32 core_response[32];

static struct ib_uverbs_attr buffer(__u16 id, const void *bytes, size_t size)
{
	return (struct ib_uverbs_attr){ .attr_id = id,
					.len = size,
					.data = (uintptr_t)bytes };
}

/* A request that fits into its attribute is passed there. */
static struct ib_uverbs_attr input(__u16 id, const void *bytes, size_t size)
{
	struct ib_uverbs_attr attr = buffer(id, bytes, size);

	if (size <= sizeof(attr.data)) {
		attr.data = 0;
		memcpy(&attr.data, bytes, size);
	}
	return attr;
}

/* Send a verb as a provider would, but with any driver data. Returns errno. */
static int invoke(struct verb verb, struct udata *udata)
{
	__u64 command = verb.command;
	const struct ib_uverbs_attr attrs[] = {
		input(UVERBS_ATTR_WRITE_CMD, &command, sizeof(command)),
		input(UVERBS_ATTR_CORE_IN, verb.request, verb.request_size),
		buffer(UVERBS_ATTR_CORE_OUT, udata->core_response,
		       sizeof(core_response)),
		input(UVERBS_ATTR_UHW_IN, &udata->queue, udata->in_size),
		buffer(UVERBS_ATTR_UHW_OUT, udata->response, udata->out_size),
	};
	struct ib_uverbs_ioctl_hdr *header =
		malloc(sizeof(*header) + sizeof(attrs));
	int err;

	EXPECT(header);
	*header = (struct ib_uverbs_ioctl_hdr){
		.length = sizeof(*header) + sizeof(attrs),
		.object_id = UVERBS_OBJECT_DEVICE,
		.method_id = UVERBS_METHOD_INVOKE_WRITE,
		.num_attrs = ARRAY_SIZE(attrs),
		.driver_id = RDMA_DRIVER_ERDMA,
	};
	memcpy(header->attrs, attrs, sizeof(attrs));
	err = ioctl(device_context()->cmd_fd, RDMA_VERBS_IOCTL, header) ?
		      errno :
		      0;
	free(header);
	return err;
}

static struct udata valid_udata(struct verb verb)
{
	struct udata udata = { .in_size = offsetof(struct udata, response),
			       .out_size = sizeof(udata.response),
			       .core_response = core_response };

	memset(udata.response, STALE, sizeof(udata.response));
	if (verb.has_queue) {
		char *memory = aligned_alloc(PAGE, RINGS_SIZE + PAGE);

		EXPECT(memory);
		memset(memory, 0, RINGS_SIZE + PAGE);
		udata.queue.buffer = (uintptr_t)memory;
		udata.queue.length = RINGS_SIZE;
		udata.queue.records = (uintptr_t)memory + RINGS_SIZE;
	}
	return udata;
}

static void expect_result(struct verb verb, struct udata *udata, int expected,
			  const char *flaw)
{
	int err = invoke(verb, udata);

	if (err != expected)
		fail("command %u with %s gave %d and not %d", verb.command,
		     flaw, err, expected);
}

/* The verb is refused with each flaw, and then carried out once without any. */
static void expect_checked(struct verb verb)
{
	struct udata valid = valid_udata(verb), udata = valid;

	udata.unknown[sizeof(udata.unknown) - 1] = 1;
	expect_result(verb, &udata, EOPNOTSUPP, "an unknown field");
	udata = valid;
	udata.queue.reserved = 1;
	expect_result(verb, &udata, EOPNOTSUPP, "a reserved field");
	if (verb.has_queue) {
		udata = valid;
		udata.in_size = sizeof(udata.queue) - 1;
		expect_result(verb, &udata, EINVAL, "a short request");
	}
	if (verb.response_size) {
		udata = valid;
		udata.out_size = verb.response_size - 1;
		expect_result(verb, &udata, EINVAL, "a short response");
	}
	expect_result(verb, &valid, 0, "a request that is padded with zeros");
	for (size_t i = verb.response_size; i < sizeof(valid.response); i++)
		if (valid.response[i])
			fail("command %u left byte %zu of its response",
			     verb.command, i);
}

static void domains_and_regions(const void *data)
{
	struct ibv_pd *pd = ibv_alloc_pd(device_context());
	static char memory[PAGE];
	struct ibv_mr *mr = pd ? ibv_reg_mr(pd, memory, PAGE, 0) : NULL;

	EXPECT(mr);
	struct ib_uverbs_alloc_pd alloc = {};
	struct ib_uverbs_dealloc_pd dealloc = { pd->handle };
	struct ib_uverbs_dereg_mr dereg = { mr->handle };
	struct ib_uverbs_reg_mr reg = { .start = (uintptr_t)memory,
					.hca_va = (uintptr_t)memory,
					.length = PAGE,
					.pd_handle = pd->handle };

	expect_checked(VERB(ALLOC_PD, alloc));
	expect_checked(VERB(DEREG_MR, dereg));
	expect_checked(VERB(DEALLOC_PD, dealloc));
	pd = ibv_alloc_pd(device_context());
	EXPECT(pd);
	reg.pd_handle = pd->handle;
	expect_checked(VERB(REG_MR, reg));
}

static void queues(const void *data)
{
	rig_connect(&rig, PAGE);
	struct ib_uverbs_create_cq cq = { .cqe = DEPTH, .comp_channel = -1 };
	struct ib_uverbs_create_qp qp = {
		.pd_handle = rig.a.pd->handle,
		.send_cq_handle = rig.a.cq->handle,
		.recv_cq_handle = rig.a.cq->handle,
		.max_send_wr = 1,
		.max_recv_wr = 1,
		.qp_type = IBV_QPT_RC,
	};
	struct ib_uverbs_modify_qp modify = { .qp_handle =
						      unused_qp(&rig.a)->handle,
					      .attr_mask = IBV_QP_STATE,
					      .qp_state = IBV_QPS_RESET };

	expect_checked(
		VERB(CREATE_CQ, cq, true, sizeof(struct tern_create_cq_resp)));
	expect_checked(
		VERB(CREATE_QP, qp, true, sizeof(struct tern_create_qp_resp)));
	expect_checked(VERB(MODIFY_QP, modify));
	expect_traffic(&rig);
}

static struct ibv_srq *make_srq(void)
{
	struct ibv_srq_init_attr attr = { .attr = { .max_wr = 1,
						    .max_sge = 1 } };
	struct ibv_srq *srq = ibv_create_srq(rig.a.pd, &attr);

	EXPECT(srq);
	return srq;
}

static struct ibv_cq *make_cq(void)
{
	struct ibv_cq *cq = ibv_create_cq(device_context(), 1, NULL, NULL, 0);

	EXPECT(cq);
	return cq;
}

static void destroying_queues(const void *data)
{
	if (kernel_is_before("7.3"))
		skip("this kernel may destroy a queue with the driver data of its creation");
	rig_connect(&rig, PAGE);
	struct ib_uverbs_destroy_cq cq = { .cq_handle = make_cq()->handle };
	struct ib_uverbs_destroy_qp qp = { .qp_handle =
						   unused_qp(&rig.a)->handle };

	expect_checked(VERB(DESTROY_CQ, cq));
	expect_checked(VERB(DESTROY_QP, qp));
	if (is_wide()) {
		struct ib_uverbs_destroy_srq srq = {
			.srq_handle = make_srq()->handle
		};

		expect_checked(VERB(DESTROY_SRQ, srq));
	}
}

/* ib_core destroys the new CQ when it cannot write its own response. */
static void abandoned_creation(const void *data)
{
	struct ibv_cq *cq = make_cq();
	__u32 handle = cq->handle;
	struct ib_uverbs_create_cq request = { .cqe = DEPTH,
					       .comp_channel = -1 };
	struct verb verb = VERB(CREATE_CQ, request, true);
	struct udata udata = valid_udata(verb);

	EXPECT_EQ(ibv_destroy_cq(cq), 0);
	udata.core_response = NULL;
	expect_result(verb, &udata, EFAULT, "a bad address");
	/* A CQ that had survived would keep the handle that was just freed. */
	EXPECT_EQ(make_cq()->handle, handle);
}

static void extended_verbs(const void *data)
{
	need_wide();
	rig_connect(&rig, PAGE);
	struct ib_uverbs_resize_cq resize = { .cq_handle = make_cq()->handle,
					      .cqe = DEPTH };
	struct ib_uverbs_create_srq srq = { .pd_handle = rig.a.pd->handle,
					    .max_wr = 1,
					    .max_sge = 1 };
	struct ib_uverbs_modify_srq modify = { .srq_handle = make_srq()->handle,
					       .attr_mask = IBV_SRQ_LIMIT,
					       .max_wr = DEPTH };
	struct ib_uverbs_alloc_mw window = { .pd_handle = rig.a.pd->handle,
					     .mw_type = IBV_MW_TYPE_1 };
	struct ib_uverbs_rereg_mr rereg = { .mr_handle = rig.a.mr->handle,
					    .flags = IBV_REREG_MR_CHANGE_ACCESS,
					    .access_flags =
						    IBV_ACCESS_LOCAL_WRITE };

	expect_checked(VERB(RESIZE_CQ, resize, true));
	expect_checked(
		VERB(CREATE_SRQ, srq, true, sizeof(struct tern_number_resp)));
	expect_checked(VERB(MODIFY_SRQ, modify));
	modify.attr_mask = IBV_SRQ_MAX_WR;
	expect_checked(VERB(MODIFY_SRQ, modify, true));
	expect_checked(VERB(ALLOC_MW, window));
	expect_checked(VERB(REREG_MR, rereg));
}

static void datagram_and_xrc_verbs(const void *data)
{
	need_wide();
	rig_connect(&rig, PAGE);
	struct ibv_global_route route = path_to(&rig.a, 0).ah_attr.grh;
	struct ib_uverbs_create_ah ah = {
		.pd_handle = rig.a.pd->handle,
		.attr = { .grh = { .sgid_index = route.sgid_index,
				   .hop_limit = 1 },
			  .is_global = 1,
			  .port_num = 1 },
	};
	struct ib_uverbs_open_xrcd open_xrcd = { .fd = -1, .oflags = O_CREAT };
	struct ib_uverbs_close_xrcd close_xrcd;
	struct udata udata;

	memcpy(ah.attr.grh.dgid, route.dgid.raw, sizeof(route.dgid));
	expect_checked(
		VERB(CREATE_AH, ah, false, sizeof(struct tern_number_resp)));
	expect_checked(VERB(OPEN_XRCD, open_xrcd));
	close_xrcd.xrcd_handle = core_response[0];
	/* ib_core could never destroy a domain whose closing had been refused. */
	udata = valid_udata(VERB(CLOSE_XRCD, close_xrcd));
	udata.unknown[0] = 1;
	expect_result(VERB(CLOSE_XRCD, close_xrcd), &udata, 0,
		      "an unknown field");
}

/*
 * With any other kind, the vendor's provider would copy whole SQEs to its
 * doorbell page.
 */
static void doorbell_kind(const void *data)
{
	struct {
		struct ib_uverbs_get_context_resp core;
		__u32 driver[14];
	} response = {};
	const struct {
		struct ib_uverbs_cmd_hdr header;
		struct ib_uverbs_get_context body;
	} request = { { IB_USER_VERBS_CMD_GET_CONTEXT, sizeof(request) / 4,
			sizeof(response) / 4 },
		      { (uintptr_t)&response } };
	char path[PATH_MAX];
	int file;

	snprintf(path, sizeof(path), "/dev/infiniband/%s",
		 device_context()->device->dev_name);
	file = open(path, O_RDWR);
	EXPECT_EQ(write(file, &request, sizeof(request)), sizeof(request));
	EXPECT_EQ(response.driver[2], 2);
	/* That provider reads the offsets of its doorbells from here. */
	EXPECT_EQ(response.driver[10] | response.driver[11] |
			  response.driver[12],
		  0);
}

/* The obsolete file must agree with the files that have one value each. */
static void sysfs_files(const void *data)
{
	static const char *const names[] = { "atomics", "multi_level_mtt",
					     "extended_doorbells",
					     "masked_atomics" };
	int flags[ARRAY_SIZE(names)];
	char summary[100];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *line = first_line(device_file("%s", names[i]));

		flags[i] = line[0] == '1';
		EXPECT(flags[i] || line[0] == '0');
		EXPECT_EQ(strcspn(line, "\n"), 1);
	}
	EXPECT_EQ(flags[0], device_limits().atomic_cap != IBV_ATOMIC_NONE);
	snprintf(
		summary, sizeof(summary),
		"atomics=%d multi-level-mtt=%d extended-doorbells=%d masked-atomics=%d",
		flags[0], flags[1], flags[2], flags[3]);
	EXPECT(strstr(first_line(device_file("capabilities")), summary));
}

static void expect_names(const char *tracepoint, const char *const *pairs)
{
	static char format[16384];
	FILE *file;

	snprintf(format, sizeof(format),
		 "/sys/kernel/tracing/events/tern/%s/format", tracepoint);
	file = fopen(format, "r");
	if (!file &&
	    (errno == EACCES || access("/sys/kernel/tracing/events", F_OK)))
		skip("tracefs is not readable");
	EXPECT(file);
	format[fread(format, 1, sizeof(format) - 1, file)] = 0;
	fclose(file);
	for (; *pairs; pairs++)
		if (!strstr(format, *pairs))
			fail("%s lacks %s", tracepoint, *pairs);
}

#define PAIR(name, number) "{ " #number ", \"" #name "\" }",

static void tracepoint_names(const void *data)
{
	static const char *const commands[] = { TERN_COMMANDS(PAIR) NULL };
	static const char *const events[] = { TERN_EVENTS(PAIR) NULL };
	static const char *const opcodes[] = { TERN_OPCODES(PAIR) NULL };

	expect_names("tern_cmd", commands);
	expect_names("tern_cmd_reply", commands);
	expect_names("tern_async_event", events);
	expect_names("tern_post_send", opcodes);
	expect_names("tern_completion", opcodes);
}

static const struct test_case cases[] = {
	{ "driver data of PDs and MRs is checked", domains_and_regions },
	{ "driver data of CQs and QPs is checked", queues },
	{ "driver data is checked when a queue is destroyed",
	  destroying_queues },
	{ "a CQ whose creation is abandoned is destroyed", abandoned_creation },
	{ "driver data of the extended verbs is checked", extended_verbs },
	{ "driver data of AHs and XRC domains is checked",
	  datagram_and_xrc_verbs, NULL, ROCE },
	{ "another provider gets doorbell kind 2", doorbell_kind },
	{ "each capability has a sysfs file with one value", sysfs_files },
	{ "tracepoints name every command, event and opcode",
	  tracepoint_names },
};

int main(int argc, char **argv)
{
	return run_cases(cases, ARRAY_SIZE(cases), argc, argv);
}
