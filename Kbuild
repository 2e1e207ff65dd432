# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# The out-of-tree build. In a kernel tree, Kconfig and the tree's own include
# path take the place of this file.

export CONFIG_INFINIBAND_TERN := m
subdir-ccflags-y := -I$(src)/include -I$(src)/include/uapi

obj-m += drivers/infiniband/hw/tern/
