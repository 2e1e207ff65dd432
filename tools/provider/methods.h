/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What the driver does for the provider to make up for the base adapter's gaps. */
#ifndef TERN_PROVIDER_METHODS_H
#define TERN_PROVIDER_METHODS_H

#include "provider.h"

void tern_cq_hold_events(struct ibv_cq *cq);
void tern_cq_resume_events(struct ibv_cq *cq);
void tern_reflush(struct ibv_qp *qp);

#endif
