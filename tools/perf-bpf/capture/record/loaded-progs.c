// SPDX-License-Identifier: GPL-2.0-only
#include "capture/record/loaded-progs.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>

#include "base/id-set.h"
#include "format/record.h"
#include "format/sideband.h"
#include "machine/history.h"

#define PAGE_BITS 12

/* If a program was gone before we had its code, its functions would wait for it for ever. */
#define MAX_ANNOUNCED (4 * PROG_MAX_FUNCS)

static u32 nr_ranges(const struct loaded_prog *loaded)
{
	return loaded->prog ? prog__count(loaded->prog, PROG_JITED_KSYMS) : 1;
}

static struct span range_at(const struct loaded_prog *loaded, u32 index)
{
	const struct prog *prog = loaded->prog;
	const void *len = prog ? prog__item(prog, PROG_JITED_FUNC_LENS, index) : NULL;
	u64 addr = prog ? load_u64(prog__item(prog, PROG_JITED_KSYMS, index), false) : loaded->addr;

	return (struct span){ addr, addr + (len ? load_u32(len, false) : loaded->len) };
}

static bool covers(const struct loaded_prog *loaded, u64 addr)
{
	for (u32 i = 0; i < nr_ranges(loaded); i++) {
		if (span__has(range_at(loaded, i), addr))
			return true;
	}
	return false;
}

static int index_pages(struct loaded_progs *progs, struct loaded_prog *loaded, bool adds)
{
	for (u32 i = 0; i < nr_ranges(loaded); i++) {
		struct span range = range_at(loaded, i);

		for (u64 page = range.from >> PAGE_BITS; page <= range.until >> PAGE_BITS; page++) {
			if (!adds)
				hash_index__remove(&progs->by_page, hash_u64(page), loaded);
			else if (hash_index__add_u64(&progs->by_page, page, loaded))
				return -ENOMEM;
		}
	}
	return 0;
}

static struct loaded_prog *add(struct loaded_progs *progs, struct loaded_prog like)
{
	struct loaded_prog *loaded = malloc(sizeof(*loaded));

	if (!loaded || array__push(&progs->all, loaded)) {
		free(loaded);
		return NULL;
	}
	*loaded = like;
	return index_pages(progs, loaded, true) ? NULL : loaded;
}

static void drop_announced(struct loaded_progs *progs)
{
	array__for_each(func, &progs->announced)
		buf__deinit(&func->record);
	progs->announced.nr = 0;
}

static int add_func(struct loaded_progs *progs, u64 addr, const u8 *raw, size_t size)
{
	struct announced func = { addr };

	if (progs->announced.nr == MAX_ANNOUNCED)
		drop_announced(progs);
	if (array__reserve(&progs->announced, 1))
		return -ENOMEM;
	buf__add(&func.record, raw, size);
	progs->announced.items[progs->announced.nr++] = func;
	return func.record.err;
}

static void claim_funcs(struct loaded_progs *progs, struct loaded_prog *loaded)
{
	size_t kept = 0;

	array__for_each(func, &progs->announced) {
		if (covers(loaded, func->addr)) {
			buf__add(&loaded->records, func->record.data, func->record.len);
			buf__deinit(&func->record);
		} else {
			progs->announced.items[kept++] = *func;
		}
	}
	progs->announced.nr = kept;
}

static int apply_ksymbol(struct loaded_progs *progs, const struct ksymbol_record *symbol,
			 const u8 *raw, size_t size, u64 now)
{
	bool is_going = symbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	struct loaded_prog *loaded;

	if (bpf_symbol__name(symbol->name))
		return is_going ? 0 : add_func(progs, symbol->addr, raw, size);

	if (is_going) {
		hash_index__for_each(loaded, &progs->by_page, hash_u64(symbol->addr >> PAGE_BITS)) {
			if (!loaded->prog && loaded->addr == symbol->addr && !loaded->unloaded_in)
				loaded->unloaded_in = now;
		}
		return 0;
	}

	loaded = add(progs,
		     (struct loaded_prog){ NULL, symbol->addr, symbol->len, .loaded_in = now });
	if (loaded)
		buf__add(&loaded->records, raw, size);
	return loaded ? loaded->records.err : -ENOMEM;
}

