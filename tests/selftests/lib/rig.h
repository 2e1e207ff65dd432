/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * A rig is two connected RC QPs of one device, called end a and end b. Each end
 * has memory, and a record of what that memory should hold.
 */
#ifndef SELFTEST_RIG_H
#define SELFTEST_RIG_H

#include <rdma/rdma_cma.h>

#include "harness.h"

#define PAGE 4096
#define DEPTH 16
#define ALL_ACCESS                                         \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | \
	 IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)

#define TO_INIT \
	(IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS)
#define TO_RTR                                                          \
	(IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | \
	 IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define TO_RTS                                                              \
	(IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | \
	 IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC)

struct end {
	struct rdma_event_channel *events;
	struct rdma_cm_id *id;
	struct ibv_comp_channel *channel;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;

	/* @memory has a page on either side that is in no MR. */
	unsigned char *memory;
	size_t size;
	struct ibv_mr *mr;
	/* This is what the memory should hold, at the same offsets. */
	unsigned char *expected;
};

struct rig {
	struct end a, b; /* End a connects, and end b accepts. */
	struct rdma_cm_id *listener;
};

/* New connections use these parameters, which a case may change. */
extern struct rdma_conn_param connection;
/* If a case sets this hook, it can change each QP before the QP is created. */
extern void (*prepare_qp)(struct end *end, struct ibv_qp_init_attr_ex *attr);

/* Returns the context that rdma_cm uses for the device. */
struct ibv_context *device_context(void);
bool is_own_provider(struct ibv_context *context);
bool has_own_provider(void);
/*
 * Returns whether queues are wide, which takes the extended adapter and tern's
 * provider.
 */
bool is_wide(void);
void need_own_provider(void);
void need_wide(void);
struct ibv_device_attr device_limits(void);
void need_atomics(void);
/* The doorbell pages of this process are its writable device mappings. */
size_t find_doorbells(uint64_t **pages, size_t room);

/* These functions are the single steps of making a connection. */
struct rdma_cm_id *listen_on(struct end *end, struct in_addr addr, int backlog);
void resolve_route(struct end *end, in_port_t port);
/* Resolve the route, and then call make_qp(). */
void resolve(struct end *end, in_port_t port);
void make_qp(struct end *end);
struct rdma_cm_event *next_event(struct end *end, enum rdma_cm_event_type type);
void await_event(struct end *end, enum rdma_cm_event_type type);
/* Pass over all events up to the removal of the device. */
void expect_removal(struct end *end);
void take_request(struct end *end);
struct rdma_conn_param with_data(const void *data, unsigned char length);
bool is_readable(int fd, int timeout_ms);

/* Create one more RC QP with the PD and the CQ of @end. */
struct ibv_qp *unused_qp(const struct end *end);
void give_memory(struct end *end, size_t size);
/* Make end b listen, and make end a ready to connect. */
void rig_prepare(struct rig *rig);
void rig_connect(struct rig *rig, size_t size);
/* Destroy what the end has, apart from its event channel. */
void tear_down(struct end *end);
void rig_destroy(struct rig *rig);
/* Fail unless both ends' memory is as expected, guard pages included. */
void expect_memory(const struct rig *rig);

/* The test has allocated this ring for the provider, and so can change it. */
struct exposed_ring {
	void *bytes;
	size_t size;
};

/* Make a parent domain of @pd whose newest ring is described in @ring. */
struct ibv_pd *exposing_domain(struct ibv_pd *pd, struct exposed_ring *ring);

struct ibv_sge sge_at(const struct end *end, size_t offset, size_t length);
/* Returns a signalled request for @offset in the memory of @to. */
struct ibv_send_wr request(enum ibv_wr_opcode opcode, struct ibv_sge *sge,
			   const struct end *to, size_t offset);
void post(struct end *end, struct ibv_send_wr *wr);
void post_receive(struct end *end, struct ibv_sge sge, uint64_t wr_id);
struct ibv_wc expect_completion(struct end *end, enum ibv_wc_status status);
void expect_no_completion(struct end *end);
/* Wait for the next event of the completion channel, and acknowledge it. */
void expect_cq_event(struct end *end);
void expect_state(struct end *end, enum ibv_qp_state state);
int set_state(struct ibv_qp *qp, enum ibv_qp_state state);
int move_qp(struct ibv_qp *qp, struct ibv_qp_attr attr, enum ibv_qp_state state,
	    int mask);
/*
 * Returns the attributes that connect a QP of any connected type to @qpn. The
 * address comes from the connection of @end.
 */
struct ibv_qp_attr path_to(const struct end *end, uint32_t qpn);
void connect_by_hand(struct ibv_qp *qp, struct ibv_qp_attr attr);
/* Wait for the next asynchronous event, and acknowledge it. */
struct ibv_async_event expect_async(enum ibv_event_type type);
void expect_qp_event(const struct ibv_qp *qp, enum ibv_event_type type);
void expect_no_async(void);
/*
 * Send from end a to end b, which must have posted a receive at @offset.
 * Returns the completion of that receive.
 */
struct ibv_wc expect_send(struct rig *rig, size_t offset, size_t length);
/* Send one message from a to b. */
void expect_traffic(struct rig *rig);
/* Check that a new connection carries a message. */
void expect_service(void);

#endif
