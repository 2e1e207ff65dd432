// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
#include <errno.h>
#include <fcntl.h>
#include <linux/vfio.h>
#include <stdio.h>
#include <string.h>

#include "device/registers.h"
#include "host/vfio_user.h"

#define MAX_DATA PCI_CFG_SPACE_SIZE

/**
 * struct exchange - A request, which is turned into its reply in place.
 * @adapter: The adapter that it is for.
 * @fds: The descriptors that came with it.
 * @size: The bytes of @payload.
 * @payload: What follows the header.
 */
struct exchange {
	struct adapter *adapter;
	struct passed_fds *fds;
	size_t size;
	union payload {
		struct {
			u16 major, minor;
			char json[MAX_DATA];
		} version;
		struct {
			u32 argsz, flags;
			u64 offset, addr, size;
		} map;
		struct {
			u32 argsz, flags;
			u64 addr, size;
		} unmap;
		struct {
			u32 argsz, flags, regions, irqs;
		} info;
		struct {
			u64 offset;
			u32 region, count;
			u8 data[MAX_DATA];
		} access;
		struct vfio_region_info region;
		struct vfio_irq_info irq;
		struct {
			u32 argsz, flags, index, start, count;
		} irqs;
	} payload;
};

#define SIZE_OF(member) sizeof(((union payload *)NULL)->member)
#define ACCESS_SIZE offsetof(union payload, access.data)

/*
 * The client's capabilities concern messages that ternd never sends. QEMU
 * refuses a server that promises more windows, but maps as many as it needs.
 */
static int version(struct exchange *x)
{
	if (x->payload.version.major)
		return -ENOTSUP;
	x->payload.version.minor = 0;
	x->size =
		offsetof(union payload, version.json) + 1 +
		snprintf(
			x->payload.version.json, MAX_DATA,
			"{\"capabilities\":{\"max_msg_fds\":%d,\"max_dma_maps\":%d}}",
			ENDPOINT_MAX_FDS, DMA_BASE_WINDOWS);
	return 0;
}

static int map(struct exchange *x)
{
	x->size = 0;
	return dma_map(&x->adapter->space, x->payload.map.addr,
		       x->payload.map.size,
		       x->payload.map.flags & (DMA_READ | DMA_WRITE),
		       x->fds->count ? x->fds->fds[0] : -1,
		       x->payload.map.offset);
}

static int unmap(struct exchange *x)
{
	x->size = SIZE_OF(unmap);
	if (x->payload.unmap.flags == VFIO_DMA_UNMAP_FLAG_ALL) {
		dma_unmap_all(&x->adapter->space);
		return 0;
	}
	if (x->payload.unmap.flags)
		return -EINVAL;
	return dma_unmap(&x->adapter->space, x->payload.unmap.addr,
			 x->payload.unmap.size);
}

static int get_info(struct exchange *x)
{
	x->size = SIZE_OF(info);
	x->payload.info.argsz = x->size;
	x->payload.info.flags = VFIO_DEVICE_FLAGS_RESET | VFIO_DEVICE_FLAGS_PCI;
	x->payload.info.regions = VFIO_PCI_NUM_REGIONS;
	x->payload.info.irqs = VFIO_PCI_NUM_IRQS;
	return 0;
}

static u64 region_size(u32 index)
{
	switch (index) {
	case TERN_BAR_REGS:
		return PCI_REGS_SIZE;
	case TERN_BAR_MSIX:
		return PCI_MSIX_SIZE;
	case VFIO_PCI_CONFIG_REGION_INDEX:
		return PCI_CFG_SPACE_SIZE;
	default:
		return 0;
	}
}

static int get_region_info(struct exchange *x)
{
	u32 index = x->payload.region.index;

	x->size = SIZE_OF(region);
	x->payload.region = (struct vfio_region_info){
		.argsz = x->size,
		.index = index,
		.size = region_size(index),
	};
	if (region_size(index))
		x->payload.region.flags = VFIO_REGION_INFO_FLAG_READ |
					  VFIO_REGION_INFO_FLAG_WRITE;
	return index < VFIO_PCI_NUM_REGIONS ? 0 : -EINVAL;
}

static u32 irq_count(const struct exchange *x, u32 index)
{
	return index == VFIO_PCI_MSIX_IRQ_INDEX ?
		       limits_of(engine_of(x->adapter))->vectors :
		       0;
}

static int get_irq_info(struct exchange *x)
{
	x->size = SIZE_OF(irq);
	x->payload.irq.argsz = x->size;
	x->payload.irq.flags = VFIO_IRQ_INFO_EVENTFD;
	x->payload.irq.count = irq_count(x, x->payload.irq.index);
	return x->payload.irq.index < VFIO_PCI_NUM_IRQS ? 0 : -EINVAL;
}

