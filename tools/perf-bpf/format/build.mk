# SPDX-License-Identifier: GPL-2.0-only
# The names of system calls come from the target architecture's own headers.

ALL_CPPFLAGS += -iquote $(O)/generated

$(O)/generated/syscall-names.h: format/build.mk
	$(call say,GEN)
	$(Q)mkdir -p $(@D)
	$(Q)echo '#include <asm/unistd.h>' | $(CC) $(CPPFLAGS) -E -dM -x c - | \
		sed -nE '/__NR_(syscalls|arch_specific_syscall) /d; s/^#define __NR_([a-z0-9_]+) .*/SYSCALL(\1)/p' | \
		sort >$@
	$(Q)test -s $@

$(O)/format/syscalls.o: $(O)/generated/syscall-names.h
