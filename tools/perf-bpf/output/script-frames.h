/* SPDX-License-Identifier: GPL-2.0-only */
/* One thread's text for the frames that script has met. Each is named and formatted once. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_FRAMES_H
#define PERF_BPF_OUTPUT_SCRIPT_FRAMES_H

#include "analysis/filter.h"
#include "analysis/resolver.h"
#include "output/script-fields.h"

/* What follows the address: " main+0x1c (/bin/app)\n". */
struct frame_text {
	const struct frame_text *outer; /* the function that inlined this one */
	u64 offset; /* in its file, or 0 if it is in none */
	u32 len;
	bool is_wanted_place;
	bool is_wanted_prog;
	char text[];
};

struct frame_texts {
	struct recording *recording;
	const struct filter *filter;
	bool shows_inlines;

	ARRAY(const struct frame_text *) by_fields[FRAME_FIELDS + 1]; /* and then by id */
	struct arena arena;
	struct buf scratch;
};

void frame_texts__deinit(struct frame_texts *texts);

const struct frame_text *frame_texts__add(struct frame_texts *texts, const struct frame *frame,
					  u32 fields);

/* NULL when out of memory. @id is @frame's, which saves looking at it. */
static inline const struct frame_text *frame_texts__get(struct frame_texts *texts,
							const struct frame *frame, u32 id,
							u32 fields)
{
	fields &= FRAME_FIELDS;
	if (likely(id < texts->by_fields[fields].nr && texts->by_fields[fields].items[id]))
		return texts->by_fields[fields].items[id];
	return frame_texts__add(texts, frame, fields);
}

/* A line for each frame and each level of inlining, with @shows_offsets into files. Returns 0 or -ENOMEM. */
int frame_texts__print_chain(struct frame_texts *texts, const struct chain *chain, u32 fields,
			     bool shows_offsets, struct buf *out);

#endif
