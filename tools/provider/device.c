// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Which devices this provider takes. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "provider.h"

/*
 * This must also recognise a device that is being removed, and so has no link to
 * its driver, or that has just gone. librdmacm opens such a device's successor with
 * the provider that was chosen here.
 */
static bool is_driven_by_tern(const struct verbs_sysfs_dev *device)
{
	char text[IBV_SYSFS_PATH_MAX];

	if (ibv_read_sysfs_file(device->ibdev_path, "node_desc", text,
				sizeof(text)) <= 0)
		return !strncmp(device->ibdev_name, "tern_", strlen("tern_"));
	return !strcmp(text, TERN_NODE_DESC);
}

/*
 * rdma-core has changed its private structures without changing their ABI
 * number. The library's file name has the release: libibverbs.so.1.14.56.1.
 */
static bool library_matches(void)
{
	char path[PATH_MAX];
	Dl_info library;

	if (!dladdr(verbs_set_ops, &library) ||
	    !realpath(library.dli_fname, path))
		return false;
	*strrchr(path, '.') = '\0';
	if (!strcmp(strrchr(path, '.') ?: "", "." RDMA_CORE_RELEASE))
		return true;
	fprintf(stderr,
		"tern provider: it was built for rdma-core " RDMA_CORE_RELEASE
		", and %s is from another release; build it again\n",
		library.dli_fname);
	return false;
}

static bool match_device(struct verbs_sysfs_dev *device)
{
	return device->match && is_driven_by_tern(device) && library_matches();
}

static struct verbs_device *alloc_device(struct verbs_sysfs_dev *device)
{
	return calloc(1, sizeof(struct verbs_device));
}

static void uninit_device(struct verbs_device *device)
{
	free(device);
}

/* libibverbs prefers a match by id, and tern shares its id with erdma. */
static const struct verbs_match_ent matches[] = {
	VERBS_DRIVER_ID(RDMA_DRIVER_ERDMA), {}
};

static const struct verbs_device_ops device_ops = {
	.name = "tern",
	.match_min_abi_version = TERN_ABI_VERSION,
	.match_max_abi_version = TERN_ABI_VERSION,
	.match_table = matches,
	.match_device = match_device,
	.alloc_device = alloc_device,
	.uninit_device = uninit_device,
	.alloc_context = tern_alloc_context,
	.import_context = tern_import_context,
};

static __attribute__((constructor)) void register_provider(void)
{
	verbs_register_driver(&device_ops);
}
