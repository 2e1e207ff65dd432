// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The PCI driver: what probing sets up, and in which order. */
#include <linux/dmapool.h>
#include <linux/module.h>

#include "cmd.h"
#include "iwarp.h"

/* Interrupt handlers look into the tables, so these come first. */
static int tern_tables_init(struct tern_dev *dev)
{
	dev->records = dma_pool_create("tern_records", &dev->pdev->dev,
				       sizeof(__le64), SMP_CACHE_BYTES, 0);
	if (!dev->records)
		return -ENOMEM;
	tern_ids_init(&dev->qps);
	tern_ids_init(&dev->cqs);
	tern_ids_init(&dev->srqs);
	tern_ids_init(&dev->mrs);
	tern_ids_init(&dev->pds);
	tern_ids_init(&dev->ahs);
	return 0;
}

static void tern_tables_cleanup(struct tern_dev *dev)
{
	tern_ids_destroy(&dev->ahs);
	tern_ids_destroy(&dev->pds);
	tern_ids_destroy(&dev->mrs);
	tern_ids_destroy(&dev->srqs);
	tern_ids_destroy(&dev->cqs);
	tern_ids_destroy(&dev->qps);
	dma_pool_destroy(dev->records);
}

static int tern_limits_init(struct tern_dev *dev)
{
	struct tern_caps *caps = &dev->caps;
	int err = tern_cmd_query_device(dev, caps);

	if (err)
		return err;
	tern_ids_set_range(&dev->qps, TERN_GSI_QPN + 1, caps->max_qps);
	tern_ids_set_range(&dev->cqs, 1, caps->max_cqs);
	tern_ids_set_range(&dev->srqs, 1, TERN_MAX_SRQS);
	tern_ids_set_range(&dev->mrs, 1, caps->max_mrs);
	tern_ids_set_range(&dev->pds, 1, TERN_MAX_PDS);
	tern_ids_set_range(&dev->ahs, 1, caps->max_ahs);
	return caps->extended_db ? tern_cmd_configure(dev) : 0;
}

/* Storage protocols wait for flushes while memory is being reclaimed. */
static int tern_work_init(struct tern_dev *dev)
{
	dev->wq = alloc_workqueue("tern", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return dev->wq ? 0 : -ENOMEM;
}

static void tern_work_cleanup(struct tern_dev *dev)
{
	destroy_workqueue(dev->wq);
}

/* One list serves probe, failed probe and removal. */
static const struct tern_stage {
	const char *name;
	int (*init)(struct tern_dev *dev);
	void (*cleanup)(struct tern_dev *dev);
} tern_stages[] = {
	{ "PCI function", tern_pci_init },
	{ "object tables", tern_tables_init, tern_tables_cleanup },
	{ "command queue", tern_cmdq_init, tern_cmdq_cleanup },
	{ "control events", tern_control_eqs_init, tern_control_eqs_cleanup },
	{ "adapter", tern_adapter_start, tern_adapter_stop },
	{ "completion events", tern_ceqs_init, tern_ceqs_cleanup },
	{ "limits", tern_limits_init },
	{ "workqueue", tern_work_init, tern_work_cleanup },
	{ "paired netdev", tern_netdev_pair, tern_netdev_unpair },
	{ "connection manager", tern_iwarp_init, tern_iwarp_cleanup },
	{ "verbs device", tern_device_register, tern_device_unregister },
};

static void tern_unwind(struct tern_dev *dev, unsigned int stages)
{
	while (stages--)
		if (tern_stages[stages].cleanup)
			tern_stages[stages].cleanup(dev);
	mutex_destroy(&dev->resize_lock);
	mutex_destroy(&dev->fail_lock);
	ib_dealloc_device(&dev->ibdev);
}

static int tern_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct tern_dev *dev = ib_alloc_device(tern_dev, ibdev);

	if (!dev)
		return -ENOMEM;
	dev->pdev = pdev;
	mutex_init(&dev->fail_lock);
	mutex_init(&dev->resize_lock);
	pci_set_drvdata(pdev, dev);

	for (unsigned int i = 0; i < ARRAY_SIZE(tern_stages); i++) {
		int err = tern_stages[i].init(dev);

		if (err) {
			tern_unwind(dev, i);
			return dev_err_probe(&pdev->dev, err,
					     "cannot set up the %s\n",
					     tern_stages[i].name);
		}
	}
	return 0;
}

static void tern_remove(struct pci_dev *pdev)
{
	tern_unwind(pci_get_drvdata(pdev), ARRAY_SIZE(tern_stages));
}

static const struct pci_device_id tern_pci_ids[] = {
	{ PCI_DEVICE(TERN_PCI_VENDOR, TERN_PCI_DEVICE) }, {}
};
MODULE_DEVICE_TABLE(pci, tern_pci_ids);

static struct pci_driver tern_driver = {
	.name = KBUILD_MODNAME,
	.id_table = tern_pci_ids,
	.probe = tern_probe,
	.remove = tern_remove,
};

static int __init tern_init(void)
{
	int err = tern_netdev_module_init();

	if (err)
		return err;
	err = pci_register_driver(&tern_driver);
	if (err)
		tern_netdev_module_exit();
	return err;
}

static void __exit tern_exit(void)
{
	pci_unregister_driver(&tern_driver);
	tern_netdev_module_exit();
}

module_init(tern_init);
module_exit(tern_exit);

MODULE_DESCRIPTION("Elastic RDMA adapter driver");
MODULE_LICENSE("Dual BSD/GPL");
