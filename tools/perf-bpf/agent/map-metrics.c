// SPDX-License-Identifier: GPL-2.0-only
#include "agent/map-metrics.h"

#include <math.h>

#include "agent/series.h"
#include "analysis/bpf/map-health.h"
#include "analysis/bpf/map-name.h"
#include "analysis/bpf/prog-name.h"
#include "env/hook.h"

/* Maps can have the same labels, as the inner maps of one outer map do. */
enum {
	MAP_FULLEST,
	MAP_USED,
	MAP_CAPACITY,
	MAP_MEMORY,
	MAP_EVICTIONS,
	NR_MAP_METRICS,
	FIRST_TROUBLE = NR_MAP_METRICS,
};

_Static_assert(FIRST_TROUBLE + NR_MAP_TROUBLES <= MAX_SERIES_VALUES, "a series has room for them");

static const struct metric map_metrics[NR_MAP_METRICS] = {
	[MAP_FULLEST] = { "perf_bpf_map_used_ratio", "How full the fullest of these maps is." },
	[MAP_USED] = { "perf_bpf_map_used", "Entries in these maps, or bytes in ring buffers." },
	[MAP_CAPACITY] = { "perf_bpf_map_capacity", "How many of those they have room for." },
	[MAP_MEMORY] = { "perf_bpf_map_memory_bytes", "Memory of these maps." },
	[MAP_EVICTIONS] = { "perf_bpf_map_evictions_per_second",
			    "About how many entries these LRU maps have lately evicted." },
};

static const struct metric trouble_metric = { "perf_bpf_map_trouble",
					      "How many of these maps have this trouble." };
static const struct metric troubled_metric = { "perf_bpf_maps_in_trouble",
					       "Maps that have any trouble." };

struct map_state {
	struct map_health health;
	const struct prog *user; /* the first program that uses it, or the map that it is in */
};

typedef ARRAY(struct map_state) map_states;

static int index_users(const struct perf_env *env, struct hash_index *users)
{
	struct prog_tree progs = env->progs;
	struct prog *prog;

	RB_FOREACH(prog, prog_tree, &progs) {
		const void *item;

		for (u32 i = 0; (item = prog__item(prog, PROG_MAP_IDS, i)); i++) {
			u32 id = load_u32(item, false);

			if (!hash_index__find_u64(users, id) &&
			    hash_index__add_u64(users, id, prog))
				return -ENOMEM;
		}
	}
	return 0;
}

static int compare_states(const void *left, const void *right)
{
	const struct map_health *a = left, *b = right;
	int order = map_health__compare(a, b);

	order = order ?: compare(fmax(b->used_part, -1), fmax(a->used_part, -1));
	return order ?: compare(a->map->id, b->map->id);
}

static int list_states(const struct perf_env *env, const struct facts *facts, map_states *states)
{
	struct hash_index users __cleanup(hash_index__deinit) = {};
	int err = index_users(env, &users);

	array__for_each(map, &facts->maps) {
		struct map_state state = { map_health__of(facts, *map, NO_MAP_SAMPLES) };

		state.user = hash_index__find_u64(&users, (*map)->id) ?:
				     hash_index__find_u64(&users, (*map)->outer_id);
		if (!err && !bpf_name__is_ours(state.user ? state.user->info.name : (*map)->name))
			err = array__push(states, state);
	}
	array__sort(states, compare_states);
	return err;
}

static struct series *series_of(struct series_set *set, const struct perf_env *env,
				const struct map_state *state)
{
	const struct map_facts *map = state->health.map;
	struct type_name type = map_type__name(map->type);
	const struct owner *owner = NULL;
	struct buf name __autobuf = {};

	if (state->user)
		owner = prog_facts__owner(facts__prog(&env->facts, state->user->info.id));
	owner = owner ?: map->holder;

	/* A map without a name would be called by its id. */
	if (state->user && *map->name)
		map__print_name(env, state->user, map->id, &name);
	else
		buf__puts(&name, map->name);
	return series_set__get(set, (const char *[]){ buf__string(&name), type.text,
						      owner ? owner->comm : NULL });
}

static void add_map(struct series *series, const struct map_health *health)
{
	const struct map_facts *map = health->map;

	series->values[MAP_FULLEST] = fmax(series->values[MAP_FULLEST], health->used_part);
	series__add(series, MAP_USED, health->used);
	series__add(series, MAP_CAPACITY, isnan(health->used) ? NAN : (double)map->max_entries);
	series__add(series, MAP_MEMORY, map->memory ? (double)map->memory : NAN);
	series__add(series, MAP_EVICTIONS, round(health->evictions));
	for (int trouble = 0; trouble < NR_MAP_TROUBLES; trouble++) {
		if (health->troubles & BIT(trouble))
			series__add(series, FIRST_TROUBLE + trouble, 1);
	}
}

static void print_troubles(const struct series_set *set, struct buf *out)
{
	metric__print_heading(&trouble_metric, out);
	for (int trouble = 0; trouble < NR_MAP_TROUBLES; trouble++) {
		struct buf label __autobuf = {};

		buf__printf(&label, ",trouble=\"%s\"", map_trouble__name(trouble));
		series_set__print(set, &trouble_metric, FIRST_TROUBLE + trouble,
				  buf__string(&label), out);
		if (label.err)
			buf__fail(out, label.err);
	}
}

void map_metrics__print(const struct window *window, u32 limit, struct buf *out)
{
	static const char *const label_names[] = { "name", "type", "loader", NULL };
	struct series_set set __cleanup(series_set__deinit) = { label_names, limit };
	const struct perf_env *env = window__env(window);
	struct facts facts __cleanup(facts__deinit) = {};
	map_states states __autofree_array = {};
	u32 nr_troubled = 0;

	if (window__read_maps(window, &facts) ?: list_states(env, &facts, &states))
		buf__fail(out, -ENOMEM);

	array__for_each(state, &states) {
		struct series *series = series_of(&set, env, state);

		if (series)
			add_map(series, &state->health);
		else
			buf__fail(out, -ENOMEM);
		nr_troubled += state->health.troubles != 0;
	}
	series_set__print_all(&set, map_metrics, NR_MAP_METRICS, out);
	print_troubles(&set, out);
	metric__print(&troubled_metric, nr_troubled, out);
}
