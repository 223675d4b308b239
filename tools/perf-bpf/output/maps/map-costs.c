// SPDX-License-Identifier: GPL-2.0-only
#include "output/maps/map-costs.h"

#include <math.h>

#include "analysis/annotate/source-file.h"
#include "analysis/bpf/prog-name.h"
#include "env/hook.h"
#include "output/progs/progs.h"
#include "base/text.h"

/* A map's, and then a call's. CSV has them side by side. */
static const struct column columns[] = {
	{ "TIME ms", "time_ns" },
	{ "LOOKUP", "lookup_ns" },
	{ "UPDATE", "update_ns" },
	{ "DELETE", "delete_ns" },
	{ "OTHER", "other_ns" },
	{ NULL, "samples" },
	{ "ID", "id" },
	{ "MAP", "name", true },
	{ "TYPE", "type", true },
	{ "ENTRIES", "max_entries" },
	{ "KEY", "key_size" },
	{ "VALUE", "value_size" },
	{ "MEMORY", "memory_bytes" },

	{ "TIME ms", "call_time_ns" },
	{ "SAMPLES", "call_samples" },
	{ "MAP", NULL, true },
	{ "OPERATION", "operation", true },
	{ NULL, "helper" },
	{ "ID", "prog_id" },
	{ "PROGRAM", "prog", true },
	{ NULL, "file" },
	{ "LINE", "line", true },
	{ "SOURCE", "text", true },
};

#define NR_MAP_COLUMNS 13
#define NR_CALL_COLUMNS (ARRAY_SIZE(columns) - NR_MAP_COLUMNS)
#define MAP_TABLE ((struct table){ columns, NR_MAP_COLUMNS })
#define CALL_TABLE ((struct table){ columns + NR_MAP_COLUMNS, NR_CALL_COLUMNS })

static const char *const operation_names[NR_MAP_OPERATIONS] = { "lookup", "update", "delete",
								"other" };

static void add_unknowns(struct table *table, size_t nr)
{
	while (nr--)
		table__unknown(table);
}

static void add_time(struct table *table, const struct map_costs *costs, struct cost cost)
{
	double nsec = (double)cost.period * costs->nsec_per_period;

	table__double(table, costs->nsec_per_period ? nsec : NAN, 0);
	if (cost.samples)
		table__shown_as(table, "%.1f", nsec / NSEC_PER_MSEC);
	else
		table__shown_as(table, "-");
}

static void add_facts(struct table *table, const struct map_facts *facts)
{
	struct buf size __autobuf = {};

	table__string(table, map_type__name(facts->type).text);
	table__u64(table, facts->max_entries);
	table__u64(table, facts->key_size);
	table__u64(table, facts->value_size);
	if (!facts->memory) {
		table__unknown(table);
		return;
	}

	table__u64(table, facts->memory);
	bytes__print(facts->memory, &size);
	table__shown_as(table, "%s", buf__string(&size));
}

static void add_map(struct table *table, const struct map_costs *costs, const struct map_cost *map)
{
	add_time(table, costs, map->total);
	for (size_t i = 0; i < NR_MAP_OPERATIONS; i++)
		add_time(table, costs, map->by_operation[i]);
	table__u64(table, map->total.samples);
	table__u64(table, map->id);
	table__string(table, map->name);

	if (map->facts)
		add_facts(table, map->facts);
	else
		add_unknowns(table, 5);
}

static void add_line(struct table *table, const struct source_line *line)
{
	table__string(table, plain_path(line->file));
	table__u64(table, line->line);
	table__shown_as(table, "%s:%s", base_name(line->file), line_number(line->line).text);
	table__string(table, skip_indent(line->text ?: ""));
}

static void add_call(struct table *table, const struct map_costs *costs, const struct map_cost *map,
		     const struct map_call *call)
{
	struct buf name __autobuf = {};

	add_time(table, costs, call->cost);
	table__u64(table, call->cost.samples);
	table__string(table, map->name);
	table__string(table, operation_names[call->operation]);
	if (call->operation == MAP_OTHER && call->helper)
		table__shown_as(table, "%s", call->helper);
	table__string(table, call->helper);

	prog__print_name(call->prog, profile__env(costs->charger.profile), &name);
	table__u64(table, call->prog->info.id);
	table__string(table, buf__string(&name));
	table->err = table->err ?: name.err;

	if (call->line.file)
		add_line(table, &call->line);
	else
		add_unknowns(table, 3);
}

static void print_text(const struct map_costs *costs, struct buf *out)
{
	struct table maps __autotable = MAP_TABLE, calls __autotable = CALL_TABLE;

	array__for_each(map, &costs->all) {
		add_map(&maps, costs, *map);
		array__for_each(call, &(*map)->calls)
			add_call(&calls, costs, *map, call);
	}

	table__print(&maps, FORMAT_TEXT, NULL, out);
	if (calls.cells.nr || calls.err) {
		buf__putc(out, '\n');
		table__print(&calls, FORMAT_TEXT, NULL, out);
	}
}

static void print_json(const struct map_costs *costs, struct buf *out)
{
	struct json json = json__for(out);

	json__begin_object(&json, NULL);
	json__begin_array(&json, "maps");
	array__for_each(map, &costs->all) {
		struct table own __autotable = MAP_TABLE;
		struct table calls __autotable = CALL_TABLE;

		add_map(&own, costs, *map);
		array__for_each(call, &(*map)->calls)
			add_call(&calls, costs, *map, call);

		json__begin_object(&json, NULL);
		table__json_members(&own, 0, &json);
		table__json(&calls, &json, "calls");
		json__end_object(&json);
	}
	json__end_array(&json);
	json__end_object(&json);
}

/* A row for each call, and one for each map that has none. */
static void print_csv(const struct map_costs *costs, struct buf *out)
{
	struct table table __autotable = TABLE(columns);

	array__for_each(map, &costs->all) {
		array__for_each(call, &(*map)->calls) {
			add_map(&table, costs, *map);
			add_call(&table, costs, *map, call);
		}
		if (!(*map)->calls.nr) {
			add_map(&table, costs, *map);
			add_unknowns(&table, NR_CALL_COLUMNS);
		}
	}
	table__print(&table, FORMAT_CSV, NULL, out);
}

void map_costs__print(const struct map_costs *costs, enum output_format format, struct buf *out)
{
	if (format == FORMAT_JSON)
		print_json(costs, out);
	else if (format == FORMAT_CSV)
		print_csv(costs, out);
	else
		print_text(costs, out);
}
