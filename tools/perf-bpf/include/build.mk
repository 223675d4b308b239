# SPDX-License-Identifier: GPL-2.0-only
# What scriptlets are compiled against, and the examples. The program looks for them in lib/perf-bpf
# beside itself, which suits the build folder, and then one level up.

LIBBPF_HEADERS := bpf_core_read.h bpf_endian.h bpf_helper_defs.h bpf_helpers.h bpf_tracing.h usdt.bpf.h
LIBBPF_INCLUDE := $(shell $(PKG_CONFIG) --variable=includedir libbpf)

SCRIPTLET_FILES := $(wildcard include/*.h include/perf-bpf/*.h) include/perf-bpf/abi.h \
		   $(LIBBPF_HEADERS:%=include/bpf/%) \
		   $(patsubst examples/scriptlets/%,examples/%,$(wildcard examples/scriptlets/*.c))
SCRIPTLET_BUILD := $(O)/lib/perf-bpf
SCRIPTLET_DIR	:= $(BINDIR)/../lib/perf-bpf

define copy
	$(call say,COPY)
	$(Q)install -D -m 644 $< $@
endef

$(SCRIPTLET_BUILD)/include/perf-bpf/abi.h: format/scriptlet-abi.h
	$(copy)

$(SCRIPTLET_BUILD)/include/bpf/%: $(LIBBPF_INCLUDE)/bpf/%
	$(copy)

$(SCRIPTLET_BUILD)/include/%: include/%
	$(copy)

$(SCRIPTLET_BUILD)/examples/%: examples/scriptlets/%
	$(copy)

all install-scriptlets: $(SCRIPTLET_FILES:%=$(SCRIPTLET_BUILD)/%)

.PHONY: install-scriptlets uninstall-scriptlets
install: install-scriptlets
uninstall: uninstall-scriptlets

install-scriptlets:
	for file in $(SCRIPTLET_FILES); do \
		install -D -m 644 $(SCRIPTLET_BUILD)/$$file "$(DESTDIR)$(SCRIPTLET_DIR)/$$file" || exit; \
	done

# Folders stay if someone has put scriptlets of their own there.
uninstall-scriptlets:
	! cd "$(DESTDIR)$(SCRIPTLET_DIR)" 2>/dev/null || { $(RM) $(SCRIPTLET_FILES) && \
		cd .. && find perf-bpf -type d -empty -delete; }

# Guests are too slow to compile their own.
TEST_SCRIPTLETS := $(O)/tests/scriptlets/marks.o $(O)/tests/scriptlets/probes.o

test-programs: $(TEST_SCRIPTLETS)

$(TEST_SCRIPTLETS): $(O)/%.o: %.c $(SCRIPTLET_FILES:%=$(SCRIPTLET_BUILD)/%)
	$(call say,BPF)
	$(Q)mkdir -p $(@D)
	$(Q)$(CLANG) $(BPF_CFLAGS) -Wno-unused-parameter -I$(SCRIPTLET_BUILD)/include -c -o $@ $<
