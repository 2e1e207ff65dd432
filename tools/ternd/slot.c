// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "adapter.h"
#include "slot.h"
#include "vfio_user.h"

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

/* On the stream, each frame follows its length. */
static size_t net_message_size(const u8 *bytes)
{
	__be32 length;

	memcpy(&length, bytes, sizeof(length));
	return sizeof(length) + be32toh(length);
}

static bool net_receive(struct endpoint *endpoint, const u8 *message,
			size_t size, struct passed_fds *fds)
{
	struct adapter *adapter =
		container_of(endpoint, struct slot, net)->adapter;

	size -= sizeof(__be32);
	if (size <= SWITCH_MAX_FRAME)
		switch_forward(&adapter->fabric->ethernet, &adapter->port,
			       message + sizeof(__be32), size);
	return true;
}

static const struct endpoint_ops net_ops = {
	.header_size = sizeof(__be32),
	.message_size = net_message_size,
	.receive = net_receive,
};

static void net_deliver(void *device, const u8 *frame, size_t length)
{
	__be32 prefix = htobe32(length);
	u8 *output = endpoint_reserve(device, sizeof(prefix) + length);

	if (!output)
		return;
	memcpy(output, &prefix, sizeof(prefix));
	memcpy(output + sizeof(prefix), frame, length);
}

static bool open_socket(struct endpoint *endpoint,
			const struct endpoint_ops *ops, struct loop *loop,
			const char *dir, const char *name, const char *suffix)
{
	char path[PATH_MAX];
	int error;

	snprintf(path, sizeof(path), "%s/%s.%s", dir, name, suffix);
	error = endpoint_open(endpoint, ops, loop, path);
	if (error)
		warnx("cannot listen on %s: %s", path, strerror(-error));
	return !error;
}

bool slot_open(struct slot *slot, struct adapter *adapter, struct loop *loop,
	       const char *dir)
{
	slot->adapter = adapter;
	adapter->port.deliver = net_deliver;
	adapter->port.device = &slot->net;
	return open_socket(&slot->pci, &pci_ops, loop, dir, adapter->name,
			   "pci") &&
	       open_socket(&slot->net, &net_ops, loop, dir, adapter->name,
			   "net");
}

void slot_close(struct slot *slot)
{
	endpoint_close(&slot->net);
	endpoint_close(&slot->pci);
}
