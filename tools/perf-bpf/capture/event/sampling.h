/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns events into ones that take samples. */
#ifndef PERF_BPF_CAPTURE_EVENT_SAMPLING_H
#define PERF_BPF_CAPTURE_EVENT_SAMPLING_H

#include "capture/event/sample-fields.h"
#include "capture/event/spec.h"
#include "capture/system/target.h"

#define FREQUENCY_MAX U32_MAX

/* When zeroed, it is the default. An event's own terms win over these. */
struct sampling_opts {
	u32 frequency;
	u64 period;
	struct call_graph call_graph;
	u64 sample_type; /* more to put in each sample, such as PERF_SAMPLE_ADDR */
	u64 branch_type, intr_regs, user_regs; /* masks, as in an attr */
	struct event_levels levels;
	struct sample_clock clock;
	bool only_kernel_chains, only_user_chains;
	bool is_strict; /* about the frequency */
	bool no_samples, no_period;
	bool counts_threads; /* a READ record for each thread that ends */
	bool reads_times; /* counts come with the times enabled and running */
	bool records_switches, records_namespaces;
	bool no_buffering; /* each sample wakes the reader */
	bool overwrites; /* the rings keep the latest samples, and are read only for a snapshot */
	bool no_inherit;
	bool per_thread; /* a ring for each thread, not for each CPU */
	bool is_delayed; /* the events stay off until the caller enables them */
	bool for_billing; /* add what it takes to tell whose time a sample is, and on which uprobe */
};

int sampling__add_default_event(struct event_specs *specs); /* to none */

/* Fills in the attrs of @specs, after adding the default event if there is none. */
int sampling__configure(struct event_specs *specs, const struct sampling_opts *opts,
			const struct target *target);

/*
 * Adds to @tracker a dummy event that reports tasks and mappings under the identity of the first of
 * @specs. As a separate event, it can start earlier and cover more of the machine than they do.
 */
int sampling__add_tracker(struct event_specs *tracker, const struct event_specs *specs,
			  const struct sampling_opts *opts, const struct target *target,
			  bool with_mappings);

/* Events whose records share a ring, or a file, must have one clock. */
static inline void attr__copy_clock(struct perf_event_attr *attr,
				    const struct perf_event_attr *from)
{
	attr->use_clockid = from->use_clockid;
	attr->clockid = from->clockid;
}

/*
 * Copies the tracker's flags into @attr, so that the file's first event claims the tracker's
 * records.
 */
void attr__add_tracking(struct perf_event_attr *attr, const struct perf_event_attr *tracker);

#endif
