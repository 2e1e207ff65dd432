# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Building the libibverbs provider. The top-level Makefile includes this.

.PHONY: provider

PROVIDER_SOURCES := $(wildcard tools/provider/*.c)
VERBS_HEADERS := $(BUILD)/rdma-core
PROVIDER_INCLUDES := -Iinclude/uapi -isystem $(VERBS_HEADERS)

provider: ## build the libibverbs provider against the source in RDMA_CORE
provider: $(BUILD)/provider/libtern.so
	@abi=$$(sed -n 's/#define IBVERBS_PABI_VERSION //p' $(VERBS_HEADERS)/config.h) && \
	ln -f $< $(<D)/libtern-rdmav$$abi.so

$(VERBS_HEADERS)/config.h: tools/provider/prepare-headers $(wildcard $(RDMA_CORE)/CMakeLists.txt)
	@CC='$(CC)' $< '$(RDMA_CORE)' $(@D)

$(BUILD)/provider/libtern.so: $(PROVIDER_SOURCES:tools/%.c=$(BUILD)/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -flto=auto -shared -Wl,-z,defs -o $@ $^ -libverbs

$(BUILD)/provider/%.o: tools/provider/%.c $(VERBS_HEADERS)/config.h Makefile
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(PROVIDER_INCLUDES) $(CPPFLAGS) $(CFLAGS) -flto=auto -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

-include $(wildcard $(BUILD)/provider/*.d)
