/* SPDX-License-Identifier: GPL-2.0-only */
/* The distinct places in the code that a recording's samples and call chains point at. */
#ifndef PERF_BPF_ANALYSIS_FRAME_H
#define PERF_BPF_ANALYSIS_FRAME_H

#include <pthread.h>

#include "symbol/symbolizer.h"

enum frame_kind {
	FRAME_EXACT, /* the instruction that was about to run */
	FRAME_RETURN, /* the one after a call */
	FRAME_UNWOUND, /* from a copy of the stack; a caller's address is already inside its call */
	FRAME_DATA, /* what a sample accessed */
};

struct frame {
	struct code_addr at;
	u32 id; /* dense, but it differs from run to run: never order by it */
	u8 kind;
	u8 cpumode; /* PERF_RECORD_MISC_KERNEL and so on */

	/* The lowest address at which any process had it. With @is_by_ip, they all had it there. */
	bool is_by_ip;
	u64 ip;

	/* Set once the profile is loaded. It names @at as it is, as perf does. */
	struct place place;
};

/* Where to look for the frame's source line. */
static inline struct code_addr frame__site(const struct frame *frame)
{
	return (struct code_addr){ frame->at.dso, frame->at.addr - (frame->kind == FRAME_RETURN) };
}

static inline bool frame__is_in_prog(const struct frame *frame)
{
	return frame->place.prog || (frame->place.symbol && bpf_symbol__name(frame->place.symbol));
}

#define MAX_INLINED 64

/*
 * The levels of inlining that a call chain shows for @frame, innermost first. As in perf, only an
 * unwound frame has any. Returns how many, or -ENOMEM.
 */
int frame__inlines(const struct frame *frame, const struct place *place,
		   struct symbolizer *symbolizer, struct source_line lines[MAX_INLINED]);

/* Whether @level, which may be NULL, is of a function other than the one that holds its code. */
static inline bool place__is_inlined(const struct place *place, const struct source_line *level)
{
	return level && level->function && !streq(level->function, place->symbol);
}

/* As in perf's "[k] symbol". */
char frame__level(const struct frame *frame);

/* An order that is the same in every run. */
int frame__compare(const struct frame *a, const struct frame *b);

struct frame_table {
	pthread_mutex_t lock;
	struct hash_index index;
	struct arena arena;
	ARRAY(struct frame *) all; /* by id; not to be read while a thread may be adding */
};

void frame_table__init(struct frame_table *table);
void frame_table__deinit(struct frame_table *table);

/* The one frame that is like @key. Any thread may call it. NULL when out of memory. */
const struct frame *frame_table__intern(struct frame_table *table, const struct frame *key);

#endif
