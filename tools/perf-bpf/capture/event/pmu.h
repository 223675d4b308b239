/* SPDX-License-Identifier: GPL-2.0-only */
/* The sources of events that sysfs describes. */
#ifndef PERF_BPF_CAPTURE_EVENT_PMU_H
#define PERF_BPF_CAPTURE_EVENT_PMU_H

#include "base/parse.h"
#include "format/abi.h"

#define PMU_ROOT "/sys/bus/event_source/devices"

/* Borrows its strings. */
struct pmu {
	const char *root;
	const char *name;
	u32 type;
};

/* @root is NULL for this machine's. */
bool pmu__find(struct pmu *pmu, const char *root, const char *name);
int pmus__list(const char *root, struct word_list *names);

/* The one that counts events of @type. It borrows its name from @names, which this fills. */
bool pmu__of_type(struct pmu *pmu, const char *root, u32 type, struct word_list *names);

/* The PMUs of the kinds of core in a machine that has several, or else none. */
int pmus__list_hybrid(const char *root, struct word_list *names);

/* Adds the CPUs on which its events must be opened, or none if any will do. */
int pmu__cpus(const struct pmu *pmu, struct id_list *cpus);

/* The terms that an event's name stands for, such as "event=0xcd,umask=1". */
bool pmu__alias(const struct pmu *pmu, const char *name, char *terms, size_t size);

/* Puts @value where the PMU's format says. Returns 0, -ENOENT, -ERANGE or -EOPNOTSUPP. */
int pmu__set_term(const struct pmu *pmu, const char *term, u64 value, union full_attr *attr);

/*
 * Turns a generic event that has an Arm PMU's type in the upper half of config into that PMU's own
 * event of the same meaning. Returns false, and changes nothing, if sysfs lists no such event.
 */
bool attr__use_arm_event(struct perf_event_attr *attr, const char *root);

/* The field of @attr called "config" or "config1" to "config4", or NULL. */
__u64 *attr__config_field(union full_attr *attr, const char *name);

#endif
