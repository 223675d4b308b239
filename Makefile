# SPDX-License-Identifier: GPL-2.0-only
# The real Makefile is under tools/, where it also works inside a Linux checkout.

O ?= build

descend = @$(MAKE) --no-print-directory -C $(1) O=$(abspath $(O)) $(2)

.PHONY: all clean test test-programs bench static man install install-bin install-man
.PHONY: install-lib uninstall uninstall-lib deb

all:
	+$(call descend,tools/perf-bpf,all)
	+$(call descend,tools/lib/bperf,all)

clean test test-programs bench static:
	+$(call descend,tools/perf-bpf,$@)

man:
	+$(call descend,Documentation,man)
	+$(call descend,tools/lib/bperf,man)

install: install-bin install-man install-lib

install-bin: all
	+$(call descend,tools/perf-bpf,install)

install-man:
	+$(call descend,Documentation,install)

install-lib: all
	+$(call descend,tools/lib/bperf,install)

uninstall-lib:
	+$(call descend,tools/lib/bperf,uninstall)

uninstall: uninstall-lib
	+$(call descend,tools/perf-bpf,uninstall)
	+$(call descend,Documentation,uninstall)

deb: all man
	+@scripts/make-deb $(O)
