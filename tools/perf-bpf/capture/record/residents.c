// SPDX-License-Identifier: GPL-2.0-only
#include "capture/record/residents.h"

#include <bpf/btf.h>

#include "base/id-set.h"
#include "format/record.h"
#include "format/sideband.h"
#include "machine/history.h"

#define PAGE_BITS 12

/* A program that was gone before we had its code never claims its functions. */
#define MAX_ANNOUNCED (4 * PROG_MAX_FUNCS)

static u32 nr_ranges(const struct resident *resident)
{
	return resident->prog ? prog__count(resident->prog, PROG_JITED_KSYMS) : 1;
}

static struct span range_at(const struct resident *resident, u32 index)
{
	const struct prog *prog = resident->prog;
	const void *len = prog ? prog__item(prog, PROG_JITED_FUNC_LENS, index) : NULL;
	u64 addr = prog ? load_u64(prog__item(prog, PROG_JITED_KSYMS, index), false) :
			  resident->addr;

	return (struct span){ addr, addr + (len ? load_u32(len, false) : resident->len) };
}

static bool covers(const struct resident *resident, u64 addr)
{
	for (u32 i = 0; i < nr_ranges(resident); i++) {
		if (span__has(range_at(resident, i), addr))
			return true;
	}
	return false;
}

static int index_pages(struct residents *residents, struct resident *resident, bool adds)
{
	for (u32 i = 0; i < nr_ranges(resident); i++) {
		struct span range = range_at(resident, i);

		for (u64 page = range.from >> PAGE_BITS; page <= range.until >> PAGE_BITS; page++) {
			if (!adds)
				hash_index__remove(&residents->by_page, hash_u64(page), resident);
			else if (hash_index__add_u64(&residents->by_page, page, resident))
				return -ENOMEM;
		}
	}
	return 0;
}

static struct resident *add(struct residents *residents, struct resident like)
{
	struct resident *resident = malloc(sizeof(*resident));

	if (!resident || array__push(&residents->all, resident)) {
		free(resident);
		return NULL;
	}
	*resident = like;
	return index_pages(residents, resident, true) ? NULL : resident;
}

static void drop_announced(struct residents *residents)
{
	array__for_each(func, &residents->announced)
		buf__deinit(&func->record);
	residents->announced.nr = 0;
}

static int add_func(struct residents *residents, u64 addr, const u8 *raw, size_t size)
{
	struct announced func = { addr };

	if (residents->announced.nr == MAX_ANNOUNCED)
		drop_announced(residents);
	if (array__reserve(&residents->announced, 1))
		return -ENOMEM;
	buf__add(&func.record, raw, size);
	residents->announced.items[residents->announced.nr++] = func;
	return func.record.err;
}

static void claim_funcs(struct residents *residents, struct resident *resident)
{
	size_t kept = 0;

	array__for_each(func, &residents->announced) {
		if (covers(resident, func->addr)) {
			buf__add(&resident->records, func->record.data, func->record.len);
			buf__deinit(&func->record);
		} else {
			residents->announced.items[kept++] = *func;
		}
	}
	residents->announced.nr = kept;
}

static int apply_ksymbol(struct residents *residents, const struct ksymbol_record *symbol,
			 const u8 *raw, size_t size, u64 now)
{
	bool is_going = symbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	struct resident *resident;

	if (bpf_symbol__name(symbol->name))
		return is_going ? 0 : add_func(residents, symbol->addr, raw, size);

	if (is_going) {
		hash_index__for_each(resident, &residents->by_page,
				     hash_u64(symbol->addr >> PAGE_BITS)) {
			if (!resident->prog && resident->addr == symbol->addr &&
			    !resident->unloaded)
				resident->unloaded = now;
		}
		return 0;
	}

	resident = add(residents,
		       (struct resident){ NULL, symbol->addr, symbol->len, .loaded = now });
	if (resident)
		buf__add(&resident->records, raw, size);
	return resident ? resident->records.err : -ENOMEM;
}

/* Its parsed form is not kept: excerpts take the bytes. */
static int take_btf(struct residents *residents, const struct perf_env *from, u32 id)
{
	const struct btf_node *btf = perf_env__find_btf(from, id);

	return btf ? perf_env__insert_btf(residents->env, id, btf->raw, btf->size) : 0;
}

