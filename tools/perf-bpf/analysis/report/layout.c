// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/layout.h"

#include "base/log.h"

const struct measure measures[NR_MEASURES] = {
	[FIELD_CHILDREN] = { "overhead_children", "Children", "overhead_children",
			     .includes_callees = true, .is_percent = true },
	[FIELD_OVERHEAD] = { "overhead", "Overhead", "overhead", .is_percent = true },
	[FIELD_KERNEL] = { "overhead_sys", "sys", "overhead_sys", .is_percent = true,
			   .cpumode = PERF_RECORD_MISC_KERNEL },
	[FIELD_USER] = { "overhead_us", "usr", "overhead_us", .is_percent = true,
			 .cpumode = PERF_RECORD_MISC_USER },
	[FIELD_GUEST_KERNEL] = { "overhead_guest_sys", "guest sys", "overhead_guest_sys",
				 .is_percent = true, .cpumode = PERF_RECORD_MISC_GUEST_KERNEL },
	[FIELD_GUEST_USER] = { "overhead_guest_us", "guest usr", "overhead_guest_us",
			       .is_percent = true, .cpumode = PERF_RECORD_MISC_GUEST_USER },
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

static int refuse_key(const char *name)
{
	struct buf known __autobuf = {};

	for (size_t kind = 0; kind < NR_MEASURES; kind++) {
		if (measures[kind].name)
			buf__printf(&known, "%s, ", measures[kind].name);
	}
	sort_keys__list(&known);
	return pr_fail(-EINVAL,
		       "'%s' is not a key; use %s, trace_fields, or up to %d fields of tracepoints",
		       name, buf__string(&known), MAX_TRACE_KEYS);
}

static int add_all_named(struct layout *layout, struct field_list *list, const char *names);

/* Until the recording has been read, it only asks for the payloads. */
static int add_trace_fields(struct layout *layout, struct field_list *list)
{
	const char *names = take_pointer(layout->trace_fields);

	layout->details |= BY_PAYLOAD;
	if (names && !*names)
		return pr_fail(-EINVAL,
			       "the recording has no tracepoints, and so no trace_fields; sort by other keys");
	return names ? add_all_named(layout, list, names) : 0;
}

static int add_named(struct layout *layout, struct field_list *list, const char *name, u32 level)
{
	struct field field = { FIELD_KEY, sort_key__find(name), .level = level };
	struct field_list *keys;

	for (size_t kind = 0; kind < NR_MEASURES; kind++) {
		if (measures[kind].name && streq(name, measures[kind].name)) {
			layout->has_modes |= measures[kind].cpumode != 0;
			add_measure(list, kind, layout__can_show(layout, kind));
			return 0;
		}
	}
	if (streq(name, "trace_fields"))
		return add_trace_fields(layout, list);
	field.key = field.key ?: trace_keys__intern(&layout->trace_keys, name);
	if (!field.key)
		return refuse_key(name);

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
	bool is_in_braces = false;
	u32 level = 0;

	if (!err && !words.words.nr)
		return pr_fail(-EINVAL, "'%s' names no key; write a list such as comm,dso,sym",
			       names);
	array__for_each(word, &words.words) {
		char *name = *word + (**word == '{');

		level = is_in_braces ? level : list->nr;
		is_in_braces = (is_in_braces || **word == '{') && !ends_with(name, "}");
		name[strlen(name) - ends_with(name, "}")] = '\0';
		err = err ?: add_named(layout, list, name, level);
	}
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
		.has_modes = opts->shows_modes && !is_exact,
		.trace_fields = opts->trace_fields,
		.key_opts = opts->keys,
	};
	if (opts->sort ? !replaces_default(opts->sort) : !is_exact)
		err = add_all_named(layout, &sort, opts->default_sort);
	if (!err && opts->sort)
		err = add_all_named(layout, &sort, opts->sort);
	if (!err && opts->adds_parent)
		err = add_all_named(layout, &sort, "parent");

	if (!is_exact) {
		add_measure(&layout->shown, FIELD_CHILDREN, opts->children);
		add_measure(&layout->shown, FIELD_OVERHEAD, true);
		array__for_each(field, &layout->shown) {
			if (!find_field(&sort, *field))
				add_field(&layout->order, *field);
		}
		add_measure(&layout->shown, FIELD_KERNEL, opts->shows_modes);
		add_measure(&layout->shown, FIELD_USER, opts->shows_modes);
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

int layout__check(const struct layout *layout, const struct profiles *profiles)
{
	array__for_each(field, &layout->trace_keys) {
		int result = trace_key__exists(&field->key, profiles);

		if (result <= 0)
			return result ?: refuse_key(field->name);
	}
	return 0;
}

const struct field *layout__key(const struct layout *layout, const char *name)
{
	const struct sort_key *key = sort_key__find(name);

	return key ? find_field(&layout->keys[key->scope], (struct field){ FIELD_KEY, key }) : NULL;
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
