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
#define TERN_CAP0_IPV6 BIT_ULL(28)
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
#define TERN_MAX_CONGESTION 4

/* Page sizes of queues are given relative to this one. */
#define TERN_PAGE_SHIFT 12
#define TERN_KERNEL_WQ_PAGE_SHIFT 20
#define TERN_KERNEL_CQ_PAGE_SHIFT 25

#define TERN_EQ_TYPE_COMPLETION 1

/**
 * struct tern_cmd_eq - Creating or destroying a completion EQ.
 * @ring: the bus address of its ring
 * @vector: its MSI-X vector
 * @eqn: its number
 * @log_depth: log2 of its depth
 * @type: TERN_EQ_TYPE_COMPLETION
 * @record_low: the bus address of its doorbell record, low half
 * @record_high: the high half of that address
 * @reserved: zero
 */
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

/**
 * struct tern_cmd_create_cq - Creating a CQ.
 * @shape: its depth, page size and number
 * @addr_low: the bus address of its only page or of its table, low half
 * @addr_high: the high half of that address
 * @config: its number of pages, its EQ, and flags
 * @record: the bus address of its doorbell record
 * @offset: where the ring starts in its first page
 * @db_page: its doorbell page, with extended doorbells
 * @flags: the options of a wide CQ
 */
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
	__le16 flags;
#define TERN_CQ_IGNORE_OVERRUN BIT(0)
#define TERN_CQ_ADAPTIVE BIT(1) /* the adapter chooses the moderation */
};

static_assert(sizeof(struct tern_cmd_create_cq) == 32);

enum tern_qp_type {
	TERN_QP_RC = 0,
	TERN_QP_UD = 1,
	/* Only wide QPs have these types. */
	TERN_QP_UC = 2,
	TERN_QP_XRC_SEND = 3,
	TERN_QP_XRC_RECV = 4,
};

/**
 * struct tern_cmd_create_qp - Creating a QP.
 * @shape: each ring's depth, with the QPN in the first word and the PD in
 *	the second
 * @config: each ring's page size and CQ
 * @addr: the bus address of each ring's first page or table
 * @layout: each ring's offset and number of pages
 * @record: the bus address of each ring's doorbell record
 * @more_pages: the other pages of each ring that has no table
 * @rq_db_page: the receive queue's doorbell page, with extended doorbells
 * @sq_db_page: the same for the send queue
 * @type: an enum tern_qp_type
 * @log_stride: log2 of the stride of each ring of a wide QP, or 0 for no
 *	ring
 * @flags: the options of a wide QP
 * @srqn: the SRQ of a wide QP, or 0
 *
 * Arrays of two are indexed by enum tern_queue_type.
 */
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
	u8 log_stride[2];
	__le16 flags;
#define TERN_QP_PRIVILEGED BIT(0)
	__le32 srqn;
};

static_assert(sizeof(struct tern_cmd_create_qp) == 120);

/**
 * struct tern_ring_layout - A ring, as the commands of wide queues describe
 *	it.
 * @addr: the bus address of its only page or of its table
 * @record: the bus address of its doorbell record
 * @offset: where the ring starts in its first page
 * @pages: how many pages it has
 * @page_shift: log2 of their size
 * @in_table: whether @addr names a table
 * @log_depth: log2 of its depth
 * @log_stride: log2 of its stride
 * @reserved: zero
 */
