# SPDX-License-Identifier: GPL-2.0-only
# foo.bpf.c is compiled for the BPF machine, and foo.c embeds it with EMBED_BPF().

BPF_TARGET := $(if $(shell echo __BYTE_ORDER__ | $(CC) -E -P - | grep 4321),bpfeb,bpfel)

# BPF has no <asm/...> of its own, and takes that of the machine that it will run on.
ASM_TYPES := $(filter %/asm/types.h,$(shell $(CC) -M -include asm/types.h -xc /dev/null))

# Relative source names keep the build folder out of BTF, and so out of recordings.
BPF_CFLAGS := -target $(BPF_TARGET) -std=gnu11 -O2 -g -fdebug-compilation-dir=. -iquote . \
	      -Wall -Wextra $(if $(WERROR),-Werror) $(shell $(PKG_CONFIG) --cflags libbpf) \
	      -idirafter $(ASM_TYPES:%/asm/types.h=%)

BPF_SOURCES := $(wildcard */*.bpf.c capture/*/*.bpf.c tests/tools/*.bpf.c)
BPF_LOADERS := $(BPF_SOURCES:%.bpf.c=$(O)/%.o)

$(O)/%.bpf.o: %.bpf.c
	$(call say,BPF)
	$(Q)mkdir -p $(@D)
	$(Q)$(CLANG) $(BPF_CFLAGS) -MMD -MP -c -o $@ $<

$(BPF_LOADERS): %.o: %.bpf.o
$(BPF_LOADERS): private ALL_CPPFLAGS += -Wa,-I$(O)
$(O)/capture/count/run-timer.o: $(O)/capture/count/stand-in.bpf.o
