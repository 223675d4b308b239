/* SPDX-License-Identifier: GPL-2.0-only */
/* The text that script prints for each frame, and a cache of it that all threads share. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_FRAMES_H
#define PERF_BPF_OUTPUT_SCRIPT_FRAMES_H

#include "analysis/profile/resolver.h"
#include "analysis/profile/unnamed.h"
#include "output/script/script.h"

#define ADDRESS_WIDTH 16

struct frame_text {
	u64 key;
	const struct frame_text *outer; /* the function that inlined this one */
	u32 len; /* of @text */
	bool is_unnamed : 1; /* though it is in an object */
	bool is_wanted_place : 1;
	bool is_wanted_prog : 1;
	bool ends_chain : 1;

	char start
		[1 +
		 ADDRESS_WIDTH]; /* of its line in a chain: a tab, and its address in the object */
	char text[]; /* " main+0x1c (/bin/app)\n" */
};

/* Beside the SHOW_* fields: the address is in no call chain, and so shows no inlined functions. */
#define FRAME_IS_ALONE BIT(63)

/* A look-up takes no lock. Two threads may format one frame at once, which does no harm. */
struct frame_cache {
	_Atomic(const struct frame_text *) *slots;
	u32 nr_inlines; /* that the recording had when it was last emptied */

	pthread_mutex_t lock; /* for adding to these */
	struct arena arena;
	atomic_size_t size;
};

/* Returns 0 or -ENOMEM. After a failure too, it needs its deinit. */
int frame_cache__init(struct frame_cache *cache);
void frame_cache__deinit(struct frame_cache *cache);

/* Empties it if it is too large or out of date. No other thread may be using it. */
void frame_cache__trim(struct frame_cache *cache, const struct perf_env *env);

struct queued_frame {
	struct address address;
	u64 key;
};

struct queued_chain {
	size_t at; /* where its lines belong in the output */
	size_t end; /* the index after its last frame */
	u64 fields;
	bool shows_offsets;
};

/* Each thread has its own. */
struct frame_texts {
	struct recording *recording;
	const struct script_opts *opts;
	struct frame_cache *cache;

	bool is_cache_full;
	struct arena uncached; /* the last text, if so */
	struct buf scratch;
	struct unnamed unnamed; /* among the frames that were printed */

	ARRAY(struct queued_frame) frames;
	ARRAY(struct queued_chain) chains;
	struct buf between_chains;
};

void frame_texts__deinit(struct frame_texts *texts);

/* Valid until the next call. NULL when out of memory. */
const struct frame_text *frame_texts__get(struct frame_texts *texts, const struct address *address,
					  u64 fields);

/* Drops what is beyond the first of the options' last frames. Returns 0 or -ENOMEM. */
int frame_texts__cut_chain(struct frame_texts *texts, address_list *chain, u64 fields);

/*
 * Many of a chain's texts miss the CPU's cache, and one chain is too short to hide that by prefetching.
 * So chains are queued, each for what is now the end of @out. A flush inserts them all: a line for each
 * frame and each level of inlining. Both return 0 or -ENOMEM.
 */
int frame_texts__queue_chain(struct frame_texts *texts, const address_list *chain, u64 fields,
			     bool shows_offsets, struct buf *out);
int frame_texts__flush(struct frame_texts *texts, struct buf *out);

#endif
