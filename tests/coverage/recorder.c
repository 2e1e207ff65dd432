// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/*
 * The lab's kernels have no gcov. The compiler calls this at each basic block
 * of the driver instead, and the first visit goes to QEMU's debug port, where
 * it outlasts the module and the guest.
 */
#include <linux/io.h>
#include <linux/kallsyms.h>
#include <linux/module.h>

#define DEBUG_PORT 0xe9
#define MAX_TEXT SZ_2M

static DECLARE_BITMAP(visited, MAX_TEXT);
static DEFINE_RAW_SPINLOCK(lock);

void __sanitizer_cov_trace_pc(void)
{
	static char name[KSYM_SYMBOL_LEN];
	unsigned long bit = _RET_IP_ % MAX_TEXT;

	if (test_bit(bit, visited) || test_and_set_bit(bit, visited))
		return;
	guard(raw_spinlock_irqsave)(&lock);
	outsb(DEBUG_PORT, name, sprint_symbol(name, _RET_IP_));
	outb('\n', DEBUG_PORT);
}
EXPORT_SYMBOL_GPL(__sanitizer_cov_trace_pc);

/* A reloaded driver has other addresses. */
static int forget(struct notifier_block *notifier, unsigned long state,
		  void *module)
{
	if (state == MODULE_STATE_COMING &&
	    !strcmp(((struct module *)module)->name, "tern"))
		bitmap_zero(visited, MAX_TEXT);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = forget };

static int __init recorder_init(void)
{
	return register_module_notifier(&notifier);
}
module_init(recorder_init);

MODULE_DESCRIPTION("Line coverage of tern");
MODULE_LICENSE("Dual BSD/GPL");
