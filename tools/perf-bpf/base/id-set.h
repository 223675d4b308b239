/* SPDX-License-Identifier: GPL-2.0-only */
/* A set of numbers that come in runs, as the kernel's ids do. It takes about a bit for each. */
#ifndef PERF_BPF_BASE_ID_SET_H
#define PERF_BPF_BASE_ID_SET_H

#include "base/arena.h"
#include "base/hash.h"

/* When zeroed, it is empty. */
struct id_set {
	struct hash_index pages;
	struct arena arena;
	u32 nr;
};

void id_set__deinit(struct id_set *set);
bool id_set__has(const struct id_set *set, u32 id);

/* Returns 1 if @id is new, 0 if not, or -ENOMEM. */
int id_set__add(struct id_set *set, u32 id);

#endif
