/* SPDX-License-Identifier: GPL-2.0-only */
/* What to measure: CPUs, or threads on CPUs. */
#ifndef PERF_BPF_CAPTURE_SYSTEM_TARGET_H
#define PERF_BPF_CAPTURE_SYSTEM_TARGET_H

#include <sys/types.h>

#include "base/parse.h"

#define ALL_THREADS U32_MAX
#define ANY_USER "*"

/* As on the command line. When zeroed, it is the command if there is one, or else the whole machine. */
struct target_opts {
	bool all_cpus;
	struct id_list cpus, pids, tids;
	const char *cgroups; /* one for all events, or one for each with commas between */
	const char *user; /* a name or a number: the processes that this user has now */
};

static inline bool target_opts__has_tasks(const struct target_opts *opts)
{
	return opts->pids.ids.nr || opts->tids.ids.nr || opts->user;
}

void target_opts__deinit(struct target_opts *opts);

struct target_thread {
	u32 pid;
	u32 tid;
	bool may_vanish; /* nobody named it: it was among the threads of a process */
};

struct target {
	struct id_list cpus;
	ARRAY(struct target_thread) threads; /* just ALL_THREADS if it is CPU-wide */
	ARRAY(int) cgroups; /* a descriptor, or -1 for none */
	bool is_workload; /* the one thread has yet to exec */
	bool is_user; /* the threads are a user's, and some may be closed to us */
};

/* @workload is the pid of a command that waits to start, or 0. */
int target__init(struct target *target, const struct target_opts *opts, pid_t workload);
void target__deinit(struct target *target);

/*
 * The same threads, but on all CPUs and in any cgroup. Their mappings and forks must be recorded
 * wherever they happen.
 */
int target__widen(struct target *target, const struct target *from);

/* Makes ANY_CPU its one CPU, so that an event follows its thread. Such an event is not inherited. */
void target__set_per_thread(struct target *target);

static inline bool target__is_cpu_wide(const struct target *target)
{
	return target->threads.items[0].tid == ALL_THREADS;
}

/* With -G, one cgroup is for all events, and several are for one event each. -1 if it has none. */
static inline int target__cgroup_index(const struct target *target, size_t event)
{
	if (target->cgroups.nr == 1)
		return 0;
	return event < target->cgroups.nr ? (int)event : -1;
}

static inline int target__cgroup_fd(const struct target *target, size_t event)
{
	int index = target__cgroup_index(target, event);

	return index < 0 ? -1 : target->cgroups.items[index];
}

/* @name is as in /proc/PID/cgroup, or else a whole path. Returns a descriptor, or says why not. */
int cgroup__open(const char *name);

int cpus__online(struct id_list *cpus);

/* A number that changes whenever a CPU goes off or on line, even if it has come back since. */
u64 cpus__generation(void);

#endif
