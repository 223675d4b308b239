// SPDX-License-Identifier: GPL-2.0-only
#include "output/latency/latency.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#define BAR_WIDTH 40

/* CSV has the three kinds of row in one table. */
static const struct column columns[] = {
	{ NULL, "row" },

	{ "ID", "id" },
	{ "PROGRAM", "name", true },
	{ "RUNS", "runs" },
	{ "MEAN", "mean_ns" },
	{ "p50", "p50_ns" },
	{ "p99", "p99_ns" },
	{ "p99.9", "p999_ns" },
	{ "MAX", "max_ns" },
	{ "ABOVE", "runs_above" },
	{ NULL, "missed_runs" },

	{ NULL, "from_ns" },
	{ NULL, "below_ns" },
	{ NULL, "count" },

	{ NULL, "ns" },
	{ NULL, "unix_time" },
	{ NULL, "cpu" },
	{ NULL, "pid" },
	{ NULL, "tid" },
	{ NULL, "comm" },
	{ NULL, "cgroup" },
	{ NULL, "context_switches" },
	{ NULL, "stack" },
};

#define FIRST_SUMMARY_COLUMN 1
#define NR_SUMMARY_COLUMNS 10
#define NR_BUCKET_COLUMNS 3
#define NR_RUN_COLUMNS 9
#define FIRST_BUCKET_COLUMN (FIRST_SUMMARY_COLUMN + NR_SUMMARY_COLUMNS)
#define FIRST_RUN_COLUMN (FIRST_BUCKET_COLUMN + NR_BUCKET_COLUMNS)
#define ABOVE_COLUMN (FIRST_SUMMARY_COLUMN + 8)

struct printer {
	const struct latencies *latencies;
	const struct profile *profile;
	struct buf *out;
};

struct duration {
	char text[24];
};

/* With three digits, which is as exact as a percentile is. */
static struct duration duration(double nsec)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct duration result;
	size_t unit = 0;

	for (; nsec >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		nsec /= 1000;
	snprintf(result.text, sizeof(result.text), "%.*f %s",
		 unit ? (nsec < 9.995) + (nsec < 99.95) : 0, nsec, units[unit]);
	return result;
}

static void add_time(struct table *table, double nsec)
{
	table__double(table, nsec, 0);
	if (!isnan(nsec))
		table__shown_as(table, "%s", duration(nsec).text);
}

static void add_summary(struct table *table, const struct latencies *latencies,
			const struct timed_prog *prog)
{
	const struct run_times *times = &prog->times;

	table__u64(table, prog->id);
	table__string(table, prog->name);
	table__u64(table, times->runs);
	add_time(table, (double)times->sum_nsec / (double)times->runs);
	add_time(table, run_times__percentile(times, 0.5));
	add_time(table, run_times__percentile(times, 0.99));
	add_time(table, run_times__percentile(times, 0.999));
	add_time(table, times->runs ? (double)times->max_nsec : NAN);
	table__double(table, latencies->above_nsec ? (double)times->nr_above : NAN, 0);
	table__u64(table, times->nr_missed);
}

static void add_bucket(struct table *table, u32 index, u64 count)
{
	add_time(table, (double)time_bucket__start(index));
	add_time(table, index + 1 < NR_TIME_BUCKETS ? (double)time_bucket__start(index + 1) : NAN);
	table__u64(table, count);
}

static u64 unix_nsec(const struct printer *printer, const struct sampled_run *run)
{
	return printer->latencies->clock_offset + run->run.ended_at;
}

static void add_run(struct table *table, const struct printer *printer,
		    const struct sampled_run *run)
{
	const struct stack_key *key = &run->stack->key;

	table__u64(table, run->run.nsec);
	table__double(table, (double)unix_nsec(printer, run) / NSEC_PER_SEC, 6);
	table__u64(table, key->cpu);
	table__u64(table, key->pid);
	table__u64(table, key->tid);
	table__string(table, key->comm);
	table__string(table, run->cgroup);
	table__u64(table, run->run.nr_switches);
}

static void find_runs(const struct printer *printer, const struct timed_prog *prog,
		      sampled_runs *runs)
{
	if (sampled_runs__find(runs, printer->profile, prog->id, printer->latencies->nr_slowest))
		buf__fail(printer->out, -ENOMEM);
}

