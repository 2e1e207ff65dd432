# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Building the provider's unit tests. tests/tests.mk includes this.

.PHONY: provider-tests

PROVIDER_TESTS := $(patsubst tests/provider/test_%.c,$(BUILD)/unit/provider_%, \
	$(wildcard tests/provider/test_*.c))
# device.c would register the provider with libibverbs.
PROVIDER_TESTS_LINKED := $(patsubst %.c,$(BUILD)/provider-tests/%.o, \
	$(filter-out %/device.c,$(PROVIDER_SOURCES)) \
	$(filter-out tests/provider/test_%,$(wildcard tests/provider/*.c)))

unit-tests provider-tests: $(PROVIDER_TESTS)

$(PROVIDER_TESTS): $(BUILD)/unit/provider_%: $(BUILD)/provider-tests/tests/provider/test_%.o \
		$(PROVIDER_TESTS_LINKED)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -o $@ $^ -lcmocka -libverbs

$(BUILD)/provider-tests/%.o: %.c $(VERBS_HEADERS)/config.h Makefile
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(PROVIDER_INCLUDES) -Itools/provider -Itests/vectors $(SANITIZE) \
		-MMD -MP -c -o $@ $<

-include $(wildcard $(BUILD)/provider-tests/*/provider/*.d)
