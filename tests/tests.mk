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
# These files serve the selftests, and kselftest must not run them.
SELFTEST_TOOLS := $(notdir $(wildcard tests/selftests/lib/*.sh)) answer_late.sh mtu_sweep \
	recovery_faults rds_peer
SELFTEST_NAMES := $(sort $(filter-out $(SELFTEST_TOOLS),$(SELFTEST_FILES)))

selftests: ## build the selftests into build/selftests
selftests: $(addprefix $(SELFTESTS)/,$(SELFTEST_FILES) verbs.md)

$(SELFTESTS)/verbs.md: Documentation/verbs.md
	@install -D -m 644 $< $@

$(SELFTESTS)/advertised: $(SELFTEST_ADVERTISED)
$(SELFTESTS)/recovery_faults: $(SELFTEST_TRAFFIC)

$(foreach source,$(SELFTEST_PROGRAMS) $(SELFTEST_SCRIPTS), \
	$(eval $(SELFTESTS)/$(notdir $(source:.c=)): $(source)))

$(addprefix $(SELFTESTS)/,$(notdir $(SELFTEST_PROGRAMS:.c=))): $(SELFTEST_SHARED) \
		$(wildcard tests/selftests/*/*.h)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) -Itests/selftests/lib $(CFLAGS) -o $@ $(filter %.c,$^) \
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

UNIT_SHARED := $(addprefix tests/unit/,guest.c wide_guest.c fake_tcp.c)
UNIT_PROGRAMS := $(wildcard tests/unit/test_*.c)
UNIT_LINKED := $(patsubst %.c,$(BUILD)/sanitized/%.o, \
	$(UNIT_SHARED) $(filter-out %/main.c,$(TERND_SOURCES)))
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

unit-tests: $(UNIT_PROGRAMS:tests/%.c=$(BUILD)/%) $(BUILD)/unit/test_copier_threads

$(BUILD)/unit/test_copier_threads: $(UNIT_LINKED:$(BUILD)/sanitized/%.o=%.c) tests/unit/test_copier.c \
		$(wildcard tools/ternd/*/*.h tools/ternd/*/*/*.h)
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) -Wno-tsan -g -fsanitize=thread -o $@ $(filter %.c,$^) -lcmocka $(TERND_LIBS)

$(BUILD)/unit/%: $(BUILD)/sanitized/tests/unit/%.o $(UNIT_LINKED)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -o $@ $^ -lcmocka $(TERND_LIBS)

$(BUILD)/sanitized/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(USER_FLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

.SECONDARY: $(UNIT_LINKED) $(UNIT_PROGRAMS:%.c=$(BUILD)/sanitized/%.o)
-include $(UNIT_LINKED:.o=.d) $(UNIT_PROGRAMS:%.c=$(BUILD)/sanitized/%.d)

FUZZ_SHARED := tests/fuzz/scene.c
FUZZ_PROGRAMS := $(wildcard tests/fuzz/fuzz_*.c)
FUZZ_LINKED := $(patsubst %.c,$(BUILD)/fuzzed/%.o, \
	$(FUZZ_SHARED) $(UNIT_SHARED) $(filter-out %/main.c,$(TERND_SOURCES)))

fuzzers: $(FUZZ_PROGRAMS:tests/%.c=$(BUILD)/%)

$(BUILD)/fuzz/%: $(BUILD)/fuzzed/tests/fuzz/%.o $(FUZZ_LINKED)
	@mkdir -p $(@D)
	clang $(SANITIZE) -fsanitize=fuzzer -o $@ $^ -lcmocka $(TERND_LIBS)

$(BUILD)/fuzzed/%.o: %.c Makefile
	@mkdir -p $(@D)
	clang $(USER_FLAGS) -Itests/unit $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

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
