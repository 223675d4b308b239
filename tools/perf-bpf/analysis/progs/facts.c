// SPDX-License-Identifier: GPL-2.0-only
/* Fills in what each row's program is, where it is attached and whose it is. */
#include "analysis/bpf/prog-name.h"
#include "analysis/progs/progs.h"
#include "env/hook.h"

/* A tail-called program lists this many of its callers, and then says "and N more". */
#define MAX_NAMED_CALLERS 3

/* Moves @text into the table's arena, and empties it for reuse. NULL when out of memory. */
static const char *keep(struct prog_table *table, struct buf *text)
{
	const char *copy = text->err ? NULL : arena__strdup(&table->arena, buf__string(text));

	text->len = 0;
	return copy;
}

static int name_row(struct prog_table *table, struct prog_row *row)
{
	const struct prog *prog = row->prog;
	struct buf text __autobuf = {};

	prog__print_name(prog, prog_table__env(table), &text);
	row->name = keep(table, &text);

	bpf_tag__print(prog->info.tag, &text);
	row->tag = keep(table, &text);

	row->type = arena__strdup(&table->arena, prog_type__name(prog->info.type).text);
	if (!row->name || !row->tag || !row->type)
		return -ENOMEM;
	row->name = *row->name ? row->name : NULL;
	return 0;
}

/*
 * Our recorder notes a program's loader, but perf does not, and a loader may exit before we can read
 * its name. In those cases, take the task that the timeline has for the load event.
 */
static int find_owner(struct prog_table *table, struct prog_row *row)
{
	const struct timeline *timeline = &table->charger.profile->recording.session.timeline;
	const struct task *task = hash_index__find_u64(&timeline->loaders, row->id);
	const struct owner *best = prog_facts__owner(row->facts);
	struct owner *loader;

	row->owner = best;
	if (!task || (best && best->is_loader && *best->comm))
		return 0;

	row->owner = loader = arena__alloc(&table->arena, sizeof(*loader));
	if (!loader)
		return -ENOMEM;
	*loader = (struct owner){
		.pid = task->pid,
		.uid = row->prog ? row->prog->info.created_by_uid : U32_MAX,
		.is_loader = true,
		.comm = task->comm ?: "",
		.cgroup = "",
	};
	return 0;
}

/* There a kprobe is a debug exception, which masks interrupts. */
static bool is_arm64_kprobe(const struct perf_env *env, const struct prog_facts *facts)
{
	const char *hook = facts && facts->attached.nr ? facts->attached.items[0].hook : "";

	return starts_with(env->arch ?: "", "aarch64") &&
	       (streq(hook, "kprobe") || streq(hook, "kretprobe"));
}

static int identify(struct prog_table *table, struct prog_row *row)
{
	const struct perf_env *env = prog_table__env(table);

	row->prog = perf_env__find_prog(env, row->id);
	row->facts = facts__prog(&env->facts, row->id);
	if (row->facts)
		row->runs = row->facts->total;
	row->has_irqs_off = prog_facts__has_irqs_off(row->facts) ||
			    is_arm64_kprobe(env, row->facts) ||
			    (row->prog && row->prog->info.type == BPF_PROG_TYPE_PERF_EVENT);
	if (row->prog && name_row(table, row))
		return -ENOMEM;
	return find_owner(table, row);
}

static int add_user(struct prog_table *table, struct hash_index *by_map, u32 map_id,
		    struct prog_row *row)
{
	struct tail_call_map *array = hash_index__find_u64(by_map, map_id);

	if (!array) {
		array = arena__alloc(&table->arena, sizeof(*array));
		if (!array || array__push(&table->tail_call_maps, array) ||
		    hash_index__add_u64(by_map, map_id, array))
			return -ENOMEM;
	}
	return array__push(&array->users, row);
}

static int find_tail_call_maps(struct prog_table *table, struct hash_index *by_map)
{
	const struct facts *facts = &prog_table__env(table)->facts;

	array__for_each(row, &table->all) {
		const struct prog *prog = (*row)->prog;
		const void *item;

		for (u32 i = 0; prog && (item = prog__item(prog, PROG_MAP_IDS, i)); i++) {
			const struct map_facts *map = facts__map(facts, load_u32(item, false));

			if (map && map->type == BPF_MAP_TYPE_PROG_ARRAY &&
			    add_user(table, by_map, map->id, *row))
				return -ENOMEM;
		}
	}
	return 0;
}

