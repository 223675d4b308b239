/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The functions that a JIT has put into one process, and when. A JIT frees code and reuses its
 * address, and often the time of that is known only roughly. Where two functions could have been
 * at an address, the answer is neither.
 */
#ifndef PERF_BPF_SYMBOL_JIT_CODE_TABLE_H
#define PERF_BPF_SYMBOL_JIT_CODE_TABLE_H

#include "base/hash.h"
#include "machine/history.h"

/* What only a jitdump says of a function. Moving the function does not change it. */
struct jit_body {
	u64 start; /* where it was first loaded */
	const u8 *code;

	/* The entries of its JIT_CODE_DEBUG_INFO record, for jit_body__line(). */
	const u8 *lines;
	u32 lines_size;
	u8 lines_bias; /* how much too high their addresses are */
	bool swap;
};

struct jit_function {
	u64 start;
	const char *name; /* NULL where a function has been moved away */
	const struct jit_body *body; /* NULL in a map */
	u64 earliest, latest; /* it came between these times of samples */
	u32 size;

	/* The table sets these. */
	u32 number;
	const struct jit_function *older;
};

/* When zeroed, it is empty. */
struct code_table {
	struct hash_index buckets;
	u32 bucket_sizes; /* a bit for each shift that is in use */
	u32 nr;

	/* If set, the table lacks what came from this time on, so it names nothing then. */
	bool has_end;
	u64 end;
};

/* Stands for code of which no name can be trusted. */
extern const struct jit_function unknown_jit_function;

/* A JIT may list one function twice. */
bool jit_function__is_like(const struct jit_function *a, const struct jit_function *b);

void code_table__deinit(struct code_table *table);

/* @function hides those that were added before it. Returns 0 or -ENOMEM. */
int code_table__add(struct code_table *table, struct arena *arena,
		    const struct jit_function *function);

/*
 * The function at @addr at @time, or NULL if none had come yet. Narrows @valid to a span in which the
 * answer holds.
 */
const struct jit_function *code_table__at(const struct code_table *table, u64 addr, u64 time,
					  struct span *valid);

/* The only function that was ever at @addr, or NULL if there was none. */
const struct jit_function *code_table__only(const struct code_table *table, u64 addr);

/* The last that was added over @addr, or NULL. */
const struct jit_function *code_table__newest(const struct code_table *table, u64 addr);

#endif
