# SPDX-License-Identifier: GPL-2.0-only

all: $(O)/examples/workload

$(O)/examples/workload: $(O)/examples/workload.o
	$(call link)
