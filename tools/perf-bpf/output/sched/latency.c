// SPDX-License-Identifier: GPL-2.0-only
#include "output/sched/latency.h"

#include <math.h>

#include "analysis/bpf/prog-name.h"
#include "env/hook.h"
#include "output/sched/text.h"

static const struct column task_columns[] = {
	{ .key = "comm" },
	{ .key = "tid" },
	{ .key = "tasks" },
	{ .key = "runtime_ns" },
	{ .key = "switches" },
	{ .key = "avg_delay_ns" },
	{ .key = "max_delay_ns" },
	{ .key = "max_delay_start_ns" },
	{ .key = "max_delay_end_ns" },
};

static const struct column prog_columns[] = {
	{ "ADDS ns", "adds_ns" },    { "PER", "per", true },
	{ "RUNS", "runs" },	     { "ns/RUN", "ns_per_run" },
	{ "TOTAL ms", "run_ns" },    { "ID", "id" },
	{ "PROGRAM", "name", true }, { "ATTACHED TO", "attach", true },
};

static double to_msec(u64 nsec)
{
	return (double)nsec / NSEC_PER_MSEC;
}

static void fill_tasks(struct table *table, const struct latency *latency)
{
	array__for_each(row, &latency->rows) {
		table__string(table, row->comm);
		table__id(table, row->nr_tasks > 1 ? NO_PID : row->tid);
		table__u64(table, row->nr_tasks);
		table__u64(table, row->runtime);
		table__u64(table, row->switches);
		table__u64(table, latency_row__average(row));
		table__u64(table, row->max_delay);
		if (row->max_end) {
			table__u64(table, row->max_end - row->max_delay);
			table__u64(table, row->max_end);
		} else {
			table__unknown(table);
			table__unknown(table);
		}
	}
}

static void fill_prog(struct table *table, const struct sched_prog *row, const struct perf_env *env)
{
	const struct prog *prog = perf_env__find_prog(env, row->facts->id);
	const struct run_count *total = &row->total;
	struct buf name __autobuf = {}, hooks __autobuf = {};

	if (prog)
		prog__print_name(prog, env, &name);
	array__for_each(point, &row->facts->attached) {
		buf__puts(&hooks, hooks.len ? "; " : "");
		attach_point__print(point, &hooks);
	}

	table__double(table, row->adds, 0);
	table__string(table, row->per == SCHED_SWITCH ? "switch" : "wake-up");
	table__u64(table, total->runs);
	table__double(table, total->runs ? (double)total->nsec / (double)total->runs : NAN, 0);
	table__u64(table, total->nsec);
	table__shown_as(table, "%.3f", to_msec(total->nsec));
	table__u64(table, row->facts->id);
	table__string(table, name.len ? buf__string(&name) : NULL);
	table__string(table, buf__string(&hooks));
	table->err = table->err ?: name.err ?: hooks.err;
}

static void print_rule(struct buf *out, int width)
{
	buf__putc(out, ' ');
	buf__fill(out, '-', width);
	buf__putc(out, '\n');
}

static void print_row(const struct latency_row *row, struct buf *out)
{
	struct buf name __autobuf = {};

	if (row->nr_tasks > 1)
		buf__printf(&name, "%s:(%u)", row->comm, row->nr_tasks);
	else
		buf__printf(&name, "%s:%u", row->comm, row->tid);
	if (name.err)
		buf__fail(out, name.err);

	buf__textf(out, "  %-21s |%11.3f ms |%9llu | avg:%8.3f ms | max:%8.3f ms | max start: ",
		   buf__string(&name), to_msec(row->runtime), row->switches,
		   to_msec(latency_row__average(row)), to_msec(row->max_delay));
	print_seconds(out, row->max_end - row->max_delay, 12);
	buf__puts(out, " s | max end: ");
	print_seconds(out, row->max_end, 12);
	buf__puts(out, " s\n");
}

