// SPDX-License-Identifier: GPL-2.0-only
#include "base/id-set.h"

#define IDS_PER_PAGE 2048

void id_set__deinit(struct id_set *set)
{
	hash_index__deinit(&set->pages);
	arena__deinit(&set->arena);
	*set = (struct id_set){};
}

bool id_set__has(const struct id_set *set, u32 id)
{
	const u8 *page = hash_index__find_u64(&set->pages, id / IDS_PER_PAGE);

	return page && page[id % IDS_PER_PAGE / 8] & BIT(id % 8);
}

int id_set__add(struct id_set *set, u32 id)
{
	u8 *page = hash_index__find_u64(&set->pages, id / IDS_PER_PAGE);

	if (id_set__has(set, id))
		return 0;
	if (!page) {
		page = arena__alloc(&set->arena, IDS_PER_PAGE / 8);
		if (!page || hash_index__add_u64(&set->pages, id / IDS_PER_PAGE, page))
			return -ENOMEM;
	}
	page[id % IDS_PER_PAGE / 8] |= BIT(id % 8);
	set->nr++;
	return 1;
}
