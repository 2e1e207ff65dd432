/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * One typed function for each command. All may sleep unless they say not.
 *
 * Memory that a command to destroy an object takes back may be freed only if
 * that command returns 0 or -ENODEV; see tern_release_object().
 */
#ifndef TERN_CMD_API_H
#define TERN_CMD_API_H

#include "queue.h"
#include "tern.h"

/* Pages of the BAR, by the role in which commands name them. */
struct tern_db_pages {
	u16 sq, rq, cq;
};

struct tern_qp_params {
	u32 qpn;
	u32 pd;
	enum tern_qp_type type;
	/* By enum tern_queue_type */
	const struct tern_queue *queues[2];
	u32 cqns[2];
	const struct tern_db_pages *db; /* NULL: the fixed doorbell space */
	const struct tern_qp_format *format;
	bool privileged;
	u32 srqn;
};

struct tern_cq_params {
	u8 eqn;
	const struct tern_cq_format *format;
	bool ignore_overrun;
	bool adaptive;
	const struct tern_queue *queue;
	const struct tern_db_pages *db;
};

struct tern_srq_params {
	u32 pd;
	u32 xrc_domain, cqn; /* both 0 without XRC */
	const struct tern_queue *queue;
	const struct tern_db_pages *db;
};

struct tern_roce_params {
	u32 mask; /* TERN_SET_*; the other fields are 0 */
	u32 qkey;
	u32 dest_qpn;
	u32 send_psn, recv_psn;
	struct tern_av av;
	struct tern_policy policy; /* all of it, whatever the mask */
};

struct tern_iwarp_params {
	bool standard;
	u8 congestion;
	u8 max_reads, max_peer_reads; /* as MPA has settled them */
	union {
		struct tern_connection connection; /* the adapter's own dialect */
		struct tern_cmd_stream stream;
	};
};

struct tern_mr_params {
	u32 key;
	u32 pd;
	enum tern_mr_type type;
	u32 access; /* TERN_ACCESS_* */
	u64 start, length;
	const struct tern_mtt *mtt;
};

/* A command whose body is one word. */
static inline struct tern_cmd *tern_cmd_word(struct tern_cmd *cmd, u32 word)
{
	memset(cmd, 0, sizeof(*cmd));
	cmd->word = cpu_to_le32(word);
	return cmd;
}

static inline u32 tern_mr_key_word(u32 key)
{
	return FIELD_PREP(TERN_MR_KEY_BYTE, key & TERN_KEY_BYTE) |
	       FIELD_GET(TERN_KEY_INDEX, key);
}

int tern_cmd_query_device(struct tern_dev *dev, struct tern_caps *caps);
void tern_cmd_heartbeat(struct tern_dev *dev);
int tern_cmd_configure(struct tern_dev *dev);
int tern_cmd_set_mtu(struct tern_dev *dev, u32 mtu);
int tern_cmd_get_stats(struct tern_dev *dev, u64 counters[TERN_STAT_COUNT]);
int tern_cmd_alloc_db(struct tern_dev *dev, struct tern_db_pages *pages);
void tern_cmd_free_db(struct tern_dev *dev, const struct tern_db_pages *pages);

int tern_cmd_create_eq(struct tern_dev *dev, u8 eqn,
		       const struct tern_ring *ring);
void tern_cmd_destroy_eq(struct tern_dev *dev, u8 eqn);
int tern_cmd_create_cq(struct tern_dev *dev, u32 cqn,
		       const struct tern_cq_params *cq);
int tern_cmd_destroy_cq(struct tern_dev *dev, u32 cqn);
int tern_cmd_moderate_cq(struct tern_dev *dev, u32 cqn, u16 count,
			 u16 period_us);
int tern_cmd_resize(struct tern_dev *dev, enum tern_cmd_code code, u32 number,
		    const struct tern_queue *queue);

int tern_cmd_create_srq(struct tern_dev *dev, u32 srqn,
			const struct tern_srq_params *srq);
int tern_cmd_destroy_srq(struct tern_dev *dev, u32 srqn);
int tern_cmd_arm_srq(struct tern_dev *dev, u32 srqn, u32 limit);
int tern_cmd_query_srq(struct tern_dev *dev, u32 srqn, u32 *limit);

int tern_cmd_create_qp(struct tern_dev *dev, const struct tern_qp_params *qp,
		       u32 *cookie);
int tern_cmd_destroy_qp(struct tern_dev *dev, u32 qpn);
int tern_cmd_modify_roce(struct tern_dev *dev, u32 qpn,
			 enum tern_roce_state state,
			 const struct tern_roce_params *params);
int tern_cmd_modify_iwarp(struct tern_dev *dev, u32 qpn,
			  enum tern_iwarp_state state);
int tern_cmd_set_iwarp_policy(struct tern_dev *dev,
			      const struct tern_cmd_iwarp_policy *policy);
int tern_cmd_connect(struct tern_dev *dev, u32 qpn,
		     const struct tern_iwarp_params *params);
int tern_cmd_find_peer(struct tern_dev *dev, const u8 *mac, u32 *peer);
int tern_cmd_query_qp(struct tern_dev *dev, u32 qpn,
		      enum tern_roce_state *state, bool *draining);
int tern_cmd_reflush(struct tern_dev *dev, u32 qpn, u16 sq_pi, u16 rq_pi);

int tern_cmd_describe_mr(struct tern_dev *dev, enum tern_cmd_code code,
			 const struct tern_mr_params *mr);
int tern_cmd_register_mr(struct tern_dev *dev, const struct tern_mr_params *mr);
int tern_cmd_reregister_mr(struct tern_dev *dev,
			   const struct tern_mr_params *mr);
int tern_cmd_alloc_window(struct tern_dev *dev, u32 key, u32 pd, bool type_2);
int tern_cmd_deregister_mr(struct tern_dev *dev, u32 key, bool may_be_bound);

int tern_cmd_set_gid(struct tern_dev *dev, u16 index, const union ib_gid *gid);
int tern_cmd_create_ah(struct tern_dev *dev, u32 number, u32 pd,
		       const struct tern_av *av, bool may_sleep);
int tern_cmd_destroy_ah(struct tern_dev *dev, u32 number, u32 pd);
int tern_cmd_set_membership(struct tern_dev *dev, u32 qpn,
			    const union ib_gid *gid, bool member);

#endif
