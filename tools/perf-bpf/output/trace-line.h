/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns that all of trace's lines start with. */
#ifndef PERF_BPF_OUTPUT_TRACE_LINE_H
#define PERF_BPF_OUTPUT_TRACE_LINE_H

#include "base/buf.h"

#define UNKNOWN_TIME U64_MAX

/* Where the thread's name starts. */
#define TRACE_INDENT 24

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
