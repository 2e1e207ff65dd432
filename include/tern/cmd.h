/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The adapter's commands. Structures describe what follows the header. */
#ifndef TERN_CMD_H
#define TERN_CMD_H

#include <tern/ext.h>
#include <tern/wide.h>

#define TERN_CMD_SLOTS 4

#define TERN_CMD_EXTRA_SLOTS GENMASK_ULL(54, 52)
#define TERN_CMD_COOKIE GENMASK_ULL(47, 32)
#define TERN_CMD_CODE GENMASK_ULL(25, 16)
#define TERN_CMD_NEXT_PI GENMASK_ULL(15, 0)

/* Of the base adapter's statuses only 0 is known. These are the extended's. */
enum tern_cmd_status {
	TERN_CMD_OK,
	TERN_CMD_UNKNOWN,
	TERN_CMD_INVALID,
	TERN_CMD_NO_ROOM,
	TERN_CMD_BUSY,
};

/* Query device, result 0. Sizes are logarithms. */
#define TERN_CAP0_GIDS GENMASK_ULL(51, 48)
#define TERN_CAP0_CQ_DEPTH GENMASK_ULL(47, 40)
#define TERN_CAP0_ATOMICS BIT_ULL(31)
#define TERN_CAP0_MULTI_LEVEL_MTT BIT_ULL(29)
#define TERN_CAP0_EXTENDED_DB BIT_ULL(27)
#define TERN_CAP0_RQ_DEPTH GENMASK_ULL(23, 16)
#define TERN_CAP0_AHS GENMASK_ULL(15, 8)
#define TERN_CAP0_MR_SIZE GENMASK_ULL(7, 0)

/* Query device, result 1. */
#define TERN_CAP1_DMA_KEY GENMASK_ULL(63, 32)
#define TERN_CAP1_CONGESTION GENMASK_ULL(31, 28)
#define TERN_CAP1_BLOCKS GENMASK_ULL(27, 16)

#define TERN_QPS_PER_BLOCK 1024
#define TERN_CQS_PER_BLOCK 2048
#define TERN_MRS_PER_BLOCK 2048
#define TERN_MAX_BLOCKS 512
#define TERN_MAX_PDS 131072
#define TERN_CONGESTION_CUBIC 1

/* Page sizes of queues are given relative to this one. */
#define TERN_PAGE_SHIFT 12
#define TERN_KERNEL_WQ_PAGE_SHIFT 20
#define TERN_KERNEL_CQ_PAGE_SHIFT 25

#define TERN_EQ_TYPE_COMPLETION 1

struct tern_cmd_eq {
	__le64 ring;
	u8 vector;
	u8 eqn;
	u8 log_depth;
	u8 type;
	__le32 record_low;
	__le32 record_high;
	__le32 reserved;
};

static_assert(sizeof(struct tern_cmd_eq) == 24);

struct tern_cmd_create_cq {
	__le32 shape;
#define TERN_CQ_LOG_DEPTH GENMASK(31, 24)
#define TERN_CQ_PAGE_SIZE GENMASK(23, 20)
#define TERN_CQ_CQN GENMASK(19, 0)
	__le32 addr_low;
	__le32 addr_high;
	__le32 config;
#define TERN_CQ_PAGES GENMASK(31, 16)
#define TERN_CQ_IN_TABLE BIT(15)
#define TERN_CQ_EXTENDED_DB BIT(11)
#define TERN_CQ_EQN GENMASK(9, 0)
	__le64 record;
	__le32 offset;
	__le16 db_page;
	__le16 flags; /* wide CQs */
#define TERN_CQ_IGNORE_OVERRUN BIT(0)
#define TERN_CQ_ADAPTIVE BIT(1) /* the adapter chooses the moderation */
};

static_assert(sizeof(struct tern_cmd_create_cq) == 32);

enum tern_qp_type {
	TERN_QP_RC = 0,
	TERN_QP_UD = 1,
	/* For wide QPs alone */
	TERN_QP_UC = 2,
	TERN_QP_XRC_SEND = 3,
	TERN_QP_XRC_RECV = 4,
};

