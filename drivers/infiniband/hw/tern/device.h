/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* The parts of a verbs device that instance.c starts and stops. */
#ifndef TERN_DEVICE_H
#define TERN_DEVICE_H

#include "tern.h"

/* instance.c */
struct tern_dev *tern_dev_start(struct tern_function *function);
void tern_dev_stop(struct tern_dev *dev);

/* events.c */
int tern_control_events_init(struct tern_dev *dev);
int tern_completion_events_init(struct tern_dev *dev);
void tern_completion_events_cleanup(struct tern_dev *dev);
void tern_report_failure(struct tern_dev *dev);

/* watchdog.c */
int tern_watchdog_start(struct tern_dev *dev);
void tern_watchdog_stop(struct tern_dev *dev);

/* netdev.c */
int tern_netdev_pair(struct tern_dev *dev);
void tern_netdev_unpair(struct tern_dev *dev);
void tern_netdev_report_moves(struct tern_dev *dev, bool report);

/* sysfs.c */
extern const struct attribute_group tern_attr_group;

/* device.c */
int tern_device_register(struct tern_dev *dev);
void tern_device_unregister(struct tern_dev *dev);

/* ext_device.c */
void tern_set_extended_ops(struct tern_dev *dev);
void tern_add_extended_limits(u32 extensions, struct ib_device_attr *attr);
void tern_add_program_limits(u32 extensions, struct ib_device_attr *attr);

#endif
