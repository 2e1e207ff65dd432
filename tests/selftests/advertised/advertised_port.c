// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * These cases test the port's advertised tables, its MTU, and multicast groups.
 */
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "advertised.h"

#define GRH 40
#define QKEY 0x1234
#define MULTICAST_QPN 0xffffff
#define LENGTH 100

/*
 * End a writes to its own memory through two new QPs, over a path that the
 * caller has changed.
 */
static void write_over(struct ibv_qp_attr path)
{
	const size_t half = a->size / 2;
	struct ibv_sge sge = sge_at(a, 0, half);
	struct ibv_send_wr wr = request(IBV_WR_RDMA_WRITE, &sge, a, half);
	struct ibv_qp *target = small_qp(a, IBV_QPT_RC);

	a->qp = small_qp(a, IBV_QPT_RC);
	path.dest_qp_num = a->qp->qp_num;
	connect_by_hand(target, path);
	path.dest_qp_num = target->qp_num;
	connect_by_hand(a->qp, path);
	a->memory[0] = ++a->expected[0];
	post(a, &wr);
	expect_completion(a, IBV_WC_SUCCESS);
	memcpy(a->expected + half, a->memory, half);
	expect_memory(&rig);
}

void pkeys(const void *data)
{
	int count = advertised_port().pkey_tbl_len;
	struct ibv_qp_attr path;
	__be16 key;

	EXPECT_EQ(device_limits().max_pkeys, count);
	EXPECT(ibv_query_pkey(device_context(), 1, count, &key));
	if (!count)
		return;
	rig_connect(&rig, PAGE);
	path = path_to(a, 0);
	for (; path.pkey_index < count; path.pkey_index++) {
		EXPECT(!ibv_query_pkey(device_context(), 1, path.pkey_index,
				       &key) &&
		       key);
		write_over(path);
	}
	EXPECT_EQ(move_qp(small_qp(a, IBV_QPT_RC), path, IBV_QPS_INIT, TO_INIT),
		  EINVAL);
}

static int gid_entry(int index, struct ibv_gid_entry *entry)
{
	return ibv_query_gid_ex(device_context(), 1, index, entry, 0);
}

static char netdev[IF_NAMESIZE];
static int added;

/* The addresses come from the range for benchmarks, and differ between hosts. */
static int change_addresses(const char *verb)
{
	return shell(
		"seq -f 'address %s 198.19.%u.%%g/32 dev %s' %d | ip -batch -",
		verb, ntohl(device_address.sin_addr.s_addr) & 0xff, netdev,
		added);
}

static void remove_addresses(void)
{
	change_addresses("del");
}

/* The table is filled with addresses, and each new entry carries data. */
void gids(const void *data)
{
	int count = advertised_port().gid_tbl_len;
	long deadline = now_ms() + WAIT_MS;
	struct ibv_gid_entry entry;
	struct ibv_qp_attr path;

	EXPECT_EQ(gid_entry(count, &entry), EINVAL);
	for (int i = 0; i < count; i++)
		added += gid_entry(i, &entry) == ENODATA;
	if (!added)
		return expect_service();
	if (!setting("TERN_DISRUPTIVE", !!getenv("LAB_GUEST")))
		skip("filling the table changes the host; set TERN_DISRUPTIVE=1");
	rig_connect(&rig, PAGE);
	path = path_to(a, 0);
	EXPECT_EQ(gid_entry(path.ah_attr.grh.sgid_index, &entry), 0);
	EXPECT(if_indextoname(entry.ndev_ifindex, netdev));
	atexit(remove_addresses);
	EXPECT_EQ(change_addresses("add"), 0);
	for (int i = 0; i < count; i++) {
		while (gid_entry(i, &entry)) {
			EXPECT(now_ms() < deadline);
			usleep(1000);
		}
		if (entry.gid.raw[12] != 198 || entry.gid.raw[13] != 19)
			continue;
		path.ah_attr.grh.sgid_index = i;
		path.ah_attr.grh.dgid = entry.gid;
		write_over(path);
	}
}

static struct ibv_qp *datagram_qp(const struct end *end)
{
	struct ibv_qp_attr attr = { .port_num = 1, .qkey = QKEY };
	struct ibv_qp *qp = small_qp(end, IBV_QPT_UD);

	EXPECT_EQ(move_qp(qp, attr, IBV_QPS_INIT,
			  TO_INIT ^ IBV_QP_ACCESS_FLAGS ^ IBV_QP_QKEY),
		  0);
	EXPECT_EQ(set_state(qp, IBV_QPS_RTR), 0);
	EXPECT_EQ(move_qp(qp, attr, IBV_QPS_RTS, IBV_QP_STATE | IBV_QP_SQ_PSN),
		  0);
	return qp;
}

static void send_datagram(struct ibv_ah *ah, uint32_t qpn, size_t length,
			  enum ibv_wc_status status)
{
	struct ibv_sge sge = sge_at(a, 0, length);
	struct ibv_send_wr wr = request(IBV_WR_SEND, &sge, b, 0);

