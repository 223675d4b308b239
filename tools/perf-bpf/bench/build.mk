# SPDX-License-Identifier: GPL-2.0-only

BENCH_TOOLS := $(patsubst %.c,$(O)/%,$(filter-out %.bpf.c,$(wildcard bench/tools/*.c)))

$(BENCH_TOOLS): %: %.o $(LIBRARY)
	$(call link)

# So that CI keeps them building.
test-programs: $(BENCH_TOOLS)

.PHONY: bench
bench: test-programs
	$(Q)set -f; bash bench/run $(O) $(BENCH)
