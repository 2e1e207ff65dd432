// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <json-c/json.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "adapter.h"
#include "control.h"
#include "sockets.h"
#include "vfio_user.h"
#include "wire.h"

static size_t pci_message_size(const u8 *bytes)
{
	struct vfio_user_header header;

	memcpy(&header, bytes, sizeof(header));
	return header.size;
}

static bool pci_receive(struct endpoint *endpoint, const u8 *message,
			size_t size, struct passed_fds *fds)
{
	struct slot *slot = container_of(endpoint, struct slot, pci);
	u8 reply[VFIO_USER_MAX_REPLY], *output;

	size = vfio_user_handle(slot->adapter, message, size, fds, reply);
	if (!size)
		return true;
	output = endpoint_reserve(endpoint, size);
	if (output)
		memcpy(output, reply, size);
	return output;
}

static void pci_disconnected(struct endpoint *endpoint)
{
	pci_unplug(container_of(endpoint, struct slot, pci)->adapter);
}

static const struct endpoint_ops pci_ops = {
	.header_size = sizeof(struct vfio_user_header),
	.message_size = pci_message_size,
	.receive = pci_receive,
	.disconnected = pci_disconnected,
};

/* On the other sockets, each message follows its length. */
static size_t prefixed_size(const u8 *bytes)
{
	__be32 length;

	memcpy(&length, bytes, sizeof(length));
	return sizeof(length) + be32toh(length);
}

static bool send_prefixed(void *endpoint, const u8 *bytes, size_t length)
{
	__be32 prefix = htobe32(length);
	u8 *output = endpoint_reserve(endpoint, sizeof(prefix) + length);

	if (output)
		memcpy(mempcpy(output, &prefix, sizeof(prefix)), bytes, length);
	return output;
}

static bool net_receive(struct endpoint *endpoint, const u8 *message,
			size_t size, struct passed_fds *fds)
{
	size -= sizeof(__be32);
	if (size <= SWITCH_MAX_FRAME)
		wire_pass_from_netdev(
			container_of(endpoint, struct slot, net)->adapter,
			message + sizeof(__be32), size);
	return true;
}

static const struct endpoint_ops net_ops = {
	.header_size = sizeof(__be32),
	.message_size = prefixed_size,
	.receive = net_receive,
};

static bool control_receive(struct endpoint *endpoint, const u8 *message,
			    size_t size, struct passed_fds *fds)
{
	struct json_object *reply = control_handle(
		container_of(endpoint, struct sockets, control)->fabric,
		(const char *)message + sizeof(__be32), size - sizeof(__be32));
	const char *text = json_object_to_json_string_length(reply, 0, &size);
	bool sent = send_prefixed(endpoint, (const u8 *)text, size);

	json_object_put(reply);
	return sent;
}

static const struct endpoint_ops control_ops = {
	.header_size = sizeof(__be32),
	.message_size = prefixed_size,
	.receive = control_receive,
};

static bool open_socket(struct endpoint *endpoint,
			const struct endpoint_ops *ops, struct loop *loop,
			const char *dir, const char *name, const char *suffix)
{
	char path[PATH_MAX];
	int error;

	snprintf(path, sizeof(path), "%s/%s%s", dir, name, suffix);
	error = endpoint_open(endpoint, ops, loop, path);
	if (error)
		warnx("cannot listen on %s: %s", path, strerror(-error));
	return !error;
}

static bool open_slot(struct slot *slot, struct adapter *adapter,
		      struct loop *loop, const char *dir)
{
	slot->adapter = adapter;
	if (!open_socket(&slot->pci, &pci_ops, loop, dir, adapter->name,
			 ".pci") ||
	    !open_socket(&slot->net, &net_ops, loop, dir, adapter->name,
			 ".net"))
		return false;
	slot->net.backlog = &adapter->netdev.backlog;
	adapter->netdev.deliver = send_prefixed;
	adapter->netdev.context = &slot->net;
	return true;
}

bool sockets_open(struct sockets *sockets, struct fabric *fabric,
		  struct loop *loop, const char *dir)
{
	bool ok = open_socket(&sockets->control, &control_ops, loop, dir,
			      CONTROL_SOCKET, "");

	sockets->fabric = fabric;
	for (unsigned int i = 0; ok && i < fabric->adapter_count; i++)
		ok = open_slot(&sockets->slots[i], fabric->adapters[i], loop,
			       dir);
	return ok;
}

void sockets_close(struct sockets *sockets)
{
	for (unsigned int i = 0; i < sockets->fabric->adapter_count; i++) {
		endpoint_close(&sockets->slots[i].net);
		endpoint_close(&sockets->slots[i].pci);
	}
	endpoint_close(&sockets->control);
}
