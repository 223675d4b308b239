/* SPDX-License-Identifier: GPL-2.0-only */
/* A cache of the text that script prints for each frame. Each thread has its own. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_FRAMES_H
#define PERF_BPF_OUTPUT_SCRIPT_FRAMES_H

#include "analysis/profile/resolver.h"
#include "analysis/profile/unnamed.h"
#include "output/script/script.h"

/* What follows the address: " main+0x1c (/bin/app)\n". */
struct frame_text {
	const struct frame_text *outer; /* the function that inlined this one */
	u32 len;
	bool is_unnamed; /* though it is in an object */
	bool is_wanted_place;
	bool is_wanted_prog;
	bool ends_chain;
	char text[];
};

/* Beside the SHOW_* fields: the address is in no call chain, and so shows no inlined functions. */
#define FRAME_IS_ALONE BIT(63)

struct frame_texts {
	struct recording *recording;
	const struct script_opts *opts;

	u32 nr_inlines; /* that the recording had when the cache was last emptied */
	struct hash_index known;
	struct arena arena;
	struct buf scratch;
	struct unnamed unnamed; /* among the frames that were printed */
};

void frame_texts__deinit(struct frame_texts *texts);

/* Valid until the next call. NULL when out of memory. */
const struct frame_text *frame_texts__get(struct frame_texts *texts, const struct address *address,
					  u64 fields);

/* Drops what is beyond the first of the options' last frames. Returns 0 or -ENOMEM. */
int frame_texts__cut_chain(struct frame_texts *texts, address_list *chain, u64 fields);

/* A line for each frame and each level of inlining. Returns 0 or -ENOMEM. */
int frame_texts__print_chain(struct frame_texts *texts, const address_list *chain, u64 fields,
			     bool shows_offsets, struct buf *out);

#endif
