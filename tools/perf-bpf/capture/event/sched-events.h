/* SPDX-License-Identifier: GPL-2.0-only */
/* The tracepoints that sched record samples. */
#ifndef PERF_BPF_CAPTURE_EVENT_SCHED_EVENTS_H
#define PERF_BPF_CAPTURE_EVENT_SCHED_EVENTS_H

#include "capture/event/spec.h"

/* Adds those of perf's scheduler tracepoints that this kernel has and @specs lacks. */
int sched_events__add(struct event_specs *specs, bool of_single_tasks);

#endif