struct tern_ring_layout {
	__le64 addr;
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

/**
 * struct tern_cmd_queue - Creating an SRQ, or resizing a CQ or an SRQ.
 * @number: the number of the queue
 * @pd: its protection domain
 * @ring: its ring
 * @xrc_domain: its XRC domain, or 0
 * @cqn: the CQ of an XRC SRQ, or 0
 * @db_page: its doorbell page, or 0 for the fixed doorbell space
 * @reserved: zero
 *
 * A resize has only @number and @ring.
 */
struct tern_cmd_queue {
	__le32 number;
	__le32 pd;
	struct tern_ring_layout ring;
	__le32 xrc_domain;
	__le32 cqn;
	__le16 db_page;
	__le16 reserved[3];
};

static_assert(sizeof(struct tern_cmd_queue) == 56);

/**
 * struct tern_cmd_threshold - Moderating a CQ, or arming an SRQ.
 * @number: the number of the queue
 * @count: the entries that a CQ's event waits for, or an SRQ's limit
 * @period_us: the longest that a CQ's event waits
 */
struct tern_cmd_threshold {
	__le32 number;
	__le32 count;
	__le32 period_us;
};

/**
 * struct tern_cmd_group - Joining or leaving a multicast group.
 * @qpn: the QP
 * @gid: the group
 */
struct tern_cmd_group {
	__le32 qpn;
	u8 gid[16];
};

/**
 * struct tern_cmd_iwarp_policy - The part of a QP's policy that has a
 *	meaning on TCP.
 * @qpn: the QP
 * @access: its remote TERN_ACCESS_* rights
 * @max_reads: the reads and atomics that it has in flight as the requester
 * @max_peer_reads: the same as the responder
 * @reserved: zero
 */
struct tern_cmd_iwarp_policy {
	__le32 qpn;
	u8 access;
	u8 max_reads;
	u8 max_peer_reads;
	u8 reserved;
};

/**
 * struct tern_av - An address vector, which describes the way to a peer.
 * @flow: the flow label, and whether the addresses are IPv6
 * @traffic_class: the traffic class of the IP header
 * @hop_limit: its hop limit
 * @sl: the service level
 * @reserved: zero
 * @udp_port: the source port
 * @sgid_index: the source address, as an index into the GID table
 * @dmac: the MAC address of the next hop
 * @padding: zero
 * @dgid: the peer's address
 */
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

/**
 * struct tern_cmd_modify_roce - Modifying a QP in RoCEv2 mode.
 * @target: the QP and its new state
 * @dest_qpn: the peer's QPN
 * @mask: which fields are valid
 * @qkey: the Q_Key
 * @recv_psn: the first PSN to expect
 * @send_psn: the first PSN to send
 * @av: the way to the peer
 * @policy: only in TERN_CMD_MODIFY_QP_POLICY
 */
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
	struct tern_policy policy;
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

/**
 * struct tern_connection - A TCP connection with the adapter's own revision
 *	of MPA.
 * @peer_cookie: the value by which the peer's adapter knows its QP
 * @remote_addr: the peer's address
 * @local_addr: this host's address
 * @local_port: this host's port
 * @remote_port: the peer's port
 * @send_seq: the next sequence number to send
 * @recv_seq: the next sequence number to expect
 */
struct tern_connection {
	__le32 peer_cookie;
#define TERN_COOKIE_IPV6 BIT(31)
#define TERN_COOKIE_FAST_IMMEDIATE BIT(30)
#define TERN_COOKIE_LOSS_PROBES BIT(29)
#define TERN_COOKIE_QPN GENMASK(19, 0)
	__be32 remote_addr;
	__be32 local_addr;
	__be16 local_port;
	__be16 remote_port;
	__le32 send_seq;
	__le32 recv_seq;
};

/**
 * struct tern_cmd_modify_iwarp - Modifying a QP in iWARP mode.
 * @target: the QP, its new state and its congestion control
 * @connection: its connection, if the new state is RTS
 * @reserved: has no known meaning
 * @flow: the flow information, with TERN_COOKIE_IPV6
 * @remote_ipv6: the peer's address, with TERN_COOKIE_IPV6
 * @local_ipv6: this host's address, likewise
 */
struct tern_cmd_modify_iwarp {
	__le32 target;
	struct tern_connection connection;
	__le32 reserved[2];
	__be32 flow;
	u8 remote_ipv6[16];
	u8 local_ipv6[16];
};

static_assert(sizeof(struct tern_cmd_modify_iwarp) == 72);

/* Find peer, result 0. The command's body is a MAC address. */
#define TERN_PEER_DIRECT BIT(0) /* the adapter's own revision reaches it */
#define TERN_PEER_STANDARD_FIRST BIT(1)

/* The active side says by one of these messages that it is ready to receive. */
enum tern_rtr {
	TERN_RTR_NONE,
	TERN_RTR_WRITE,
	TERN_RTR_READ,
	TERN_RTR_SEND,
};

#define TERN_MAX_UNREAD BIT(20)

/**
 * struct tern_cmd_stream - Taking over a TCP connection for standard iWARP.
 * @qpn: the QP that gets it
 * @flags: what MPA and TCP have negotiated
 * @bytes: the bus address of the unsent bytes, which the unread bytes
 *	follow
 * @av: the way to the peer
 * @local_addr: this host's address, with IPv4 mapped to IPv6
 * @local_port: this host's port
 * @remote_port: the peer's port
 * @send_seq: the sequence number of the first unsent byte
 * @recv_seq: the sequence number after the unread bytes
 * @send_window: the window that the peer has offered
 * @recv_window: the window that this host has offered
 * @timestamp: the last timestamp that was sent
 * @mss: the largest segment
 * @send_scale: the shift of the send window
 * @recv_scale: the shift of the receive window
 * @max_reads: the reads and atomics in flight as the requester
 * @max_peer_reads: the same as the responder
 * @unsent: how many bytes the adapter is to send first
 * @unread: how many bytes the host has received beyond the peer's MPA frame
 */
struct tern_cmd_stream {
	__le32 qpn;
	__le32 flags;
#define TERN_STREAM_PASSIVE BIT(0)
#define TERN_STREAM_CRC BIT(1)
#define TERN_STREAM_RTR GENMASK(3, 2)
#define TERN_STREAM_SACK BIT(4)
#define TERN_STREAM_TIMESTAMPS BIT(5)
#define TERN_STREAM_FINISHED BIT(6) /* the peer has sent its FIN */
	__le64 bytes;
	struct tern_av av;
	u8 local_addr[16];
	__be16 local_port;
	__be16 remote_port;
	__le32 send_seq;
	__le32 recv_seq;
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

/**
 * struct tern_cmd_reflush - Flushing what has been posted to a stopped QP.
 * @qpn: the QP
 * @sq_pi: the producer index of its send queue
 * @rq_pi: the producer index of its receive queue
 */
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

/**
 * struct tern_cmd_register_mr - Registering an MR, or allocating a window.
 * @key: the key, and flags; a deregistration has this word alone
 * @rights: the protection domain, the type and the TERN_ACCESS_* bits
 * @start: the address by which requests name the first byte
 * @length: the low half of the length
 * @layout: the page size, the levels of tables and the number of pages
 * @pages: the pages, or else the top table in the first entry
 * @table: the top table of a list with several levels
 * @length_high: the high half of the length, with such a list
 * @pages_high: the high bits of the number of pages, with such a list
 */
struct tern_cmd_register_mr {
	__le32 key;
#define TERN_MR_VALID BIT(31)
#define TERN_MR_LARGE BIT(28) /* levels 2 and 3 */
#define TERN_MR_KEY_BYTE GENMASK(27, 20)
#define TERN_MR_INDEX GENMASK(19, 0)
	__le32 rights;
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

/**
 * struct tern_cmd_set_gid - Setting or deleting an entry of the GID table.
 * @entry: its index, and flags
 * @gid: the GID
 */
struct tern_cmd_set_gid {
	__le32 entry;
#define TERN_GID_DELETE BIT(31)
#define TERN_GID_IPV6 BIT(16)
#define TERN_GID_INDEX GENMASK(15, 0)
	u8 gid[16];
};

static_assert(sizeof(struct tern_cmd_set_gid) == 20);

/**
 * struct tern_cmd_ah - Creating or destroying an address handle.
 * @pd: its protection domain
 * @number: its number
 * @av: the way to the peer, when it is created
 */
struct tern_cmd_ah {
	__le32 pd;
	__le32 number;
	struct tern_av av;
};

static_assert(sizeof(struct tern_cmd_ah) == 44);

#define TERN_CONFIGURE_PAGE_VALID BIT(31)
#define TERN_CONFIGURE_PAGE_SHIFT GENMASK(4, 0)

/**
 * struct tern_cmd_db - Allocating or freeing doorbell pages.
 * @wanted: TERN_DB_WANT_ALL
 * @rq_page: the page for RQs, when it is freed
 * @sq_page: the page for SQs, likewise
 * @reserved: zero
 * @cq_page: the page for CQs, likewise
 */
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

/**
 * struct tern_cmd_query - A query that is answered in host memory.
 * @reserved: zero
 * @index: the object that it is about, if there are several
 * @buffer: the bus address of the answer
 * @length: the size of that buffer
 * @padding: zero
 */
struct tern_cmd_query {
	__le32 reserved;
	__le32 index;
	__le64 buffer;
	__le32 length;
	__le32 padding;
};

static_assert(sizeof(struct tern_cmd_query) == 24);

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

/* The answer to every query starts with a header of 16 bytes. */
#define TERN_STATS_SIGNATURE 0x5566
#define TERN_STATS_BUFFER_SIZE 256

/**
 * struct tern_stats - The statistics, as the adapter writes them.
 * @signature: TERN_STATS_SIGNATURE
 * @reserved: has no known meaning
 * @counters: the values, by enum tern_stat
 */
struct tern_stats {
	__le16 signature;
	u8 reserved[14];
	__le64 counters[TERN_STAT_COUNT];
};

static_assert(sizeof(struct tern_stats) == 104);

#define TERN_MAX_RETRANSMISSIONS 255

/* Announce driver. The other bits hold the version of the vendor's driver. */
#define TERN_ANNOUNCE_COMPAT_MODE BIT(24)

enum tern_attribute {
	TERN_ATTRIBUTE_DELAYED_ACKS = BIT(0),
	TERN_ATTRIBUTE_LEGACY_MODE = BIT(2),
	TERN_ATTRIBUTE_LOSS_PROBES = BIT(4),
	TERN_ATTRIBUTE_PROFILE = BIT(5),
};

#define TERN_MAX_PROFILES 1024

/**
 * struct tern_cmd_attributes - Setting attributes of the whole adapter.
 * @mask: the enum tern_attribute bits to set
 * @delayed_acks: how many acknowledgements may be delayed
 * @on: whether the other attributes in @mask are turned on or off
 * @profile: the number of a congestion profile
 */
struct tern_cmd_attributes {
	__le32 mask;
	u8 delayed_acks;
	u8 on;
	__le16 profile;
};

/**
 * struct tern_attributes - The answer to a query of the attributes.
 * @supported: the enum tern_attribute bits that the adapter has
 * @on: those that are turned on
 * @delayed_acks: how many acknowledgements may be delayed
 * @reserved: has no known meaning
 * @profile: the congestion profile
 */
struct tern_attributes {
	__le32 supported;
	__le32 on;
	u8 delayed_acks;
	u8 reserved;
	__le16 profile;
};

/**
 * struct tern_cmd - A command, which always takes four slots of the ring.
 * @header: its code, its cookie and the next producer index
 * @bytes: its body as bytes
 * @word: a body of one word: a QPN, a CQN, a key, an MTU or a page size
 * @eq: creating or destroying an EQ
 * @create_cq: creating a CQ
 * @create_qp: creating a QP
 * @modify_roce: modifying a RoCEv2 QP
 * @modify_iwarp: modifying an iWARP QP
 * @stream: taking over a TCP connection
 * @iwarp_policy: setting an iWARP QP's policy
 * @reflush: flushing a stopped QP
 * @register_mr: registering an MR or allocating a window
 * @set_gid: setting a GID
 * @ah: creating or destroying an AH
 * @db: allocating or freeing doorbell pages
 * @query: reading the statistics, the attributes or the profiles
 * @attributes: setting attributes
 * @queue: creating an SRQ, or resizing a queue
 * @threshold: moderating a CQ or arming an SRQ
 * @group: joining or leaving a multicast group
 */
struct tern_cmd {
	__le64 header;
	union {
		u8 bytes[120];
		__le32 word;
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
		struct tern_cmd_query query;
		struct tern_cmd_attributes attributes;
		struct tern_cmd_queue queue;
		struct tern_cmd_threshold threshold;
		struct tern_cmd_group group;
	};
};

static_assert(sizeof(struct tern_cmd) / TERN_SLOT_SIZE == TERN_CMD_SLOTS);

#endif