static int apply_bpf_event(struct residents *residents, struct bpf_updates *updates,
			   const struct bpf_record *event, const u8 *raw, size_t size, u64 now)
{
	struct resident *resident = residents__find(residents, event->id);
	struct prog *prog = perf_env__find_prog(&updates->env, event->id);

	if (event->type == PERF_BPF_EVENT_PROG_UNLOAD && resident && !resident->unloaded) {
		resident->unloaded = now;
		residents->nr_loaded--;
	}
	if (event->type != PERF_BPF_EVENT_PROG_LOAD || resident || !prog)
		return 0;

	RB_REMOVE(prog_tree, &updates->env.progs, prog);
	perf_env__insert_prog(residents->env, prog);
	resident = add(residents, (struct resident){ prog, .loaded = now });
	if (!resident || hash_index__add_u64(&residents->by_id, event->id, resident))
		return -ENOMEM;
	residents->nr_loaded++;

	claim_funcs(residents, resident);
	buf__add(&resident->records, raw, size);
	return resident->records.err ?: take_btf(residents, &updates->env, prog->info.btf_id);
}

int residents__learn(struct residents *residents, struct bpf_updates *updates, u64 now)
{
	int err = updates->records.err;

	for (size_t at = 0, size; !err && at < updates->records.len; at += size) {
		const u8 *raw = (const u8 *)updates->records.data + at;
		struct sideband record;

		size = record__header(raw, false).size;
		if (!sideband__parse(&record, &residents->env->events, raw, size))
			continue;
		if (record.type == PERF_RECORD_KSYMBOL)
			err = apply_ksymbol(residents, &record.ksymbol, raw, size, now);
		else if (record.type == PERF_RECORD_BPF_EVENT)
			err = apply_bpf_event(residents, updates, &record.bpf, raw, size, now);
	}
	return err;
}

/* An address may have been several programs'. Which one it was is for the reader to work out. */
static bool mark_address(struct residents *residents, u64 addr, u64 now)
{
	struct resident *resident;
	bool is_found = false;

	hash_index__for_each(resident, &residents->by_page, hash_u64(addr >> PAGE_BITS)) {
		if ((resident->unloaded && resident->unloaded + 1 < now) || !covers(resident, addr))
			continue;
		resident->sampled = now;
		is_found = true;
	}
	return is_found;
}

bool residents__mark(struct residents *residents, const struct sample *sample, u64 now)
{
	bool is_found = mark_address(residents, sample->ip, now);

	for (u32 i = 0; i < sample->chain.nr; i++)
		is_found |= mark_address(residents, words__at(sample->chain, i), now);
	return is_found;
}

static void evict(struct residents *residents, struct resident *resident)
{
	struct perf_env *env = residents->env;

	index_pages(residents, resident, false);
	if (resident->prog) {
		hash_index__remove(&residents->by_id, hash_u64(resident->prog->info.id), resident);
		free(RB_REMOVE(prog_tree, &env->progs, (struct prog *)resident->prog));
		env->nr_progs--;
	}
	buf__deinit(&resident->records);
	free(resident);
}

static int drop_unused_btf(struct residents *residents)
{
	struct id_set used __cleanup(id_set__deinit) = {};
	struct perf_env *env = residents->env;
	struct btf_node *btf, *next;

	array__for_each(resident, &residents->all) {
		if ((*resident)->prog && id_set__add(&used, (*resident)->prog->info.btf_id) < 0)
			return -ENOMEM;
	}
	RB_FOREACH_SAFE(btf, btf_tree, &env->btfs, next) {
		if (id_set__has(&used, btf->id))
			continue;
		btf__free(btf->btf);
		free(RB_REMOVE(btf_tree, &env->btfs, btf));
		env->nr_btfs--;
	}
	return 0;
}

int residents__prune(struct residents *residents, u64 first, u64 last, u64 now)
{
	size_t before = residents->all.nr;

	residents->all.nr = 0;
	for (size_t i = 0; i < before; i++) {
		struct resident *resident = residents->all.items[i];
		bool is_unseen = resident->loaded > last && resident->unloaded < now;

		if (resident->unloaded && (resident->unloaded < first || is_unseen))
			evict(residents, resident);
		else
			residents->all.items[residents->all.nr++] = resident;
	}
	return residents->all.nr < before ? drop_unused_btf(residents) : 0;
}

void residents__deinit(struct residents *residents)
{
	array__for_each(resident, &residents->all) {
		buf__deinit(&(*resident)->records);
		free(*resident);
	}
	drop_announced(residents);
	array__deinit(&residents->announced);
	array__deinit(&residents->all);
	hash_index__deinit(&residents->by_id);
	hash_index__deinit(&residents->by_page);
}
