/* SPDX-License-Identifier: GPL-2.0-only */
/* The distinct places in the code that a recording's samples and call chains point at. */
#ifndef PERF_BPF_ANALYSIS_PROFILE_FRAME_H
#define PERF_BPF_ANALYSIS_PROFILE_FRAME_H

#include "base/workers.h"
#include "symbol/symbolizer.h"

enum frame_kind {
	FRAME_EXACT, /* the instruction that was about to run */
	FRAME_RETURN, /* the one after a call */
	FRAME_UNWOUND, /* from a copy of the stack; a caller's address is already inside its call */
	FRAME_DATA, /* what a sample accessed */
};

/* One address of one sample. */
struct address {
	struct code_addr at;
	u64 ip;
	u32 dso_rank; /* the object's index plus one, or 0 */
	u8 kind;
	u8 cpumode; /* PERF_RECORD_MISC_KERNEL and so on */
};

typedef ARRAY(struct address) address_list;

/* Leaves out the ip, so that one place in a library has the same hash in every process. */
static inline u64 address__hash(const struct address *address)
{
	return hash_mix(hash_mix(0, address->at.addr),
			(u64)address->dso_rank << 16 | address->kind << 8 | address->cpumode);
}

struct frame {
	struct code_addr at;
	u64 ip; /* where the first process had it */
	u32 id; /* dense, in the order of the recording */
	u8 kind;
	u8 cpumode;

	/*
	 * Set once the profile is loaded. As in perf, a return address is named without subtracting
	 * 1.
	 */
	struct place place;
};

static inline struct frame address__frame(const struct address *address)
{
	return (struct frame){ address->at, address->ip, 0, address->kind, address->cpumode };
}

/* Where to look for the frame's source line. */
static inline struct code_addr frame__site(const struct frame *frame)
{
	return (struct code_addr){ frame->at.dso, frame->at.addr - (frame->kind == FRAME_RETURN) };
}

static inline bool frame__is_in_prog(const struct frame *frame)
{
	return frame->place.prog || (frame->place.symbol && bpf_symbol__name(frame->place.symbol));
}

/*
 * The levels of inlining that a call chain shows for @frame, innermost first. As in perf, a native
 * frame has them only if it was unwound. Returns how many, which may be 0, or -ENOMEM.
 */
int frame__inlines(const struct frame *frame, const struct place *place,
		   struct symbolizer *symbolizer, struct source_line lines[MAX_INLINED]);

/* Whether @level, which may be NULL, is of a function other than the one that holds its code. */
static inline bool place__is_inlined(const struct place *place, const struct source_line *level)
{
	if (place->prog)
		return level && level->is_inlined;
	return level && level->function && !streq(level->function, place->symbol);
}

/* As in perf's "[k] symbol". */
char frame__level(const struct frame *frame);

/* With @symbolizer set and the rest zeroed, it is empty. */
struct frame_table {
	struct symbolizer *symbolizer;
	bool splits_by_ip; /* a frame with no name is another one wherever a process had it */
	bool splits_all; /* and so is one with a name */

	struct hash_index index;
	struct arena arena;
	ARRAY(struct frame *) all; /* by id */
};

void frame_table__deinit(struct frame_table *table);

/* Gives the id of the one frame for @address. Returns 0 or -ENOMEM. */
int frame_table__intern(struct frame_table *table, const struct address *address, u32 *id);

static inline void frame_table__prefetch(const struct frame_table *table,
					 const struct address *address)
{
	hash_index__prefetch(&table->index, address__hash(address));
}

/* Looks up every frame's symbol. No frame may be added afterwards. */
int frame_table__name(struct frame_table *table, struct workers *workers);

#endif
