/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The socket on which ternctl's requests arrive. */
#ifndef TERND_HOST_CONTROL_SOCKET_H
#define TERND_HOST_CONTROL_SOCKET_H

#include "host/slots.h"

/**
 * struct control_socket - The control socket.
 * @endpoint: The socket.
 * @fabric: The adapters that requests act on.
 * @slots: The sockets of those adapters.
 */
struct control_socket {
	struct endpoint endpoint;
	struct fabric *fabric;
	struct slots *slots;
};

/* Make it beside the adapters' sockets, or say why not. */
bool control_socket_open(struct control_socket *socket, struct fabric *fabric,
			 struct slots *slots);
/* It may never have been opened. */
void control_socket_close(struct control_socket *socket);

#endif
