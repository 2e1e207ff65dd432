/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/*
 * The control protocol, which is private to ternd and ternctl. Each message is
 * a be32 length and a JSON object: {"words": [...], "cursor": N}, answered by
 * {"rows": [...]}, with "cursor" if more rows follow, or by {"error": TEXT}.
 */
#ifndef TERND_HOST_CONTROL_H
#define TERND_HOST_CONTROL_H

#include "host/slots.h"

#define CONTROL_SOCKET "control"

/* The caller puts the reply. Without @slots, new adapters get no sockets. */
struct json_object *control_handle(struct fabric *fabric, struct slots *slots,
				   const char *request, size_t length);

#endif
