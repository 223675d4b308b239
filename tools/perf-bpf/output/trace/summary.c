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

static int compare_errnos(const void *a, const void *b)
{
	return compare(((const struct errno_stats *)a)->number,
		       ((const struct errno_stats *)b)->number);
}

static void print_errnos(const struct thread_stats *thread, const struct call_stats *call,
			 struct buf *out)
{
	array__for_each(each, &thread->errnos) {
		if (each->nr != call->nr || each->flags != call->flags)
			continue;
		if (errno_name(each->number))
			buf__printf(out, "\t\t\t\t%s: %llu\n", errno_name(each->number),
				    each->count);
		else
			buf__printf(out, "\t\t\t\terrno %u: %llu\n", each->number, each->count);
	}
}

static void print_thread(const struct syscall_printer *printer, const struct thread_stats *thread,
			 u64 nr_events, bool with_errnos, struct buf *out)
{
	struct buf name __autobuf = {};

	buf__textf(out, " %s (%u), %llu events, %.1f%%", thread->comm, thread->tid,
		   thread->nr_events, 100.0 * thread->nr_events / max(nr_events, 1ULL));
	if (thread->nr_major_faults)
		buf__printf(out, ", %llu majfaults", thread->nr_major_faults);
	if (thread->nr_minor_faults)
		buf__printf(out, ", %llu minfaults", thread->nr_minor_faults);
	buf__puts(out,
		  "\n\n"
		  "   syscall            calls  errors  total       min       avg       max       stddev\n"
		  "                                     (msec)    (msec)    (msec)    (msec)        (%)\n"
		  "   --------------- --------  ------ -------- --------- --------- ---------     ------\n");
	array__for_each(call, &thread->calls) {
		buf__printf(out, "   %-15s %8llu %6llu %9.3f %9.3f %9.3f %9.3f %9.2f%%\n",
			    name_of(printer, call, &name), call->durations.nr, call->errors,
			    msec(call->total), msec(call->least),
			    msec(call->total) / call->durations.nr, msec(call->most),
			    spread__percent(&call->durations));
		if (with_errnos)
			print_errnos(thread, call, out);
	}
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
			  size_t nr, const struct trace_opts *opts, struct buf *out)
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
	enum output_format format = opts->format;
	u64 nr_events = 0;

	if (nr)
		qsort(threads, nr, sizeof(*threads), compare_threads);
	for (size_t i = 0; i < nr; i++) {
		array__sort(&threads[i].calls, compare_calls);
		array__sort(&threads[i].errnos, compare_errnos);
		nr_events += threads[i].nr_events;
	}

	if (format == FORMAT_TEXT)
		buf__puts(out, "\n Summary of events:\n\n");
	for (size_t i = 0; i < nr; i++) {
		if (format == FORMAT_TEXT)
			print_thread(printer, &threads[i], nr_events, opts->sums_errnos, out);
		else
			add_rows(printer, &threads[i], &table);
	}
	if (format != FORMAT_TEXT)
		table__print(&table, format, "syscalls", out);
}
