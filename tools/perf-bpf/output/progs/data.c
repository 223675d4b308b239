// SPDX-License-Identifier: GPL-2.0-only
/* The table of programs as JSON and CSV, which have the same keys. */
#include <math.h>

#include "analysis/annotate/source-file.h"
#include "env/hook.h"
#include "output/progs/cost-tree.h"
#include "output/progs/progs.h"

#define PERCENT_DECIMALS 4

static const struct column columns[] = {
	{ .key = "id" },
	{ .key = "name" },
	{ .key = "tag" },
	{ .key = "type" },
	{ .key = "self" },
	{ .key = "total" },
	{ .key = "self_percent" },
	{ .key = "total_percent" },
	{ .key = "total_from" },
	{ .key = "runs" },
	{ .key = "run_ns" },
	{ .key = "runs_per_second" },
	{ .key = "ns_per_run" },
	{ .key = "missed_runs" },
	{ .key = "loader" },
	{ .key = "loader_pid" },
	{ .key = "loader_uid" },
	{ .key = "loader_cgroup" },
	{ .key = "loader_role" },
	{ .key = "hottest_line" },
	{ .key = "hottest_text" },
	/* JSON has these as arrays. */
	{ .key = "attach" },
	{ .key = "pinned" },
	/* Only in a series. */
	{ .key = "interval" },
	{ .key = "hook" },
	{ .key = "hook_percent" },
	{ .key = "bill_percent" },
	{ .key = "hook_is_estimate" },
	{ .key = "chain_ns_per_run" },
	{ .key = "counted_runs" },
	{ .key = "hottest_stage" },
};

/* The place of "attach". The two after it are not members of a JSON row either. */
#define COLUMN_ATTACH 21
#define COLUMN_INTERVAL (COLUMN_ATTACH + 2)
#define COLUMN_HOOK (COLUMN_ATTACH + 3)

static void add_if(struct table *table, bool is_known, u64 value)
{
	if (is_known)
		table__u64(table, value);
	else
		table__unknown(table);
}

static const char *unless_empty(const char *text)
{
	return text && *text ? text : NULL;
}

static const char *source_text(const struct source_line *line)
{
	return unless_empty(skip_indent(line->text ?: ""));
}

static void add_costs(struct table *table, const struct prog_row *row,
		      const struct prog_table *progs)
{
	const struct cost_scale *scale = &progs->scale;
	static const char *const sources[] = {
		[COST_SAMPLED] = "samples",
		[COST_BRIEF] = "run_stats",
		[COST_UNSEEN] = "run_stats",
		[COST_UNMEASURABLE] = NULL,
	};
	bool is_seen = (row->source < COST_UNSEEN || row->total.samples) && !progs->is_by_payer;
	const struct run_estimate *timed = &row->timed;
	double part = row->has_runs ? timed->scope_part : NAN;

	add_if(table, is_seen, row->self.samples);
	add_if(table, is_seen && scale->has_chains, row->total.samples);
	table__double(table, 100 * row->self_share, PERCENT_DECIMALS);
	table__double(table, 100 * row->total_share, PERCENT_DECIMALS);
	table__string(table, isnan(row->total_share) ? NULL : sources[row->source]);

	table__double(table, timed->runs * part, 0);
	table__double(table, timed->raw_nsec * part, 0);
	table__double(table, timed->runs * part / scale->timed_seconds, 1);
	table__double(table, prog_row__nsec_per_run(row), 1);
	table__double(table, timed->misses * part, 0);
}

static void add_bill(struct table *table, const struct prog_row *row,
		     const struct prog_table *progs)
{
	add_if(table, !isnan(row->hook_share) && !progs->is_by_payer, row->hook.samples);
	table__double(table, 100 * row->hook_share, PERCENT_DECIMALS);
	table__double(table, 100 * prog_row__bill(row), PERCENT_DECIMALS);
	table__bool(table, row->hook_is_estimate);
	table__double(table, row->timed.chain_nsec / (row->timed.runs ?: NAN), 1);
	add_if(table, row->has_runs || row->runs.runs, row->runs.runs);
	table__string(table, row->hottest_stage);
}

