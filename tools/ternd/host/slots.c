// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "host/slots.h"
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
	adapter_unplug(container_of(endpoint, struct slot, pci)->adapter);
}

static const struct endpoint_ops pci_ops = {
	.header_size = sizeof(struct vfio_user_header),
	.message_size = pci_message_size,
	.receive = pci_receive,
	.disconnected = pci_disconnected,
};

static bool net_receive(struct endpoint *endpoint, const u8 *message,
			size_t size, struct passed_fds *fds)
{
	size -= sizeof(__be32);
	if (size <= SWITCH_MAX_FRAME)
		port_send_from_netdev(&container_of(endpoint, struct slot, net)
					       ->adapter->node.port,
				      message + sizeof(__be32), size);
	return true;
}

static const struct endpoint_ops net_ops = {
	.header_size = sizeof(__be32),
	.message_size = endpoint_prefixed_size,
	.receive = net_receive,
};

int slots_listen(struct slots *slots, struct endpoint *endpoint,
		 const struct endpoint_ops *ops, const char *name,
		 const char *suffix)
{
	char path[PATH_MAX];
	int error;

	snprintf(path, sizeof(path), "%s/%s%s", slots->dir, name, suffix);
	error = endpoint_open(endpoint, ops, slots->loop, path);
	if (error)
		warnx("cannot listen on %s: %s", path, strerror(-error));
	return error;
}

static void close_slot(struct slot *slot)
{
	endpoint_close(&slot->net);
	endpoint_close(&slot->pci);
}

int slot_open(struct slots *slots, struct adapter *adapter)
{
	struct slot *slot = &slots->by_port[adapter->node.port.number];
	int error;

	slot->adapter = adapter;
	error = slots_listen(slots, &slot->pci, &pci_ops, adapter->name,
			     ".pci");
	if (!error)
		error = slots_listen(slots, &slot->net, &net_ops, adapter->name,
				     ".net");
	if (error) {
		close_slot(slot);
		return error;
	}
	slot->net.backlog = &adapter->node.port.netdev.backlog;
	adapter->node.port.netdev.deliver = endpoint_send_prefixed;
	adapter->node.port.netdev.context = &slot->net;
	return 0;
}

bool slot_close_if_idle(struct slots *slots, struct adapter *adapter)
{
	struct slot *slot = &slots->by_port[adapter->node.port.number];

	if (slot->pci.client.fd >= 0 || slot->net.client.fd >= 0)
		return false;
	close_slot(slot);
	return true;
}

bool slots_open(struct slots *slots, struct fabric *fabric)
{
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		if (slot_open(slots, fabric->adapters[i]))
			return false;
	return true;
}

void slots_close(struct slots *slots, const struct fabric *fabric)
{
	for (unsigned int i = 0; i < fabric->adapter_count; i++)
		close_slot(&slots->by_port[i]);
}
