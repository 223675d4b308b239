# SPDX-License-Identifier: GPL-2.0-only
# The real Makefile is under tools/, where it also works inside a Linux checkout.

O ?= build

.PHONY: all
all:

all install clean test test-programs bench:
	@$(MAKE) --no-print-directory -C tools/perf-bpf O=$(abspath $(O)) $@

.PHONY: install clean test test-programs bench
