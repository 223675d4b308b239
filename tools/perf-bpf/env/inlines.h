/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The inlined calls of one BPF program. The kernel has only the innermost source line of each
 * instruction, so this comes from the DWARF of the program's object file: see symbol/bpf/bpf-inlines.h.
 * It says which call each entry of the program's line_info is in, and is saved in the recording.
 */
#ifndef PERF_BPF_ENV_INLINES_H
#define PERF_BPF_ENV_INLINES_H

#include <bsd/sys/tree.h>

#include "base/array.h"
#include "base/buf.h"
#include "base/cursor.h"
#include "base/strpool.h"

/* The levels of one address, counting the function that holds the code. */
#define MAX_INLINED 64

/* Why an object was of no use. These are in recordings, so never renumber them. */
enum object_problem {
	OBJECT_IS_FINE,
	OBJECT_IS_REBUILT,
	OBJECT_IS_DAMAGED,
	OBJECT_HAS_NO_DWARF,
	NR_OBJECT_PROBLEMS,
};

/* Calls are numbered from 1. Call 0 stands for the function that holds the code. */
struct inlined_call {
	const char *function; /* that was called */
	const char *file; /* where it was called from */
	u32 line;
	u32 outer; /* the call that this one is inside, which has a lower number */
};

/* From this entry of line_info up to the next run's, the code is in @call. */
struct inline_run {
	u32 first_entry;
	u32 call;
};

/* With a @problem, it has no calls. */
struct inlines {
	RB_ENTRY(inlines) node;
	u32 prog_id;
	enum object_problem problem;
	const char *object; /* its path */
	const char *reason; /* for @problem; may be "" */

	ARRAY(struct inlined_call) calls;
	ARRAY(struct inline_run) runs; /* in order */

	struct strpool strings;
	struct hash_index numbers; /* of the calls */
};

/* These copy their strings, and return NULL when out of memory. */
struct inlines *inlines__new(u32 prog_id, const char *object, enum object_problem problem,
			     const char *reason);
struct inlines *inlines__copy(const struct inlines *inlines);
void inlines__delete(struct inlines *inlines);

/* Returns the call's number, which equal calls share, or -ENOMEM. */
int inlines__add_call(struct inlines *inlines, struct inlined_call call);

/* Entries must come in order. Returns 0 or -ENOMEM. */
int inlines__add_entry(struct inlines *inlines, u32 entry, u32 call);

/* The innermost call that an entry of line_info is in, or NULL. */
const struct inlined_call *inlines__call_at(const struct inlines *inlines, u32 entry);

/* The call that @call is inside, or NULL. */
static inline const struct inlined_call *inlines__outer(const struct inlines *inlines,
							const struct inlined_call *call)
{
	return call->outer ? &inlines->calls.items[call->outer - 1] : NULL;
}

/* One entry of the BPF_INLINES feature. */
int inlines__read(struct cursor *in, struct inlines **inlines);
void inlines__write(const struct inlines *inlines, struct buf *out);

/* What @problem means for the user, and the fix. Not escaped. */
void object_problem__print(enum object_problem problem, const char *object, const char *reason,
			   struct buf *out);

/* The same as a warning, but only the first time that this process meets that kind of problem. */
void object_problem__warn(enum object_problem problem, const char *object, const char *reason);

#endif
