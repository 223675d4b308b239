# SPDX-License-Identifier: GPL-2.0-only

UNIT_TESTS   := $(patsubst %.c,$(O)/%,$(wildcard tests/unit/*/*.c))
TEST_TOOLS   := $(patsubst %.c,$(O)/%,$(filter-out %.bpf.c,$(wildcard tests/tools/*.c)))
TEST_SUPPORT := $(patsubst %.c,$(O)/%.o,$(wildcard tests/support/*.c))

$(UNIT_TESTS): %: %.o $(TEST_SUPPORT) $(LIBRARY)
	$(call link,-lcmocka)

$(filter-out %/busywork %/toucher,$(TEST_TOOLS)): %: %.o $(TEST_SUPPORT) $(LIBRARY)
	$(call link,-lcmocka)

# Tests know how many pages and threads these need, and the sanitizers would add their own.
PLAIN_TOOLS := $(O)/tests/tools/busywork $(O)/tests/tools/toucher
$(PLAIN_TOOLS) $(PLAIN_TOOLS:=.o): ALL_CFLAGS += -fno-sanitize=all
$(PLAIN_TOOLS): %: %.o
	$(Q)$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $<

.PHONY: test test-programs
test-programs: all $(UNIT_TESTS) $(TEST_TOOLS) $(O)/tests/tools/staged.bpf.o \
	$(O)/tests/tools/balancer.bpf.o

test: test-programs
	$(Q)set -f; bash tests/run $(O) $(TESTS)

# scripts/fuzz builds these, with clang.
FUZZERS := $(patsubst %.c,$(O)/%,$(wildcard tests/fuzz/fuzz-*.c))

$(FUZZERS): %: %.o $(O)/tests/fuzz/harness.o $(TEST_SUPPORT) $(LIBRARY)
	$(call link,-fsanitize=fuzzer -lcmocka)

$(O)/tests/fuzz/seeds: %: %.o $(TEST_SUPPORT) $(LIBRARY)
	$(call link,-lcmocka)

.PHONY: fuzzers
fuzzers: $(FUZZERS) $(O)/tests/fuzz/seeds $(O)/tests/unit/data/inputs
