# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# The out-of-tree build. In a kernel tree, Kconfig and the tree's own include
# path take the place of this file.

ifeq ($(shell grep -l ib_umem_get_va $(srctree)/include/rdma/ib_umem.h),)
$(error This kernel is too old for tern, which is built and tested on Linux 7.3. "make run" brings its own)
endif

export CONFIG_INFINIBAND_TERN := m
subdir-ccflags-y := -I$(src)/include -I$(src)/include/uapi

ifdef TERN_TESTS
obj-m += tests/kunit/ tests/modules/
else
obj-m += drivers/infiniband/hw/tern/
endif

ifdef TERN_COVERAGE
obj-m += tests/coverage/
subdir-ccflags-y += -fsanitize-coverage=trace-pc
endif
