// SPDX-License-Identifier: GPL-2.0-only
/*
 * The window's facts. A struct facts never forgets, and programs come and go for as long as we run.
 * So when it has doubled in size, we empty it and ask the engine for those that still hold.
 */
#include "capture/record/window-state.h"

/* Fewer new facts than this are not worth a scan. */
#define MIN_STALE_FACTS 1024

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
	interval->nsec = facts->sampled_nsec;
	facts->sampled_nsec = facts->counted_nsec = 0;
}

int window__finish_facts(struct window *window)
{
	size_t nr;
	int err = 0;

	move_runs(window, &window->current);

	nr = count_facts(&window->engine.env.facts);
	window->nr_facts = window->nr_facts ?: nr;
	if (nr > 2 * window->nr_facts + MIN_STALE_FACTS)
		err = drop_stale_facts(window);
	return err ?: window->current.runs.err;
}