/* Arrays of two are indexed by enum tern_queue_type. */
struct tern_cmd_create_qp {
	__le32 shape[2];
#define TERN_QP_LOG_DEPTH GENMASK(31, 20)
#define TERN_QP_NUMBER GENMASK(19, 0) /* the QPN, then the PD */
	__le32 config[2];
#define TERN_QP_PAGE_SIZE GENMASK(31, 28)
#define TERN_QP_EXTENDED_DB BIT(25) /* in the SQ's word only */
#define TERN_QP_CQN GENMASK(23, 0)
	__le64 addr[2];
	__le32 layout[2];
#define TERN_QP_OFFSET GENMASK(31, 12) /* in place: a number of bytes */
#define TERN_QP_PAGES GENMASK(11, 1)
#define TERN_QP_IN_TABLE BIT(0)
	__le64 record[2];
	__le64 more_pages[2][TERN_INLINE_PAGES - 1];
	__le16 rq_db_page;
	__le16 sq_db_page;
	__le32 type;
#define TERN_QP_TYPE GENMASK(3, 0)
	/* TERN_CMD_CREATE_WIDE_QP only */
	u8 log_stride[2]; /* 0 if there is no such ring */
	__le16 flags;
#define TERN_QP_PRIVILEGED BIT(0)
	__le32 srqn; /* or 0 */
};

static_assert(sizeof(struct tern_cmd_create_qp) == 120);

/* A ring, as the commands of wide queues give it. */
struct tern_ring_layout {
	__le64 addr; /* of the only page, or of a table */
	__le64 record;
	__le32 offset;
	__le32 pages;
	u8 page_shift;
	u8 in_table;
	u8 log_depth;
	u8 log_stride;
	__le32 reserved;
};

static_assert(sizeof(struct tern_ring_layout) == 32);

/* Resizing has only the number and the ring. */
struct tern_cmd_queue {
	__le32 number;
	__le32 pd;
	struct tern_ring_layout ring;
	__le32 xrc_domain; /* with its CQ; or both 0 */
	__le32 cqn;
	__le16 db_page; /* 0: the fixed doorbell space */
	__le16 reserved[3];
};

static_assert(sizeof(struct tern_cmd_queue) == 56);

/* Moderating a CQ, and arming an SRQ, which has no period. */
struct tern_cmd_threshold {
	__le32 number;
	__le32 count;
	__le32 period_us;
};

struct tern_cmd_group {
	__le32 qpn;
	u8 gid[16];
};

/* The fields of struct tern_policy that have a meaning on TCP. */
struct tern_cmd_iwarp_policy {
	__le32 qpn;
	u8 access;
	u8 max_reads;
	u8 max_peer_reads;
	u8 reserved;
};

struct tern_av {
	__le32 flow;
#define TERN_AV_IPV6 BIT(20)
#define TERN_AV_FLOW_LABEL GENMASK(19, 0)
	u8 traffic_class;
	u8 hop_limit;
	u8 sl;
	u8 reserved;
	__le16 udp_port;
	__le16 sgid_index;
	u8 dmac[6];
	u8 padding[2];
	u8 dgid[16];
};

static_assert(sizeof(struct tern_av) == 36);

#define TERN_MODIFY_STATE GENMASK(31, 24)
#define TERN_MODIFY_CONGESTION GENMASK(23, 20)
#define TERN_MODIFY_QPN GENMASK(19, 0)
#define TERN_PSN_MASK GENMASK(23, 0)

enum tern_roce_state {
	TERN_ROCE_RESET = 0,
	TERN_ROCE_INIT = 1,
	TERN_ROCE_RTR = 2,
	TERN_ROCE_RTS = 3,
	TERN_ROCE_SQD = 4,
	TERN_ROCE_SQE = 5,
	TERN_ROCE_ERROR = 6,
};

struct tern_cmd_modify_roce {
	__le32 target;
	__le32 dest_qpn;
	__le32 mask;
#define TERN_SET_STATE BIT(0)
#define TERN_SET_QKEY BIT(1)
#define TERN_SET_AV BIT(2)
#define TERN_SET_SEND_PSN BIT(3)
#define TERN_SET_RECV_PSN BIT(4)
#define TERN_SET_DEST_QPN BIT(5)
#define TERN_SET_REPORT_DRAINED BIT(16) /* wide QPs */
	__le32 qkey;
	__le32 recv_psn;
	__le32 send_psn;
	struct tern_av av;
	struct tern_policy policy; /* TERN_CMD_MODIFY_QP_POLICY only */
};

