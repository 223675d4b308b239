// SPDX-License-Identifier: GPL-2.0-only
#include "output/maps/maps.h"

#include "env/hook.h"
#include "output/progs/progs.h"

#define PERCENT_DECIMALS 4
#define MAX_NAMED_USERS 2
#define MIN_TREND_SECONDS 0.7

static const struct column columns[] = {
	{ "ID", "id" },
	{ "MAP", "name", true },
	{ "TYPE", "type", true },
	{ "USED", "used" },
	{ "CAPACITY", "capacity" },
	{ "FULL", "used_percent" },
	{ "GROWTH/s", "growth_per_second" },
	{ "MEMORY", "memory_bytes" },
	{ "CPU", "cpu_percent" },
	{ "OWNER", "owner", true },
	{ NULL, "owner_pid" },
	{ NULL, "pinned" },
	{ NULL, "outer_id" },
	{ NULL, "unit" },
	{ NULL, "used_is_estimate" },
	{ NULL, "peak_percent" },
	{ NULL, "failures_per_second" },
	{ NULL, "evictions_per_second" },
	{ NULL, "evictions_are_estimate" },
	{ NULL, "lock_wait_percent" },
	{ NULL, "is_freed" },
	{ NULL, "trouble" },
	{ NULL, "advice" },
	/* JSON has these as arrays. */
	{ "PROGRAMS", "programs", true },
	{ "TROUBLE", "trouble_kinds", true },
};

#define NR_SCALAR_COLUMNS (ARRAY_SIZE(columns) - 2)

/* Makes a cell of @text, which is unknown if that is empty, and empties @text. */
static void add_text(struct table *table, struct buf *text)
{
	table__string(table, text->len ? buf__string(text) : NULL);
	table->err = table->err ?: text->err;
	text->len = 0;
}

static void add_number_or_unknown(struct table *table, u64 number)
{
	table__double(table, number ? (double)number : NAN, 0);
}

static void add_amount(struct table *table, double amount, bool is_bytes, const char *mark)
{
	struct buf text __autobuf = {};

	table__double(table, amount, 0);
	if (isnan(amount))
		return;
	if (is_bytes)
		bytes__print(llround(fabs(amount)), &text);
	else
		buf__printf(&text, "%.0f", fabs(amount));
	table__shown_as(table, "%s%s", mark, buf__string(&text));
}

static void add_percent(struct table *table, double part, const char *mark)
{
	struct buf text __autobuf = {};

	table__double(table, 100 * part, PERCENT_DECIMALS);
	share__print(part, 0, &text);
	if (!isnan(part))
		table__shown_as(table, "%s%s", mark, buf__string(&text));
}

static void add_use(struct table *table, const struct map_health *health,
		    const struct map_facts *map)
{
	const char *mark = map->use.error ? "~" : "";
	bool is_ring = map__is_ring(map);

	add_amount(table, health->used, is_ring, mark);
	add_amount(table, map->max_entries ?: NAN, is_ring, "");
	add_percent(table, health->used_part, mark);
	add_amount(table, health->growth, is_ring,
		   health->growth >= 0.5  ? "+" :
		   health->growth <= -0.5 ? "-" :
					    "");
}

static void add_trouble(struct table *table, const struct map_health *health,
			const struct map_facts *map)
{
	struct buf text __autobuf = {};

	table__bool(table, map->use.error);
	add_percent(table, health->peak_part, "");
	table__double(table, health->failures, 1);
	table__double(table, health->evictions, 1);
	table__bool(table, map->use.flags & MAP_EVICTIONS_ARE_ESTIMATED);
	add_percent(table, health->lock_share, "");
	table__bool(table, map->use.flags & MAP_IS_GONE);

	map_health__print(health, &text);
	add_text(table, &text);
	map_health__print_advice(health, &text);
	add_text(table, &text);
}

static void add_scalars(struct table *table, const struct map_row *row)
{
	static const struct map_facts unknown;
	const struct map_facts *map = row->health.map ?: &unknown;

	table__u64(table, row->id);
	table__string(table, row->name);
	table__string(table, row->health.map ? map_type__name(map->type).text : NULL);
	add_use(table, &row->health, map);
	add_amount(table, map->memory ? (double)map->memory : NAN, true, "");
	add_percent(table, row->share, "");

	table__string(table, row->owner && *row->owner->comm ? row->owner->comm : NULL);
	if (!row->owner && map->pin)
		table__shown_as(table, "(pinned)");
	add_number_or_unknown(table, row->owner ? row->owner->pid : 0);
	table__string(table, map->pin);
	add_number_or_unknown(table, map->outer_id);
	table__string(table, map__is_ring(map) ? "bytes" : "entries");
	add_trouble(table, &row->health, map);
}

