// SPDX-License-Identifier: GPL-2.0-only
/* report as JSON and CSV. Each row has all its figures, whichever columns the text would show. */
#include "output/report/report.h"

/* The event's name, the level, each measure, and each key with the id that it may have. */
#define MAX_COLUMNS (2 + NR_MEASURES + 2 * MAX_FIELDS)

/* The text of a key that has no number. NULL if it is unknown. */
static const char *plain_text(const struct sort_key *key, const struct key_value *value,
			      struct buf *scratch)
{
	struct key_value plain = *value;

	if (value->text || !key->print || key->none)
		return value->text;

	scratch->len = 0;
	plain.shows_address = false;
	sort_key__print(key, &plain, scratch);
	return buf__string(scratch) + (value->level && scratch->len ? strlen("[k] ") : 0);
}

static void fill_row(const struct hists *hists, const struct row *row,
		     const struct hierarchy *hierarchy, struct table *table)
{
	const struct layout *layout = hists->opts.paths.layout;
	const struct member *event = hists->all.items[row->hist].members.items;
	struct buf scratch __autobuf = {};

	table__string(table, event->event->name);
	if (hierarchy)
		table__u64(table, hierarchy__level(hierarchy, row));
	for (enum field_kind kind = 0; kind < NR_MEASURES; kind++) {
		u64 value = row__measure(row, 0, kind);

		if (!layout__can_show(layout, kind))
			continue;
		if (measures[kind].is_percent)
			table__double(table, percent_of(value, event->total.period), 4);
		else
			table__u64(table, value);
	}

	array__for_each(field, &layout->order) {
		struct key_value value;
		u64 number;

		if (field->kind != FIELD_KEY)
			continue;
		if (hierarchy && !hierarchy__row_has(hierarchy, row, field)) {
			table__unknown(table);
			if (field->key->id_name)
				table__unknown(table);
			continue;
		}
		value = row__shown_value(row, field);
		if (!field->key->as_number)
			table__string(table, plain_text(field->key, &value, &scratch));
		else if (field->key->as_number(&value, &number))
			table__u64(table, number);
		else
			table__unknown(table);

		if (field->key->id_name && row__value(row, field)->number)
			table__u64(table, row__value(row, field)->number);
		else if (field->key->id_name)
			table__unknown(table);
	}
	table->err = table->err ?: scratch.err;
}

static struct table table_for(const struct layout *layout, const struct report_style *style,
			      struct column *columns)
{
	size_t nr = 0;

	columns[nr++] = (struct column){ .key = "event" };
	if (style->hierarchy)
		columns[nr++] = (struct column){ .key = "level" };
	for (enum field_kind kind = 0; kind < NR_MEASURES; kind++) {
		if (layout__can_show(layout, kind))
			columns[nr++] = (struct column){ .key = measures[kind].key };
	}

	array__for_each(field, &layout->order) {
		if (field->kind != FIELD_KEY)
			continue;
		columns[nr++] = (struct column){ .key = field->key->name };
		if (field->key->id_name)
			columns[nr++] = (struct column){ .key = field->key->id_name };
	}
	return (struct table){ columns, nr };
}

void report__print_csv(const struct hists *hists, const struct report_style *style, struct buf *out)
{
	struct column columns[MAX_COLUMNS];
	struct table table __autotable = table_for(hists->opts.paths.layout, style, columns);
	struct json sink = json__for(out);

	table__begin_stream(&table, FORMAT_CSV, &sink, NULL);
	array__for_each(hist, &hists->all) {
		array__for_each(row, &hist->rows) {
			if (report__shows_row(style, hist, *row))
				fill_row(hists, *row, style->hierarchy, &table);
		}
	}
	table__end_stream(&table);
}

static void print_branches(const struct call_node *parent, const char *key, struct json *json)
{
	struct buf name __autobuf = {};

	json__begin_array(json, key);
	for (const struct call_node *node = parent->children;
	     node < parent->children + parent->nr_children; node++) {
		json__begin_object(json, NULL);
		json__begin_array(json, "calls");
		for (size_t i = 0; i < node->nr_calls; i++) {
			name.len = 0;
			call__print(node->calls[i], &name);
			json__string(json, NULL, buf__string(&name));
		}
		json__end_array(json);
		json__u64(json, "samples", node->total.samples);
		json__u64(json, "period", node->total.period);
		if (node->nr_children)
			print_branches(node, "branches", json);
		json__end_object(json);
	}
	json__end_array(json);
	if (name.err)
		buf__fail(json->out, name.err);
}

static void print_event(const struct hists *hists, const struct hist *hist,
			const struct report_style *style, struct json *json)
{
	struct column columns[MAX_COLUMNS];

	json__begin_object(json, NULL);
	json__string(json, "name", hist->members.items->event->name);
	json__u64(json, "samples", hist->members.items->total.samples);
	json__u64(json, "period", hist->members.items->total.period);

	json__begin_array(json, "rows");
	array__for_each(row, &hist->rows) {
		struct table table __autotable = table_for(hists->opts.paths.layout, style,
							   columns);

		if (!report__shows_row(style, hist, *row))
			continue;
		columns[0].key = NULL; /* the event is named once, above its rows */
		fill_row(hists, *row, style->hierarchy, &table);

		json__begin_object(json, NULL);
		table__json_members(&table, 0, json);
		if ((*row)->calls && (*row)->calls->nr_children)
			print_branches((*row)->calls, "graph", json);
		json__end_object(json);
	}
	json__end_array(json);
	json__end_object(json);
}

void report__print_json(const struct hists *hists, const struct report_style *style,
			struct buf *out)
{
	struct json json = json__for(out);

	json__begin_object(&json, NULL);
	json__u64(&json, "lost", style->nr_lost);
	json__u64(&json, "throttled", style->nr_throttled);
	json__u64(&json, "cut_in_prologue", style->nr_cut);
	json__begin_array(&json, "events");
	array__for_each(hist, &hists->all) {
		if (hist__has_samples(hist))
			print_event(hists, hist, style, &json);
	}
	json__end_array(&json);
	if (style->thread_counts)
		thread_counts__print_data(style->thread_counts, FORMAT_JSON, &json);
	json__end_object(&json);
}
