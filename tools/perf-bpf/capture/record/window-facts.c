// SPDX-License-Identifier: GPL-2.0-only
/*
 * The window's facts. A struct facts never forgets, and programs come and go for as long as we run.
 * So when it has doubled in size, we empty it and ask the engine for those that still hold.
 */
#include "capture/record/window-state.h"

/* Fewer new facts than this are not worth a scan. */
#define MIN_STALE_FACTS 1024

#define MAP_USE_NSEC (10 * NSEC_PER_SEC)

static void write_maps(const struct facts *facts, const struct prog *prog, struct buf *out)
{
	const void *id;

	for (u32 i = 0; (id = prog__item(prog, PROG_MAP_IDS, i)); i++) {
		const struct map_facts *map = facts__map(facts, load_u32(id, false));

		if (map)
			fact__write_map(map, out);
	}
}

void window__write_facts(const struct window *window, const struct prog *prog, struct buf *out)
{
	const struct prog_facts *facts = facts__prog(&window->engine.env.facts, prog->info.id);

	write_maps(&window->engine.env.facts, prog, out);
	if (!facts)
		return;
	array__for_each(point, &facts->attached)
		fact__write_attach(facts->id, point, out);
	array__for_each(owner, &facts->owners)
		fact__write_owner(facts->id, owner, out);
	array__for_each(path, &facts->pins)
		fact__write_pin(facts->id, *path, out);
}

static void write_map_use(const struct map_facts *map, bool in_full, struct buf *out)
{
	if (in_full || map->outer_id)
		fact__write_map(map, out);
	if (in_full ? map->use.until : map->use.flags & MAP_HAS_COUNT)
		fact__write_map_use(map->id, &map->use, out);
	if (in_full && map->holder)
		fact__write_map_holder(map->id, map->holder, out);
	if (in_full && map->pin)
		fact__write_map_pin(map->id, map->pin, out);
	if (map->outer_id)
		fact__write_inner_map(map->id, map->outer_id, out);
}

void window__write_map_use(const struct window *window, bool all, struct buf *out)
{
	const struct facts *facts = &window->engine.env.facts;

	array__for_each(map, &facts->maps) {
		if (!((*map)->use.flags & MAP_IS_GONE))
			write_map_use(*map, all, out);
	}
	buf__add(out, window->earlier_map_use.data, window->earlier_map_use.len);
	fact__write_maps_read(facts->maps_read_at, out);
}

int window__read_maps(const struct window *window, struct facts *facts)
{
	struct buf entries __autobuf = {};
	struct cursor in;

	window__write_map_use(window, true, &entries);
	in = cursor__over(entries.data, entries.len, false);
	return entries.err ?: facts__read(facts, &in);
}

/*
 * A map's trouble should show for more than an interval, since a trend takes several readings, but not
 * for ever. So we keep the use since the last of these calls, and that since the one before.
 */
static void roll_map_use(struct window *window)
{
	struct facts *facts = &window->engine.env.facts;

	window->maps_rolled_at = facts->maps_read_at;
	window->earlier_map_use.len = 0;
	array__for_each(entry, &facts->maps) {
		struct map_facts *map = *entry;

		if (!map->use.until || (map->use.flags & MAP_IS_GONE))
			continue;
		if (map_use__is_still(&map->use)) {
			map->use.from = max(map->use.from, facts->maps_read_at - MAP_USE_NSEC);
			map->use.until = facts->maps_read_at;
			continue;
		}
		fact__write_map_use(map->id, &map->use, &window->earlier_map_use);
		map->use = map_use__at(&map->use, facts->maps_read_at);
	}
}

int window__add_facts(void *ctx, const struct buf *entries)
{
	struct window *window = ctx;
	struct cursor in = cursor__over(entries->data, entries->len, false);

	return entries->err ?: facts__read(&window->engine.env.facts, &in);
}

static size_t count_facts(const struct facts *facts)
{
	return facts->seen.nr + facts->maps.nr + facts->progs.nr;
}

/* Keeps what no scan can find again: who loaded each program, and all about those that are gone. */
static int drop_stale_facts(struct window *window)
{
	struct buf entries __autobuf = {};
	int err;

	array__for_each(entry, &window->progs.all) {
		const struct prog *prog = (*entry)->prog;
		const struct prog_facts *facts =
			prog ? facts__prog(&window->engine.env.facts, prog->info.id) : NULL;

		if (prog && (*entry)->unloaded_in)
			window__write_facts(window, prog, &entries);
		for (size_t i = 0; facts && i < facts->owners.nr; i++) {
			if (facts->owners.items[i].is_loader)
				fact__write_owner(facts->id, &facts->owners.items[i], &entries);
		}
	}

	facts__deinit(&window->engine.env.facts);
	err = window__add_facts(window, &entries);
	err = err ?: engine__restate_facts(&window->engine, &window->sink);
	window->nr_facts = count_facts(&window->engine.env.facts);
	return err;
}

/* Runs belong to their interval, and go when it does. */
static void move_runs(struct window *window, struct interval *interval)
{
	struct facts *facts = &window->engine.env.facts;

	array__for_each(entry, &facts->progs) {
		struct prog_facts *prog = *entry;
		struct loaded_prog *loaded;

		if (!prog->intervals.nr)
			continue;
		loaded = loaded_progs__find(&window->progs, prog->id);
		for (size_t i = 0; loaded && i < prog->intervals.nr; i++) {
			fact__write_runs(prog->id, &prog->intervals.items[i], &interval->runs);
			loaded->ran_in = interval->number;
		}
		prog->intervals.nr = 0;
	}

	fact__write_clocks(facts->sampled_nsec, facts->counted_nsec, &interval->runs);
	fact__write_overhead(&facts->overhead, &interval->runs);
	if (facts->nr_clock_costs)
		fact__write_clock_cost(facts->clock_psec_sum / facts->nr_clock_costs,
				       &interval->runs);

	facts->overhead = (struct overhead){};
	facts->clock_psec_sum = facts->nr_clock_costs = 0;
	interval->nsec += facts->sampled_nsec;
	facts->sampled_nsec = facts->counted_nsec = 0;
}

int window__settle_facts(struct window *window)
{
	size_t nr;
	int err = 0;

	move_runs(window, &window->current);
	if (window->engine.env.facts.maps_read_at >= window->maps_rolled_at + MAP_USE_NSEC)
		roll_map_use(window);

	nr = count_facts(&window->engine.env.facts);
	window->nr_facts = window->nr_facts ?: nr;
	if (nr > 2 * window->nr_facts + MIN_STALE_FACTS)
		err = drop_stale_facts(window);
	return err ?: window->current.runs.err ?: window->earlier_map_use.err;
}
