# SPDX-License-Identifier: GPL-2.0-only
# One file that needs no library, for any machine of this architecture.

STATIC := $(O)/static/perf-bpf

# These have no static archives. libpcap wants the first two to capture from D-Bus, and GnuTLS the last
# for keys in a hardware token. We do neither, so their functions only have to exist.
UNLINKABLE	  := -ldbus-1 -lsystemd -lp11-kit
UNLINKABLE_PREFIX := dbus_|p11_kit_
UNLINKABLE_USERS  := libpcap.a libgnutls.a

STATIC_LDLIBS = $(filter-out $(UNLINKABLE),$(shell $(PKG_CONFIG) --static --libs $(PACKAGES))) -liberty -lm

# See the C files here.
REPLACED := dlopen getpwnam getpwuid getpwuid_r newterm

# libpcap looks up the names in a filter expression with these, and we give it none.
UNUSED := getaddrinfo gethostbyname getnetbyname_r getprotobyname_r
WRAPPED := $(REPLACED) $(UNUSED)

$(O)/static/unlinkable.ld:
	$(Q)mkdir -p $(@D)
	$(Q)nm -u $(foreach name,$(UNLINKABLE_USERS),$(shell $(CC) -print-file-name=$(name))) 2>/dev/null | \
		awk '$$2 ~ /^($(UNLINKABLE_PREFIX))/ && !seen[$$2]++ { print $$2 " = abort;" }' >$@
	$(Q)printf '__wrap_%s = abort;\n' $(UNUSED) >>$@

# base/library.h refers to these weakly, which would not get them out of their archives.
LOADED_PREFIX := cs_|MHD_|pcap_

$(O)/static/loaded.ld: $(LIBRARY)
	$(Q)mkdir -p $(@D)
	$(Q)nm -u $< | awk '$$2 ~ /^($(LOADED_PREFIX))/ { print "EXTERN(" $$2 ")" }' >$@

$(O)/static/xterm.c:
	$(Q)mkdir -p $(@D)
	$(Q)text=$$(infocmp -0 -Q2 -q xterm) && echo "const char xterm_description[] = \"$$text\";" >$@

$(STATIC): $(MAIN) $(addprefix $(O)/static/,left-out.o terminal.o xterm.c unlinkable.ld loaded.ld) $(LIBRARY)
	$(call say,LINK)
	$(Q)$(CC) $(ALL_CFLAGS) -static-pie $(filter-out -pie,$(ALL_LDFLAGS)) -Wl,--strip-debug,--gc-sections \
		$(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ -Wl,--start-group $(BPERF) $(STATIC_LDLIBS) -Wl,--end-group

.PHONY: static
static: $(STATIC)
