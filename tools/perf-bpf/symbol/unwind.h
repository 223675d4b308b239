/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks the copy of a user stack in a sample, with the call frame information of its objects. */
#ifndef PERF_BPF_SYMBOL_UNWIND_H
#define PERF_BPF_SYMBOL_UNWIND_H

#include "format/sample.h"
#include "machine/space.h"
#include "symbol/symbolizer.h"

/* One for each thread: it caches rules without a lock. */
struct unwinder;

struct unwinder *unwinder__new(struct symbolizer *symbolizer);
void unwinder__delete(struct unwinder *unwinder);

static inline bool sample__can_unwind(const struct sample *sample)
{
	return event__has(sample->event, PERF_SAMPLE_STACK_USER) && sample->extras.regs.nr &&
	       sample->extras.stack_size;
}

/*
 * Fills @ips, innermost first, as perf shows them: each but the first is its return address less
 * one. @space is looked at as of @time. Returns how many there are, or -ENOMEM.
 */
int unwinder__walk(struct unwinder *unwinder, const struct sample *sample,
		   const struct address_space *space, u64 time, u64 *ips, int room);

#endif
