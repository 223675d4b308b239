# SPDX-License-Identifier: GPL-2.0-only
# The unit is installed, and never enabled.

UNITDIR	  ?= $(PREFIX)/lib/systemd/system
DATADIR	  := $(PREFIX)/share/perf-bpf
DEPLOYDIR := $(DATADIR)/deploy

UNIT	     := perf-bpf-agent.service
DEPLOY_FILES := alerts.yaml Containerfile daemonset.yaml dashboard.json prometheus.yaml

.PHONY: install-deploy uninstall-deploy
install: install-deploy
uninstall: uninstall-deploy

install-deploy:
	install -D -m 644 deploy/$(UNIT).in "$(DESTDIR)$(UNITDIR)/$(UNIT)"
	sed -i 's|@BINDIR@|$(BINDIR)|' "$(DESTDIR)$(UNITDIR)/$(UNIT)"
	install -D -m 644 -t "$(DESTDIR)$(DEPLOYDIR)" $(addprefix deploy/,$(DEPLOY_FILES))

uninstall-deploy:
	$(RM) "$(DESTDIR)$(UNITDIR)/$(UNIT)" $(patsubst %,"$(DESTDIR)$(DEPLOYDIR)/%",$(DEPLOY_FILES))
	! [ -d "$(DESTDIR)$(DEPLOYDIR)" ] || \
		rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(DEPLOYDIR)" "$(DESTDIR)$(DATADIR)"
