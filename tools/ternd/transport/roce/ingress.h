/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* RoCEv2 packets on their way in, from a port to its QPs. */
#ifndef TERND_TRANSPORT_ROCE_INGRESS_H
#define TERND_TRANSPORT_ROCE_INGRESS_H

#include "transport/endnode.h"

void roce_ingress_init(struct endnode *node);
/* Drop the packets that are queued. */
void roce_ingress_reset(struct endnode *node);
/* Take the frame and return true, if it is a RoCEv2 packet for the adapter. */
bool roce_ingress_claims(struct endnode *node, const u8 *frame, size_t length);

#endif
