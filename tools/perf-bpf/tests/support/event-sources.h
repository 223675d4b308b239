/* SPDX-License-Identifier: GPL-2.0-only */
/* Made-up copies of what sysfs and tracefs say about events. */
#ifndef PERF_BPF_TESTS_SUPPORT_EVENT_SOURCES_H
#define PERF_BPF_TESTS_SUPPORT_EVENT_SOURCES_H

#include "capture/event/spec.h"

/*
 * Makes, in the current folder, "plain" with the PMUs cpu and uncore_imc_0 and _1, "hybrid" with
 * cpu_atom and cpu_core, "amd" with cpu and ibs_op, "big-little" with two kinds of Arm core, and
 * "tracefs".
 */
void event_sources__make(void);

static inline struct event_specs event_specs__on(const char *machine)
{
	return (struct event_specs){ .pmu_root = machine, .tracefs_root = "tracefs" };
}

#endif
