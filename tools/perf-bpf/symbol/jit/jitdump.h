/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A jitdump, where a JIT logs each function that it loads or moves, with the time, the code and its
 * lines. The kernel's tools/perf/Documentation/jitdump-specification.txt has the format.
 */
#ifndef PERF_BPF_SYMBOL_JIT_JITDUMP_H
#define PERF_BPF_SYMBOL_JIT_JITDUMP_H

#include "base/cursor.h"
#include "symbol/common/source-line.h"
#include "symbol/jit/code-table.h"

/* Reads one dump, which may come in pieces. When zeroed, it is ready for the first. */
struct jitdump {
	bool has_header, swap;
	bool uses_counter; /* its times are of the TSC or its like, not of CLOCK_MONOTONIC */
	bool is_from_v8;
	u32 pid; /* as the process knows itself */
	struct hash_index lines; /* a struct jit_body for each load that is announced, by address */
};

struct jitdump_event {
	u64 timestamp;
	u32 pid;
	u64 start;
	u32 size;

	/* A load has the first two, and a move the third. */
	const char *name;
	const struct jit_body *body;
	u64 old_start;
};

void jitdump__deinit(struct jitdump *dump);

/*
 * Steps to the next load or move, and returns 1. Returns 0 when @in has no further whole record, and
 * leaves it where the rest starts. Otherwise -EBADMSG, or -ENOMEM. Events point into the bytes of
 * @in, this call's or an earlier one's, and into @arena.
 */
int jitdump__next(struct jitdump *dump, struct cursor *in, struct arena *arena,
		  struct jitdump_event *event);

/* Sets the file and the number of the line at @offset into the code. False if it has none. */
bool jit_body__line(const struct jit_body *body, u64 offset, struct source_line *line);

#endif
