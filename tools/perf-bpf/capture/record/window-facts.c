// SPDX-License-Identifier: GPL-2.0-only
/* The window's facts. They only accumulate, so now and then it starts them afresh. */
#include "capture/record/window-state.h"

#define MIN_SIFTED_FACTS 1024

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
	const struct prog_facts *facts = facts__prog(&window->env.facts, prog->info.id);

	write_maps(&window->env.facts, prog, out);
	if (!facts)
		return;
	array__for_each(point, &facts->attached)
		fact__write_attach(facts->id, point, out);
	array__for_each(owner, &facts->owners)
		fact__write_owner(facts->id, owner, out);
	array__for_each(path, &facts->pins)
		fact__write_pin(facts->id, *path, out);
}

static int read_entries(struct window *window, const struct buf *entries)
{
	struct cursor in = cursor__over(entries->data, entries->len, false);

	return entries->err ?: facts__read(&window->env.facts, &in);
}

static size_t count_facts(const struct facts *facts)
{
	return facts->seen.nr + facts->maps.nr + facts->progs.nr;
}

/* A new look finds the rest again, but not who loaded a program, nor anything of one that has gone. */
static int sift(struct window *window)
{
	struct buf entries __autobuf = {};
	int err;

	array__for_each(entry, &window->residents.all) {
		const struct prog *prog = (*entry)->prog;
		const struct prog_facts *facts =
			prog ? facts__prog(&window->env.facts, prog->info.id) : NULL;

		if (prog && (*entry)->unloaded)
			window__write_facts(window, prog, &entries);
		for (size_t i = 0; facts && i < facts->owners.nr; i++) {
			if (facts->owners.items[i].is_loader)
				fact__write_owner(facts->id, &facts->owners.items[i], &entries);
		}
	}

	inventory__restate(window->inventory);
	inventory__take_entries(window->inventory, &entries);
	facts__deinit(&window->env.facts);
	err = read_entries(window, &entries);
	window->nr_facts = count_facts(&window->env.facts);
	return err;
}

/* Runs belong to their interval, and go when it does. */
static void move_runs(struct window *window, struct interval *interval)
{
	struct facts *facts = &window->env.facts;

	array__for_each(entry, &facts->progs) {
		struct prog_facts *prog = *entry;
		struct resident *resident;

		if (!prog->intervals.nr)
			continue;
		resident = residents__find(&window->residents, prog->id);
		for (size_t i = 0; resident && i < prog->intervals.nr; i++) {
			fact__write_runs(prog->id, &prog->intervals.items[i], &interval->runs);
			resident->ran = interval->number;
		}
		prog->intervals.nr = 0;
	}

	fact__write_clocks(facts->sampled_nsec, facts->counted_nsec, &interval->runs);
	interval->nsec = facts->sampled_nsec;
	facts->sampled_nsec = facts->counted_nsec = 0;
}

int window__take_facts(struct window *window)
{
	struct buf entries __autobuf = {};
	size_t nr;
	int err;

	inventory__take_entries(window->inventory, &entries);
	err = read_entries(window, &entries);
	if (err)
		return err;
	move_runs(window, &window->current);

	nr = count_facts(&window->env.facts);
	window->nr_facts = window->nr_facts ?: nr;
	if (nr > 2 * window->nr_facts + MIN_SIFTED_FACTS)
		err = sift(window);
	return err ?: window->current.runs.err;
}
