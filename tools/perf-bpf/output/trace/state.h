/* SPDX-License-Identifier: GPL-2.0-only */
/* What trace.c and trace-calls.c share. */
#ifndef PERF_BPF_OUTPUT_TRACE_STATE_H
#define PERF_BPF_OUTPUT_TRACE_STATE_H

#include "output/trace/trace.h"

#define UNKNOWN_TIME U64_MAX

/* Where the thread's name starts. */
#define TRACE_INDENT 24

struct tracer {
	struct recording *recording;
	const struct trace_opts *opts;
	struct buf *out;
	struct buf line;
	struct syscall_printer printer;

	struct hash_index threads;
	struct thread *unprinted; /* the one whose entry is the last thing that happened */
	ARRAY(struct thread_stats) ended; /* for the summary */
	const struct event *syscalls;
	u64 start_time, nr_events;
	bool has_enough;
};

/* Prints the call that has just been entered, if there is one, since another line is to follow. */
void tracer__interrupt(struct tracer *tracer);
int tracer__add_syscall(struct tracer *tracer, const struct sample *sample);
int tracer__end_thread(struct tracer *tracer, u32 tid, u64 time);
int tracer__end_threads(struct tracer *tracer);

static inline const char *tracer__comm(const struct tracer *tracer, u32 pid, u32 tid, u64 time)
{
	return timeline__task(&tracer->recording->session.timeline, pid, tid, time).comm;
}

static inline u64 tracer__shown_time(const struct tracer *tracer, u64 time)
{
	return tracer->opts->in_full_time ? time : time - min(time, tracer->start_time);
}

static inline void print_msec(u64 nsec, int width, struct buf *out)
{
	u64 usec = (nsec + NSEC_PER_USEC / 2) / NSEC_PER_USEC;

	buf__decimal(out, usec / 1000, width - strlen(".000"), ' ');
	buf__putc(out, '.');
	buf__decimal(out, usec % 1000, 3, '0');
}

/* "     0.179 ( 0.027 ms): cat/12821 " */
static inline void print_line_start(u64 time, u64 duration, const char *comm, u32 tid,
				    struct buf *out)
{
	if (time == UNKNOWN_TIME)
		buf__puts(out, "         ?");
	else
		print_msec(time, 10, out);

	if (duration == UNKNOWN_TIME) {
		buf__puts(out, " (         ): ");
	} else {
		buf__puts(out, " (");
		print_msec(duration, 6, out);
		buf__puts(out, " ms): ");
	}

	if (comm)
		buf__text(out, comm);
	else
		buf__printf(out, ":%d", (int)tid);
	buf__putc(out, '/');
	if ((s32)tid < 0)
		buf__puts(out, "-1");
	else
		buf__decimal(out, tid, 0, ' ');
	buf__putc(out, ' ');
}

#endif
