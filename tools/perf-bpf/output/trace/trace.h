/* SPDX-License-Identifier: GPL-2.0-only */
/* System calls, tracepoints and scriptlets' lines in the order of their times, as they come. */
#ifndef PERF_BPF_OUTPUT_TRACE_TRACE_H
#define PERF_BPF_OUTPUT_TRACE_TRACE_H

#include "analysis/count/syscall-stats.h"
#include "analysis/profile/recording.h"
#include "output/common/table.h"
#include "output/trace/syscall-text.h"

/* The bpf-output event whose samples are struct syscall_record. */
#define SYSCALLS_EVENT "__syscalls__"

struct trace_opts {
	const struct syscalls *calls;
	double least_msec; /* show only the calls that take longer */
	bool only_failures;
	bool only_summary, with_summary;
	bool sums_errnos;
	bool in_full_time;
	bool hides_comm;
	u32 min_stack, max_stack; /* 0 for no limit */
	const char *switch_on, *switch_off; /* the events between which to trace, or NULL */
	bool shows_switches;
	enum output_format format; /* of the summary */
	u64 max_events; /* 0 for no limit */
	const struct id_list *ignored_pids; /* whose tracepoints are left out */

	/* Called once if there is no use in more: the limit is reached, or the output has failed. */
	void (*enough)(void *ctx);
	void *ctx;
};

/* Until @recording ends. It flushes @out whenever it has caught up, and leaves errors in there. */
int trace__print(struct recording *recording, const struct trace_opts *opts, struct buf *out);

/* summary.c: it reorders @threads. */
void trace__print_summary(const struct syscall_printer *printer, struct thread_stats *threads,
			  size_t nr, const struct trace_opts *opts, struct buf *out);

#endif
