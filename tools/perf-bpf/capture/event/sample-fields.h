/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's words for branch filters, registers and clocks. The parsers return 0 or a negative errno. */
#ifndef PERF_BPF_CAPTURE_EVENT_SAMPLE_FIELDS_H
#define PERF_BPF_CAPTURE_EVENT_SAMPLE_FIELDS_H

#include "base/buf.h"

/* "any_call,u", as a branch_sample_type. It prints nothing. */
int branch_filter__parse(u64 *type, const char *list);

/* All that every kernel of this architecture can sample, which is what unwinding asks for too. */
u64 registers__all(void);

/* "ax,di", as a mask for sample_regs_user or sample_regs_intr. */
int registers__parse(u64 *mask, const char *list);

/* Their names, with a space after each. */
void registers__list(struct buf *out);

/* When zeroed, it is the kernel's own clock for samples, which no system call reads. */
struct sample_clock {
	bool is_set;
	s32 id;
};

/* "mono", "CLOCK_BOOTTIME" or a number. It prints nothing. */
int sample_clock__parse(struct sample_clock *clock, const char *text);

#endif