static void print_users(const struct map_row *row, size_t most, const char *between,
			struct buf *out)
{
	for (size_t i = 0; i < min(row->users.nr, most); i++) {
		const struct prog_row *user = row->users.items[i];

		buf__printf(out, "%s%s", i ? between : "", user->name ?: "");
		if (!user->name || (i && streq(user->name, row->users.items[i - 1]->name ?: "")))
			buf__printf(out, "#%u", user->id);
	}
	if (row->users.nr > most)
		buf__printf(out, " and %zu more", row->users.nr - most);
}

static void add_lists(struct table *table, const struct map_row *row, bool is_text)
{
	const char *between = is_text ? ", " : "; ";
	struct buf text __autobuf = {};

	print_users(row, is_text ? MAX_NAMED_USERS : SIZE_MAX, between, &text);
	add_text(table, &text);

	for (enum map_trouble trouble = 0; trouble < NR_MAP_TROUBLES; trouble++) {
		if (row->health.troubles & BIT(trouble))
			buf__printf(&text, "%s%s", text.len ? between : "",
				    map_trouble__name(trouble));
	}
	add_text(table, &text);
}

static void print_table(const struct map_table *maps, enum output_format format, struct buf *out)
{
	struct table table __autotable = TABLE(columns);

	array__for_each(row, &maps->rows) {
		add_scalars(&table, *row);
		add_lists(&table, *row, format == FORMAT_TEXT);
	}
	table__print(&table, format, NULL, out);
}

/* So that nobody takes for healthy what was not looked at. */
static void print_blind_spots(const struct map_table *maps, struct buf *out)
{
	bool has_hash = false;
	u32 flags = 0;

	array__for_each(row, &maps->rows) {
		const struct map_facts *map = (*row)->health.map;

		flags |= map ? map->use.flags : 0;
		has_hash |= map && map->type == BPF_MAP_TYPE_HASH;
	}
	if ((flags & MAP_HAS_COUNT) && maps->costs.scale.seconds < MIN_TREND_SECONDS)
		buf__puts(out,
			  "That is too short to show a trend or an unread ring buffer; watch for a second.\n");
	if (has_hash && !(flags & MAP_HAS_FAILURES))
		buf__puts(out,
			  "Failed updates were not counted; that takes a live look, on a kernel with fexit.\n");
}

static void print_text(const struct map_table *maps, struct buf *out)
{
	size_t nr_troubled = 0;
	bool has_estimates = false;

	if (maps->rows.nr)
		print_table(maps, FORMAT_TEXT, out);
	array__for_each(row, &maps->rows)
		has_estimates |= (*row)->health.map && (*row)->health.map->use.error;
	if (has_estimates)
		buf__puts(out, "~ an estimate: there was time to count only a part of the map\n");

	array__for_each(row, &maps->rows) {
		if (!(*row)->health.troubles)
			break;
		buf__puts(out, nr_troubled++ ? "" : "\n");
		map_trouble__print_note(&(*row)->health, (*row)->name, out);
	}
	buf__printf(out, "%s%zu of %zu map%s in trouble (%.1f s). CPU is %% of one CPU.\n",
		    nr_troubled ? "\n" : "", nr_troubled, maps->rows.nr,
		    maps->rows.nr == 1 ? "" : "s", maps->costs.scale.seconds);
	print_blind_spots(maps, out);
}

static void json_row(struct json *json, const struct map_row *row)
{
	struct table table __autotable = { columns, NR_SCALAR_COLUMNS };

	add_scalars(&table, row);
	table__json_members(&table, 0, json);

	json__begin_array(json, "programs");
	array__for_each(user, &row->users)
		json__string(json, NULL, (*user)->name);
	json__end_array(json);

	json__begin_array(json, "program_ids");
	array__for_each(user, &row->users)
		json__u64(json, NULL, (*user)->id);
	json__end_array(json);

	json__begin_array(json, "trouble_kinds");
	for (enum map_trouble trouble = 0; trouble < NR_MAP_TROUBLES; trouble++) {
		if (row->health.troubles & BIT(trouble))
			json__string(json, NULL, map_trouble__name(trouble));
	}
	json__end_array(json);
}

static void print_json(const struct map_table *maps, struct buf *out)
{
	struct json json = json__for(out);

	json__begin_object(&json, NULL);
	json__begin_array(&json, "maps");
	array__for_each(row, &maps->rows) {
		json__begin_object(&json, NULL);
		json_row(&json, *row);
		json__end_object(&json);
	}
	json__end_array(&json);
	json__double(&json, "seconds", maps->costs.scale.seconds ?: NAN, 6);
	json__end_object(&json);
}

void maps__print(const struct map_table *maps, enum output_format format, struct buf *out)
{
	if (format == FORMAT_JSON)
		print_json(maps, out);
	else if (format == FORMAT_CSV)
		print_table(maps, format, out);
	else
		print_text(maps, out);
}
