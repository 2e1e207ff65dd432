// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <string.h>

#include "adapter.h"

#define ROCE_MIN_MTU 256
#define IPV4_IN_GID 12

enum tern_cmd_status gid_set(struct adapter *adapter, struct command *command)
{
	const struct tern_cmd_set_gid *body = &command->request.set_gid;
	u32 index = FIELD_GET(TERN_GID_INDEX, le32toh(body->entry));
	struct gid_entry *entry;

	if (index >= profile_of(adapter)->gids)
		return TERN_CMD_INVALID;
	entry = &adapter->objects->gids[index];
	entry->valid = !(le32toh(body->entry) & TERN_GID_DELETE);
	memcpy(&entry->gid, body->gid, sizeof(entry->gid));
	return TERN_CMD_OK;
}

const struct in6_addr *av_source(const struct adapter *adapter,
				 const struct tern_av *av)
{
	const struct gid_entry *gids = adapter->objects->gids;
	u16 index = le16toh(av->sgid_index);

	if (index >= profile_of(adapter)->gids || !gids[index].valid)
		return NULL;
	return &gids[index].gid;
}

bool gid_is_local(const struct adapter *adapter, const void *gid)
{
	for (size_t i = 0; i < profile_of(adapter)->gids; i++) {
		const struct gid_entry *entry = &adapter->objects->gids[i];

		if (entry->valid &&
		    !memcmp(&entry->gid, gid, sizeof(entry->gid)))
			return true;
	}
	return false;
}

const struct ah *ah_find(const struct adapter *adapter, u32 number)
{
	const struct ah *ahs = adapter->objects->ahs;

	if (number >= profile_of(adapter)->ahs || !ahs[number].valid)
		return NULL;
	return &ahs[number];
}

enum tern_cmd_status ah_create(struct adapter *adapter, struct command *command)
{
	const struct tern_cmd_ah *body = &command->request.ah;
	u32 number = le32toh(body->number);

	if (number >= profile_of(adapter)->ahs || ah_find(adapter, number))
		return TERN_CMD_INVALID;
	adapter->objects->ahs[number] = (struct ah){
		.av = body->av,
		.pd = le32toh(body->pd),
		.valid = true,
	};
	return TERN_CMD_OK;
}

enum tern_cmd_status ah_destroy(struct adapter *adapter,
				struct command *command)
{
	u32 number = le32toh(command->request.ah.number);

	if (!ah_find(adapter, number))
		return TERN_CMD_INVALID;
	adapter->objects->ahs[number].valid = false;
	return TERN_CMD_OK;
}

u32 port_path_mtu(const struct adapter *adapter)
{
	u32 mtu = ROCE_MAX_MTU;

	while (mtu > ROCE_MIN_MTU && mtu + ROCE_HEADER_ROOM > adapter->mtu)
		mtu /= 2;
	return mtu;
}

u16 ipv4_checksum(const void *header)
{
	u16 words[sizeof(struct iphdr) / 2];
	u32 sum = 0;

	memcpy(words, header, sizeof(words));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		sum += words[i];
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

static size_t write_ipv4(void *header, const struct in6_addr *source,
			 const struct tern_av *av, u16 udp_length)
{
	struct iphdr ip = {
		.version = 4,
		.ihl = sizeof(ip) / 4,
		.tos = av->traffic_class,
		.tot_len = htobe16(sizeof(ip) + udp_length),
		.frag_off = htobe16(IP_DF),
		.ttl = av->hop_limit,
		.protocol = IPPROTO_UDP,
	};

	memcpy(&ip.saddr, source->s6_addr + IPV4_IN_GID, sizeof(ip.saddr));
	memcpy(&ip.daddr, av->dgid + IPV4_IN_GID, sizeof(ip.daddr));
	ip.check = ipv4_checksum(&ip);
	memcpy(header, &ip, sizeof(ip));
	return sizeof(ip);
}

static size_t write_ipv6(void *header, const struct in6_addr *source,
			 const struct tern_av *av, u16 udp_length)
{
	struct ip6_hdr ip = { .ip6_src = *source };

	ip.ip6_flow = htobe32(6U << 28 | av->traffic_class << 20 |
			      FIELD_GET(TERN_AV_FLOW_LABEL, le32toh(av->flow)));
	ip.ip6_plen = htobe16(udp_length);
	ip.ip6_nxt = IPPROTO_UDP;
	ip.ip6_hlim = av->hop_limit;
	memcpy(&ip.ip6_dst, av->dgid, sizeof(ip.ip6_dst));
	memcpy(header, &ip, sizeof(ip));
	return sizeof(ip);
}

size_t ip_header_write(void *header, const struct in6_addr *source,
		       const struct tern_av *av, u16 udp_length)
{
	if (av_is_ipv6(av))
		return write_ipv6(header, source, av, udp_length);
	return write_ipv4(header, source, av, udp_length);
}
