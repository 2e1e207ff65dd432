// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* A QEMU sends any message, while its guest is at work. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "host/vfio_user.h"
#include "scene.h"

static void pass_files(struct passed_fds *fds)
{
	u8 choice = take(1);

	for (fds->count = 0; fds->count < choice % 4U; fds->count++)
		fds->fds[fds->count] = choice & 4 ?
					       dup(scene.hostile->memory_fd) :
					       eventfd(0, EFD_NONBLOCK);
}

void step(void)
{
	size_t size = sizeof(struct vfio_user_header) + take(1);
	u8 *message = calloc(1, size), reply[VFIO_USER_MAX_REPLY];
	struct passed_fds fds;

	post_something(&scene.own, take(1));
	pass_files(&fds);
	message[2] = take(1) % 16;
	mutate(message, size);
	mutate(message, size);
	assert_true(vfio_user_handle(scene.hostile->adapter, message, size,
				     &fds, reply) <= sizeof(reply));
	free(message);
	while (fds.count--)
		if (fds.fds[fds.count] >= 0)
			close(fds.fds[fds.count]);
}
