// SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
/* The device's files in sysfs, which Documentation/ABI/ describes. */
#include "device.h"

static const struct tern_dev *tern_dev_of(struct device *device)
{
	return rdma_device_to_drv_device(device, struct tern_dev, ibdev);
}

static bool tern_offers_masked_atomics(const struct tern_dev *dev)
{
	return dev->ibdev.attrs.masked_atomic_cap != IB_ATOMIC_NONE;
}

static ssize_t features_show(struct device *device,
			     struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%#x\n", tern_dev_of(device)->caps.features);
}
static DEVICE_ATTR_RO(features);

static ssize_t atomics_show(struct device *device,
			    struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%d\n", tern_dev_of(device)->caps.atomics);
}
static DEVICE_ATTR_RO(atomics);

static ssize_t multi_level_mtt_show(struct device *device,
				    struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%d\n",
			  tern_dev_of(device)->caps.multi_level_mtt);
}
static DEVICE_ATTR_RO(multi_level_mtt);

static ssize_t extended_doorbells_show(struct device *device,
				       struct device_attribute *attr,
				       char *text)
{
	return sysfs_emit(text, "%d\n", tern_dev_of(device)->caps.extended_db);
}
static DEVICE_ATTR_RO(extended_doorbells);

static ssize_t masked_atomics_show(struct device *device,
				   struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%d\n",
			  tern_offers_masked_atomics(tern_dev_of(device)));
}
static DEVICE_ATTR_RO(masked_atomics);

/* This obsolete file repeats the last four, for scripts that already read it. */
static ssize_t capabilities_show(struct device *device,
				 struct device_attribute *attr, char *text)
{
	const struct tern_dev *dev = tern_dev_of(device);

	return sysfs_emit(text,
			  "atomics=%d multi-level-mtt=%d extended-doorbells=%d masked-atomics=%d\n",
			  dev->caps.atomics, dev->caps.multi_level_mtt,
			  dev->caps.extended_db,
			  tern_offers_masked_atomics(dev));
}
static DEVICE_ATTR_RO(capabilities);

static struct attribute *tern_attrs[] = {
	&dev_attr_features.attr,
	&dev_attr_atomics.attr,
	&dev_attr_multi_level_mtt.attr,
	&dev_attr_extended_doorbells.attr,
	&dev_attr_masked_atomics.attr,
	&dev_attr_capabilities.attr,
	NULL,
};

const struct attribute_group tern_attr_group = { .attrs = tern_attrs };
