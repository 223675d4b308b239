/* SPDX-License-Identifier: GPL-2.0-only */
/* The BPF code in the kernel now, and for as long as a window needs it, the code that has left. */
#ifndef PERF_BPF_CAPTURE_RECORD_RESIDENTS_H
#define PERF_BPF_CAPTURE_RECORD_RESIDENTS_H

#include "capture/bpf/bpf-event.h"
#include "format/sample.h"

/* A program, or a trampoline or dispatcher. Its times are numbers of intervals; 0 is never. */
struct resident {
	const struct prog *prog; /* NULL for the others */
	u64 addr, len; /* of one of those */
	struct buf records; /* that announced it */
	u64 loaded, unloaded, ran, sampled;
};

struct announced {
	u64 addr;
	struct buf record;
};

/* All zeroes but for @env is empty. The programs and their BTF are kept there. */
struct residents {
	struct perf_env *env;
	ARRAY(struct resident *) all; /* in the order that they came */
	struct hash_index by_id, by_page;
	ARRAY(struct announced) announced; /* functions whose program's own record is to come */
	u32 nr_loaded; /* of the programs */
};

void residents__deinit(struct residents *residents);

/* Takes the programs out of @updates. @now is 0 for those that were there before us. */
int residents__learn(struct residents *residents, struct bpf_updates *updates, u64 now);

/* Marks those that @sample has a frame in. False if there are none. */
bool residents__mark(struct residents *residents, const struct sample *sample, u64 now);

/* Forgets those that came after @last and have gone by @now, or that went before @first. */
int residents__prune(struct residents *residents, u64 first, u64 last, u64 now);

static inline struct resident *residents__find(const struct residents *residents, u32 id)
{
	return hash_index__find_u64(&residents->by_id, id);
}

#endif