static_assert(sizeof(struct tern_cmd_modify_roce) == 68);

enum tern_iwarp_state {
	TERN_IWARP_IDLE = 0,
	TERN_IWARP_RTR = 1,
	TERN_IWARP_RTS = 2,
	TERN_IWARP_CLOSING = 3,
	TERN_IWARP_TERMINATE = 4,
	TERN_IWARP_ERROR = 5,
};

/* The TCP connection that the host hands to the adapter. */
struct tern_connection {
	__le32 peer_cookie;
	__be32 remote_addr;
	__be32 local_addr;
	__be16 local_port;
	__be16 remote_port;
	__le32 send_seq;
	__le32 recv_seq;
};

struct tern_cmd_modify_iwarp {
	__le32 target;
	struct tern_connection connection;
};

static_assert(sizeof(struct tern_cmd_modify_iwarp) == 28);

/* Find peer, result 0. The command's body is a MAC address. */
#define TERN_PEER_DIRECT BIT(0) /* the adapter's own revision reaches it */
#define TERN_PEER_STANDARD_FIRST BIT(1)

/* The message by which the active side says that it is ready to receive */
enum tern_rtr {
	TERN_RTR_NONE,
	TERN_RTR_WRITE,
	TERN_RTR_READ,
	TERN_RTR_SEND,
};

#define TERN_MAX_UNREAD BIT(20)

/* A TCP connection that is to carry standard iWARP. */
struct tern_cmd_stream {
	__le32 qpn;
	__le32 flags;
#define TERN_STREAM_PASSIVE BIT(0)
#define TERN_STREAM_CRC BIT(1)
#define TERN_STREAM_RTR GENMASK(3, 2)
#define TERN_STREAM_SACK BIT(4)
#define TERN_STREAM_TIMESTAMPS BIT(5)
#define TERN_STREAM_FINISHED BIT(6) /* the peer has sent its FIN */
	__le64 bytes; /* the unsent ones, and then the unread ones */
	struct tern_av av;
	u8 local_addr[16];
	__be16 local_port;
	__be16 remote_port;
	__le32 send_seq; /* of the first unsent byte */
	__le32 recv_seq; /* after the unread bytes */
	__le32 send_window;
	__le32 recv_window;
	__le32 timestamp;
	__le16 mss;
	u8 send_scale;
	u8 recv_scale;
	u8 max_reads;
	u8 max_peer_reads;
	__le16 unsent;
	__le32 unread;
};

static_assert(sizeof(struct tern_cmd_stream) == 104);

/* Query QP, result 0. */
#define TERN_QUERY_DRAINING BIT_ULL(56)
#define TERN_QUERY_STATE GENMASK_ULL(55, 48)
#define TERN_QUERY_RECV_PSN GENMASK_ULL(47, 24)
#define TERN_QUERY_SEND_PSN GENMASK_ULL(23, 0)

struct tern_cmd_reflush {
	__le32 qpn;
	__le32 sq_pi;
	__le32 rq_pi;
};

static_assert(sizeof(struct tern_cmd_reflush) == 12);

enum tern_mr_type {
	TERN_MR_NORMAL = 0,
	TERN_MR_FAST = 1,
	TERN_MR_DMA = 2,
	TERN_MR_WINDOW = 3, /* TERN_CMD_ALLOC_WINDOW only */
};

#define TERN_MR_MAX_PAGE_SHIFT 30
#define TERN_MR_MAX_LEVEL 3

struct tern_cmd_register_mr {
	__le32 key; /* deregistration has this word alone */
#define TERN_MR_VALID BIT(31)
#define TERN_MR_LARGE BIT(28) /* levels 2 and 3 */
#define TERN_MR_KEY_BYTE GENMASK(27, 20)
#define TERN_MR_INDEX GENMASK(19, 0)
	__le32 rights; /* with the access bits */
#define TERN_MR_PD GENMASK(31, 12)
#define TERN_MR_WINDOW_2 BIT(11)
#define TERN_MR_TYPE GENMASK(7, 6)
	__le64 start;
	__le32 length;
	__le32 layout;
#define TERN_MR_PAGE_SHIFT GENMASK(31, 27)
#define TERN_MR_TABLE_PAGE_SIZE GENMASK(26, 24)
#define TERN_MR_LEVEL GENMASK(21, 20)
#define TERN_MR_PAGES GENMASK(19, 0)
#define TERN_MR_PAGES_BITS 20
	union {
		__le64 pages[TERN_INLINE_PAGES];
		struct {
			__le64 table;
			__le32 length_high;
			__le32 pages_high;
		};
	};
};