/* One row for each doubling, and a bar for any that has a run, however rare. */
static void print_histogram(const struct run_times *times, struct buf *out)
{
	u64 counts[NR_TIME_BUCKETS / BUCKETS_PER_DOUBLING] = {}, most = 0;
	u32 first = U32_MAX, last = 0;

	for (u32 i = 0; i < NR_TIME_BUCKETS; i++) {
		u32 row = i / BUCKETS_PER_DOUBLING;

		if (!times->buckets[i])
			continue;
		counts[row] += times->buckets[i];
		most = max(most, counts[row]);
		first = min(first, row);
		last = row;
	}

	buf__printf(out, "%9s %9s %12s\n", "FROM", "BELOW", "RUNS");
	for (u32 row = first; row <= last; row++) {
		u32 bucket = row * BUCKETS_PER_DOUBLING;

		buf__printf(out, "%9s %9s %12llu%s",
			    duration((double)time_bucket__start(bucket)).text,
			    duration((double)time_bucket__start(bucket + BUCKETS_PER_DOUBLING))
				    .text,
			    counts[row], counts[row] ? "  " : "");
		buf__fill(out, '#', (s64)ceil(BAR_WIDTH * (double)counts[row] / (double)most));
		buf__putc(out, '\n');
	}
}

static bool have_same_stack(const struct sampled_run *a, const struct sampled_run *b)
{
	return a->callers.nr == b->callers.nr && a->callers.nr &&
	       !memcmp(a->callers.items, b->callers.items,
		       a->callers.nr * sizeof(*a->callers.items));
}

static void print_run(const struct printer *printer, const struct sampled_run *run, bool with_stack)
{
	time_t seconds = (time_t)(unix_nsec(printer, run) / NSEC_PER_SEC);
	struct buf *out = printer->out;
	char clock[16] = "";
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(clock, sizeof(clock), "%T", &local);
	buf__textf(out, "%9s  at %s.%06llu on CPU %u, in %s (%u/%u), cgroup %s",
		   duration((double)run->run.nsec).text, clock,
		   unix_nsec(printer, run) % NSEC_PER_SEC / NSEC_PER_USEC, run->stack->key.cpu,
		   run->stack->key.comm ?: "-", run->stack->key.pid, run->stack->key.tid,
		   run->cgroup ?: "-");
	if (run->run.nr_switches)
		buf__printf(out, ", with %u context switch%s", run->run.nr_switches,
			    run->run.nr_switches == 1 ? "" : "es");
	buf__puts(out, with_stack ? "\n" : "; the same stack\n");

	for (size_t i = 0; with_stack && i < run->callers.nr; i++) {
		buf__textf(out, "%13s%s", "", run->callers.items[i]);
		buf__putc(out, '\n');
	}
}

static void print_prog(const struct printer *printer, const struct timed_prog *prog)
{
	sampled_runs runs __cleanup(sampled_runs__deinit) = {};
	struct buf *out = printer->out;

	buf__putc(out, '\n');
	buf__textf(out, "%s (id %u)", prog->name, prog->id);
	buf__putc(out, '\n');
	print_histogram(&prog->times, out);

	find_runs(printer, prog, &runs);
	if (runs.nr)
		buf__printf(out, "\nIts slowest run%s:\n", runs.nr == 1 ? "" : "s");
	array__for_each(run, &runs)
		print_run(printer, run, run == runs.items || !have_same_stack(run, run - 1));
}

static void print_text(const struct printer *printer)
{
	const struct latencies *latencies = printer->latencies;
	struct column shown[NR_SUMMARY_COLUMNS];
	struct table table __autotable = TABLE(shown);
	struct buf *out = printer->out;

	memcpy(shown, columns + FIRST_SUMMARY_COLUMN, sizeof(shown));
	if (!latencies->above_nsec)
		shown[ABOVE_COLUMN - FIRST_SUMMARY_COLUMN].title = NULL;
	array__for_each(prog, &latencies->progs)
		add_summary(&table, latencies, prog);
	table__print(&table, FORMAT_TEXT, NULL, out);

	array__for_each(prog, &latencies->progs) {
		if (prog->times.runs)
			print_prog(printer, prog);
	}
	buf__printf(out,
		    "\nTimed for %.1f s. Our own %s has been taken off each time. In all, timing added about %s to a run.\n",
		    (double)latencies->nsec / NSEC_PER_SEC,
		    duration((double)latencies->overhead_nsec).text,
		    duration((double)latencies->added_nsec).text);
}

