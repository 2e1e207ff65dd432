# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Run "make help" for the targets.

KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build
VERSION_NUMBER := $(file <VERSION)

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers
USER_FLAGS := -std=gnu2x -D_GNU_SOURCE -DTERN_VERSION='"$(VERSION_NUMBER)"' \
	-Iinclude -Itools/ternd $(WARNINGS)

MAKEFLAGS += --no-print-directory
.DEFAULT_GOAL := module
.DELETE_ON_ERROR:
.PHONY: module module-tree ternd bench bench-programs run test test-long test-full fuzz lint clean help

# Kbuild writes beside the sources, so it gets a tree of links to them.
MODULE_TREE := $(abspath $(BUILD))/module
KBUILD = +$(MAKE) -C '$(KDIR)' M='$(MODULE_TREE)'

module: module-tree ## build tern.ko against KDIR, by default the running kernel's headers
	$(KBUILD) modules
	@cp -u '$(MODULE_TREE)/drivers/infiniband/hw/tern/tern.ko' '$(BUILD)'

module-tree:
	@test -f '$(KDIR)/Makefile' || { \
		echo 'There are no kernel headers in $(KDIR).'; \
		echo 'Install linux-headers-$(shell uname -r) (Debian, Ubuntu) or kernel-devel'; \
		echo '(Fedora), or set KDIR. "make run" needs neither.'; \
		exit 1; } >&2
	@mkdir -p '$(MODULE_TREE)'
	@cp -rsf $(foreach name,Kbuild compat include drivers $(wildcard tests),'$(CURDIR)/$(name)') '$(MODULE_TREE)'

# Each of these folders includes and calls only those before it.
TERND_LAYERS := base memory net proto verbs transport device host
sources_of = $(foreach layer,$1,$(wildcard tools/ternd/$(layer)/*.c tools/ternd/$(layer)/*/*.c))
TERND_SOURCES := $(call sources_of,$(TERND_LAYERS))
TERND_LIBS := -lisal -ljson-c -lpcap

ternd: $(BUILD)/ternd $(BUILD)/ternctl ## build ternd and ternctl with the host's compiler

$(BUILD)/ternctl: $(BUILD)/objects/tools/ternd/ctl/ternctl.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -ljson-c

$(BUILD)/ternd: $(TERND_SOURCES:%.c=$(BUILD)/objects/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -flto=auto -o $@ $^ $(TERND_LIBS)

$(BUILD)/objects/%.o: %.c Makefile VERSION
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(CPPFLAGS) $(CFLAGS) -flto=auto -MMD -MP -c -o $@ $<

-include $(TERND_SOURCES:%.c=$(BUILD)/objects/%.d) $(BUILD)/objects/tools/ternd/ctl/ternctl.d

bench-programs: $(addprefix $(BUILD)/bench/,copy_rate frame_rate rdma_bench registration_rate)

$(BUILD)/bench/rdma_bench: tools/bench/connection.c
$(BUILD)/bench/rdma_bench: LDLIBS += -lrdmacm -libverbs
$(BUILD)/bench/registration_rate: LDLIBS += -libverbs

$(BUILD)/bench/%: tools/bench/%.c $(wildcard tools/bench/*.h)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(CFLAGS) -o $@ $(filter %.c,$^) $(LDLIBS)

bench: ## measure tern, the mainline driver, rxe and siw; takes 15 to 30 minutes
	@tools/bench/bench

run: ## boot two guests and show tern at work; sets up everything it needs
	@tools/bench/demo

test: ## run the quick tests of everything, in guests; ends with the counts
	@tests/run

test-long: ## test applications, packages, older kernels, all faults and the soaks
	@tests/run --long

fuzz: ## run each fuzzer for FUZZ_SECONDS, by default 600
	@tests/fuzz/run -max_total_time=$(or $(FUZZ_SECONDS),600)

test-full: ## run both with every combination, which takes hours
	@tests/run --full

lint: ## run the linters and type checkers, in the lab's tool chain
	@tests/lint

include tools/provider/provider.mk
# An installed lab has its sources without these.
-include tests/tests.mk tools/packaging/install.mk

clean: ## remove what was built; the lab's cache stays
	rm -rf '$(BUILD)'

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 20
