# SPDX-License-Identifier: GPL-2.0-only
# Each perf-bpf*.rst is a man page. The other pages are read as they are.

O	?= build
PREFIX	?= /usr/local
MANDIR	?= $(PREFIX)/share/man
DOCDIR	?= $(PREFIX)/share/doc/perf-bpf
RST2MAN ?= $(shell command -v rst2man || command -v rst2man.py)

PAGES	  := $(patsubst %.rst,$(O)/man/%.1,$(wildcard perf-bpf*.rst))
FRAGMENTS := $(wildcard *-options.rst)
TOPICS	  := $(filter-out perf-bpf% index.rst $(FRAGMENTS),$(wildcard *.rst))

.PHONY: man install uninstall
.DELETE_ON_ERROR:

man: $(PAGES)

$(O)/man/%.1: %.rst $(FRAGMENTS)
	$(if $(RST2MAN),,$(error man pages need rst2man: install python3-docutils, or use 'make install-bin'))
	@mkdir -p $(@D)
	$(RST2MAN) --strict $< $@

install: $(PAGES)
	for page in $^; do install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" $$page || exit; done
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)" $(TOPICS)

uninstall:
	for page in $(TOPICS); do $(RM) "$(DESTDIR)$(DOCDIR)/$$page" || exit; done
	for page in $(notdir $(PAGES)); do $(RM) "$(DESTDIR)$(MANDIR)/man1/$$page" || exit; done
