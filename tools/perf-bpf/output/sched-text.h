/* SPDX-License-Identifier: GPL-2.0-only */
/* The pieces that the scheduler's tables are made of, spelt as perf spells them. */
#ifndef PERF_BPF_OUTPUT_SCHED_TEXT_H
#define PERF_BPF_OUTPUT_SCHED_TEXT_H

#include "analysis/sched-event.h"
#include "output/table.h"

/* Both are cut, not rounded, and fill at least @width columns. An unknown time is 0.000. */
static inline void print_seconds(struct buf *out, u64 nsec, int width)
{
	buf__decimal(out, nsec / NSEC_PER_SEC, width - 7, ' ');
	buf__putc(out, '.');
	buf__decimal(out, nsec % NSEC_PER_SEC / NSEC_PER_USEC, 6, '0');
}

static inline void print_msec(struct buf *out, u64 nsec, int width)
{
	u64 usec = nsec == UNKNOWN_TIME ? 0 : nsec / NSEC_PER_USEC;

	buf__decimal(out, usec / 1000, width - 4, ' ');
	buf__putc(out, '.');
	buf__decimal(out, usec % 1000, 3, '0');
}

/* "sshd[812]", or "worker[815/812]" for a thread. @out must not drain if its length matters. */
static inline void print_task(struct buf *out, const struct sched_task *task)
{
	buf__text(out, task->comm ?: "");
	if (!task->tid)
		return;

	buf__putc(out, '[');
	buf__decimal(out, task->tid, 0, ' ');
	if (task->pid != task->tid && task->pid != NO_PID) {
		buf__putc(out, '/');
		buf__decimal(out, task->pid, 0, ' ');
	}
	buf__putc(out, ']');
}

static inline void table__id(struct table *table, u32 id)
{
	if (id == NO_PID)
		table__unknown(table);
	else
		table__u64(table, id);
}

#endif