static void add_scalars(struct table *table, const struct prog_row *row,
			const struct prog_table *progs)
{
	struct owner nobody = { .uid = row->prog ? row->prog->info.created_by_uid : U32_MAX };
	const struct owner *owner = row->owner ?: &nobody;
	struct buf line __autobuf = {};

	add_if(table, row->id, row->id);
	table__string(table, row->name);
	table__string(table, row->tag);
	table__string(table, row->type);
	add_costs(table, row, progs);

	table__string(table, unless_empty(owner->comm));
	add_if(table, owner->pid, owner->pid);
	add_if(table, owner->uid != U32_MAX, owner->uid);
	table__string(table, unless_empty(owner->cgroup));
	table__string(table, !row->owner ? NULL : owner->is_loader ? "loader" : "holder");

	if (row->hottest.source.line)
		source_line__print(&row->hottest.source, &line);
	table__string(table, unless_empty(buf__string(&line)));
	table__string(table, source_text(&row->hottest.source));
	table->err = table->err ?: line.err;
}

static void add_joined(struct table *table, const char *const *texts, size_t nr)
{
	struct buf all __autobuf = {};

	for (size_t i = 0; i < nr; i++)
		buf__printf(&all, "%s%s", i ? "; " : "", texts[i]);
	table__string(table, buf__string(&all));
	table->err = table->err ?: all.err;
}

static const struct prog_facts *facts_of(const struct prog_row *row)
{
	static const struct prog_facts none;

	return row->facts ?: &none;
}

void progs__csv(const struct prog_table *progs, const struct progs_style *style, struct buf *out)
{
	struct column shown[ARRAY_SIZE(columns)];
	struct table table __autotable = TABLE(shown);
	struct buf text __autobuf = {};
	const char *rows;

	memcpy(shown, columns, sizeof(shown));
	if (!style->interval)
		shown[COLUMN_INTERVAL].key = NULL;

	array__for_each(row, &progs->rows) {
		add_scalars(&table, *row, progs);
		add_joined(&table, (*row)->attached.items, (*row)->attached.nr);
		add_joined(&table, facts_of(*row)->pins.items, facts_of(*row)->pins.nr);
		table__u64(&table, style->interval);
		add_bill(&table, *row, progs);
	}
	table__print(&table, FORMAT_CSV, NULL, &text);

	/* With several intervals, CSV is one long table, so print its header only once. */
	rows = buf__string(&text);
	if (text.err)
		buf__fail(out, text.err);
	else
		buf__puts(out, style->interval > 1 ? strchr(rows, '\n') + 1 : rows);
}

static void json_strings(struct json *json, const char *key, const char *const *texts, size_t nr)
{
	json__begin_array(json, key);
	for (size_t i = 0; i < nr; i++)
		json__string(json, NULL, texts[i]);
	json__end_array(json);
}

static void json_holders(struct json *json, const struct prog_facts *facts)
{
	json__begin_array(json, "holders");
	array__for_each(owner, &facts->owners) {
		if (owner->is_loader)
			continue;
		json__begin_object(json, NULL);
		json__string(json, "comm", unless_empty(owner->comm));
		json__u64(json, "pid", owner->pid);
		json__double(json, "uid", owner->uid == U32_MAX ? NAN : (double)owner->uid, 0);
		json__string(json, "cgroup", unless_empty(owner->cgroup));
		json__end_object(json);
	}
	json__end_array(json);
}

static void json_parts(struct json *json, const char *key, const prog_parts *parts)
{
	json__begin_array(json, key);
	array__for_each(part, parts) {
		json__begin_object(json, NULL);
		json__string(json, "name", part->name);
		json__u64(json, "self", part->self.samples);
		json__u64(json, "total", part->total.samples);
		json__end_object(json);
	}
	json__end_array(json);
}

static void json_trouble(struct json *json, const struct map_health *health)
{
	struct buf trouble __autobuf = {}, advice __autobuf = {};

	map_health__print(health, &trouble);
	map_health__print_advice(health, &advice);
	json__string(json, "trouble", unless_empty(buf__string(&trouble)));
	json__string(json, "advice", unless_empty(buf__string(&advice)));
	if (trouble.err || advice.err)
		buf__fail(json->out, -ENOMEM);
}

