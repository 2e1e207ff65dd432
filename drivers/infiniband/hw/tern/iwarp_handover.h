/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Handing a TCP connection over to the adapter. */
#ifndef TERN_IWARP_HANDOVER_H
#define TERN_IWARP_HANDOVER_H

#include "iwarp_socket.h"

/* The caller of each of these holds the socket's mutex. */

/* iwarp_handover.c */
const u8 *tern_usable_revisions(struct tern_socket *socket, struct tern_av *av);
int tern_hand_over(struct tern_socket *socket, struct tern_qp *qp,
		   const struct tern_av *av, enum tern_mpa_kind kind,
		   const struct tern_mpa_frame *ours,
		   const struct tern_mpa_frame *theirs);

/* iwarp_stream.c, only for an adapter with TERN_CAP_TCP_STREAMS */
int tern_next_hop(struct tern_socket *socket, struct tern_av *av);
int tern_hand_over_stream(struct tern_socket *socket, struct tern_qp *qp,
			  const struct tern_av *av,
			  const struct tern_mpa_terms *terms,
			  const struct tern_mpa_frame *reply);

#endif
