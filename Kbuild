# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# The out-of-tree build. In a kernel tree, Kconfig and the tree's own include
# path take the place of this file.

export CONFIG_INFINIBAND_TERN := m
subdir-ccflags-y := -I$(src)/include -I$(src)/include/uapi -I$(obj)/probed \
	-include $(src)/compat/compat.h

# "make CONFIG_INFINIBAND_TERN_EXTENDED=n" builds for the base adapter alone.
export CONFIG_INFINIBAND_TERN_EXTENDED ?= y
ifeq ($(CONFIG_INFINIBAND_TERN_EXTENDED),y)
subdir-ccflags-y += -DCONFIG_INFINIBAND_TERN_EXTENDED=1
else ifneq ($(CONFIG_INFINIBAND_TERN_EXTENDED),n)
$(error CONFIG_INFINIBAND_TERN_EXTENDED must be y or n)
endif

ifneq ($(filter -std=gnu89,$(KBUILD_CFLAGS)),)
subdir-ccflags-y += -std=gnu11
endif
subdir-ccflags-y += -Wno-declaration-after-statement

ifdef TERN_TESTS
folders := tests/kunit/ tests/modules/
else
folders := drivers/infiniband/hw/tern/
endif

ifdef TERN_COVERAGE
folders += tests/coverage/
subdir-ccflags-y += -fsanitize-coverage=trace-pc
endif

obj-m += $(folders)

quiet_cmd_probe = PROBE   $(KERNELRELEASE)
      cmd_probe = mkdir -p $(@D); : $(KERNELRELEASE); $(CONFIG_SHELL) $< $@ \
	$(CC) $(c_flags) $(call cc-option,-ferror-limit=0) -DTERN_PROBING

targets += probed/probed.h
$(obj)/probed/probed.h: $(src)/compat/probe $(src)/compat/probes \
		$(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,probe)

$(folders:%/=$(obj)/%): $(obj)/probed/probed.h

# Only a build needs this; "make clean" reads the file too.
ifdef need-modorder
refusal := $(shell sh $(src)/compat/check-rdma-stack $(KERNELRELEASE) $(abspath $(objtree)))
$(if $(refusal),$(error $(refusal)))
endif
