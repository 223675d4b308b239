# SPDX-License-Identifier: GPL-2.0-only

UNIT_TESTS   := $(patsubst %.c,$(O)/%,$(wildcard tests/unit/*.c))
TEST_TOOLS   := $(patsubst %.c,$(O)/%,$(filter-out %.bpf.c,$(wildcard tests/tools/*.c)))
TEST_SUPPORT := $(patsubst %.c,$(O)/%.o,$(wildcard tests/support/*.c))

$(UNIT_TESTS): %: %.o $(TEST_SUPPORT) $(LIBRARY)
	$(call link,-lcmocka)

$(TEST_TOOLS): %: %.o $(TEST_SUPPORT) $(LIBRARY)
	$(call link,-lcmocka)

.PHONY: test test-programs
test-programs: all $(UNIT_TESTS) $(TEST_TOOLS)

test: test-programs
	$(Q)bash tests/run $(O) $(TESTS)

# scripts/fuzz builds these, with clang.
FUZZERS := $(patsubst %.c,$(O)/%,$(wildcard tests/fuzz/fuzz-*.c))

$(FUZZERS): %: %.o $(O)/tests/fuzz/harness.o $(TEST_SUPPORT) $(LIBRARY)
	$(call link,-fsanitize=fuzzer -lcmocka)

$(O)/tests/fuzz/seeds: %: %.o $(TEST_SUPPORT) $(LIBRARY)
	$(call link,-lcmocka)

.PHONY: fuzzers
fuzzers: $(FUZZERS) $(O)/tests/fuzz/seeds $(O)/tests/unit/inputs
