/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The server side of vfio-user, apart from its socket. */
#ifndef TERND_HOST_VFIO_USER_H
#define TERND_HOST_VFIO_USER_H

#include "host/endpoint.h"

#define VFIO_USER_MAX_REPLY 512

enum vfio_user_command {
	VFIO_USER_VERSION = 1,
	VFIO_USER_DMA_MAP = 2,
	VFIO_USER_DMA_UNMAP = 3,
	VFIO_USER_GET_INFO = 4,
	VFIO_USER_GET_REGION_INFO = 5,
	VFIO_USER_GET_IRQ_INFO = 7,
	VFIO_USER_SET_IRQS = 8,
	VFIO_USER_REGION_READ = 9,
	VFIO_USER_REGION_WRITE = 10,
	VFIO_USER_RESET = 13,
};

/* The vfio-user specification defines this header of every message. */
struct vfio_user_header {
	u16 id;
	u16 command;
	u32 size;
	u32 flags;
#define VFIO_USER_TYPE GENMASK(3, 0)
#define VFIO_USER_TYPE_REPLY 1
#define VFIO_USER_NO_REPLY BIT(4)
#define VFIO_USER_ERROR BIT(5)
	u32 error;
};

struct adapter;

/*
 * Act on a whole message, which is at least a header long. Return the size
 * of the reply, or 0 if there is none.
 */
size_t vfio_user_handle(struct adapter *adapter, const u8 *message, size_t size,
			struct passed_fds *fds, u8 reply[VFIO_USER_MAX_REPLY]);

#endif
