// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sorts a table by one criterion at a time, each time only within the runs of rows that still tie.
 * Most rows of a long report tie on nearly everything, and a comparison sort would fetch each from
 * memory many times. Long runs are sorted side by side.
 */
#include <endian.h>

#include "analysis/report/hists.h"
#include "base/radix.h"

struct criterion {
	enum {
		BY_MEASURE,
		BY_DEPTH,
		BY_TEXT,
		BY_NUMBER
	} kind;
	const struct field *field;
	size_t member;
	bool is_descending;
};

#define LONG_RUN 512

/* Rows that tie before one criterion, or before @offset in its text. */
struct run {
	struct keyed *rows;
	size_t nr;
	size_t criterion, offset;
};

typedef ARRAY(struct run) run_list;

struct sorter {
	ARRAY(struct criterion) criteria;
	size_t nr_rows; /* as much scratch space follows them */
	run_list runs, next_runs[MAX_WORKERS];
	int err;
};

static void add(struct sorter *sorter, struct criterion criterion)
{
	sorter->err = sorter->err ?: array__push(&sorter->criteria, criterion);
}

/*
 * As in perf, two symbols with the same name, or with none, are told apart only after all other
 * keys.
 */
static void add_key(struct sorter *sorter, const struct field *field)
{
	bool is_descending = field->key->is_descending;

	if (field->key->by_number)
		add(sorter, (struct criterion){ BY_NUMBER, field, 0, is_descending });
	add(sorter, (struct criterion){ BY_TEXT, field, 0, is_descending });
	if (!field->key->by_number && field->key->scope != SCOPE_FRAME)
		add(sorter, (struct criterion){ BY_NUMBER, field, 0, is_descending });
}

static void choose_criteria(struct sorter *sorter, const struct hists_opts *opts, size_t nr_members)
{
	const struct layout *layout = opts->paths.layout;

	array__for_each(field, &layout->order) {
		if (field->kind == FIELD_KEY)
			add_key(sorter, field);
		else if (opts->sorted_member && opts->sorted_member < nr_members)
			add(sorter,
			    (struct criterion){ BY_MEASURE, field, opts->sorted_member, true });
		for (size_t i = 0; field->kind != FIELD_KEY && i < nr_members; i++)
			add(sorter, (struct criterion){ BY_MEASURE, field, i, true });

		/* Of a thread's rows that cost the same, a caller comes before what it calls. */
		if (field->kind == FIELD_CHILDREN && opts->paths.names_calls) {
			array__for_each(key, &layout->keys[SCOPE_STACK])
				add_key(sorter, key);
			add(sorter,
			    (struct criterion){ BY_DEPTH, .is_descending = opts->callers_first });
		}
	}
	array__for_each(field, &layout->keys[SCOPE_FRAME])
		add(sorter, (struct criterion){ BY_NUMBER, field });
}

/* Eight bytes of @text as a big-endian number, so that numbers compare as the text does. */
static u64 text_word(const char *text, size_t offset)
{
	u64 word = 0;

	if (!text)
		return U64_MAX;
	memcpy(&word, text + offset, strnlen(text + offset, sizeof(word)));
	return be64toh(word);
}

static u64 word_of(const struct criterion *criterion, const struct row *row, size_t offset)
{
	const struct key_value *value;

	if (criterion->kind == BY_MEASURE)
		return row__measure(row, criterion->member, criterion->field->kind);
	if (criterion->kind == BY_DEPTH)
		return row->max_depth;

	value = row__value(row, criterion->field);
	return criterion->kind == BY_TEXT ? text_word(value->text, offset) : value->number;
}

/* Adds to @later the long runs that still tie, and sorts the others at once. */
static int sort_run(const struct sorter *sorter, struct run run, run_list *later)
{
	const struct criterion *criterion = &sorter->criteria.items[run.criterion];
	u64 flip = criterion->is_descending ? U64_MAX : 0;
	struct keyed *rows = run.rows;
	int err = 0;

	for (size_t i = 0; i < run.nr; i++) {
		prefetch(rows[min(i + 8, run.nr - 1)].item);
		rows[i].key = word_of(criterion, rows[i].item, run.offset) ^ flip;
	}
	sort_keyed(rows, rows + sorter->nr_rows, run.nr);

	for (size_t first = 0, end; !err && first < run.nr; first = end) {
		struct run ties = { rows + first, .criterion = run.criterion };
		u64 word = rows[first].key ^ flip;

		for (end = first + 1; end < run.nr && rows[end].key == rows[first].key;)
			end++;
		ties.nr = end - first;
		if (criterion->kind == BY_TEXT && (u8)word && word != U64_MAX)
			ties.offset = run.offset + sizeof(word);
		else
			ties.criterion++;

		if (ties.nr > 1 && ties.criterion < sorter->criteria.nr)
			err = ties.nr < LONG_RUN ? sort_run(sorter, ties, later) :
						   array__push(later, ties);
	}
	return err;
}

static int sort_long_run(void *ctx, size_t task, unsigned int worker)
{
	struct sorter *sorter = ctx;

	return sort_run(sorter, sorter->runs.items[task], &sorter->next_runs[worker]);
}

static int longest_first(const void *a, const void *b)
{
	return compare(((const struct run *)b)->nr, ((const struct run *)a)->nr);
}

static int sort_rows(struct sorter *sorter, struct keyed *rows, struct workers *workers)
{
	int err = array__push(&sorter->runs, (struct run){ rows, sorter->nr_rows });

	while (!err && sorter->runs.nr) {
		err = workers__run(workers, sorter->runs.nr, sort_long_run, sorter);

		sorter->runs.nr = 0;
		for (size_t i = 0; i < MAX_WORKERS; i++) {
			array__for_each(run, &sorter->next_runs[i])
				err = err ?: array__push(&sorter->runs, *run);
			array__deinit(&sorter->next_runs[i]);
		}
		array__sort(&sorter->runs, longest_first);
	}
	array__deinit(&sorter->runs);
	return err;
}

int hists__sort(const struct hists *hists, struct hist *hist)
{
	size_t nr = hist->rows.nr;
	struct keyed *rows __autofree = reallocarray(NULL, 2 * nr + 1, sizeof(*rows));
	struct sorter sorter = { .nr_rows = nr };

	if (!rows)
		return -ENOMEM;
	choose_criteria(&sorter, &hists->opts, hist->members.nr);
	if (!sorter.err && sorter.criteria.nr) {
		for (size_t i = 0; i < nr; i++)
			rows[i].item = hist->rows.items[i];
		sorter.err = sort_rows(&sorter, rows, hists->workers);
		for (size_t i = 0; i < nr; i++)
			hist->rows.items[i] = rows[i].item;
	}
	array__deinit(&sorter.criteria);
	return sorter.err;
}