static void print_callers(const struct tail_call_map *array, struct buf *text)
{
	for (size_t i = 0; i < min(array->users.nr, MAX_NAMED_CALLERS); i++) {
		const struct prog_row *user = array->users.items[i];

		buf__printf(text, "%s %s#%u", i ? "," : " from", user->name ?: "", user->id);
	}
	if (array->users.nr > MAX_NAMED_CALLERS)
		buf__printf(text, " and %zu more", array->users.nr - MAX_NAMED_CALLERS);
}

/*
 * Only a few callers are named, so put the most telling first: those attached to a hook, then those
 * with no known attachment, and last those that are tail-called themselves.
 */
static int rank_of_caller(const struct prog_row *row)
{
	if (!row->facts || !row->facts->attached.nr)
		return 1;
	return streq(row->facts->attached.items[0].hook, "tail_call") ? 2 : 0;
}

static int compare_users(const void *left, const void *right)
{
	const struct prog_row *a = *(struct prog_row *const *)left;
	const struct prog_row *b = *(struct prog_row *const *)right;

	return compare(rank_of_caller(a), rank_of_caller(b)) ?: compare(a->id, b->id);
}

/* An freplace program runs on its target's hook, so name that hook first: "xdp eth0 via ...". */
static void print_point(const struct prog_table *table, struct prog_row *row,
			const struct attach_point *point, struct buf *text)
{
	struct prog_row *host = prog_table__find(table, point->prog_id);

	if (streq(point->hook, "freplace"))
		row->host = host;
	if (host && host->facts && host->facts->attached.nr && streq(point->hook, "freplace")) {
		attach_point__print(&host->facts->attached.items[0], text);
		buf__puts(text, " via ");
	}
	attach_point__print(point, text);
	if (point->prog_id)
		buf__printf(text, " of %s#%u", host && host->name ? host->name : "",
			    point->prog_id);
	if (host)
		row->has_irqs_off |= prog_facts__has_irqs_off(host->facts);
}

static int list_attachments(struct prog_table *table, struct prog_row *row,
			    const struct hash_index *by_map)
{
	struct buf text __autobuf = {};
	bool runs_inside_another = row->prog && row->prog->info.type == BPF_PROG_TYPE_EXT;

	for (size_t i = 0; row->facts && i < row->facts->attached.nr; i++) {
		const struct attach_point *point = &row->facts->attached.items[i];
		struct tail_call_map *array = hash_index__find_u64(by_map, point->map_id);
		const char *copy;

		print_point(table, row, point, &text);
		runs_inside_another |= streq(point->hook, "tail_call");
		if (array) {
			print_callers(array, &text);
			if (array__push(&row->tail_call_maps, array))
				return -ENOMEM;
		}
		copy = keep(table, &text);
		if (!copy || array__push(&row->attached, copy))
			return -ENOMEM;
	}

	/*
	 * The kernel counts a run only for the program that the hook called. So a count of 0 means
	 * "unknown" for a tail-called or freplace program, and for any other that has samples, or
	 * that may have run while the statistics were off.
	 */
	row->has_runs = table->scale.counted_seconds && row->id &&
			(row->runs.runs ||
			 (!runs_inside_another && !row->total.samples &&
			  table->scale.timed_seconds == table->scale.counted_seconds));
	return 0;
}

int prog_table__describe(struct prog_table *table)
{
	struct hash_index by_map __cleanup(hash_index__deinit) = {};
	int err = 0;

	array__for_each(row, &table->all) {
		if (!err && (*row)->id)
			err = identify(table, *row);
	}
	err = err ?: find_tail_call_maps(table, &by_map);
	array__for_each(array, &table->tail_call_maps)
		array__sort(&(*array)->users, compare_users);
	array__for_each(row, &table->all)
		err = err ?: list_attachments(table, *row, &by_map);
	return err;
}
