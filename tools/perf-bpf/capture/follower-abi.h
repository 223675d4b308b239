/* SPDX-License-Identifier: GPL-2.0-only */
/* What follower.c shares with its BPF programs. */
#ifndef PERF_BPF_CAPTURE_FOLLOWER_ABI_H
#define PERF_BPF_CAPTURE_FOLLOWER_ABI_H

#include "format/scriptlet-abi.h"

struct follower_state {
	/* Our pid namespace. The lister fills these in, and they stay 0 for the first namespace. */
	__u64 namespace;
	__u32 level;

	__u32 newcomer; /* the thread that becomes a target with its exec, or 0 */

	/* Whether a new thread or process gets the bit of the one that made it, or else this one. */
	__u8 threads_inherit, processes_inherit;
	__u8 ignores_others;
};

struct follower_thread {
	__u32 kernel_tid;
	__u32 tid, pid; /* in our namespace */
};

#endif
