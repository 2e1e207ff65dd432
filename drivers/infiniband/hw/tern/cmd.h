/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * One typed function for each command. Each may sleep unless it says otherwise.
 * The errors are those of tern_cmdq_run().
 *
 * The memory of an object may be freed only if the command that destroys the
 * object returns 0 or -ENODEV; see tern_release_object().
 */
#ifndef TERN_CMD_API_H
#define TERN_CMD_API_H

#include "queue.h"
#include "tern.h"

/**
 * struct tern_db_pages - The doorbell pages of one user context.
 * @sq: the page of the BAR that commands name for SQs
 * @rq: the page that they name for RQs and SRQs
 * @cq: the page that they name for CQs
 */
struct tern_db_pages {
	u16 sq, rq, cq;
};

/**
 * struct tern_qp_params - What the adapter needs to create a QP.
 * @qpn: the QP's number
 * @pd: the number of its protection domain or XRC domain
 * @type: its transport
 * @queues: its rings, by enum tern_queue_type
 * @cqns: the CQs of those rings
 * @db: its doorbell pages, or NULL for the fixed doorbell space
 * @format: its format
 * @privileged: it belongs to the kernel, and so may name bus addresses
 * @srqn: its SRQ, or 0
 */
struct tern_qp_params {
	u32 qpn;
	u32 pd;
	enum tern_qp_type type;
	const struct tern_queue *queues[2];
	u32 cqns[2];
	const struct tern_db_pages *db;
	const struct tern_qp_format *format;
	bool privileged;
	u32 srqn;
};

/**
 * struct tern_cq_params - What the adapter needs to create a CQ.
 * @eqn: the EQ for its completion events
 * @format: its format
 * @ignore_overrun: an overrun is not to fail the CQ
 * @adaptive: the adapter is to choose the moderation
 * @queue: its ring
 * @db: its doorbell pages, or NULL for the fixed doorbell space
 */
struct tern_cq_params {
	u8 eqn;
	const struct tern_cq_format *format;
	bool ignore_overrun;
	bool adaptive;
	const struct tern_queue *queue;
	const struct tern_db_pages *db;
};

/**
 * struct tern_srq_params - What the adapter needs to create an SRQ.
 * @pd: the number of its protection domain
 * @xrc_domain: the number of its XRC domain, or 0
 * @cqn: the CQ of an XRC SRQ, or 0
 * @queue: its ring
 * @db: its doorbell pages, or NULL for the fixed doorbell space
 */
struct tern_srq_params {
	u32 pd;
	u32 xrc_domain, cqn;
	const struct tern_queue *queue;
	const struct tern_db_pages *db;
};

/**
 * struct tern_roce_params - The attributes that go with a RoCEv2
 *	transition.
 * @mask: the TERN_SET_* bits of the fields that are valid; the others are 0
 * @qkey: the Q_Key
 * @dest_qpn: the peer's QPN
 * @send_psn: the first PSN to send
 * @recv_psn: the first PSN to expect
 * @av: the way to the peer
 * @policy: the whole policy, whatever @mask says
 */
struct tern_roce_params {
	u32 mask;
	u32 qkey;
	u32 dest_qpn;
	u32 send_psn, recv_psn;
	struct tern_av av;
	struct tern_policy policy;
};

/**
 * struct tern_iwarp_params - The connection that an iWARP QP is given.
 * @standard: it speaks standard iWARP, and not the adapter's own revision
 * @congestion: the congestion control that both ends have agreed on
 * @max_reads: the initiator depth that MPA has settled
 * @max_peer_reads: the responder resources that MPA has settled
 * @connection: the TCP connection, for the adapter's own revision
 * @stream: the TCP connection, for standard iWARP
 */
struct tern_iwarp_params {
	bool standard;
	u8 congestion;
	u8 max_reads, max_peer_reads;
	union {
		struct tern_connection connection;
		struct tern_cmd_stream stream;
	};
};

/**
 * struct tern_mr_params - What the adapter needs to register an MR.
 * @key: the MR's key
 * @pd: the number of its protection domain
 * @type: its type
 * @access: its TERN_ACCESS_* rights
 * @start: the address by which requests name its first byte
 * @length: its length in bytes
 * @mtt: its pages
 */
struct tern_mr_params {
	u32 key;
	u32 pd;
	enum tern_mr_type type;
	u32 access;
	u64 start, length;
	const struct tern_mtt *mtt;
};

/* Start a command from zeroes, with @word at the start of its body. */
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
int tern_cmd_configure(struct tern_dev *dev);
int tern_cmd_set_attribute(struct tern_dev *dev, enum tern_attribute attribute,
			   bool on);
int tern_cmd_set_retransmissions(struct tern_dev *dev, u8 limit);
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
