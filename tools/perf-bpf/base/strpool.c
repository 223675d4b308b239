// SPDX-License-Identifier: GPL-2.0-only
#include "base/strpool.h"

void strpool__deinit(struct strpool *pool)
{
	hash_index__deinit(&pool->index);
	arena__deinit(&pool->arena);
}

const char *strpool__intern(struct strpool *pool, const char *text)
{
	u64 hash = hash_string(text);
	char *known;

	hash_index__for_each(known, &pool->index, hash) {
		if (streq(known, text))
			return known;
	}

	known = arena__strdup(&pool->arena, text);
	if (!known || hash_index__add(&pool->index, hash, known))
		return NULL;
	return known;
}
