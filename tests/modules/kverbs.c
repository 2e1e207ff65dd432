// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * Tests of the verbs that only kernel users have. Reading the parameter "run"
 * lists the cases, and writing a name runs that one.
 */
#include <linux/inet.h>
#include <linux/module.h>

#include "kverbs_steps.h"

static char *address;
module_param(address, charp, 0);
MODULE_PARM_DESC(address, "an IPv4 address of the device");
static ulong seed = 1;
module_param(seed, ulong, 0);
MODULE_PARM_DESC(seed, "of the data in each case");

static const struct kverbs_case *const lists[] = { limit_cases, page_cases,
						   base_cases, wide_cases,
						   queue_cases };

static int run(const struct kverbs_case *test, bool wide)
{
	int err;

	memset(&rig, 0, sizeof(rig));
	rig.context = test->context;
	rig.reshape = test->shape;
	prandom_seed_state(&rig.random, seed);
	failed = false;
	left_out = 0;
	err = rig_connect(&rig, in_aton(address));
	if (!err &&
	    ((wide && !a->id->device->attrs.max_srq) ||
	     (test->atomics && !a->id->device->attrs.atomic_cap) ||
	     (test->unreliable && !a->id->device->attrs.max_mcast_grp) ||
	     (test->roce_only && !rdma_protocol_roce(a->id->device, 1))))
		err = LACKING;
	if (!err)
		test->run();
	rig_destroy(&rig);
	return err ?: failed ? -EBADMSG : left_out;
}

static int run_case(const char *name, const struct kernel_param *param)
{
	for (int i = 0; address && i < ARRAY_SIZE(lists); i++)
		for (const struct kverbs_case *test = lists[i]; test->name;
		     test++)
			if (sysfs_streq(name, test->name))
				return run(test, lists[i] == wide_cases);
	return -ENOENT;
}

static int list_cases(char *text, const struct kernel_param *param)
{
	int length = 0;

	for (int i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct kverbs_case *test = lists[i]; test->name;
		     test++)
			length +=
				sysfs_emit_at(text, length, "%s\n", test->name);
	return length;
}

static const struct kernel_param_ops run_ops = { .set = run_case,
						 .get = list_cases };
module_param_cb(run, &run_ops, NULL, 0600);

MODULE_DESCRIPTION("Tests of the kernel's verbs");
MODULE_LICENSE("Dual BSD/GPL");
