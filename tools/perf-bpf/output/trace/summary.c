// SPDX-License-Identifier: GPL-2.0-only
/* A table of system calls for each thread: as perf's text, or as one table of data. */
#include "output/trace/trace.h"

static int compare_threads(const void *a, const void *b)
{
	const struct thread_stats *left = a, *right = b;

	return compare(left->nr_events, right->nr_events) ?: compare(left->tid, right->tid);
}

static int compare_calls(const void *a, const void *b)
{
	const struct call_stats *left = a, *right = b;

	return compare(right->total, left->total) ?: compare(left->nr, right->nr);
}

static const char *name_of(const struct syscall_printer *printer, const struct call_stats *call,
			   struct buf *name)
{
	name->len = 0;
	syscall_printer__name(printer, &(struct syscall_record){ 0, call->nr, call->flags }, name);
	return buf__string(name);
}

static double msec(double nsec)
{
	return nsec / NSEC_PER_MSEC;
}

static void print_thread(const struct syscall_printer *printer, const struct thread_stats *thread,
			 u64 nr_events, struct buf *out)
{
	struct buf name __autobuf = {};

	buf__textf(out, " %s (%u), %llu events, %.1f%%", thread->comm, thread->tid,
		   thread->nr_events, 100.0 * thread->nr_events / nr_events);
	buf__puts(out,
		  "\n\n"
		  "   syscall            calls  errors  total       min       avg       max       stddev\n"
		  "                                     (msec)    (msec)    (msec)    (msec)        (%)\n"
		  "   --------------- --------  ------ -------- --------- --------- ---------     ------\n");
	array__for_each(call, &thread->calls)
		buf__printf(out, "   %-15s %8llu %6llu %9.3f %9.3f %9.3f %9.3f %9.2f%%\n",
			    name_of(printer, call, &name), call->durations.nr, call->errors,
			    msec(call->total), msec(call->least),
			    msec(call->total) / call->durations.nr, msec(call->most),
			    spread__percent(&call->durations));
	buf__puts(out, "\n\n");
}

static void add_rows(const struct syscall_printer *printer, const struct thread_stats *thread,
		     struct table *table)
{
	struct buf name __autobuf = {};

	array__for_each(call, &thread->calls) {
		table__string(table, thread->comm);
		table__u64(table, thread->pid);
		table__u64(table, thread->tid);
		table__string(table, name_of(printer, call, &name));
		table__u64(table, call->durations.nr);
		table__u64(table, call->errors);
		table__u64(table, call->total);
		table__u64(table, call->least);
		table__u64(table, call->total / call->durations.nr);
		table__u64(table, call->most);
		table__double(table, spread__percent(&call->durations), 2);
	}
}

void trace__print_summary(const struct syscall_printer *printer, struct thread_stats *threads,
			  size_t nr, enum output_format format, struct buf *out)
{
	static const struct column columns[] = {
		{ .key = "comm" },
		{ .key = "pid" },
		{ .key = "tid" },
		{ .key = "syscall" },
		{ .key = "calls" },
		{ .key = "errors" },
		{ .key = "total_ns" },
		{ .key = "min_ns" },
		{ .key = "avg_ns" },
		{ .key = "max_ns" },
		{ .key = "stddev_percent" },
	};
	struct table table __autotable = TABLE(columns);
	u64 nr_events = 0;

	if (nr)
		qsort(threads, nr, sizeof(*threads), compare_threads);
	for (size_t i = 0; i < nr; i++) {
		array__sort(&threads[i].calls, compare_calls);
		nr_events += threads[i].nr_events;
	}

	if (format == FORMAT_TEXT)
		buf__puts(out, "\n Summary of events:\n\n");
	for (size_t i = 0; i < nr; i++) {
		if (format == FORMAT_TEXT)
			print_thread(printer, &threads[i], nr_events, out);
		else
			add_rows(printer, &threads[i], &table);
	}
	if (format != FORMAT_TEXT)
		table__print(&table, format, "syscalls", out);
}
