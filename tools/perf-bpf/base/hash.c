// SPDX-License-Identifier: GPL-2.0-only
#include "base/hash.h"

#include "base/pages.h"

void hash_index__deinit(struct hash_index *index)
{
	free(index->slots);
	*index = (struct hash_index){};
}

static void place(struct hash_index *index, struct hash_slot slot)
{
	size_t at = slot.hash & index->mask;

	while (index->slots[at].entry)
		at = (at + 1) & index->mask;
	index->slots[at] = slot;
}

static int grow(struct hash_index *index)
{
	struct hash_index grown = { .mask = index->mask * 2 + 1, .nr = index->nr };

	if (!index->slots)
		grown.mask = 15;
	grown.slots = alloc_pages((grown.mask + 1) * sizeof(*grown.slots));
	if (!grown.slots)
		return -ENOMEM;

	for (size_t i = 0; index->slots && i <= index->mask; i++) {
		if (index->slots[i].entry)
			place(&grown, index->slots[i]);
	}
	free(index->slots);
	*index = grown;
	return 0;
}

int hash_index__add(struct hash_index *index, u64 hash, void *entry)
{
	if (index->nr >= index->mask / 4 * 3 && grow(index))
		return -ENOMEM;

	place(index, (struct hash_slot){ hash, entry });
	index->nr++;
	return 0;
}

void hash_index__remove(struct hash_index *index, u64 hash, const void *entry)
{
	size_t at = hash & index->mask;

	if (!index->slots)
		return;
	for (; index->slots[at].entry != entry; at = (at + 1) & index->mask) {
		if (!index->slots[at].entry)
			return;
	}

	/* A probe would stop at the hole. So each later entry moves into it, if its probe passes there. */
	for (size_t next = (at + 1) & index->mask; index->slots[next].entry;
	     next = (next + 1) & index->mask) {
		if (((next - index->slots[next].hash) & index->mask) >=
		    ((next - at) & index->mask)) {
			index->slots[at] = index->slots[next];
			at = next;
		}
	}
	index->slots[at].entry = NULL;
	index->nr--;
}
