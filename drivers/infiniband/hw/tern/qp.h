/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Queue pairs. */
#ifndef TERN_QP_H
#define TERN_QP_H

#include "queue.h"
#include "tern.h"

/* These attributes say what a peer may do, and how many reads may be in flight. */
#define TERN_ACCESS_ATTRS \
	(IB_QP_ACCESS_FLAGS | IB_QP_MAX_QP_RD_ATOMIC | IB_QP_MAX_DEST_RD_ATOMIC)
/* The base adapter ignores all of these. */
#define TERN_POLICY_ATTRS                                     \
	(TERN_ACCESS_ATTRS | IB_QP_PATH_MTU | IB_QP_TIMEOUT | \
	 IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MIN_RNR_TIMER)

/**
 * struct tern_wr - A posted request, in memory that the adapter cannot
 *	write.
 * @wr_id: the consumer's name for it
 * @length: the length of its buffers
 * @counter: the counter of its first entry in the ring
 * @sequence: its position among the queue's requests
 * @signals_before: how many signalled requests preceded it
 * @signalled: it must get a completion of its own
 * @slots: how many entries of the ring it takes
 * @opcode: the enum ib_wc_opcode of a send request's completion
 */
struct tern_wr {
	u64 wr_id;
	u32 length;
	u16 counter;
	u16 sequence;
	u16 signals_before;
	bool signalled;
	u8 slots;
	u8 opcode;
};

/**
 * struct tern_wq - The send queue or the receive queue of a QP.
 * @queue: its ring
 * @shape: what it holds
 * @qp: its QP
 * @lock: is taken in any context
 * @wrs: the outstanding requests, by the position of their first entry
 * @pi: counts the ring entries that have been posted
 * @head: counts the requests that have been posted
 * @signals: counts the signalled ones among those
 * @ci: counts the ring entries that have been retired; under the CQ's lock
 * @tail: counts the requests that have been retired; likewise
 * @signals_seen: counts the signalled ones among those; likewise
 * @flush_link: is in the CQ's list of queues that software flushes;
 *	likewise
 *
 * Only kernel QPs use the members from @qp on.
 */
struct tern_wq {
	struct tern_queue queue;
	struct tern_wq_shape shape;

	struct tern_qp *qp;
	spinlock_t lock; /* Guards @pi, @head and @signals. */
	struct tern_wr *wrs;
	u16 pi, head, signals;
	u16 ci, tail, signals_seen;
	struct list_head flush_link;
};

/**
 * struct tern_qp - A queue pair.
 * @ibqp: ib_core's part
 * @dev: the adapter
 * @protocol: its adapter's protocol, or the software that stands in for that
 * @consumer_handler: the event handler that it was created with
 * @format: its format
 * @sq: its send queue
 * @rq: its receive queue
 * @qpn: its number
 * @cookie: the value by which an iWARP peer's adapter knows it
 * @type: its transport
 * @signal_all: every send request gets a completion
 * @user: the driver neither posts to it nor polls for it
 * @stock: it belongs to the stock provider, which cannot restart its queues
 * @refs: one for being in the table, and one for each tern_qp_get()
 * @unused: is completed when the last reference is dropped
 * @state_lock: is held across the commands that change the QP
 * @state: its state
 * @attr: the attributes that are in force
 * @groups: its multicast groups
 * @handed_over: it has a connection of a connection manager, or is getting
 *	one
 * @stale_counters: the adapter has reset counters that its provider still
 *	uses
 * @stopped: the adapter carries out none of its requests any more
 * @flushed_in_software: the adapter has refused to flush it; until it
 *	restarts
 * @destroying: it is being destroyed, so nothing of it is flushed
 * @last_wqe_reached: it has had the last-WQE event
 * @flush: flushes it; see flush.c
 * @conn: its iWARP connection, which the connection manager guards
 * @hang_up: ends that connection when the adapter has closed the TCP stream
 */
