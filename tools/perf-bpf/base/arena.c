// SPDX-License-Identifier: GPL-2.0-only
#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/pages.h"

#define FIRST_CHUNK (1 * KiB)

/* After chunks of this size come whole huge pages. */
#define LAST_SMALL_CHUNK (256 * KiB)

struct arena_chunk {
	struct arena_chunk *older;
	u64 data[];
};

void arena__deinit(struct arena *arena)
{
	while (arena->chunks) {
		struct arena_chunk *chunk = arena->chunks;

		arena->chunks = chunk->older;
		free(chunk);
	}
	*arena = (struct arena){};
}

static size_t next_room(const struct arena *arena)
{
	return arena->size < LAST_SMALL_CHUNK ? arena->size * 2 + FIRST_CHUNK :
						HUGE_PAGE - sizeof(struct arena_chunk);
}

void *arena__alloc(struct arena *arena, size_t size)
{
	if (size > SIZE_MAX / 2)
		return NULL;
	size = round_up(size, sizeof(u64));

	if (!arena->chunks || size > arena->size - arena->used) {
		size_t room = max(next_room(arena), size);
		struct arena_chunk *chunk = alloc_pages(sizeof(*chunk) + room);

		if (!chunk)
			return NULL;
		chunk->older = arena->chunks;
		*arena = (struct arena){ .chunks = chunk, .size = room };
	}
	arena->used += size;
	return (u8 *)arena->chunks->data + arena->used - size;
}

void *arena__copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena__alloc(arena, size);

	return copy && size ? memcpy(copy, data, size) : copy;
}

char *arena__strndup(struct arena *arena, const char *text, size_t len)
{
	char *copy;

	len = strnlen(text, len);
	copy = arena__alloc(arena, len + 1);
	return copy ? memcpy(copy, text, len) : NULL;
}

char *arena__strdup(struct arena *arena, const char *text)
{
	return arena__copy(arena, text, strlen(text) + 1);
}

char *arena__printf(struct arena *arena, const char *fmt, ...)
{
	char *text, *copy;
	va_list args;
	int len;

	va_start(args, fmt);
	len = vasprintf(&text, fmt, args);
	va_end(args);
	if (len < 0)
		return NULL;

	copy = arena__strdup(arena, text);
	free(text);
	return copy;
}
