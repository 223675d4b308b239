/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An allocator for many small objects that are freed together, by arena__deinit(). They never move.
 * When zeroed, it is an empty arena.
 */
#ifndef PERF_BPF_BASE_ARENA_H
#define PERF_BPF_BASE_ARENA_H

#include "base/types.h"

struct arena {
	struct arena_chunk *chunks;
	size_t used; /* of the newest chunk */
	size_t size;
};

void arena__deinit(struct arena *arena);

/* Zeroed, and aligned for a u64. */
void *arena__alloc(struct arena *arena, size_t size);

void *arena__copy(struct arena *arena, const void *data, size_t size);
char *arena__strndup(struct arena *arena, const char *text, size_t len);
char *arena__strdup(struct arena *arena, const char *text);
char *arena__printf(struct arena *arena, const char *fmt, ...) __printf(2, 3);

#endif
