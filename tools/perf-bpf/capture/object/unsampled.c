// SPDX-License-Identifier: GPL-2.0-only
#include "capture/object/unsampled.h"

#include "machine/history.h"

#define PAGE_BITS 12

struct unsampled_prog {
	u32 id, nr_funcs;
	struct span funcs[];
};

void unsampled__deinit(struct unsampled *set)
{
	for (size_t i = 0; set->by_id.slots && i <= set->by_id.mask; i++)
		free(set->by_id.slots[i].entry);
	hash_index__deinit(&set->by_id);
	hash_index__deinit(&set->by_page);
}

static int index_pages(struct unsampled *set, struct unsampled_prog *prog, bool adds)
{
	for (const struct span *func = prog->funcs; func < prog->funcs + prog->nr_funcs; func++) {
		for (u64 page = func->from >> PAGE_BITS; page <= func->until >> PAGE_BITS; page++) {
			if (!adds)
				hash_index__remove(&set->by_page, hash_u64(page), prog);
			else if (hash_index__add_u64(&set->by_page, page, prog))
				return -ENOMEM;
		}
	}
	return 0;
}

int unsampled__add(struct unsampled *set, const struct prog *prog)
{
	u32 nr = prog__nr_funcs(prog);
	struct unsampled_prog *entry;

	if (hash_index__find_u64(&set->by_id, prog->info.id))
		return 0;
	entry = malloc(sizeof(*entry) + nr * sizeof(*entry->funcs));
	if (!entry || hash_index__add_u64(&set->by_id, prog->info.id, entry)) {
		free(entry);
		return -ENOMEM;
	}

	*entry = (struct unsampled_prog){ prog->info.id, nr };
	for (u32 i = 0; i < nr; i++) {
		struct prog_func func = prog__func(prog, i);

		entry->funcs[i] = (struct span){ func.addr, func.addr + func.len };
		set->lowest = min(set->lowest ?: U64_MAX, func.addr);
		set->highest = max(set->highest, func.addr + func.len);
	}
	return index_pages(set, entry, true);
}

void unsampled__remove(struct unsampled *set, u32 id)
{
	struct unsampled_prog *entry = hash_index__find_u64(&set->by_id, id);

	if (!entry)
		return;
	index_pages(set, entry, false);
	hash_index__remove(&set->by_id, hash_u64(id), entry);
	free(entry);
}

static u32 prog_at(const struct unsampled *set, u64 addr)
{
	const struct unsampled_prog *prog;

	if (likely(addr < set->lowest || addr >= set->highest))
		return 0;
	hash_index__for_each(prog, &set->by_page, hash_u64(addr >> PAGE_BITS)) {
		for (u32 i = 0; i < prog->nr_funcs; i++) {
			if (span__has(prog->funcs[i], addr))
				return prog->id;
		}
	}
	return 0;
}

u32 unsampled__take(struct unsampled *set, const struct sample *sample)
{
	u32 id = prog_at(set, sample->ip);

	for (u32 i = 0; !id && i < sample->chain.nr; i++)
		id = prog_at(set, words__at(sample->chain, i));
	if (id)
		unsampled__remove(set, id);
	return id;
}
