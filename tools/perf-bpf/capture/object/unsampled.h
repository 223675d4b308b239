/* SPDX-License-Identifier: GPL-2.0-only */
/* Notices the first sample in each of a set of programs. When zeroed, the set is empty. */
#ifndef PERF_BPF_CAPTURE_OBJECT_UNSAMPLED_H
#define PERF_BPF_CAPTURE_OBJECT_UNSAMPLED_H

#include "base/array.h"
#include "base/hash.h"
#include "env/prog.h"
#include "format/sample.h"

struct unsampled {
	struct hash_index by_id, by_page;
	u64 lowest, highest; /* of all their addresses */
};

void unsampled__deinit(struct unsampled *set);

/* Returns 0 or -ENOMEM. */
int unsampled__add(struct unsampled *set, const struct prog *prog);
void unsampled__remove(struct unsampled *set, u32 id);

static inline bool unsampled__is_empty(const struct unsampled *set)
{
	return !set->by_id.nr;
}

/* Removes one program that @sample is in, and returns its id. 0 if there are no more. */
u32 unsampled__take(struct unsampled *set, const struct sample *sample);

#endif
