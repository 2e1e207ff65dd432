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

/* What the driver remembers of a posted request, out of the adapter's reach. */
struct tern_wr {
	u64 wr_id;
	u32 length; /* of its buffers */
	u16 counter; /* of its first slot */
	u16 sequence; /* among requests */
	u16 signals_before; /* how many signalled requests preceded it */
	bool signalled;
	u8 slots;
	u8 opcode; /* enum ib_wc_opcode, for sends */
};

struct tern_wq {
	struct tern_queue queue;
	struct tern_wq_shape shape;

	/* The rest is for kernel QPs. */
	struct tern_qp *qp;
	spinlock_t lock; /* guards pi, head and signals; any context */
	struct tern_wr *wrs; /* by the position of their first slot */
	u16 pi, head, signals; /* slots, requests and signalled ones posted */
	/* Under the CQ's lock */
	u16 ci, tail, signals_seen; /* the same retired */
	struct list_head flush_link;
};

struct tern_qp {
	struct ib_qp ibqp;
	struct tern_dev *dev;
	void (*consumer_handler)(struct ib_event *event, void *context);
	const struct tern_qp_format *format;
	struct tern_wq sq, rq;
	u32 qpn;
	u32 cookie;
	enum tern_qp_type type;
	bool signal_all;
	bool user; /* the driver neither posts to it nor polls for it */
	bool stock; /* that provider cannot restart its queues */

	/* One for being in the table, and one for each tern_qp_get(). */
	refcount_t refs;
	struct completion unused;

	struct mutex state_lock; /* guards changes to the next five */
	enum ib_qp_state state;
	struct ib_qp_attr attr; /* what is in force */
	struct list_head groups; /* of multicast */
	bool handed_over; /* it has, or is just getting, an iWARP connection */
	bool stale_counters; /* a stock QP whose counters the adapter has forgotten */

	bool stopped;
	bool flushed_in_software; /* the adapter has refused; until a restart */
	bool destroying; /* it is being destroyed, and nothing of it is flushed */
	bool last_wqe_reached; /* it has had the last-WQE event */
	struct work_struct flush;

	struct tern_conn *conn; /* under tern_iwarp.lock */
	struct work_struct hang_up; /* the adapter has closed its TCP stream */
};

static inline struct tern_qp *to_tern_qp(struct ib_qp *ibqp)
{
	return container_of(ibqp, struct tern_qp, ibqp);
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
	return qp->dev->protocol->transition(from, to, qp->format->resettable);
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
