// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/layout.h"

#include "base/log.h"

const struct measure measures[NR_MEASURES] = {
	[FIELD_CHILDREN] = { "overhead_children", "Children", "overhead_children",
			     .includes_callees = true, .is_percent = true },
	[FIELD_OVERHEAD] = { "overhead", "Overhead", "overhead", .is_percent = true },
	[FIELD_CHILDREN_SAMPLES] = { NULL, NULL, "samples_children", .includes_callees = true,
				     .counts_samples = true },
	[FIELD_SAMPLES] = { "sample", "Samples", "samples", .counts_samples = true },
	[FIELD_PERIOD] = { "period", "Period", "period" },
};

static const struct field *find_field(const struct field_list *list, struct field wanted)
{
	array__for_each(field, list) {
		if (field->kind == wanted.kind && field->key == wanted.key)
			return field;
	}
	return NULL;
}

/* It cannot overflow: a field is added only once, and the list has room for all of them. */
static void add_field(struct field_list *list, struct field field)
{
	if (!find_field(list, field) && list->nr < MAX_FIELDS)
		list->items[list->nr++] = field;
}

static void add_fields(struct field_list *list, const struct field_list *more)
{
	array__for_each(field, more)
		add_field(list, *field);
}

static void add_measure(struct field_list *list, enum field_kind kind, bool wanted)
{
	if (wanted)
		add_field(list, (struct field){ kind });
}

static int add_named(struct layout *layout, struct field_list *list, const char *name)
{
	struct field field = { FIELD_KEY, sort_key__find(name) };
	struct buf known __autobuf = {};
	struct field_list *keys;

	for (size_t kind = 0; kind < NR_MEASURES; kind++) {
		if (measures[kind].name && streq(name, measures[kind].name)) {
			add_measure(list, kind, layout__can_show(layout, kind));
			return 0;
		}
	}
	if (!field.key) {
		sort_keys__list(&known);
		return pr_fail(-EINVAL,
			       "'%s' is not a key; use overhead, overhead_children, sample, period, %s",
			       name, buf__string(&known));
	}

	keys = &layout->keys[field.key->scope];
	field.slot = keys->nr;
	add_field(keys, field);
	add_field(list, *find_field(keys, field));
	layout->details |= field.key->details;
	return 0;
}

static int add_all_named(struct layout *layout, struct field_list *list, const char *names)
{
	struct word_list words __cleanup(word_list__deinit) = {};
	int err = word_list__split(&words, names + (*names == '+'));

	if (!err && !words.words.nr)
		return pr_fail(-EINVAL, "'%s' names no key; write a list such as comm,dso,sym",
			       names);
	array__for_each(name, &words.words)
		err = err ?: add_named(layout, list, *name);
	return err;
}

static bool replaces_default(const char *names)
{
	return names && *names != '+';
}

int layout__init(struct layout *layout, const struct layout_opts *opts)
{
	bool is_exact = replaces_default(opts->fields);
	struct field_list sort = {};
	int err = 0;

	*layout = (struct layout){
		.children = opts->children,
		.is_by_symbol = !opts->fields && opts->sort && starts_with(opts->sort, "sym"),
		.has_chosen_fields = is_exact,
	};
	if (opts->sort ? !replaces_default(opts->sort) : !is_exact)
		err = add_all_named(layout, &sort, opts->default_sort);
	if (!err && opts->sort)
		err = add_all_named(layout, &sort, opts->sort);

	if (!is_exact) {
		add_measure(&layout->shown, FIELD_CHILDREN, opts->children);
		add_measure(&layout->shown, FIELD_OVERHEAD, true);
		array__for_each(field, &layout->shown) {
			if (!find_field(&sort, *field))
				add_field(&layout->order, *field);
		}
		add_measure(&layout->shown, FIELD_SAMPLES, opts->shows_samples);
		add_measure(&layout->shown, FIELD_PERIOD, opts->shows_period);
	}
	if (!err && opts->fields)
		err = add_all_named(layout, &layout->shown, opts->fields);

	/* As in perf, every sort key is shown, and every field that is shown breaks ties. */
	add_fields(&layout->order, &sort);
	add_fields(&layout->shown, &layout->order);
	add_fields(&layout->order, &layout->shown);
	return err;
}

bool layout__elide(struct layout *layout, const char *name)
{
	struct field_list *shown = &layout->shown;
	const struct field *found = find_field(shown,
					       (struct field){ FIELD_KEY, sort_key__find(name) });
	size_t nr_keys = 0, index;

	array__for_each(field, shown)
		nr_keys += field->kind == FIELD_KEY;
	if (!found || nr_keys == 1)
		return found;

	index = found - shown->items;
	memmove(&shown->items[index], found + 1, (--shown->nr - index) * sizeof(*found));
	return true;
}
