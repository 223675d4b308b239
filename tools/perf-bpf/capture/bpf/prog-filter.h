/* SPDX-License-Identifier: GPL-2.0-only */
/* record --prog: which samples have one of the chosen programs on their stack. */
#ifndef PERF_BPF_CAPTURE_BPF_PROG_FILTER_H
#define PERF_BPF_CAPTURE_BPF_PROG_FILTER_H

#include "capture/bpf/bpf-event.h"
#include "format/sample.h"

struct prog_range {
	u64 start, end;
	u64 from, until; /* times */
	u32 prog_id;
	u32 idle_rounds; /* since its unload */
};

/* When zeroed, it keeps every sample. */
struct prog_filter {
	struct word_list selectors;
	ARRAY(struct prog_range) ranges;
	bool has_matched; /* a program */
	bool has_kept; /* a sample */
};

int prog_filter__init(struct prog_filter *filter, const struct word_list *selectors);
void prog_filter__deinit(struct prog_filter *filter);

/* @events are those of the records in @updates. */
int prog_filter__learn(struct prog_filter *filter, const struct bpf_updates *updates,
		       const struct event_list *events);

/* Forgets the programs that were unloaded so long ago that no more samples can be in them. */
void prog_filter__end_round(struct prog_filter *filter);

static inline bool prog_filter__is_on(const struct prog_filter *filter)
{
	return filter->selectors.words.nr;
}

bool prog_filter__keeps(struct prog_filter *filter, const struct sample *sample);

#endif
