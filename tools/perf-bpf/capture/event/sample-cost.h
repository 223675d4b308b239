/* SPDX-License-Identifier: GPL-2.0-only */
/* Measures what one sample takes from the task that it interrupts. No sample can show that. */
#ifndef PERF_BPF_CAPTURE_EVENT_SAMPLE_COST_H
#define PERF_BPF_CAPTURE_EVENT_SAMPLE_COST_H

#include "capture/event/spec.h"

/* In nanoseconds, for an event that is open. 0 if it cannot be told. It spins for 2 ms. */
u64 event_spec__sample_cost(const struct event_spec *spec);

#endif