/* Its parsed form is not kept: excerpts take the bytes. */
static int take_btf(struct loaded_progs *progs, const struct perf_env *from, u32 id)
{
	const struct btf_node *btf = perf_env__find_btf(from, id);

	return btf ? perf_env__insert_btf(progs->env, id, btf->raw, btf->size) : 0;
}

static int apply_bpf_event(struct loaded_progs *progs, struct bpf_updates *updates,
			   const struct bpf_record *event, const u8 *raw, size_t size, u64 now)
{
	struct loaded_prog *loaded = loaded_progs__find(progs, event->id);
	struct prog *prog = perf_env__find_prog(&updates->env, event->id);

	if (event->type == PERF_BPF_EVENT_PROG_UNLOAD && loaded && !loaded->unloaded_in) {
		loaded->unloaded_in = now;
		progs->nr_loaded--;
	}
	if (event->type != PERF_BPF_EVENT_PROG_LOAD || !prog)
		return 0;

	/* It is being described again, and its functions must not wait for another program. */
	if (loaded) {
		struct loaded_prog again = { prog };

		claim_funcs(progs, &again);
		buf__deinit(&again.records);
		return 0;
	}

	RB_REMOVE(prog_tree, &updates->env.progs, prog);
	perf_env__insert_prog(progs->env, prog);
	loaded = add(progs, (struct loaded_prog){ prog, .loaded_in = now });
	if (!loaded || hash_index__add_u64(&progs->by_id, event->id, loaded))
		return -ENOMEM;
	progs->nr_loaded++;

	claim_funcs(progs, loaded);
	buf__add(&loaded->records, raw, size);
	return loaded->records.err ?: take_btf(progs, &updates->env, prog->info.btf_id);
}

static void take_inlines(struct loaded_progs *progs, struct perf_env *from)
{
	while (RB_ROOT(&from->inlines)) {
		struct inlines *inlines = perf_env__remove_inlines(from, RB_ROOT(&from->inlines));

		if (loaded_progs__find(progs, inlines->prog_id))
			perf_env__insert_inlines(progs->env, inlines);
		else
			inlines__delete(inlines);
	}
}

int loaded_progs__learn(struct loaded_progs *progs, struct bpf_updates *updates, u64 now)
{
	int err = updates->records.err;

	for (size_t at = 0, size; !err && at < updates->records.len; at += size) {
		const u8 *raw = (const u8 *)updates->records.data + at;
		struct sideband record;

		size = record__header(raw, false).size;
		if (!sideband__parse(&record, &progs->env->events, raw, size))
			continue;
		if (record.type == PERF_RECORD_KSYMBOL)
			err = apply_ksymbol(progs, &record.ksymbol, raw, size, now);
		else if (record.type == PERF_RECORD_BPF_EVENT)
			err = apply_bpf_event(progs, updates, &record.bpf, raw, size, now);
	}
	take_inlines(progs, &updates->env);
	return err;
}

/* An address may be reused within an interval. We mark every owner, and the reader picks by time. */
static bool mark_address(struct loaded_progs *progs, u64 addr, u64 now)
{
	struct loaded_prog *loaded;
	bool is_found = false;

	hash_index__for_each(loaded, &progs->by_page, hash_u64(addr >> PAGE_BITS)) {
		if ((loaded->unloaded_in && loaded->unloaded_in + 1 < now) || !covers(loaded, addr))
			continue;
		loaded->sampled_in = now;
		is_found = true;
	}
	return is_found;
}

bool loaded_progs__mark(struct loaded_progs *progs, const struct sample *sample, u64 now)
{
	bool is_found = mark_address(progs, sample->ip, now);

	for (u32 i = 0; i < sample->chain.nr; i++)
		is_found |= mark_address(progs, words__at(sample->chain, i), now);
	return is_found;
}

