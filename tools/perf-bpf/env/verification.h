/* SPDX-License-Identifier: GPL-2.0-only */
/* What the verifier made of the programs of one object file. */
#ifndef PERF_BPF_ENV_VERIFICATION_H
#define PERF_BPF_ENV_VERIFICATION_H

#include "base/arena.h"
#include "base/array.h"
#include "base/buf.h"

/* The name of the recording's event. */
#define VERIFIED_INSNS "verified_insns"

/* A figure that is 0 is unknown, but for @stack_depth and @states. */
struct verified_prog {
	const char *name;
	u32 type;
	u32 id; /* in the recording */

	u64 insns, limit;
	u64 states, peak_states;
	u64 usec;
	u32 stack_depth; /* the most of any one function */
	u32 bytecode_size, jit_size;
	u64 insns_not_in_log; /* since Linux 7.3, even a whole log may leave some out */
	bool is_partial; /* the log was too long */

	const char *reason; /* why it was refused, in one line; NULL if it was not */
	const char *file, *text; /* of the line at which it was, if that is known */
	u32 line;
};

/* When zeroed, it is empty. */
struct verification {
	const char *path;
	ARRAY(struct verified_prog) progs;

	/*
	 * A perf.data with one sample for each instruction that the verifier visited, whose period is how
	 * often. So the code that shows where time goes can show where the verifier's work goes.
	 */
	struct buf recording;
	struct arena arena;
};

static inline void verification__deinit(struct verification *verification)
{
	array__deinit(&verification->progs);
	buf__deinit(&verification->recording);
	arena__deinit(&verification->arena);
}

#endif