	EXPECT(ah);
	wr.wr.ud.ah = ah;
	wr.wr.ud.remote_qpn = qpn;
	wr.wr.ud.remote_qkey = QKEY;
	post(a, &wr);
	expect_completion(a, status);
}

static void expect_datagram(struct ibv_ah *ah, size_t length)
{
	a->qp = datagram_qp(a);
	b->qp = datagram_qp(b);
	post_receive(b, sge_at(b, 0, GRH + length), 0);
	send_datagram(ah, b->qp->qp_num, length, IBV_WC_SUCCESS);
	EXPECT_EQ(expect_completion(b, IBV_WC_SUCCESS).byte_len, GRH + length);
	EXPECT(!memcmp(b->memory + GRH, a->memory, length));
}

void expect_datagram_through(struct ibv_ah *ah)
{
	expect_datagram(ah, LENGTH);
}

void mtu(const void *data)
{
	struct ibv_port_attr port = advertised_port();
	size_t bytes = 128 << port.active_mtu;
	struct ibv_qp_attr path;
	struct ibv_ah *ah;

	EXPECT(port.active_mtu >= IBV_MTU_256 &&
	       port.active_mtu <= port.max_mtu);
	rig_connect(&rig, 4 * bytes);
	/* TCP cuts the messages of iWARP to size. */
	if (device_mode == IWARP) {
		post_receive(b, sge_at(b, 0, 2 * bytes), 0);
		expect_send(&rig, 0, 2 * bytes);
		return;
	}
	path = path_to(a, 0);
	path.path_mtu = port.active_mtu;
	write_over(path);
	a->qp = small_qp(a, IBV_QPT_RC);
	path.path_mtu = port.max_mtu + 1;
	EXPECT_EQ(move_qp(a->qp, path, IBV_QPS_INIT, TO_INIT), 0);
	EXPECT_EQ(move_qp(a->qp, path, IBV_QPS_RTR, TO_RTR), EINVAL);
	if (!device_limits().max_ah)
		return;
	ah = ibv_create_ah(a->pd, &path.ah_attr);
	expect_datagram(ah, bytes);
	send_datagram(ah, b->qp->qp_num, bytes + 1, IBV_WC_LOC_LEN_ERR);
}

/* Each host has its own groups, so that no other test joins them. */
static union ibv_gid group(int number)
{
	return (union ibv_gid){ { [10] = 0xff,
				  0xff,
				  239,
				  ntohl(device_address.sin_addr.s_addr),
				  number >> 8,
				  number } };
}

static int attach(struct ibv_qp *qp, int number)
{
	union ibv_gid gid = group(number);

	return ibv_attach_mcast(qp, &gid, 0);
}

/* Each of the first @members QPs gets a copy, in its own part of the memory. */
static void expect_copies(struct ibv_qp **joined, int members, int number)
{
	struct ibv_ah_attr attr = path_to(a, 0).ah_attr;
	const size_t room = GRH + LENGTH;

	attr.grh.dgid = group(number);
	memset(b->memory, 0, b->size);
	for (int i = 0; i < members; i++) {
		b->qp = joined[i];
		post_receive(b, sge_at(b, i * room, room), 0);
	}
	b->qp = NULL;
	send_datagram(ibv_create_ah(a->pd, &attr), MULTICAST_QPN, LENGTH,
		      IBV_WC_SUCCESS);
	for (int i = 0; i < members; i++)
		expect_completion(b, IBV_WC_SUCCESS);
	for (int i = 0; i < members; i++)
		EXPECT(!memcmp(b->memory + i * room + GRH, a->memory, LENGTH));
}

/* The first @full groups get all their members, and the others one. */
static void fill_groups(int full)
{
	struct ibv_device_attr limits = device_limits();
	int count = limits.max_mcast_grp, members = limits.max_mcast_qp_attach;
	struct ibv_qp **joined = calloc(members + 1, sizeof(*joined));

	rig_connect(&rig, PAGE + members * (GRH + LENGTH));
	if (!count) {
		EXPECT(!members && !limits.max_total_mcast_qp_attach);
		EXPECT_EQ(attach(a->qp, 0), EOPNOTSUPP);
		return;
	}
	b->cq = ibv_create_cq(device_context(), members, NULL, NULL, 0);
	EXPECT(joined && b->cq);
	a->qp = datagram_qp(a);
	for (int i = 0; i <= members; i++)
		joined[i] = datagram_qp(b);
	for (int number = 0; number < count; number++)
		for (int i = 0; i < (number < full ? members : 1); i++)
			EXPECT_EQ(attach(joined[i], number), 0);
	EXPECT(attach(joined[0], count));
	EXPECT(attach(joined[members], 0));
	expect_copies(joined, members, full - 1);
	expect_copies(joined, 1, count - 1);
}

void groups(const void *data)
{
	fill_groups(1);
}

void all_attachments(const void *data)
{
	struct ibv_device_attr limits = device_limits();

	EXPECT_EQ(limits.max_total_mcast_qp_attach,
		  limits.max_mcast_grp * limits.max_mcast_qp_attach);
	if (!has_time_for(limits.max_total_mcast_qp_attach))
		skip("so many need TERN_FULL=1");
	fill_groups(limits.max_mcast_grp);
}