static void json_maps(struct json *json, const prog_parts *maps)
{
	json__begin_array(json, "maps");
	array__for_each(part, maps) {
		const struct map_facts *map = part->health.map;

		json__begin_object(json, NULL);
		json__u64(json, "id", part->number);
		json__string(json, "name", part->name);
		json__u64(json, "total", part->total.samples);
		json__string(json, "type", map ? map_type__name(map->type).text : NULL);
		json__double(json, "key_size", map ? (double)map->key_size : NAN, 0);
		json__double(json, "value_size", map ? (double)map->value_size : NAN, 0);
		json__double(json, "max_entries", map ? (double)map->max_entries : NAN, 0);
		json__double(json, "memory_bytes", map && map->memory ? (double)map->memory : NAN,
			     0);
		json__double(json, "used_percent", 100 * part->health.used_part, PERCENT_DECIMALS);
		json_trouble(json, &part->health);
		json__end_object(json);
	}
	json__end_array(json);
}

static void json_troubled_maps(struct json *json, const struct prog_row *row)
{
	json__begin_array(json, "troubled_maps");
	array__for_each(map, &row->troubled_maps) {
		json__begin_object(json, NULL);
		json__u64(json, "id", (*map)->health.map->id);
		json__string(json, "name", (*map)->name);
		json_trouble(json, &(*map)->health);
		json__end_object(json);
	}
	json__end_array(json);
}

static void json_lines(struct json *json, const struct prog_lines *lines)
{
	json__begin_array(json, "lines");
	array__for_each(entry, &lines->all) {
		const struct prog_line *line = &(*entry)->line;

		json__begin_object(json, NULL);
		json__string(json, "function", line->source.function);
		json__string(json, "file",
			     line->source.file ? plain_path(line->source.file) : NULL);
		json__double(json, "line", line->source.file ? (double)line->source.line : NAN, 0);
		json__string(json, "text", source_text(&line->source));
		json__u64(json, "self", line->self.samples);
		json__u64(json, "total", line->total.samples);
		cost_node__json(&(*entry)->helpers, "calls", json);
		json__end_object(json);
	}
	json__end_array(json);
}

static void json_stages(struct json *json, const struct prog_detail *detail)
{
	const struct prog_row *row = detail->row;

	json__string(json, "object", prog_row__has_stages(row) ? row->inlines->object : NULL);
	json__begin_array(json, "inlined");
	array__for_each(sum, &detail->inlined) {
		json__begin_object(json, NULL);
		json__string(json, "name", sum->name);
		json__u64(json, "self", sum->self.samples);
		json__u64(json, "total", sum->total.samples);
		json__bool(json, "is_inlined", sum->is_inlined);
		json__end_object(json);
	}
	json__end_array(json);
	cost_node__json(&row->stages, "stages", json);
}

static void json_percent(struct json *json, const char *key, double share)
{
	json__double(json, key, 100 * share, PERCENT_DECIMALS);
}

static void json_payers(struct json *json, const struct prog_row *row)
{
	json__begin_array(json, "payers");
	array__for_each(entry, &row->payers) {
		const struct payer *who = &(*entry)->who;

		json__begin_object(json, NULL);
		json__string(json, "cgroup", who->cgroup);
		json__string(json, "container", who->container);
		json__string(json, "pod", who->pod);
		json_percent(json, "bill_percent", prog_payer__bill(*entry));
		json_percent(json, "hook_percent",
			     isnan(row->hook_share) ? NAN : (*entry)->hook_share);
		json_percent(json, "slow_path_percent",
			     isnan(row->hook_share) ? NAN : (*entry)->slow_path_share);
		json__string(json, "container_id", who->container_id);
		json__string(json, "pod_uid", who->pod_uid);
		json__string(json, "namespace", who->namespace);
		json__string(json, "process", who->process);
		json__end_object(json);
	}
	json__end_array(json);
}

