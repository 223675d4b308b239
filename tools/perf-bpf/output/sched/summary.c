// SPDX-License-Identifier: GPL-2.0-only
/* timehist's sums for each task and each CPU. */
#include "output/sched/text.h"
#include "output/sched/timehist.h"

static const struct column task_columns[] = {
	{ .key = "comm" },	 { .key = "tid" },	  { .key = "pid" },
	{ .key = "parent" },	 { .key = "switches" },	  { .key = "run_ns" },
	{ .key = "min_run_ns" }, { .key = "avg_run_ns" }, { .key = "max_run_ns" },
	{ .key = "sleep_ns" },	 { .key = "iowait_ns" },  { .key = "preempt_ns" },
	{ .key = "delay_ns" },	 { .key = "migrations" }, { .key = "stddev_percent" },
};

static const struct column idle_columns[] = { { .key = "cpu" }, { .key = "idle_ns" } };

static u64 elapsed(const struct timehist *timehist)
{
	return timehist->last_switch - timehist->first_switch;
}

static void fill_task(struct table *table, const struct timehist_task *task)
{
	const u64 numbers[] = { task->turns,   task->run,
				task->min_run, task->run / task->turns,
				task->max_run, task->sleep,
				task->iowait,  task->preempt,
				task->delay,   task->migrations };

	table__string(table, task->task.comm);
	table__id(table, task->task.tid);
	table__id(table, task->task.pid);
	table__id(table, task->task.parent);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		table__u64(table, numbers[i]);
	table__double(table, timehist_task__spread(task), 2);
}

static void print_tables(struct timehist_printer *printer)
{
	const struct timehist *timehist = printer->timehist;
	struct table tasks __autotable = TABLE(task_columns);
	struct table idle __autotable = TABLE(idle_columns);
	struct json *json = &printer->json;

	array__for_each(task, &timehist->tasks)
		fill_task(&tasks, *task);
	if (printer->style->format == FORMAT_CSV) {
		table__print(&tasks, FORMAT_CSV, NULL, printer->out);
		return;
	}

	array__for_each(task, &timehist->idle) {
		table__u64(&idle, (*task)->task.cpu);
		table__u64(&idle, (*task)->run);
	}
	table__json(&tasks, json, "tasks");
	table__json(&idle, json, "idle");
	json__u64(json, "switches", timehist->switches);
	json__u64(json, "run_ns", timehist->run);
	json__u64(json, "elapsed_ns", elapsed(timehist));
	json__u64(json, "lost_events", timehist->trace.nr_lost);
}

static void print_times(struct buf *out, const u64 *times, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		print_msec(out, times[i], i ? 11 : 10);
		buf__putc(out, ' ');
	}
}

static void print_task_line(struct timehist_printer *printer, const struct timehist_task *task)
{
	const u64 waits[] = { task->sleep, task->iowait, task->preempt, task->delay };
	const u64 runs[] = { task->min_run, task->run / task->turns, task->max_run };
	struct buf *out = printer->out;

	printer->line.len = 0;
	print_task(&printer->line, &task->task);
	buf__printf(out, "%*s   %5d  %9llu ", TIMEHIST_NAME_WIDTH, buf__string(&printer->line),
		    (int)task->task.parent, task->turns);
	print_msec(out, task->run, 12);
	buf__putc(out, ' ');

	if (printer->style->state) {
		print_times(out, waits, ARRAY_SIZE(waits));
	} else {
		print_times(out, runs, ARRAY_SIZE(runs));
		buf__printf(out, "  %5.2f   %5llu", timehist_task__spread(task), task->migrations);
	}
	buf__putc(out, '\n');
}

static void print_tasks(struct timehist_printer *printer)
{
	bool waits = printer->style->state;
	struct buf *out = printer->out;

	buf__printf(out, "\n%s summary\n", waits ? "Wait-time" : "Runtime");
	buf__printf(out, "%*s  parent   sched-in     run-time    %s\n", TIMEHIST_NAME_WIDTH, "comm",
		    waits ? "  sleep      iowait     preempt       delay" :
			    "min-run     avg-run     max-run  stddev  migrations");
	buf__printf(out, "%*s%13s%11s%12s%12s       %s\n", TIMEHIST_NAME_WIDTH + 19, "(count)",
		    "(msec)", "(msec)", "(msec)", "(msec)", waits ? "(msec)" : "%");
	buf__fill(out, '-', 117);
	buf__putc(out, '\n');

	array__for_each(task, &printer->timehist->tasks)
		print_task_line(printer, *task);
}

static void print_totals(const struct timehist *timehist, struct buf *out)
{
	if (timehist->idle.nr)
		buf__puts(out, "\nIdle stats:\n");
	array__for_each(idle, &timehist->idle) {
		buf__printf(out, "    CPU %2u idle for ", (*idle)->task.cpu);
		print_msec(out, (*idle)->run, 10);
		buf__printf(out, "  msec  (%6.2f%%)\n",
			    100 * (double)(*idle)->run / (double)(elapsed(timehist) ?: 1));
	}

	buf__printf(out, "\n%32s: %zu\n", "Total number of unique tasks", timehist->tasks.nr);
	buf__printf(out, "%32s: %llu\n", "Total number of context switches", timehist->switches);
	buf__printf(out, "%32s: ", "Total run time (msec)");
	print_msec(out, timehist->run, 6);
	buf__printf(out, " \n%32s: ", "Total scheduling time (msec)");
	print_msec(out, elapsed(timehist), 6);
	buf__printf(out, "  (x %zu)\n",
		    max(timehist->trace.recording->session.env.nr_cpus_online,
			timehist->trace.cpus.nr));
}

void timehist_printer__summary(struct timehist_printer *printer)
{
	if (printer->style->format != FORMAT_TEXT) {
		print_tables(printer);
		return;
	}
	print_tasks(printer);
	print_totals(printer->timehist, printer->out);
}
