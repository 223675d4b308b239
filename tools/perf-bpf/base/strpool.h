/* SPDX-License-Identifier: GPL-2.0-only */
/* One copy of each string, so that equal strings are equal pointers. When zeroed, it is empty. */
#ifndef PERF_BPF_BASE_STRPOOL_H
#define PERF_BPF_BASE_STRPOOL_H

#include "base/arena.h"
#include "base/hash.h"

struct strpool {
	struct hash_index index;
	struct arena arena;
};

void strpool__deinit(struct strpool *pool);

/* NULL when out of memory. */
const char *strpool__intern(struct strpool *pool, const char *text);

#endif