static void json_hook(struct json *json, const struct prog_detail *detail,
		      const struct cost_scale *scale)
{
	const struct prog_row *row = detail->row;

	json__begin_array(json, "hook_parts");
	for (enum hook_kind kind = 0; kind < NR_HOOK_KINDS; kind++) {
		if (!row->hook_parts[kind].samples)
			continue;
		json__begin_object(json, NULL);
		json__string(json, "name", hook_kind__name(kind));
		json__u64(json, "hook", row->hook_parts[kind].samples);
		json_percent(json, "hook_percent", cost_scale__share(scale, row->hook_parts[kind]));
		json__end_object(json);
	}
	json__end_array(json);

	json__begin_array(json, "slowed");
	array__for_each(process, &detail->slowed) {
		json__begin_object(json, NULL);
		json__string(json, "process", (*process)->name);
		json__string(json, "cgroup", (*process)->cgroup);
		json_percent(json, "slow_path_percent", cost_scale__share(scale, (*process)->cost));
		json__end_object(json);
	}
	json__end_array(json);
	json__string(json, "advice", prog_row__advice(row));
}

static void json_detail(struct json *json, struct prog_table *table, struct prog_row *row)
{
	struct prog_detail detail __cleanup(prog_detail__deinit);

	if (prog_detail__init(&detail, table, row))
		buf__fail(json->out, -ENOMEM);
	json__double(json, "verified_insns",
		     row->prog && row->prog->info.verified_insns ?
			     (double)row->prog->info.verified_insns :
			     NAN,
		     0);
	json_stages(json, &detail);
	json_parts(json, "functions", &detail.funcs);
	json_parts(json, "helpers", &detail.helpers);
	json_maps(json, &detail.maps);
	json_lines(json, &detail.lines);
	json_hook(json, &detail, &table->scale);
}

static void json_row(struct json *json, const struct prog_row *row, const struct prog_table *progs)
{
	struct table table __autotable = { columns, COLUMN_ATTACH };
	struct table bill __autotable = { columns + COLUMN_HOOK,
					  ARRAY_SIZE(columns) - COLUMN_HOOK };

	add_scalars(&table, row, progs);
	table__json_members(&table, 0, json);
	add_bill(&bill, row, progs);
	table__json_members(&bill, 0, json);
	if (progs->is_by_payer) {
		json__string(json, "cgroup", row->payers.items[0]->who.cgroup);
		json__string(json, "container", row->payers.items[0]->who.container);
		json__string(json, "pod", row->payers.items[0]->who.pod);
	}
	json_payers(json, row);
	json_strings(json, "attach", row->attached.items, row->attached.nr);
	json_strings(json, "pinned", facts_of(row)->pins.items, facts_of(row)->pins.nr);
	json_holders(json, facts_of(row));
	json_troubled_maps(json, row);
	json__begin_array(json, "ids");
	array__for_each(id, &row->merged)
		json__u64(json, NULL, *id);
	if (row->id)
		json__u64(json, NULL, row->id);
	json__end_array(json);
}

static void json_sums(struct json *json, const struct prog_table *table)
{
	const struct cost_scale *scale = &table->scale;
	double cpus = scale->nr_cpus ? (double)scale->nr_cpus : NAN;
	double all = 100 * table->all_share;
	double measuring = overhead__nsec(&scale->overhead, scale->samples);

	json__string(json, "event", scale->event ? scale->event->name : NULL);
	json__string(json, "percent_of", scale->is_time ? "cpu" : "event");
	json__u64(json, "samples", scale->samples);
	json__double(json, "seconds", scale->seconds ?: NAN, 6);
	json__double(json, "cpus", cpus, 0);
	json__double(json, "all_percent", all, PERCENT_DECIMALS);
	json__double(json, "machine_percent", scale->is_time ? all / cpus : NAN, PERCENT_DECIMALS);
	json__double(json, "run_stats_seconds", scale->counted_seconds, 6);
	json__double(json, "clock_ns", scale->clock_nsec ?: NAN, 1);
	json_percent(json, "measuring_percent",
		     measuring > 0 ? measuring / NSEC_PER_SEC / scale->seconds : NAN);
}

void progs__json(struct prog_table *table, const struct progs_style *style, struct buf *out)
{
	struct json json = json__for(out);

	json__begin_object(&json, NULL);
	json__begin_array(&json, "programs");
	array__for_each(row, &table->rows) {
		json__begin_object(&json, NULL);
		json_row(&json, *row, table);
		if (style->is_verbose)
			json_detail(&json, table, *row);
		json__end_object(&json);
	}
	json__end_array(&json);

	json_sums(&json, table);
	if (style->interval)
		json__u64(&json, "interval", style->interval);
	json__end_object(&json);
}
