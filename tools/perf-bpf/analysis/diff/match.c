// SPDX-License-Identifier: GPL-2.0-only
/* Decides which items of the old recording and of the new are the same thing. */
#include "analysis/diff/diff.h"

/* A run of sorted items. */
struct run {
	const struct diff_item *first, *end;
};

typedef int (*order_fn)(const struct diff_item *a, const struct diff_item *b);

static size_t run__nr(struct run run)
{
	return run.end - run.first;
}

static int by_function(const struct diff_item *a, const struct diff_item *b)
{
	int order = strcmp(a->program, b->program) ?: strcmp(a->type, b->type);

	return order ?: strcmp(a->function, b->function);
}

/* Not by file: each version of a program may have one of its own. */
static int by_text(const struct diff_item *a, const struct diff_item *b)
{
	int order = by_function(a, b) ?: strcmp(a->text, b->text);

	return order ?: compare(!a->line, !b->line);
}

static int by_place(const struct diff_item *a, const struct diff_item *b)
{
	return strcmp(a->file, b->file) ?: compare(a->line, b->line);
}

static int compare_items(const void *a, const void *b)
{
	return by_text(a, b) ?: by_place(a, b);
}

/* Takes the least items off the two runs: from both, if they are equal. False at the end. */
static bool take_least(struct run rest[NR_DIFF_SIDES], order_fn order,
		       struct run taken[NR_DIFF_SIDES])
{
	const struct diff_item *least = run__nr(rest[OLD]) ? rest[OLD].first : NULL;

	if (run__nr(rest[NEW]) && (!least || order(rest[NEW].first, least) < 0))
		least = rest[NEW].first;

	for (int side = 0; least && side < NR_DIFF_SIDES; side++) {
		taken[side].first = rest[side].first;
		while (run__nr(rest[side]) && !order(rest[side].first, least))
			rest[side].first++;
		taken[side].end = rest[side].first;
	}
	return least;
}

static struct run take_place(struct run *rest)
{
	struct run taken = { rest->first, rest->first };

	while (taken.end < rest->end && !by_place(taken.first, taken.end))
		taken.end++;
	rest->first = taken.end;
	return taken;
}

/* Equal lines, such as "return 0;", can be told apart if they all moved by the same amount. */
static bool moved_together(struct run old, struct run new)
{
	u32 shift = run__nr(old) && run__nr(new) ? new.first->line - old.first->line : 0;

	if (!run__nr(old) || !run__nr(new))
		return true;
	while (run__nr(old) && run__nr(new)) {
		if (take_place(&new).first->line - take_place(&old).first->line != shift)
			return false;
	}
	return !run__nr(old) && !run__nr(new);
}

static int add_row(struct diff *diff, const struct run runs[NR_DIFF_SIDES], bool is_ambiguous)
{
	struct diff_row row = { MATCH_FOUND };

	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		row.item[side] = run__nr(runs[side]) ? runs[side].first : NULL;
		for (const struct diff_item *item = runs[side].first; item != runs[side].end;
		     item++)
			row.samples[side] += item->samples;
	}

	if (is_ambiguous)
		row.match = MATCH_AMBIGUOUS;
	else if (!row.item[OLD] || !row.item[NEW])
		row.match = row.item[NEW] ? MATCH_ADDED : MATCH_REMOVED;
	return array__push(&diff->rows, row);
}

static int match_text(struct diff *diff, struct run rest[NR_DIFF_SIDES], bool is_ambiguous)
{
	int err = 0;

	if (!moved_together(rest[OLD], rest[NEW]))
		return add_row(diff, rest, true);

	while (!err && (run__nr(rest[OLD]) || run__nr(rest[NEW])))
		err = add_row(diff,
			      (struct run[]){ take_place(&rest[OLD]), take_place(&rest[NEW]) },
			      is_ambiguous);
	return err;
}

static int compare_rows_in_source(const void *left, const void *right, void *side)
{
	const struct diff_item *a = (*(struct diff_row *const *)left)->item[*(int *)side];
	const struct diff_item *b = (*(struct diff_row *const *)right)->item[*(int *)side];

	return by_place(a, b);
}

typedef ARRAY(struct diff_row *) row_list;

/* With NULL at both ends. */
static int list_in_source_order(struct diff *diff, size_t first_row, int side, row_list *list)
{
	if (array__push(list, NULL))
		return -ENOMEM;

	for (struct diff_row *row = diff->rows.items + first_row;
	     row < diff->rows.items + diff->rows.nr; row++) {
		if (row->item[side] && row->item[side]->line && array__push(list, row))
			return -ENOMEM;
	}
	qsort_r(list->items + 1, list->nr - 1, sizeof(*list->items), compare_rows_in_source, &side);
	return array__push(list, NULL);
}

/* One line that went and one that came, between the same two neighbours, are one that changed. */
static int join_edits(struct diff *diff, size_t first_row)
{
	row_list old __autofree_array = {}, new __autofree_array = {};

	if (list_in_source_order(diff, first_row, OLD, &old) ||
	    list_in_source_order(diff, first_row, NEW, &new))
		return -ENOMEM;

	for (size_t o = 1; o + 1 < old.nr; o++) {
		for (size_t n = 1; old.items[o]->match == MATCH_REMOVED && n + 1 < new.nr; n++) {
			struct diff_row *gone = old.items[o], *come = new.items[n];

			if (come->match != MATCH_ADDED || old.items[o - 1] != new.items[n - 1] ||
			    old.items[o + 1] != new.items[n + 1])
				continue;
			come->item[OLD] = gone->item[OLD];
			come->samples[OLD] = gone->samples[OLD];
			come->match = MATCH_EDITED;
			*gone = (struct diff_row){};
		}
	}
	return 0;
}

static bool has_several(const struct diff *diff, enum diff_side side, struct run run)
{
	for (const struct diff_item *item = run.first; item != run.end; item++) {
		if (item->func_index != run.first->func_index)
			return true;
	}
	return run__nr(run) && diff__program(diff, side, run.first)->nr_active > 1;
}

static int match_function(struct diff *diff, struct run rest[NR_DIFF_SIDES])
{
	bool is_ambiguous = has_several(diff, OLD, rest[OLD]) || has_several(diff, NEW, rest[NEW]);
	size_t first_row = diff->rows.nr;
	struct run same[NR_DIFF_SIDES];
	int err = 0;

	while (!err && take_least(rest, by_text, same))
		err = match_text(diff, same, is_ambiguous);
	return err ?: join_edits(diff, first_row);
}

int diff__match(struct diff *diff)
{
	struct run rest[NR_DIFF_SIDES], same[NR_DIFF_SIDES];
	int err = 0;

	for (int side = 0; side < NR_DIFF_SIDES; side++) {
		diff_items *items = &diff->sides[side].items;

		if (array__reserve(items, 1))
			return -ENOMEM;
		array__sort(items, compare_items);
		rest[side] = (struct run){ items->items, items->items + items->nr };
	}
	while (!err && take_least(rest, by_function, same))
		err = match_function(diff, same);
	return err;
}