static_assert(sizeof(struct tern_cmd_register_mr) == 56);

struct tern_cmd_set_gid {
	__le32 entry;
#define TERN_GID_DELETE BIT(31)
#define TERN_GID_IPV6 BIT(16)
#define TERN_GID_INDEX GENMASK(15, 0)
	u8 gid[16];
};

static_assert(sizeof(struct tern_cmd_set_gid) == 20);

struct tern_cmd_ah {
	__le32 pd;
	__le32 number;
	struct tern_av av; /* creation only */
};

static_assert(sizeof(struct tern_cmd_ah) == 44);

#define TERN_CONFIGURE_PAGE_VALID BIT(31)
#define TERN_CONFIGURE_PAGE_SHIFT GENMASK(4, 0)

struct tern_cmd_db {
	__le32 wanted;
#define TERN_DB_WANT_ALL GENMASK(2, 0)
	__le16 rq_page;
	__le16 sq_page;
	__le16 reserved;
	__le16 cq_page;
};

static_assert(sizeof(struct tern_cmd_db) == 12);

/*
 * Allocate doorbells, result 0. Commands name the pages in these roles, but
 * processes ring RQs through the CQ page and CQs through the RQ page.
 */
#define TERN_DB_RQ_PAGE GENMASK_ULL(63, 48)
#define TERN_DB_CQ_PAGE GENMASK_ULL(47, 32)
#define TERN_DB_SQ_PAGE GENMASK_ULL(15, 0)

struct tern_cmd_get_stats {
	__le64 reserved;
	__le64 buffer;
	__le32 length;
	__le32 padding;
};

static_assert(sizeof(struct tern_cmd_get_stats) == 24);

enum tern_stat {
	TERN_STAT_TX_REQUESTS,
	TERN_STAT_TX_PACKETS,
	TERN_STAT_TX_BYTES,
	TERN_STAT_TX_DROP_DISABLED,
	TERN_STAT_TX_DROP_BIT_RATE,
	TERN_STAT_TX_DROP_PACKET_RATE,
	TERN_STAT_RX_PACKETS,
	TERN_STAT_RX_BYTES,
	TERN_STAT_RX_DROP_DISABLED,
	TERN_STAT_RX_DROP_BIT_RATE,
	TERN_STAT_RX_DROP_PACKET_RATE,
	TERN_STAT_COUNT
};

#define TERN_STATS_SIGNATURE 0x5566
#define TERN_STATS_BUFFER_SIZE 256

struct tern_stats {
	__le16 signature;
	u8 reserved[14];
	__le64 counters[TERN_STAT_COUNT];
};

static_assert(sizeof(struct tern_stats) == 104);

struct tern_cmd {
	__le64 header;
	union {
		u8 bytes[120];
		__le32 word; /* a QPN, CQN, MR key word, MTU or page size */
		struct tern_cmd_eq eq;
		struct tern_cmd_create_cq create_cq;
		struct tern_cmd_create_qp create_qp;
		struct tern_cmd_modify_roce modify_roce;
		struct tern_cmd_modify_iwarp modify_iwarp;
		struct tern_cmd_stream stream;
		struct tern_cmd_iwarp_policy iwarp_policy;
		struct tern_cmd_reflush reflush;
		struct tern_cmd_register_mr register_mr;
		struct tern_cmd_set_gid set_gid;
		struct tern_cmd_ah ah;
		struct tern_cmd_db db;
		struct tern_cmd_get_stats get_stats;
		struct tern_cmd_queue queue;
		struct tern_cmd_threshold threshold;
		struct tern_cmd_group group;
	};
};

static_assert(sizeof(struct tern_cmd) / TERN_SLOT_SIZE == TERN_CMD_SLOTS);

#endif
