# SPDX-License-Identifier: GPL-2.0-only

VERSION := 0.1

O	   ?= build
PREFIX	   ?= /usr/local
BINDIR	   ?= $(PREFIX)/bin
CLANG	   ?= clang
PKG_CONFIG ?= pkg-config
CFLAGS	   ?= -O2 -g

# A layer includes only the layers before it.
LAYERS := base format env disasm data machine symbol capture analysis output tui agent cmd

# Likewise for the folders within a layer. Files beside them come last.
FOLDERS_symbol	 := common elf locate dwarf go kernel jit bpf
FOLDERS_capture	 := system event synth files bpf inventory object jit load count scriptlet record syscall
FOLDERS_analysis := profile bpf report annotate progs maps diff export sched count latency
FOLDERS_output	 := common report script progs maps annotate page export diff bench verify sched stat trace latency
FOLDERS_cmd	 := common report diff top stat

FOLDERS := $(foreach layer,$(LAYERS),$(addprefix $(layer)/,$(FOLDERS_$(layer))) $(layer))

# Those that few commands need are loaded when they do: see base/library.h.
LINKED	 := libbpf libelf libdw libzstd zlib libcap libtraceevent ncursesw jansson liblzma
LOADED	 := capstone libmicrohttpd libpcap
PACKAGES := $(LINKED) $(LOADED)

library_of = $(firstword $(wildcard $(patsubst -L%,%/$(1),$(shell $(PKG_CONFIG) --libs-only-L $(LOADED)))) \
	     $(shell $(CC) -print-file-name=$(1)))
soname_of  = '"$(shell readelf -d $(call library_of,$(1)) 2>/dev/null | sed -n 's/.*SONAME.*\[\(.*\)\]/\1/p')"'

# These cannot tell their versions at run time, or are not loaded then.
OTHER_LIBRARIES := capstone $(shell $(PKG_CONFIG) --modversion capstone), \
		   libtraceevent $(shell $(PKG_CONFIG) --modversion libtraceevent), \
		   libcap $(shell $(PKG_CONFIG) --modversion libcap)

BPERF_SOURCE := ../lib/bperf
BPERF	     := $(abspath $(O))/libbperf/libbperf.a

WARNINGS := -Wall -Wextra -Wshadow -Wundef -Wvla -Wformat=2 -Wstrict-prototypes \
	    -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers \
	    $(if $(WERROR),-Werror)
# A packager's flags come after these, and a level of fortifying in them wins.
FORTIFY	   := $(if $(SANITIZE)$(findstring FORTIFY,$(CPPFLAGS) $(CFLAGS)),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
HARDENING  := -fstack-protector-strong $(if $(filter-out -O0,$(filter -O%,$(CFLAGS))),$(FORTIFY))
SANITIZERS := $(if $(filter thread,$(SANITIZE)),-fsanitize=thread, \
	      $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all))

ALL_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPERF_BPF_VERSION='"$(VERSION)"' -iquote . \
		-DPERF_BPF_OTHER_LIBRARIES='"$(OTHER_LIBRARIES)"' -I$(BPERF_SOURCE) \
		-DCAPSTONE_SONAME=$(call soname_of,libcapstone.so) \
		-DMICROHTTPD_SONAME=$(call soname_of,libmicrohttpd.so) \
		-DPCAP_SONAME=$(call soname_of,libpcap.so) \
		$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES))) $(CPPFLAGS)
ALL_CFLAGS   := -std=gnu11 -pthread -fPIE $(WARNINGS) $(HARDENING) $(SANITIZERS) $(CFLAGS)
ALL_LDFLAGS  := -pie -Wl,-z,relro,-z,now,-z,noexecstack $(LDFLAGS)
ALL_LDLIBS   := $(BPERF) $(shell $(PKG_CONFIG) --libs $(LINKED)) -liberty -lm $(LDLIBS)

ifeq ($(V),)
Q   := @
say  = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,@printf '  %-7s %s\n' '$(1)' '$(patsubst $(O)/%,%,$@)')
endif

SOURCES := $(filter-out %.bpf.c,$(wildcard $(addsuffix /*.c,$(FOLDERS))))
OBJECTS := $(SOURCES:%.c=$(O)/%.o)
MAIN	:= $(O)/cmd/main.o
LIBRARY := $(O)/libperf-bpf.a

.PHONY: all install uninstall clean print-flags print-folders print-loaded
.DELETE_ON_ERROR:
.SECONDARY:

all: $(O)/perf-bpf

$(O)/%.o: %.c
	$(call say,CC)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BPERF): $(wildcard $(addprefix $(BPERF_SOURCE)/,*.[ch] examples/*.c))
	+$(Q)$(MAKE) --no-print-directory -C $(BPERF_SOURCE) O=$(abspath $(O)) \
		EXTRA_CFLAGS='$(SANITIZERS)' static

$(LIBRARY): $(filter-out $(MAIN),$(OBJECTS)) $(BPERF)
	$(call say,AR)
	$(Q)$(RM) $@
	$(Q)$(AR) qcsT $@ $(filter %.o,$^)

define link
	$(call say,LINK)
	$(Q)$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(1) $(ALL_LDLIBS)
endef

$(O)/perf-bpf: $(MAIN) $(LIBRARY)
	$(call link)

install: $(O)/perf-bpf
	install -D -m 755 $< "$(DESTDIR)$(BINDIR)/perf-bpf"

uninstall:
	$(RM) "$(DESTDIR)$(BINDIR)/perf-bpf"

clean:
	$(RM) -r $(O)

# For clang-tidy, quoted for a shell.
print-flags:
	@:$(info $(ALL_CPPFLAGS) -iquote $(O) -std=gnu11)

# For scripts/check-layers.
print-folders:
	@:$(info $(FOLDERS))

# For scripts/make-deb.
print-loaded:
	@:$(info $(shell $(PKG_CONFIG) --libs $(LOADED)))

include $(wildcard */build.mk)
-include $(shell find $(O) -name '*.d' 2>/dev/null)
