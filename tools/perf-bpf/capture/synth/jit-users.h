/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notes which user runs each process that has anonymous code. A reader needs that to trust the
 * process's /tmp/perf-PID.map, and by then the process may be gone.
 */
#ifndef PERF_BPF_CAPTURE_SYNTH_JIT_USERS_H
#define PERF_BPF_CAPTURE_SYNTH_JIT_USERS_H

#include "format/sideband.h"

#define NR_RECENT_JIT_USERS 256

/* A JIT maps code all the time, so this remembers what was noted lately. When zeroed, it is empty. */
struct jit_users {
	struct jit_user {
		u32 pid, uid;
	} recent[NR_RECENT_JIT_USERS];
};

/* Adds a note to the records in @out if @mmap is anonymous code. @proc is the root of a procfs. */
void jit_users__note(struct jit_users *users, int proc, const struct mmap_record *mmap,
		     struct buf *out);

#endif
