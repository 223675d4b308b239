# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)

# The first number is the soname's, and changes only if the ABI breaks.
VERSION := 0.1.0
SONAME	:= libbperf.so.$(firstword $(subst ., ,$(VERSION)))

O	   ?= build
PREFIX	   ?= /usr/local
LIBDIR	   ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR	   ?= $(PREFIX)/share/man
EXAMPLEDIR ?= $(PREFIX)/share/doc/libbperf/examples
CLANG	   ?= clang
PKG_CONFIG ?= pkg-config
RST2MAN	   ?= $(shell command -v rst2man || command -v rst2man.py)
CFLAGS	   ?= -O2 -g

OUT := $(O)/libbperf

WARNINGS := -Wall -Wextra -Wshadow -Wundef -Wvla -Wformat=2 -Wstrict-prototypes \
	    -Wmissing-prototypes -Wwrite-strings $(if $(WERROR),-Werror)

# BPF has no <asm/...> of its own, and takes that of the machine that it will run on.
ASM_TYPES := $(filter %/asm/types.h,$(shell $(CC) -M -include asm/types.h -xc /dev/null))

LIBBPF_CFLAGS := $(shell $(PKG_CONFIG) --cflags libbpf)
LIBBPF_LIBS   := $(shell $(PKG_CONFIG) --libs libbpf)

ALL_CFLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. $(LIBBPF_CFLAGS) -fPIC \
	      -fstack-protector-strong $(WARNINGS) $(EXTRA_CFLAGS) $(CPPFLAGS) $(CFLAGS)
BPF_CFLAGS := -target $(if $(shell echo __BYTE_ORDER__ | $(CC) -E -P - | grep 4321),bpfeb,bpfel) \
	      -std=gnu11 -O2 -g -fdebug-compilation-dir=. -Wall -Wextra $(if $(WERROR),-Werror) \
	      $(LIBBPF_CFLAGS) -idirafter $(ASM_TYPES:%/asm/types.h=%)

ifeq ($(V),)
Q   := @
say  = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,@printf '  %-7s %s\n' '$(1)' '$(patsubst $(O)/%,%,$@)')
endif

OBJECTS := $(patsubst %.c,$(OUT)/%.o,$(filter-out %.bpf.c,$(wildcard *.c)))
STATIC	:= $(OUT)/libbperf.a
SHARED	:= $(OUT)/libbperf.so.$(VERSION)

.PHONY: all static man install install-lib install-man uninstall clean
.DELETE_ON_ERROR:

all: static $(SHARED)
static: $(STATIC) $(OUT)/count
man: $(OUT)/libbperf.3

$(OUT):
	$(Q)mkdir -p $@

$(OUT)/%.bpf.o: %.bpf.c programs.h | $(OUT)
	$(call say,BPF)
	$(Q)$(CLANG) $(BPF_CFLAGS) -c -o $@ $<

$(OUT)/%.o: %.c $(wildcard *.h) | $(OUT)
	$(call say,CC)
	$(Q)$(CC) $(ALL_CFLAGS) -Wa,-I$(OUT) -c -o $@ $<

$(OUT)/leader.o $(OUT)/follower.o: %.o: %.bpf.o

$(STATIC): $(OBJECTS)
	$(call say,AR)
	$(Q)$(RM) $@
	$(Q)$(AR) qcs $@ $^

$(SHARED): $(OBJECTS) libbperf.map
	$(call say,LINK)
	$(Q)$(CC) $(ALL_CFLAGS) -Wl,-z,relro,-z,now $(LDFLAGS) -shared -Wl,-soname,$(SONAME) \
		-Wl,--version-script=libbperf.map -o $@ $(OBJECTS) $(LIBBPF_LIBS)

$(OUT)/count: examples/count.c $(STATIC)
	$(call say,LINK)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBBPF_LIBS)

$(OUT)/libbperf.3: libbperf.rst examples/count.c | $(OUT)
	$(if $(RST2MAN),,$(error the man page needs rst2man: install python3-docutils))
	$(call say,MAN)
	$(Q)$(RST2MAN) --strict $< $@

install: install-lib install-man

install-lib: $(STATIC) $(SHARED)
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)" bpf_perf.h
	install -D -m 644 -t "$(DESTDIR)$(EXAMPLEDIR)" examples/count.c
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $^
	ln -sf $(notdir $(SHARED)) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libbperf.so"
	install -D -m 644 libbperf.pc.in "$(DESTDIR)$(LIBDIR)/pkgconfig/libbperf.pc"
	sed -i -e '1,2d; s|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' \
		-e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|dir=$(PREFIX)/|dir=$${prefix}/|' \
		"$(DESTDIR)$(LIBDIR)/pkgconfig/libbperf.pc"

install-man: $(OUT)/libbperf.3
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man3" $<

uninstall:
	$(RM) "$(DESTDIR)$(INCLUDEDIR)/bpf_perf.h" "$(DESTDIR)$(EXAMPLEDIR)/count.c" \
		"$(DESTDIR)$(MANDIR)/man3/libbperf.3" \
		$(foreach file,$(notdir $(STATIC) $(SHARED)) $(SONAME) libbperf.so \
			pkgconfig/libbperf.pc,"$(DESTDIR)$(LIBDIR)/$(file)")

clean:
	$(RM) -r $(OUT)
