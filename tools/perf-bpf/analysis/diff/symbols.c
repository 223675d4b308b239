// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diff/symbols.h"

#include <math.h>

#include "analysis/profile/event-choice.h"
#include "base/log.h"

long double symbol_diff__change(const struct symbol_diff *diff, const struct symbol_table *table,
				const struct symbol_row *row, size_t file)
{
	long double before = row->costs[0].period, after = row->costs[file].period;

	if (diff->opts.method == METHOD_RATIO)
		return (double)after / (before ? (double)before : 1);
	if (diff->opts.method == METHOD_WDIFF)
		return after * diff->opts.weight - before * diff->opts.baseline_weight;
	return symbol_row__percent(row, table, file) - symbol_row__percent(row, table, 0);
}

/* The row's keys, less whatever depends on the build. NULL when out of memory. */
static const struct tuple *keys_of(struct symbol_diff *diff, const struct row *row)
{
	const struct sort_key *symbol = sort_key__find("sym");
	struct key_value values[MAX_FIELDS];

	for (size_t i = 0; i < diff->keys.nr; i++) {
		values[i] = *row__value(row, &diff->keys.items[i]);
		if (diff->keys.items[i].key != symbol)
			continue;
		values[i].text = values[i].text ?: "[unknown]";
		values[i].object = NULL;
		values[i].number = 0;
	}
	tuple_drafts__clear(&diff->drafts);
	if (tuple_drafts__add(&diff->drafts, values, diff->keys.nr))
		return NULL;
	return tuple_set__intern(&diff->tuples, &diff->drafts, 0);
}

static struct symbol_row *find_row(struct symbol_diff *diff, struct symbol_table *table,
				   struct hash_index *index, const struct tuple *keys)
{
	struct symbol_row *row = hash_index__find_u64(index, keys->id);

	if (row)
		return row;
	row = arena__alloc(&diff->arena,
			   sizeof(*row) + symbol_diff__nr_files(diff) * sizeof(row->costs[0]));
	if (!row || array__push(&table->rows, row) || hash_index__add_u64(index, keys->id, row))
		return NULL;
	row->keys = keys;
	return row;
}

static int add_rows(struct symbol_diff *diff, struct symbol_table *table, struct hash_index *index,
		    const struct hist *hist, size_t file)
{
	u64 shown = 0;

	array__for_each(from, &hist->rows) {
		const struct tuple *keys = keys_of(diff, *from);
		struct symbol_row *row = keys ? find_row(diff, table, index, keys) : NULL;

		if (!row)
			return -ENOMEM;
		cost__add(&row->costs[file], (*from)->costs[0].self);
		shown += (*from)->costs[0].self.period;
	}
	table->totals[file] = diff->opts.is_relative ? shown : hist->members.items[0].total.period;
	return 0;
}

/* An event of the same name comes first: "cycles:u" is like "cycles:k" too. */
static const struct hist *find_hist(const struct hists *report, const struct event *event)
{
	const struct hist *like = NULL;

	array__for_each(hist, &report->all) {
		const struct event *other = hist->members.items[0].event;

		if (streq(other->name, event->name))
			return hist;
		if (!like && event__is_like(event, other))
			like = hist;
	}
	return like;
}

static bool is_paired(const struct symbol_diff *diff, const struct symbol_row *row)
{
	for (size_t file = 1; file < symbol_diff__nr_files(diff); file++) {
		if (symbol_row__is_in(row, file))
			return true;
	}
	return false;
}

struct sorting {
	const struct symbol_diff *diff;
	const struct symbol_table *table;
};

/* The larger change comes first, and a row that @file lacks comes last. */
static int compare_changes(const struct sorting *by, const struct symbol_row *a,
			   const struct symbol_row *b, size_t file)
{
	long double of_a, of_b;

	if (!symbol_row__is_in(a, file) || !symbol_row__is_in(b, file))
		return compare(symbol_row__is_in(b, file), symbol_row__is_in(a, file));
	if (symbol_diff__can_compute(by->diff, a) != symbol_diff__can_compute(by->diff, b))
		return symbol_diff__can_compute(by->diff, a) ? -1 : 1;

	of_a = symbol_diff__change(by->diff, by->table, a, file);
	of_b = symbol_diff__change(by->diff, by->table, b, file);
	if (by->diff->opts.method == METHOD_DELTA_ABS)
		return compare(fabsl(of_b), fabsl(of_a));
	return compare(of_b, of_a);
}

