/* SPDX-License-Identifier: GPL-2.0-only */
/* The events with which a machine samples memory accesses. */
#ifndef PERF_BPF_CAPTURE_EVENT_MEM_EVENTS_H
#define PERF_BPF_CAPTURE_EVENT_MEM_EVENTS_H

#include "capture/event/spec.h"

/* When zeroed, it is the default. */
struct mem_event_opts {
	u32 operations; /* PERF_MEM_OP_LOAD, PERF_MEM_OP_STORE, or 0 for those that there are */
	u32 min_latency; /* of a load, in cycles */
};

/*
 * Adds the events that the PMUs under specs->pmu_root have. Adds none, and says nothing, if they
 * sample no accesses at all. Fails, and says why, if they do but not as @opts asks.
 */
int mem_events__add(struct event_specs *specs, const struct mem_event_opts *opts);

#endif