static void print_tasks(const struct latency *latency, struct buf *out)
{
	const struct sched_trace *trace = &latency->trace;

	buf__putc(out, '\n');
	print_rule(out, 139);
	buf__printf(out, "  %-22s|%13s  |  %-8s| %-16s| %-16s| %-26s| %-23s|\n", "Task",
		    "Runtime ms", "Count", "Avg delay ms", "Max delay ms", "Max delay start",
		    "Max delay end");
	print_rule(out, 139);
	array__for_each(row, &latency->rows)
		print_row(row, out);
	print_rule(out, 113);
	buf__printf(out, "  %-22s|%11.3f ms |%9llu |\n", "TOTAL:", to_msec(latency->runtime),
		    latency->switches);
	print_rule(out, 51);

	if (trace->nr_losses)
		buf__printf(out,
			    "  INFO: %llu events were lost, in %llu gaps; %llu delays that touch those are left out\n",
			    trace->nr_lost, trace->nr_losses, trace->nr_spoilt_delays);
	buf__putc(out, '\n');
}

static void print_progs(const struct sched_progs *progs, const struct table *table, struct buf *out)
{
	if (!progs->all.nr) {
		buf__puts(out, "No BPF program was on a scheduler hook.\n");
		return;
	}
	buf__printf(out, "BPF programs add %.0f ns to each switch and %.0f ns to each wake-up:\n\n",
		    progs->per_switch, progs->per_wakeup);
	table__print(table, FORMAT_TEXT, NULL, out);
}

static void json_hooks(const struct prog_facts *facts, struct json *json)
{
	json__begin_array(json, "attach");
	array__for_each(point, &facts->attached) {
		struct buf text __autobuf = {};

		attach_point__print(point, &text);
		json__string(json, NULL, buf__string(&text));
		if (text.err)
			buf__fail(json->out, text.err);
	}
	json__end_array(json);
}

/* As in progs, the last column is an array here. */
static void json_progs(const struct sched_progs *progs, const struct perf_env *env,
		       struct json *json)
{
	json__begin_array(json, "programs");
	array__for_each(prog, &progs->all) {
		struct table table __autotable = { prog_columns, ARRAY_SIZE(prog_columns) - 1 };

		fill_prog(&table, prog, env);
		json__begin_object(json, NULL);
		table__json_members(&table, 0, json);
		json_hooks(prog->facts, json);
		json__end_object(json);
	}
	json__end_array(json);
}

static void print_json(const struct latency *latency, const struct table *tasks,
		       const struct sched_progs *progs, struct buf *out)
{
	struct json json = json__for(out);

	json__begin_object(&json, NULL);
	table__json(tasks, &json, "tasks");
	json__u64(&json, "runtime_ns", latency->runtime);
	json__u64(&json, "switches", latency->switches);
	json__u64(&json, "lost_events", latency->trace.nr_lost);
	json__u64(&json, "delays_left_out", latency->trace.nr_spoilt_delays);
	if (progs)
		json_progs(progs, &latency->trace.recording->session.env, &json);
	json__end_object(&json);
}

void latency__print(const struct latency *latency, const struct sched_progs *progs,
		    enum output_format format, struct buf *out)
{
	struct table task_table __autotable = TABLE(task_columns);
	struct table prog_table __autotable = TABLE(prog_columns);

	for (size_t i = 0; progs && i < progs->all.nr; i++)
		fill_prog(&prog_table, &progs->all.items[i],
			  &latency->trace.recording->session.env);

	if (format == FORMAT_TEXT) {
		print_tasks(latency, out);
		if (progs)
			print_progs(progs, &prog_table, out);
		return;
	}

	fill_tasks(&task_table, latency);
	if (format == FORMAT_JSON)
		print_json(latency, &task_table, progs, out);
	else
		table__print(progs ? &prog_table : &task_table, format, NULL, out);
}