struct tern_qp {
	struct ib_qp ibqp;
	struct tern_dev *dev;
	const struct tern_protocol_ops *protocol;
	void (*consumer_handler)(struct ib_event *event, void *context);
	const struct tern_qp_format *format;
	struct tern_wq sq, rq;
	u32 qpn;
	u32 cookie;
	enum tern_qp_type type;
	bool signal_all;
	bool user;
	bool stock;

	refcount_t refs;
	struct completion unused;

	struct mutex state_lock; /* Guards changes to the next five members. */
	enum ib_qp_state state;
	struct ib_qp_attr attr;
	struct list_head groups;
	bool handed_over;
	bool stale_counters;

	bool stopped;
	bool flushed_in_software;
	bool destroying;
	bool last_wqe_reached;
	struct work_struct flush;

	struct tern_conn *conn;
	struct work_struct hang_up;
};

static inline struct tern_qp *to_tern_qp(struct ib_qp *ibqp)
{
	return container_of(ibqp, struct tern_qp, ibqp);
}

/* The adapter knows nothing of an emulated QP. */
static inline bool tern_qp_is_emulated(const struct tern_qp *qp)
{
	return qp->protocol->create_emulated;
}

static inline u32 tern_max_qp_wr(const struct tern_dev *dev)
{
	return min_t(u32, dev->caps.max_rq_depth, TERN_MAX_SEND_WR);
}

static inline int tern_all_rights(const struct tern_dev *dev)
{
	return IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE |
	       (dev->caps.atomics ? IB_ACCESS_REMOTE_ATOMIC : 0);
}

/* qp_events.c */
struct tern_qp *tern_qp_get(struct tern_dev *dev, u32 qpn);
void tern_qp_put(struct tern_qp *qp);
void tern_qp_mark_stopped(struct tern_qp *qp);
bool tern_qp_event(struct tern_dev *dev, u32 qpn, enum tern_event type);

/* qp_state.c */
int tern_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		   struct ib_udata *udata);
int tern_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		  struct ib_qp_init_attr *init_attr);
int tern_qp_move(struct tern_qp *qp, enum ib_qp_state from, enum ib_qp_state to,
		 const struct ib_qp_attr *attr, int mask);
void tern_qp_enter(struct tern_qp *qp, struct tern_transition transition,
		   enum ib_qp_state state);
void tern_qp_stop(struct tern_qp *qp, enum ib_qp_state state);
int tern_qp_destroy_hw(struct tern_qp *qp);

static inline struct tern_transition
tern_qp_transition(const struct tern_qp *qp, enum ib_qp_state from,
		   enum ib_qp_state to)
{
	return qp->protocol->transition(from, to, qp->format->resettable);
}

/* qp_attr.c */
int tern_check_attr(const struct tern_qp *qp, const struct ib_qp_attr *attr,
		    int mask);
void tern_qp_reset_attr(struct tern_qp *qp);
void tern_qp_merge_attr(const struct tern_qp *qp, struct ib_qp_attr *to,
			const struct ib_qp_attr *from, int mask);

/* post.c */
int tern_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		   const struct ib_send_wr **bad_wr);
int tern_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		   const struct ib_recv_wr **bad_wr);
void tern_qp_restart(struct tern_qp *qp);

/* flush.c */
void tern_flush_all(struct tern_dev *dev);
void tern_qp_flush(struct work_struct *work);

static inline bool tern_software_flushes(const struct tern_qp *qp)
{
	return READ_ONCE(qp->dev->failed) || READ_ONCE(qp->flushed_in_software);
}

/* A post calls this under its queue's lock. */
static inline void tern_flush_if_needed(struct tern_qp *qp)
{
	if (unlikely(tern_software_flushes(qp) ||
		     (!qp->format->flushes_itself && READ_ONCE(qp->stopped))))
		queue_work(qp->dev->wq, &qp->flush);
}

#endif
