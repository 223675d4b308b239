# SPDX-License-Identifier: GPL-2.0-only
# The real Makefile is under tools/, where it also works inside a Linux checkout.

O ?= build

descend = @$(MAKE) --no-print-directory -C $(1) O=$(abspath $(O)) $(2)

.PHONY: all clean test test-programs bench man install install-bin install-man

all clean test test-programs bench:
	+$(call descend,tools/perf-bpf,$@)

man:
	+$(call descend,Documentation,man)

install: install-bin install-man

install-bin:
	+$(call descend,tools/perf-bpf,install)

install-man:
	+$(call descend,Documentation,install)
