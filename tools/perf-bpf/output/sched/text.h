/* SPDX-License-Identifier: GPL-2.0-only */
/* The pieces that the scheduler's tables are made of, spelt as perf spells them. */
#ifndef PERF_BPF_OUTPUT_SCHED_TEXT_H
#define PERF_BPF_OUTPUT_SCHED_TEXT_H

#include "analysis/sched/event.h"
#include "output/common/table.h"

/* Microseconds, with the point @decimals from the end. A million rows have four of these each. */
static inline void print_usec(struct buf *out, u64 usec, int decimals, int width)
{
	int len = width;
	u64 limit = 1;
	char *at;

	for (int i = 1; i < width; i++)
		limit *= 10;
	for (u64 rest = usec; unlikely(rest >= limit); rest /= 10)
		len++;

	at = buf__extend(out, len);
	if (!at)
		return;
	memset(at, ' ', width);
	at += len;

	for (int i = 0; i < decimals; i++, usec /= 10)
		*--at = '0' + usec % 10;
	*--at = '.';
	do {
		*--at = '0' + usec % 10;
		usec /= 10;
	} while (usec);
}

/* Both are cut, not rounded, and fill at least @width columns. An unknown time is 0.000. */
static inline void print_seconds(struct buf *out, u64 nsec, int width)
{
	print_usec(out, nsec / NSEC_PER_USEC, 6, width);
}

static inline void print_msec(struct buf *out, u64 nsec, int width)
{
	print_usec(out, nsec == UNKNOWN_TIME ? 0 : nsec / NSEC_PER_USEC, 3, width);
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
