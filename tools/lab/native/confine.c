// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * QEMU preloads this library when its guest may write to a folder of the host.
 *
 * QEMU's 9p server either makes whatever the guest asks for, or keeps modes and
 * links in attributes that mean nothing to the host's programs. These wrappers
 * leave ordinary files as they are, and stop the rest before it exists: set-id
 * bits, device nodes, and links that could lead out of the folder.
 */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_UMASK 0022
#define libc(function) ((typeof(&(function)))dlsym(RTLD_NEXT, #function))

static mode_t denied_bits = S_ISUID | S_ISGID;
/* The folder's path, which is the same for the guest and the host. */
static const char *folder;

/*
 * The server sets each mode outright, which overrides the umask. The usual one
 * is not enforced, so that root can open a folder to the guest's other users.
 */
static void __attribute__((constructor)) read_settings(void)
{
	mode_t mask = umask(0);

	umask(mask);
	if (mask & ~USUAL_UMASK)
		denied_bits |= mask;
	folder = getenv("LAB_RESULTS");
}

static int refuse(void)
{
	errno = EPERM;
	return -1;
}

/* No ".." is harmless, because the guest can later move the link upwards. */
static bool stays_inside(const char *target)
{
	size_t length = strlen(folder);

	if (*target == '/' && (strncmp(target, folder, length) != 0 ||
			       (target[length] && target[length] != '/')))
		return false;
	for (; *target; target += length + !!target[length]) {
		length = strcspn(target, "/");
		if (length == 2 && !strncmp(target, "..", 2))
			return false;
	}
	return true;
}

int symlinkat(const char *target, int dir, const char *name)
{
	return stays_inside(target) ? libc(symlinkat)(target, dir, name) :
				      refuse();
}

int mknodat(int dir, const char *name, mode_t mode, dev_t device)
{
	if (S_ISCHR(mode) || S_ISBLK(mode))
		return refuse();
	return libc(mknodat)(dir, name, mode & ~denied_bits, device);
}

int mkdirat(int dir, const char *name, mode_t mode)
{
	return libc(mkdirat)(dir, name, mode & ~denied_bits);
}

int openat64(int dir, const char *name, int flags, ...)
{
	mode_t mode = 0;
	va_list more;

	va_start(more, flags);
	if ((flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE)
		mode = va_arg(more, mode_t);
	va_end(more);
	return libc(openat64)(dir, name, flags, mode & ~denied_bits);
}

int chmod(const char *path, mode_t mode)
{
	return libc(chmod)(path, mode & ~denied_bits);
}

int fchmod(int fd, mode_t mode)
{
	return libc(fchmod)(fd, mode & ~denied_bits);
}

int fchmodat(int dir, const char *name, mode_t mode, int flags)
{
	return libc(fchmodat)(dir, name, mode & ~denied_bits, flags);
}