static int compare_rows(const void *left, const void *right, void *ctx)
{
	const struct symbol_row *a = *(const struct symbol_row *const *)left;
	const struct symbol_row *b = *(const struct symbol_row *const *)right;
	const struct sorting *by = ctx;
	const struct symbol_diff *diff = by->diff;
	int order = diff->opts.order ? compare_changes(by, a, b, diff->opts.order) : 0;

	order = order ?: compare(b->costs[0].period, a->costs[0].period);
	for (size_t file = 1; !order && file < symbol_diff__nr_files(diff); file++)
		order = compare_changes(by, a, b, file);
	for (size_t i = 0; !order && i < diff->keys.nr; i++)
		order = sort_key__compare(diff->keys.items[i].key, &a->keys->values[i],
					  &b->keys->values[i]);
	return order;
}

static void sort_rows(const struct symbol_diff *diff, struct symbol_table *table)
{
	size_t kept = 0;

	array__for_each(row, &table->rows) {
		if (!diff->opts.baseline_only ||
		    (symbol_row__is_in(*row, 0) && is_paired(diff, *row)))
			table->rows.items[kept++] = *row;
	}
	table->rows.nr = kept;
	if (kept)
		qsort_r(table->rows.items, kept, sizeof(struct symbol_row *), compare_rows,
			&(struct sorting){ diff, table });
}

static int add_table(struct symbol_diff *diff, const struct hist *baseline)
{
	struct hash_index index __cleanup(hash_index__deinit) = {};
	size_t nr_files = symbol_diff__nr_files(diff);
	struct symbol_table new = { baseline->members.items[0].event,
				    arena__alloc(&diff->arena, nr_files * sizeof(u64)) };
	struct symbol_table *table;

	if (!new.totals || array__push(&diff->tables, new))
		return -ENOMEM;
	table = &diff->tables.items[diff->tables.nr - 1];

	for (size_t file = 0; file < nr_files; file++) {
		const struct hist *hist = file ? find_hist(&diff->reports[file], table->event) :
						 baseline;

		if (!hist)
			pr_warn("%s has no event like %s; record all with the same -e",
				recording__name(&diff->profiles->all.items[file]->recording),
				table->event->name);
		else if (add_rows(diff, table, &index, hist, file))
			return -ENOMEM;
	}
	sort_rows(diff, table);
	return 0;
}

static bool is_wanted(const struct symbol_diff *diff, const struct event *event)
{
	const char *name = diff->opts.event;

	if (!name)
		return !event__is_dummy(event);
	return streq(event->name, name) ||
	       (starts_with(event->name, name) && event->name[strlen(name)] == ':');
}

int symbol_diff__init(struct symbol_diff *diff, const struct profiles *profiles,
		      const struct path_opts *paths, const struct symbol_diff_opts *opts)
{
	const struct hists_opts hists_opts = { *paths, GROUP_NONE };
	int err = 0;

	*diff = (struct symbol_diff){ *opts, profiles };
	array__for_each(field, &paths->layout->shown) {
		if (field->kind == FIELD_KEY)
			diff->keys.items[diff->keys.nr++] = *field;
	}

	diff->reports = calloc(profiles->all.nr, sizeof(*diff->reports));
	if (!diff->reports)
		return -ENOMEM;
	for (size_t i = 0; !err && i < profiles->all.nr; i++)
		err = hists__init(&diff->reports[i],
				  &(struct profiles){ { &profiles->all.items[i], 1 } },
				  &hists_opts);

	array__for_each(hist, &diff->reports[0].all) {
		if (!err && is_wanted(diff, hist->members.items[0].event))
			err = add_table(diff, hist);
	}
	if (!err && !diff->tables.nr && opts->event)
		return pr_fail(-ENODATA,
			       "%s has no event '%s'; 'perf bpf report --stats' lists those that it has",
			       recording__name(&profiles->all.items[0]->recording), opts->event);
	return err;
}

void symbol_diff__deinit(struct symbol_diff *diff)
{
	array__for_each(table, &diff->tables)
		array__deinit(&table->rows);
	array__deinit(&diff->tables);
	for (size_t i = 0; diff->reports && i < symbol_diff__nr_files(diff); i++)
		hists__deinit(&diff->reports[i]);
	free(diff->reports);
	tuple_drafts__deinit(&diff->drafts);
	tuple_set__deinit(&diff->tuples);
	arena__deinit(&diff->arena);
}
