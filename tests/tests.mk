# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# Building the tests. The top-level Makefile includes this.

.PHONY: selftests test-modules unit-tests fuzzers

# The sources are in one folder for each subject. They are built into one flat
# folder, which is how kselftest installs them, so each name must be unique.
SELFTESTS := $(BUILD)/selftests
SELFTEST_SHARED := $(wildcard tests/selftests/lib/*.c)
SELFTEST_TRAFFIC := $(wildcard tests/selftests/faults/traffic*.c)
SELFTEST_ADVERTISED := $(wildcard tests/selftests/advertised/advertised_*.c)
SELFTEST_MPI := tests/selftests/programs/mpi_program.c
SELFTEST_PROGRAMS := $(filter-out $(SELFTEST_SHARED) $(SELFTEST_TRAFFIC) $(SELFTEST_ADVERTISED) \
	$(SELFTEST_MPI),$(wildcard tests/selftests/*/*.c))
SELFTEST_SCRIPTS := $(wildcard tests/selftests/*/*.sh tests/selftests/*/*.py)
SELFTEST_FILES := $(notdir $(SELFTEST_PROGRAMS:.c=) $(SELFTEST_SCRIPTS))
# These files serve the selftests or one suite, and kselftest must not run them.
SELFTEST_TOOLS := $(notdir $(wildcard tests/selftests/lib/*.sh)) answer_late.sh base_only.sh \
	compat_rxe.sh mtu_sweep recovery_faults rds_peer
SELFTEST_NAMES := $(sort $(filter-out $(SELFTEST_TOOLS),$(SELFTEST_FILES)))

selftests: ## build the selftests into build/selftests
selftests: $(addprefix $(SELFTESTS)/,$(SELFTEST_FILES) verbs.md)

$(SELFTESTS)/verbs.md: Documentation/verbs.md
	@install -D -m 644 $< $@

$(SELFTESTS)/advertised: $(SELFTEST_ADVERTISED)
$(SELFTESTS)/recovery_faults: $(SELFTEST_TRAFFIC)

$(foreach source,$(SELFTEST_PROGRAMS) $(SELFTEST_SCRIPTS), \
	$(eval $(SELFTESTS)/$(notdir $(source:.c=)): $(source)))

SELFTEST_HEADERS := $(wildcard tests/selftests/*/*.h)
SELFTEST_OBJECTS := $(SELFTEST_SHARED:tests/selftests/lib/%.c=$(BUILD)/selftest-objects/%.o)

$(SELFTEST_OBJECTS): $(BUILD)/selftest-objects/%.o: tests/selftests/lib/%.c $(SELFTEST_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(CFLAGS) -c -o $@ $<

$(addprefix $(SELFTESTS)/,$(notdir $(SELFTEST_PROGRAMS:.c=))): $(SELFTEST_OBJECTS) $(SELFTEST_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) -Itests/selftests/lib $(CFLAGS) -o $@ $(filter %.c %.o,$^) \
		-lrdmacm -libverbs -lresolv

$(addprefix $(SELFTESTS)/,$(notdir $(SELFTEST_SCRIPTS))):
	@mkdir -p $(@D)
	@cp $< $@

$(SELFTESTS)/mpi_program: $(SELFTEST_MPI)
	mpicc $(USER_FLAGS) $(CFLAGS) -o $@ $<

test-modules: module-tree ## add the test modules for KDIR to the selftests
	$(KBUILD) TERN_TESTS=1 modules
	@cd '$(MODULE_TREE)/tests' && \
	release=$$(modinfo -F vermagic modules/tern_kverbs.ko | cut -d' ' -f1) && \
	install -D -m 644 -t "$(abspath $(SELFTESTS))/modules/$$release" */*.ko

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_FLAGS := $(USER_FLAGS) -Itests/unit
UNIT_PROGRAMS := $(wildcard tests/unit/*/test_*.c)
# ThreadSanitizer runs these a second time.
UNIT_THREADED := test_copier test_long_copies

# A layer's tests link the sources and the test helpers of that layer and of
# those below it, and nothing else.
define unit_layer
UNIT_SOURCES := $(UNIT_SOURCES) \
	$(filter-out %/main.c $(UNIT_PROGRAMS),$(call sources_of,$1) $(wildcard tests/unit/$1/*.c))
$(foreach test,$(filter tests/unit/$1/%,$(UNIT_PROGRAMS)),$(call unit_program,$(test)))
endef

define unit_program

$(BUILD)/unit/$(notdir $(1:.c=)): $$(patsubst %.c,$(BUILD)/sanitized/%.o,$1 $$(UNIT_SOURCES))
$(BUILD)/unit/$(notdir $(1:.c=))_threads: $$(patsubst %.c,$(BUILD)/threaded/%.o,$1 $$(UNIT_SOURCES))
endef

$(foreach layer,$(TERND_LAYERS),$(eval $(call unit_layer,$(layer))))

UNIT_PLAIN := $(addprefix $(BUILD)/unit/,$(notdir $(UNIT_PROGRAMS:.c=)))

unit-tests: $(UNIT_PLAIN) $(UNIT_THREADED:%=$(BUILD)/unit/%_threads)

$(UNIT_PLAIN):
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -o $@ $^ -lcmocka $(TERND_LIBS)

$(UNIT_THREADED:%=$(BUILD)/unit/%_threads):
	@mkdir -p $(@D)
	$(CC) -fsanitize=thread -o $@ $^ -lcmocka $(TERND_LIBS)

$(BUILD)/threaded/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(UNIT_FLAGS) -Wno-tsan -g -fsanitize=thread -MMD -MP -c -o $@ $<

$(BUILD)/sanitized/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(UNIT_FLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

-include $(foreach kind,sanitized threaded,$(patsubst %.c,$(BUILD)/$(kind)/%.d,$(UNIT_SOURCES) $(UNIT_PROGRAMS)))

include tests/provider/provider_tests.mk

FUZZ_SHARED := tests/fuzz/scene.c
FUZZ_PROGRAMS := $(wildcard tests/fuzz/fuzz_*.c)
FUZZ_LINKED := $(patsubst %.c,$(BUILD)/fuzzed/%.o,$(FUZZ_SHARED) $(UNIT_SOURCES))

fuzzers: $(FUZZ_PROGRAMS:tests/%.c=$(BUILD)/%)

# This one tests the driver's code, so it links nothing of ternd.
$(BUILD)/fuzzed/tests/fuzz/fuzz_gsi.o: UNIT_FLAGS += -Itests/fuzz/kernel
$(BUILD)/fuzz/fuzz_gsi: $(BUILD)/fuzzed/tests/fuzz/fuzz_gsi.o
	@mkdir -p $(@D)
	clang $(SANITIZE) -fsanitize=fuzzer -o $@ $^ -lisal

$(BUILD)/fuzz/%: $(BUILD)/fuzzed/tests/fuzz/%.o $(FUZZ_LINKED)
	@mkdir -p $(@D)
	clang $(SANITIZE) -fsanitize=fuzzer -o $@ $^ -lcmocka $(TERND_LIBS)

$(BUILD)/fuzzed/%.o: %.c Makefile
	@mkdir -p $(@D)
	clang $(UNIT_FLAGS) -Werror $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

.SECONDARY: $(FUZZ_LINKED) $(FUZZ_PROGRAMS:%.c=$(BUILD)/fuzzed/%.o)
-include $(FUZZ_LINKED:.o=.d) $(FUZZ_PROGRAMS:%.c=$(BUILD)/fuzzed/%.d)

TIDY := $(addprefix tidy/,$(TERND_SOURCES) $(wildcard tools/bench/*.c tools/ternd/ctl/*.c))
PROVIDER_TIDY := $(addprefix tidy/,$(PROVIDER_SOURCES))
.PHONY: tidy $(TIDY) $(PROVIDER_TIDY)

tidy: $(TIDY) $(PROVIDER_TIDY)

$(PROVIDER_TIDY): $(VERBS_HEADERS)/config.h
# The verbs put driver data behind open-ended structures, and addresses in integers.
$(PROVIDER_TIDY): MORE_FLAGS := $(PROVIDER_INCLUDES) -Wno-gnu-variable-sized-type-not-at-end
$(PROVIDER_TIDY): MORE_CHECKS := --checks=-performance-no-int-to-ptr

$(TIDY) $(PROVIDER_TIDY): tidy/%:
	@said=$$(clang-tidy --quiet $(MORE_CHECKS) $* -- $(USER_FLAGS) $(MORE_FLAGS) 2>&1) || { echo "$$said"; exit 1; }
