// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/hierarchy.h"

struct summer {
	const struct hierarchy *hierarchy;
	struct hists *hists;
	const struct hist *hist;
	struct hist tree; /* only its rows, so far */
	u32 nr_keys; /* by which rows are compared */
};

void hierarchy__init(struct hierarchy *hierarchy, const struct layout *layout)
{
	struct field_list *keys = &hierarchy->keys;

	*hierarchy = (struct hierarchy){};
	array__for_each(field, &layout->shown) {
		if (field->kind != FIELD_KEY)
			continue;
		if (!keys->nr || field->level != keys->items[keys->nr - 1].level)
			hierarchy->first[hierarchy->nr_levels++] = keys->nr;
		keys->items[keys->nr++] = *field;
	}
	hierarchy->first[hierarchy->nr_levels] = keys->nr;
}

bool hierarchy__row_has(const struct hierarchy *hierarchy, const struct row *row,
			const struct field *field)
{
	for (u32 i = hierarchy->first[hierarchy__level(hierarchy, row) + 1]; i < hierarchy->keys.nr;
	     i++) {
		if (hierarchy->keys.items[i].key == field->key)
			return false;
	}
	return true;
}

void hierarchy__print_title(const struct hierarchy *hierarchy, struct buf *out)
{
	for (u32 i = 0, level = 0; i < hierarchy->keys.nr; i++) {
		const char *title = hierarchy->keys.items[i].key->title;
		bool starts_level = i == hierarchy->first[level];

		level += starts_level;
		if (i)
			buf__puts(out, starts_level ? " / " : "+");
		buf__text(out, title + strspn(title, " "));
	}
}

static int compare_rows(const void *left, const void *right, void *ctx)
{
	const struct row *a = *(const struct row *const *)left,
			 *b = *(const struct row *const *)right;
	const struct summer *summer = ctx;
	int order = 0;

	for (u32 i = 0; !order && i < summer->nr_keys; i++) {
		const struct field *field = &summer->hierarchy->keys.items[i];

		order = sort_key__compare(field->key, row__value(a, field), row__value(b, field));
	}
	return order;
}

static struct row *sum_of(const struct summer *summer, struct row *const *rows, size_t nr)
{
	struct arena *arena = &summer->hists->arena;
	size_t nr_members = summer->hist->members.nr;
	struct row *sum = arena__alloc(arena, sizeof(*sum) + nr_members * sizeof(sum->costs[0]));

	if (!sum)
		return NULL;
	*sum = **rows;
	sum->mode_periods = arena__alloc(arena, nr_members * NR_MODES * sizeof(u64));
	if (!sum->mode_periods)
		return NULL;

	for (struct row *const *row = rows; row < rows + nr; row++) {
		for (size_t i = 0; i < nr_members; i++) {
			cost__add(&sum->costs[i].self, (*row)->costs[i].self);
			cost__add(&sum->costs[i].total, (*row)->costs[i].total);
		}
		for (size_t i = 0; (*row)->mode_periods && i < nr_members * NR_MODES; i++)
			sum->mode_periods[i] += (*row)->mode_periods[i];
	}
	return sum;
}

/* How many of @rows, from the first on, agree in the keys down to @level. */
static size_t count_alike(struct summer *summer, struct row *const *rows, size_t nr, u32 level)
{
	size_t count = 1;

	summer->nr_keys = summer->hierarchy->first[level + 1];
	while (count < nr && !compare_rows(rows, rows + count, summer))
		count++;
	return count;
}

/* @rows are in the order of their keys, and agree in those above @level. */
static int add_level(struct summer *summer, struct row *const *rows, size_t nr, u32 level)
{
	u32 levels_below = summer->hierarchy->nr_levels - 1 - level;
	struct hist siblings = { .members = summer->hist->members };
	struct hash_index firsts __cleanup(hash_index__deinit) = {}; /* in @rows, by their sum */
	int err = 0;

	for (size_t i = 0, count = 1; !err && i < nr; i += count) {
		struct row *row = rows[i];

		if (levels_below) {
			count = count_alike(summer, rows + i, nr - i, level);
			row = sum_of(summer, rows + i, count);
			err = row ? hash_index__add_u64(&firsts, (uintptr_t)row,
							(void *)(rows + i)) :
				    -ENOMEM;
		}
		err = err ?: array__push(&siblings.rows, row);
	}
	err = err ?: hists__sort(summer->hists, &siblings);

	array__for_each(row, &siblings.rows) {
		struct row *const *first = hash_index__find_u64(&firsts, (uintptr_t)*row);

		(*row)->levels_below = levels_below;
		err = err ?: array__push(&summer->tree.rows, *row);
		if (!err && first)
			err = add_level(summer, first,
					count_alike(summer, first, rows + nr - first, level),
					level + 1);
	}
	array__deinit(&siblings.rows);
	return err;
}

int hierarchy__add_sums(const struct hierarchy *hierarchy, struct hists *hists)
{
	array__for_each(hist, &hists->all) {
		struct summer summer = { hierarchy, hists, hist, .nr_keys = hierarchy->keys.nr };
		int err;

		if (!hist->rows.nr)
			continue;
		qsort_r(hist->rows.items, hist->rows.nr, sizeof(*hist->rows.items), compare_rows,
			&summer);
		err = add_level(&summer, hist->rows.items, hist->rows.nr, 0);
		array__deinit(&hist->rows);
		hist->rows = summer.tree.rows;
		if (err)
			return err;
	}
	return 0;
}
