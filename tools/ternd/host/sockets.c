// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <json-c/json.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "device/adapter.h"
#include "host/control.h"
#include "host/sockets.h"
#include "host/vfio_user.h"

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
		port_send_from_netdev(
			&container_of(endpoint, struct slot, net)->adapter->port,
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

static int open_socket(struct sockets *sockets, struct endpoint *endpoint,
		       const struct endpoint_ops *ops, const char *name,
		       const char *suffix)
{
	char path[PATH_MAX];
	int error;

	snprintf(path, sizeof(path), "%s/%s%s", sockets->dir, name, suffix);
	error = endpoint_open(endpoint, ops, sockets->loop, path);
	if (error)
		warnx("cannot listen on %s: %s", path, strerror(-error));
	return error;
}

static void close_slot(struct slot *slot)
{
	endpoint_close(&slot->net);
	endpoint_close(&slot->pci);
}

static int open_slot(struct plugs *plugs, struct adapter *adapter)
{
	struct sockets *sockets = container_of(plugs, struct sockets, plugs);
	struct slot *slot = &sockets->slots[adapter->port.number];
	int error;

	slot->adapter = adapter;
	error = open_socket(sockets, &slot->pci, &pci_ops, adapter->name,
			    ".pci");
	if (!error)
		error = open_socket(sockets, &slot->net, &net_ops,
				    adapter->name, ".net");
	if (error) {
		close_slot(slot);
		return error;
	}
	slot->net.backlog = &adapter->port.netdev.backlog;
	adapter->port.netdev.deliver = send_prefixed;
	adapter->port.netdev.context = &slot->net;
	return 0;
}

static bool close_idle_slot(struct plugs *plugs, struct adapter *adapter)
{
	struct sockets *sockets = container_of(plugs, struct sockets, plugs);
	struct slot *slot = &sockets->slots[adapter->port.number];

	if (slot->pci.client.fd >= 0 || slot->net.client.fd >= 0)
		return false;
	close_slot(slot);
	return true;
}

bool sockets_open(struct sockets *sockets, struct fabric *fabric,
		  struct loop *loop, const char *dir)
{
	int error;

	sockets->plugs = (struct plugs){ open_slot, close_idle_slot };
	sockets->fabric = fabric;
	sockets->loop = loop;
	sockets->dir = dir;
	fabric->plugs = &sockets->plugs;
	error = open_socket(sockets, &sockets->control, &control_ops,
			    CONTROL_SOCKET, "");
	for (unsigned int i = 0; !error && i < fabric->adapter_count; i++)
		error = open_slot(fabric->plugs, fabric->adapters[i]);
	return !error;
}

void sockets_close(struct sockets *sockets)
{
	for (unsigned int i = 0; i < sockets->fabric->adapter_count; i++)
		close_slot(&sockets->slots[i]);
	endpoint_close(&sockets->control);
}
