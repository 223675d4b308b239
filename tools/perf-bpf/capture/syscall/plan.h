/* SPDX-License-Identifier: GPL-2.0-only */
/* What probe.c shares with probe.bpf.c, to tell it which arguments to copy. */
#ifndef PERF_BPF_CAPTURE_SYSCALL_PLAN_H
#define PERF_BPF_CAPTURE_SYSCALL_PLAN_H

#include "format/syscall-record.h"

#define NR_BPF_PLANS 64
#define MAX_REGISTERS 36
#define MAX_COPIED_STRUCT 160

enum copy_kind {
	COPY_NOTHING,
	COPY_FILE,
	COPY_STRING,
	COPY_STRINGS,
	COPY_TIMESPEC,
	COPY_SIZED, /* as many bytes as the next argument says */
};

struct syscall_plan {
	__u8 is_wanted;
	__u8 is_exec;
	__u8 reads_memory;
	__u8 copies[NR_SYSCALL_ARGS];
	__u8 offsets[NR_SYSCALL_ARGS]; /* in bpf()'s attr, of the extra arguments */
};

struct syscall_config {
	/* Places in struct pt_regs, as an array of words. */
	struct register_layout {
		__u32 nr_words;
		__u32 args[NR_SYSCALL_ARGS];
		__u32 number;
		__u32 mode; /* a 32-bit process has @compat_value under @compat_mask there */
		__u32 compat_mask, compat_value;
	} regs;

	__u32 exec_tid;
	__u32 bpf_nr, sigreturn_nr;

	/* After those for the calls come those for bpf()'s commands. */
	struct syscall_plan plans[NR_SYSCALLS + NR_BPF_PLANS];
};

#endif
