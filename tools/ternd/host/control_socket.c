// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <json-c/json.h>

#include "host/control.h"
#include "host/control_socket.h"

static bool receive(struct endpoint *endpoint, const u8 *message, size_t size,
		    struct passed_fds *fds)
{
	struct control_socket *socket =
		container_of(endpoint, struct control_socket, endpoint);
	struct json_object *reply = control_handle(
		socket->fabric, socket->slots,
		(const char *)message + sizeof(__be32), size - sizeof(__be32));
	const char *text = json_object_to_json_string_length(reply, 0, &size);
	bool sent = endpoint_send_prefixed(endpoint, (const u8 *)text, size);

	json_object_put(reply);
	return sent;
}

static const struct endpoint_ops control_ops = {
	.header_size = sizeof(__be32),
	.message_size = endpoint_prefixed_size,
	.receive = receive,
};

bool control_socket_open(struct control_socket *socket, struct fabric *fabric,
			 struct slots *slots)
{
	socket->fabric = fabric;
	socket->slots = slots;
	return !slots_listen(slots, &socket->endpoint, &control_ops,
			     CONTROL_SOCKET, "");
}

void control_socket_close(struct control_socket *socket)
{
	endpoint_close(&socket->endpoint);
}
