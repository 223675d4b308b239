# SPDX-License-Identifier: GPL-2.0-only

BASH_COMPLETION ?= $(PREFIX)/share/bash-completion/completions
ZSH_COMPLETION	?= $(PREFIX)/share/zsh/site-functions

.PHONY: install-completion uninstall-completion
install: install-completion
uninstall: uninstall-completion

install-completion:
	install -D -m 644 completion/perf-bpf.bash "$(DESTDIR)$(BASH_COMPLETION)/perf-bpf"
	install -D -m 644 completion/_perf-bpf "$(DESTDIR)$(ZSH_COMPLETION)/_perf-bpf"

uninstall-completion:
	$(RM) "$(DESTDIR)$(BASH_COMPLETION)/perf-bpf" "$(DESTDIR)$(ZSH_COMPLETION)/_perf-bpf"
