// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* Bugs on purpose, to show that the debug kernel's detectors fail a run. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/pci.h>

#include <tern/regs.h>

static char *bug = "";
module_param(bug, charp, 0);
MODULE_PARM_DESC(bug, "kasan, lockdep, sleep, dma or leak");

static DEFINE_SPINLOCK(first);
static DEFINE_SPINLOCK(second);

static void *hidden_allocation(void)
{
	void *memory = kzalloc(64, GFP_KERNEL);

	OPTIMIZER_HIDE_VAR(memory);
	return memory;
}

static void read_past_end(void)
{
	char *memory = hidden_allocation();

	if (memory)
		READ_ONCE(memory[64]);
	kfree(memory);
}

static void lock_both(spinlock_t *outer, spinlock_t *inner)
{
	guard(spinlock)(outer);
	guard(spinlock)(inner);
}

static void invert_locks(void)
{
	lock_both(&first, &second);
	lock_both(&second, &first);
}

static void sleep_under_lock(void)
{
	guard(spinlock)(&first);
	might_sleep();
}

static void unmap_wrong_size(void)
{
	struct pci_dev *pdev =
		pci_get_device(TERN_PCI_VENDOR, TERN_PCI_DEVICE, NULL);
	void *memory = hidden_allocation();

	if (pdev && memory) {
		dma_addr_t dma =
			dma_map_single(&pdev->dev, memory, 64, DMA_TO_DEVICE);

		if (!dma_mapping_error(&pdev->dev, dma))
			dma_unmap_single(&pdev->dev, dma, 32, DMA_TO_DEVICE);
	}
	kfree(memory);
	pci_dev_put(pdev);
}

/* Several, because a stale pointer may hide one. */
static void leak(void)
{
	for (int i = 0; i < 8; i++)
		hidden_allocation();
}

static int __init planted_init(void)
{
	static const struct {
		const char *name;
		void (*commit)(void);
	} bugs[] = {
		{ "kasan", read_past_end },
		{ "lockdep", invert_locks },
		{ "sleep", sleep_under_lock },
		{ "dma", unmap_wrong_size },
		{ "leak", leak },
	};

	for (int i = 0; i < ARRAY_SIZE(bugs); i++) {
		if (!strcmp(bug, bugs[i].name)) {
			bugs[i].commit();
			return 0;
		}
	}
	return -EINVAL;
}

module_init(planted_init);

MODULE_DESCRIPTION("Planted bugs for the debug kernel's detectors");
MODULE_LICENSE("Dual BSD/GPL");