static int set_irqs(struct exchange *x)
{
	u32 flags = x->payload.irqs.flags ^ VFIO_IRQ_SET_ACTION_TRIGGER;
	u32 start = x->payload.irqs.start, count = x->payload.irqs.count;
	u32 limit = irq_count(x, x->payload.irqs.index);

	x->size = 0;
	if (flags == VFIO_IRQ_SET_DATA_NONE && !start && !count)
		count = limit;
	else if (flags != VFIO_IRQ_SET_DATA_EVENTFD)
		return -EINVAL;
	if (start > limit || count > limit - start ||
	    (x->fds->count && x->fds->count != count))
		return -EINVAL;

	for (u32 i = 0; i < count; i++) {
		int fd = -1;

		if (x->fds->count) {
			fd = x->fds->fds[i];
			x->fds->fds[i] = -1;
			fcntl(fd, F_SETFL, O_NONBLOCK);
		}
		pci_set_interrupt(&x->adapter->pci, start + i, fd);
	}
	return 0;
}

static bool access_fits(const struct exchange *x)
{
	u64 size = region_size(x->payload.access.region);
	u32 count = x->payload.access.count;

	return count && count <= MIN(size, MAX_DATA) &&
	       x->payload.access.offset <= size - count;
}

static int region_read(struct exchange *x)
{
	u64 offset = x->payload.access.offset;
	u32 count = x->payload.access.count;
	u8 *data = x->payload.access.data;

	if (!access_fits(x))
		return -EINVAL;
	memset(data, 0, count);
	if (x->adapter->faults.rules.vanished) {
		memset(data, 0xff, count);
	} else if (x->payload.access.region == VFIO_PCI_CONFIG_REGION_INDEX) {
		memcpy(data, x->adapter->pci.config + offset, count);
	} else if (x->payload.access.region == TERN_BAR_REGS) {
		__le64 value =
			htole64(registers_read(x->adapter, offset, count));

		memcpy(data, &value, sizeof(value));
	}
	x->size = ACCESS_SIZE + count;
	return 0;
}

static int region_write(struct exchange *x)
{
	u64 offset = x->payload.access.offset;
	u32 count = x->payload.access.count;
	const u8 *data = x->payload.access.data;
	__le64 value = 0;

	if (!access_fits(x) || x->size != ACCESS_SIZE + count)
		return -EINVAL;
	x->size = ACCESS_SIZE;
	if (x->adapter->faults.rules.vanished)
		return 0;
	if (x->payload.access.region == VFIO_PCI_CONFIG_REGION_INDEX) {
		pci_config_write(&x->adapter->pci, offset, data, count);
	} else if (x->payload.access.region == TERN_BAR_REGS) {
		memcpy(&value, data, MIN(count, sizeof(value)));
		registers_write(x->adapter, offset, le64toh(value), count);
	}
	return 0;
}

static int reset(struct exchange *x)
{
	x->size = 0;
	adapter_reset_function(x->adapter);
	return 0;
}

static const struct {
	int (*run)(struct exchange *x);
	size_t min_size;
} handlers[] = {
	[VFIO_USER_VERSION] = { version,
				offsetof(union payload, version.json) },
	[VFIO_USER_DMA_MAP] = { map, SIZE_OF(map) },
	[VFIO_USER_DMA_UNMAP] = { unmap, SIZE_OF(unmap) },
	[VFIO_USER_GET_INFO] = { get_info, SIZE_OF(info) },
	[VFIO_USER_GET_REGION_INFO] = { get_region_info, SIZE_OF(region) },
	[VFIO_USER_GET_IRQ_INFO] = { get_irq_info, SIZE_OF(irq) },
	[VFIO_USER_SET_IRQS] = { set_irqs, SIZE_OF(irqs) },
	[VFIO_USER_REGION_READ] = { region_read, ACCESS_SIZE },
	[VFIO_USER_REGION_WRITE] = { region_write, ACCESS_SIZE },
	[VFIO_USER_RESET] = { reset, 0 },
};

static int dispatch(const struct vfio_user_header *header, struct exchange *x)
{
	if (header->command >= ARRAY_SIZE(handlers) ||
	    !handlers[header->command].run)
		return -ENOTSUP;
	if (header->flags & VFIO_USER_TYPE ||
	    x->size < handlers[header->command].min_size)
		return -EINVAL;
	return handlers[header->command].run(x);
}

size_t vfio_user_handle(struct adapter *adapter, const u8 *message, size_t size,
			struct passed_fds *fds, u8 reply[VFIO_USER_MAX_REPLY])
{
	struct vfio_user_header header;
	struct exchange x;
	int error;

	memcpy(&header, message, sizeof(header));
	x.adapter = adapter;
	x.fds = fds;
	x.size = size - sizeof(header);
	memcpy(&x.payload, message + sizeof(header),
	       MIN(x.size, sizeof(x.payload)));
	error = dispatch(&header, &x);
	if (header.flags & VFIO_USER_NO_REPLY)
		return 0;

	if (error)
		x.size = 0;
	header.size = sizeof(header) + x.size;
	header.flags = VFIO_USER_TYPE_REPLY | (error ? VFIO_USER_ERROR : 0);
	header.error = -error;
	memcpy(reply, &header, sizeof(header));
	memcpy(reply + sizeof(header), &x.payload, x.size);
	return header.size;
}
