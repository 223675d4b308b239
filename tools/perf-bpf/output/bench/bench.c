// SPDX-License-Identifier: GPL-2.0-only
#include "output/bench/bench.h"

#include "env/hook.h"
#include "output/diff/diff.h"

enum {
	COLUMN_OBJECT = 4
};

static const struct column time_columns[] = {
	{ "ns/RUN", "ns_per_run" }, { "+/-", "margin_ns" },	      { "OF RUNS", "runs_percent" },
	{ NULL, "runs" },	    { "OBJECT", "object", true },     { "PROGRAM", "name", true },
	{ "TYPE", "type", true },   { "RETURNED", "returned", true }, { NULL, "return_value" },
};

/* The keys are diff's, where it has them. */
static const struct column change_columns[] = {
	{ "VERDICT", "verdict", true },
	{ "CHANGE", "change_percent" },
	{ "+/-", "margin_percent" },
	{ NULL, "slowdown_percent" },
	{ "OLD ns/RUN", "old_ns_per_run" },
	{ "NEW ns/RUN", "new_ns_per_run" },
	{ NULL, "match" },
	{ "PROGRAM", "prog", true },
	{ "TYPE", "type", true },
	{ NULL, "other_results_percent" },
	{ NULL, "other_packets_percent" },
};

static const char *result_name(u32 type, u32 result)
{
	static const char *const xdp[] = { "XDP_ABORTED", "XDP_DROP", "XDP_PASS", "XDP_TX",
					   "XDP_REDIRECT" };
	static const char *const tc[] = { "TC_ACT_UNSPEC", "TC_ACT_OK",	    "TC_ACT_RECLASSIFY",
					  "TC_ACT_SHOT",   "TC_ACT_PIPE",   "TC_ACT_STOLEN",
					  "TC_ACT_QUEUED", "TC_ACT_REPEAT", "TC_ACT_REDIRECT" };

	if (type == BPF_PROG_TYPE_XDP && result < ARRAY_SIZE(xdp))
		return xdp[result];
	if ((type == BPF_PROG_TYPE_SCHED_CLS || type == BPF_PROG_TYPE_SCHED_ACT) &&
	    result + 1 < ARRAY_SIZE(tc))
		return tc[result + 1];
	return NULL;
}

static void add_percent(struct table *table, double fraction, const char *sign)
{
	table__double(table, 100 * fraction, 3);
	if (isfinite(fraction))
		table__shown_as(table, "%s%.1f%%", fraction >= 0 ? sign : "", 100 * fraction);
}

static void add_result(struct table *table, const struct timed_prog *prog,
		       const struct timed_version *version, u32 index)
{
	bool is_one = index < MAX_RESULTS - 1;
	struct buf number __autobuf = {};

	if (is_one)
		buf__printf(&number, "%d", (int)version->results[index]);
	else
		buf__puts(&number, index == ALL_RESULTS ? "(any)" : "(others)");
	table__string(table, (is_one ? result_name(prog->type, version->results[index]) : NULL) ?:
				     buf__string(&number));
	table__double(table, is_one ? (double)(int)version->results[index] : NAN, 0);
}

static void add_time(struct table *table, const struct timings *timings,
		     const struct timed_prog *prog, u32 side, u32 index)
{
	const struct timed_version *version = &prog->versions[side];
	struct run_time time = timed_version__time(version, index);

	table__double(table, time.nsec, 1);
	table__double(table, time.margin, 1);
	add_percent(table,
		    (double)time.runs / (double)timed_version__time(version, ALL_RESULTS).runs, "");
	table__u64(table, time.runs);
	table__string(table, timings->nr_objects == 1 ? NULL : side == OLD ? "old" : "new");
	table__string(table, prog->name);
	table__string(table, prog_type__name(prog->type).text);
	add_result(table, prog, version, index);
}

/* With @has_sum, a program that returned several values has a row for all of them first. */
static void add_times(struct table *table, const struct timings *timings,
		      const struct timed_prog *prog, u32 side, bool has_sum)
{
	const struct timed_version *version = &prog->versions[side];

	if (has_sum && version->nr_results > 1)
		add_time(table, timings, prog, side, ALL_RESULTS);
	for (u32 i = 0; i < version->nr_results; i++)
		add_time(table, timings, prog, side, i);
}

static void add_change(struct table *table, const struct timings *timings,
		       const struct timed_prog *prog)
{
	struct timed_change change = timings__change(timings, prog);
	const char *match = !prog->versions[OLD].is_present ? "added" :
			    !prog->versions[NEW].is_present ? "removed" :
							      NULL;

	table__string(table, diff_verdict__name(change.verdict));
	if (match)
		table__shown_as(table, "%s", match);
	add_percent(table, change.growth, "+");
	add_percent(table, change.margin, "");
	add_percent(table, change.growth, "+");
	for (int side = 0; side < NR_DIFF_SIDES; side++)
		table__double(table, timed_version__time(&prog->versions[side], ALL_RESULTS).nsec,
			      1);
	table__string(table, match ?: "matched");
	table__string(table, prog->name);
	table__string(table, prog_type__name(prog->type).text);
	add_percent(table, (double)prog->nr_other_results / (double)prog->nr_pairs, "");
	add_percent(table, (double)prog->nr_other_packets / (double)prog->nr_pairs, "");
}

static void json_version(const struct timings *timings, const struct timed_prog *prog, u32 side,
			 struct json *json)
{
	struct table sum __autotable = TABLE(time_columns),
			 results __autotable = TABLE(time_columns);

	add_time(&sum, timings, prog, side, ALL_RESULTS);
	add_times(&results, timings, prog, side, false);
	json__begin_object(json, NULL);
	table__json_members(&sum, 0, json);
	table__json(&results, json, "results");
	json__end_object(json);
}

static void print_json(const struct timings *timings, const struct table *changes, struct buf *out)
{
	struct json json = json__for(out);

	json__begin_object(&json, NULL);
	json__begin_array(&json, "programs");
	array__for_each(prog, &timings->progs) {
		for (u32 side = 0; side < timings->nr_objects; side++) {
			if (prog->versions[side].is_present)
				json_version(timings, prog, side, &json);
		}
	}
	json__end_array(&json);
	if (timings->nr_objects > 1)
		table__json(changes, &json, "changes");
	json__end_object(&json);
}

void timings__print(const struct timings *timings, enum output_format format, struct buf *out)
{
	struct column columns[ARRAY_SIZE(time_columns)];
	struct table times __autotable = TABLE(columns),
			   changes __autotable = TABLE(change_columns);
	bool compares = timings->nr_objects > 1;

	memcpy(columns, time_columns, sizeof(columns));
	if (!compares)
		columns[COLUMN_OBJECT].title = NULL;
	array__for_each(prog, &timings->progs) {
		for (u32 side = 0; side < timings->nr_objects; side++)
			add_times(&times, timings, prog, side, true);
		if (compares)
			add_change(&changes, timings, prog);
	}

	if (format == FORMAT_JSON)
		return print_json(timings, &changes, out);
	if (format == FORMAT_TEXT || !compares)
		table__print(&times, format, NULL, out);
	buf__fill(out, '\n', compares && format == FORMAT_TEXT);
	if (compares)
		table__print(&changes, format, NULL, out);
}