static void json_histogram(struct json *json, const struct run_times *times)
{
	struct table table __autotable = { columns + FIRST_BUCKET_COLUMN, NR_BUCKET_COLUMNS };

	for (u32 i = 0; i < NR_TIME_BUCKETS; i++) {
		if (times->buckets[i])
			add_bucket(&table, i, times->buckets[i]);
	}
	table__json(&table, json, "histogram");
}

static void json_run(struct json *json, const struct printer *printer,
		     const struct sampled_run *run)
{
	struct table table __autotable = { columns + FIRST_RUN_COLUMN, NR_RUN_COLUMNS - 1 };

	add_run(&table, printer, run);
	json__begin_object(json, NULL);
	table__json_members(&table, 0, json);
	json__begin_array(json, "stack");
	array__for_each(name, &run->callers)
		json__string(json, NULL, *name);
	json__end_array(json);
	json__end_object(json);
}

static void json_prog(struct json *json, const struct printer *printer,
		      const struct timed_prog *prog)
{
	struct table summary __autotable = { columns + FIRST_SUMMARY_COLUMN, NR_SUMMARY_COLUMNS };
	sampled_runs runs __cleanup(sampled_runs__deinit) = {};

	add_summary(&summary, printer->latencies, prog);
	find_runs(printer, prog, &runs);

	json__begin_object(json, NULL);
	table__json_members(&summary, 0, json);
	json_histogram(json, &prog->times);
	json__begin_array(json, "slowest");
	array__for_each(run, &runs)
		json_run(json, printer, run);
	json__end_array(json);
	json__end_object(json);
}

static void print_json(const struct printer *printer)
{
	const struct latencies *latencies = printer->latencies;
	struct json json = json__for(printer->out);

	json__begin_object(&json, NULL);
	json__begin_array(&json, "programs");
	array__for_each(prog, &latencies->progs)
		json_prog(&json, printer, prog);
	json__end_array(&json);

	json__double(&json, "seconds", (double)latencies->nsec / NSEC_PER_SEC, 6);
	json__double(&json, "above_ns", latencies->above_nsec ? (double)latencies->above_nsec : NAN,
		     0);
	json__u64(&json, "overhead_ns", latencies->overhead_nsec);
	json__u64(&json, "added_ns", latencies->added_nsec);
	json__end_object(&json);
}

/* Fills the row with unknown cells up to @column. */
static void skip_to(struct table *table, size_t column)
{
	while (!table->err && table->cells.nr % table->nr_columns != column % table->nr_columns)
		table__unknown(table);
}

static void begin_csv_row(struct table *table, const char *kind, const struct timed_prog *prog,
			  size_t column)
{
	table__string(table, kind);
	table__u64(table, prog->id);
	table__string(table, prog->name);
	skip_to(table, column);
}

static void add_csv_rows(struct table *table, const struct printer *printer,
			 const struct timed_prog *prog)
{
	sampled_runs runs __cleanup(sampled_runs__deinit) = {};

	table__string(table, "summary");
	add_summary(table, printer->latencies, prog);
	skip_to(table, ARRAY_SIZE(columns));

	for (u32 i = 0; i < NR_TIME_BUCKETS; i++) {
		if (!prog->times.buckets[i])
			continue;
		begin_csv_row(table, "bucket", prog, FIRST_BUCKET_COLUMN);
		add_bucket(table, i, prog->times.buckets[i]);
		skip_to(table, ARRAY_SIZE(columns));
	}

	find_runs(printer, prog, &runs);
	array__for_each(run, &runs) {
		struct buf stack __autobuf = {};

		begin_csv_row(table, "run", prog, FIRST_RUN_COLUMN);
		add_run(table, printer, run);
		array__for_each(name, &run->callers)
			buf__printf(&stack, "%s%s", stack.len ? ";" : "", *name);
		table__string(table, buf__string(&stack));
		table->err = table->err ?: stack.err;
	}
}

static void print_csv(const struct printer *printer)
{
	struct table table __autotable = TABLE(columns);

	array__for_each(prog, &printer->latencies->progs)
		add_csv_rows(&table, printer, prog);
	table__print(&table, FORMAT_CSV, NULL, printer->out);
}

void latencies__print(const struct latencies *latencies, const struct profile *profile,
		      enum output_format format, struct buf *out)
{
	struct printer printer = { latencies, profile, out };

	if (format == FORMAT_JSON)
		print_json(&printer);
	else if (format == FORMAT_CSV)
		print_csv(&printer);
	else
		print_text(&printer);
}
