/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * --filter for events other than tracepoints, in perf's syntax: "period > 1000, cpu == 0 || ip < 0x1000".
 * perf runs it as a BPF program. We test each sample as it leaves the ring, which takes no privilege.
 */
#ifndef PERF_BPF_CAPTURE_EVENT_SAMPLE_FILTER_H
#define PERF_BPF_CAPTURE_EVENT_SAMPLE_FILTER_H

#include "format/sample.h"

struct filter_term {
	const struct filter_field *field;
	u8 op;
	bool ends_group; /* a sample needs one true term in each group */
	u64 value;
};

/* When zeroed, it keeps all. */
struct sample_filter {
	ARRAY(struct filter_term) terms;
};

void sample_filter__deinit(struct sample_filter *filter);

/* Adds to the conditions that it has. */
int sample_filter__parse(struct sample_filter *filter, const char *text);

/* Fails if the samples of the event called @name lack a field that the filter needs. */
int sample_filter__check(const struct sample_filter *filter, const struct perf_event_attr *attr,
			 const char *name);

bool sample_filter__keeps(const struct sample_filter *filter, const struct sample *sample);

#endif
