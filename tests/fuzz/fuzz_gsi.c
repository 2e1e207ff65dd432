// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The driver's parser for the packets of QP 1, which anybody can send. */
#include <stdlib.h>

#include "../../drivers/infiniband/hw/tern/gsi_packet.c"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* So that it gets past the lengths and the ICRC. */
static void reseal(u8 *packet, size_t size)
{
	struct tern_gsi_headers *headers = (void *)packet;
	__le32 icrc;

	headers->ip.version = IPVERSION;
	headers->ip.ihl = 5;
	headers->ip.tot_len = cpu_to_be16(size);
	headers->udp.len = cpu_to_be16(size - sizeof(headers->ip));
	headers->opcode = TERN_UD_SEND | (headers->opcode & 1);
	headers->flags &= ~TERN_BTH_VERSION;
	icrc = tern_icrc(packet, size);
	memcpy(packet + size - sizeof(icrc), &icrc, sizeof(icrc));
}

/* Whatever is accepted lies inside its packet, and is accepted again if encoded. */
static void check(const u8 *packet, size_t size)
{
	struct tern_datagram first, second;
	u8 *again;

	if (tern_gsi_parse(packet, size, &first))
		return;
	assert(first.payload + first.length <= packet + size - TERN_ICRC_SIZE);
	assert(tern_gsi_packet_size(&first) == size);
	again = malloc(size);
	tern_gsi_encode(again, &first);
	assert(!tern_gsi_parse(again, size, &second));
	assert(second.length == first.length && second.qkey == first.qkey &&
	       second.immediate == first.immediate &&
	       !memcmp(second.payload, first.payload, first.length));
	free(again);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	/* The input becomes the transport headers, so that short inputs get far. */
	size_t start = offsetof(struct tern_gsi_headers, opcode);
	size_t sealed = sizeof(struct tern_gsi_headers) + TERN_ICRC_SIZE + size;
	u8 *packet = calloc(1, sealed);

	check(data, size);
	memcpy(packet + start, data, size);
	reseal(packet, sealed);
	check(packet, sealed);
	free(packet);
	return 0;
}