static void evict(struct loaded_progs *progs, struct loaded_prog *loaded)
{
	struct perf_env *env = progs->env;

	index_pages(progs, loaded, false);
	if (loaded->prog) {
		struct inlines *inlines = perf_env__find_inlines(env, loaded->prog->info.id);

		if (inlines)
			inlines__delete(perf_env__remove_inlines(env, inlines));
		hash_index__remove(&progs->by_id, hash_u64(loaded->prog->info.id), loaded);
		free(RB_REMOVE(prog_tree, &env->progs, (struct prog *)loaded->prog));
		env->nr_progs--;
	}
	buf__deinit(&loaded->records);
	free(loaded);
}

static int drop_unused_btf(struct loaded_progs *progs)
{
	struct id_set used __cleanup(id_set__deinit) = {};
	struct perf_env *env = progs->env;
	struct btf_node *btf, *next;

	array__for_each(loaded, &progs->all) {
		if ((*loaded)->prog && id_set__add(&used, (*loaded)->prog->info.btf_id) < 0)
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

struct span_of_intervals {
	u64 first, last, now;
};

static int evict_if(struct loaded_progs *progs,
		    bool (*is_done_with)(struct loaded_prog *loaded, struct span_of_intervals span),
		    struct span_of_intervals span)
{
	size_t before = progs->all.nr;

	progs->all.nr = 0;
	for (size_t i = 0; i < before; i++) {
		struct loaded_prog *loaded = progs->all.items[i];

		if (loaded->unloaded_in && is_done_with(loaded, span))
			evict(progs, loaded);
		else
			progs->all.items[progs->all.nr++] = loaded;
	}
	return progs->all.nr < before ? drop_unused_btf(progs) : 0;
}

static bool is_outside(struct loaded_prog *loaded, struct span_of_intervals span)
{
	return loaded->unloaded_in < span.first ||
	       (loaded->loaded_in > span.last && loaded->unloaded_in < span.now);
}

int loaded_progs__prune(struct loaded_progs *progs, u64 first, u64 last, u64 now)
{
	return evict_if(progs, is_outside, (struct span_of_intervals){ first, last, now });
}

static bool is_unused(struct loaded_prog *loaded, struct span_of_intervals span)
{
	bool had_lingered = loaded->has_lingered;

	loaded->has_lingered = true;
	return had_lingered && !loaded->sampled_in && loaded->ran_in < span.now;
}

int loaded_progs__drop_unused(struct loaded_progs *progs, u64 now)
{
	return evict_if(progs, is_unused, (struct span_of_intervals){ .now = now });
}

void loaded_progs__check(struct loaded_progs *progs, u64 now)
{
	array__for_each(entry, &progs->all) {
		struct loaded_prog *loaded = *entry;
		u32 id = loaded->prog ? loaded->prog->info.id : 0, next = 0;
		int err;

		if (!id || loaded->unloaded_in)
			continue;
		err = bpf_prog_get_next_id(id - 1, &next);
		if (err ? err != -ENOENT : next == id)
			continue;
		if (loaded->was_missing) {
			loaded->unloaded_in = now;
			progs->nr_loaded--;
		}
		loaded->was_missing = true;
	}
}

size_t loaded_progs__unloaded_size(const struct loaded_progs *progs)
{
	size_t size = 0;

	array__for_each(entry, &progs->all) {
		const struct prog *prog = (*entry)->unloaded_in ? (*entry)->prog : NULL;
		const struct btf_node *btf =
			prog ? perf_env__find_btf(progs->env, prog->info.btf_id) : NULL;

		if (prog && (*entry)->sampled_in)
			size += sizeof(*prog) + prog->data_size + (btf ? btf->size : 0);
	}
	return size;
}

void loaded_progs__deinit(struct loaded_progs *progs)
{
	array__for_each(loaded, &progs->all) {
		buf__deinit(&(*loaded)->records);
		free(*loaded);
	}
	drop_announced(progs);
	array__deinit(&progs->announced);
	array__deinit(&progs->all);
	hash_index__deinit(&progs->by_id);
	hash_index__deinit(&progs->by_page);
}
