// SPDX-License-Identifier: GPL-2.0-only
/* Copies a running program's maps. It only reads, and a look-up from user space changes no LRU order. */
#include "base/file.h"
#include "base/id-set.h"
#include "base/log.h"
#include "capture/bpf/info.h"
#include "capture/inventory/map-lister.h"
#include "capture/load/map-data.h"
#include "env/hook.h"
#include "env/select.h"

#define MAX_COPIED (512 * MiB)

struct copier {
	struct map_data *data;
	struct perf_env env;
	ARRAY(u32) progs; /* whose maps are wanted */
	struct id_set seen_progs, seen_maps;
	listed_maps maps;
	listed_slots slots;
	u64 bytes;
};

static void copier__deinit(struct copier *copier)
{
	perf_env__deinit(&copier->env);
	array__deinit(&copier->progs);
	id_set__deinit(&copier->seen_progs);
	id_set__deinit(&copier->seen_maps);
	array__deinit(&copier->maps);
	array__deinit(&copier->slots);
}

static int want_prog(struct copier *copier, u32 id)
{
	int is_new = id_set__add(&copier->seen_progs, id);

	return is_new > 0 ? array__push(&copier->progs, id) : is_new;
}

static int select_progs(struct copier *copier, char *selector)
{
	const struct word_list one = { .words = { &selector, 1 } };
	bool is_found = false;
	u32 id = 0;

	if (strchr(selector, '/') && !bpf__pinned_prog(selector, &id))
		return want_prog(copier, id);
	while (!bpf_prog_get_next_id(id, &id)) {
		struct perf_env env __cleanup(perf_env__deinit) = {};

		if (perf_env__fetch_prog(&env, id) ||
		    !prog__is_selected(perf_env__find_prog(&env, id), &env, &one))
			continue;
		is_found = true;
		if (want_prog(copier, id))
			return -ENOMEM;
	}
	return is_found ?
		       0 :
		       pr_fail(-ENOENT,
			       "no running program matches --copy-maps %s; 'perf bpf progs --all' lists them",
			       selector);
}

static bool has_plain_values(u32 type)
{
	return type == BPF_MAP_TYPE_HASH || type == BPF_MAP_TYPE_ARRAY ||
	       type == BPF_MAP_TYPE_PERCPU_HASH || type == BPF_MAP_TYPE_PERCPU_ARRAY ||
	       type == BPF_MAP_TYPE_LRU_HASH || type == BPF_MAP_TYPE_LRU_PERCPU_HASH ||
	       type == BPF_MAP_TYPE_LPM_TRIE;
}

/* The walk of a map that changes can start over, so it ends after as many steps as the map has room. */
static int copy_entries(struct copier *copier, const struct listed_map *map,
			struct map_source *source)
{
	int fd __autoclose = bpf_map_get_fd_by_id(map->id);
	size_t step = source->key_size + source->value_size;
	u8 *entry __autofree = calloc(1, step);

	if (!entry)
		return -ENOMEM;
	for (u32 i = 0; i < map->max_entries && !bpf_map_get_next_key(fd, i ? entry : NULL, entry);
	     i++) {
		if (bpf_map_lookup_elem(fd, entry, entry + source->key_size))
			continue;
		copier->bytes += step;
		if (copier->bytes > MAX_COPIED)
			return pr_fail(-EFBIG,
				       "the running program's maps hold over 512 MiB; give a part of them with --maps");
		buf__add(&source->bytes, entry, step);
	}
	return source->bytes.err;
}

/* A slot gets the object's own program of the same name. */
static int copy_slots(struct copier *copier, const struct listed_map *map,
		      struct map_source *source)
{
	source->entries = json_array();
	if (!source->entries || array__push(&copier->data->roots, source->entries))
		return -ENOMEM;

	array__for_each(slot, &copier->slots) {
		struct perf_env env __cleanup(perf_env__deinit) = {};
		struct buf name __autobuf = {};
		const struct prog *prog;

		if (slot->map_id != map->id || perf_env__fetch_prog(&env, slot->prog_id))
			continue;
		prog = perf_env__find_prog(&env, slot->prog_id);
		prog__func_name(prog, perf_env__prog_btf(&env, prog), 0, &name);
		if (json_array_append_new(source->entries,
					  json_pack("{sIss}", "key", (json_int_t)slot->index,
						    "value", buf__string(&name))) ||
		    want_prog(copier, slot->prog_id))
			return -ENOMEM;
	}
	return 0;
}

static int copy_map(struct copier *copier, const struct listed_map *map)
{
	struct map_source source = { arena__strndup(&copier->data->arena, map->name,
						    strnlen(map->name, sizeof(map->name))),
				     .key_size = map->key_size,
				     .value_size = map_type__value_size(map->type,
									map->value_size) };
	struct map_data *data = copier->data;

	if (map->type == BPF_MAP_TYPE_RINGBUF || map->type == BPF_MAP_TYPE_PERF_EVENT_ARRAY)
		return 0;
	if (map->type != BPF_MAP_TYPE_PROG_ARRAY && !has_plain_values(map->type)) {
		pr_warn("not copying map %s, which is a %s; it starts empty", source.name ?: "",
			map_type__name(map->type).text);
		return 0;
	}
	if (!source.name || array__push(&data->sources, source))
		return -ENOMEM;
	return (map->type == BPF_MAP_TYPE_PROG_ARRAY ?
			copy_slots :
			copy_entries)(copier, map, &data->sources.items[data->sources.nr - 1]);
}

static int copy_maps_of(struct copier *copier, u32 prog_id)
{
	const struct prog *prog;
	const void *id;
	int err = 0;

	if (perf_env__fetch_prog(&copier->env, prog_id))
		return pr_fail(-ENOENT,
			       "program %u was unloaded while its maps were copied; try again",
			       prog_id);
	prog = perf_env__find_prog(&copier->env, prog_id);

	for (u32 i = 0; !err && (id = prog__item(prog, PROG_MAP_IDS, i)); i++) {
		int is_new = id_set__add(&copier->seen_maps, load_u32(id, false));

		err = min(is_new, 0);
		array__for_each(map, &copier->maps) {
			if (is_new > 0 && map->id == load_u32(id, false))
				err = copy_map(copier, map);
		}
	}
	return err;
}

int map_data__copy_running(struct map_data *data, const struct word_list *selectors)
{
	struct copier copier __cleanup(copier__deinit) = { data };
	struct lister *lister;
	int err = 0;

	if (!selectors->words.nr)
		return 0;
	if (bpf__may_list_progs())
		return pr_fail(-EPERM, "--copy-maps opens other processes' programs; run as root");
	array__for_each(selector, &selectors->words)
		err = err ?: select_progs(&copier, *selector);

	/* Only the lister can tell a program array, which must not be opened, from other maps. */
	lister = err ? NULL : lister__new();
	if (lister)
		err = lister__maps(lister, 0, U32_MAX, &copier.maps) ?:
			      lister__slots(lister, &copier.slots);
	lister__delete(lister);
	if (!err && !copier.maps.nr)
		return pr_fail(-ENOSYS,
			       "--copy-maps needs Linux 5.9 with BTF; dump the maps with bpftool, and give --maps");

	for (size_t i = 0; !err && i < copier.progs.nr; i++)
		err = copy_maps_of(&copier, copier.progs.items[i]);
	return err;
}
