/* SPDX-License-Identifier: GPL-2.0-only */
/* What trace.c, calls.c and stacks.c share. */
#ifndef PERF_BPF_OUTPUT_TRACE_STATE_H
#define PERF_BPF_OUTPUT_TRACE_STATE_H

#include "analysis/profile/resolver.h"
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
	bool is_switched_off;

	struct resolver *resolver; /* NULL until a sample needs it */
	address_list chain; /* of the sample at hand */
};

/* Prints the call that has just been entered, if there is one, since another line is to follow. */
void tracer__interrupt(struct tracer *tracer);
int tracer__add_syscall(struct tracer *tracer, const struct sample *sample);
int tracer__count_fault(struct tracer *tracer, const struct sample *sample, bool is_major);
int tracer__end_thread(struct tracer *tracer, u32 tid, u64 time);
int tracer__end_threads(struct tracer *tracer);

/* stacks.c: the other two are about the sample that was last given to the first. */
int tracer__take_chain(struct tracer *tracer, const struct sample *sample, u64 when);
void tracer__print_chain(struct tracer *tracer);
void tracer__print_fault(struct tracer *tracer, const struct sample *sample, bool is_major);

static inline bool tracer__is_deep_enough(const struct tracer *tracer)
{
	return tracer->chain.nr >= tracer->opts->min_stack;
}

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
static inline void print_line_start(const struct tracer *tracer, u64 time, u64 duration,
				    const char *comm, u32 tid)
{
	struct buf *out = tracer->out;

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

	if (!tracer->opts->hides_comm) {
		if (comm)
			buf__text(out, comm);
		else
			buf__printf(out, ":%d", (int)tid);
		buf__putc(out, '/');
	}
	if ((s32)tid < 0)
		buf__puts(out, "-1");
	else
		buf__decimal(out, tid, 0, ' ');
	buf__putc(out, ' ');
}

#endif
