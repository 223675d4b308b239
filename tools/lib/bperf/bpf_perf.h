/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Sharing performance counters through BPF ("bperf"): the protocol, and libbperf, which speaks it.
 * See libbperf(3).
 */
#ifndef LIBBPERF_BPF_PERF_H
#define LIBBPERF_BPF_PERF_H

#include <linux/perf_event.h>
#include <linux/types.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The protocol
 *
 * An event has one leader: a raw tracepoint program on sched_switch, whose function BTF names
 * BPF_PERF_LEADER_NAME. Each time it runs, it reads this CPU's counter from its one perf event
 * array, and stores the change since its last run, as a struct bperf_reading, in the only entry of
 * a per-CPU array: the diff map.
 *
 * Each user of the event attaches a follower, an fexit program, to the leader, and adds up the
 * changes that concern it. Before it reads its sums, it runs the leader on each CPU with
 * BPF_PROG_TEST_RUN and BPF_F_TEST_RUN_ON_CPU.
 *
 * Users find the leader in the attr map, a hash that is pinned in bpffs. Its key is the event's
 * struct perf_event_attr, with attr.size equal to the map's key size, and its value is below.
 * The map holds no references. Every user keeps the leader's link open, so the leader ends with
 * its last user, and an entry whose link is gone may be replaced or deleted.
 *
 * The locking rule: hold flock(LOCK_EX) on a descriptor of the attr map from before you look an
 * event up until you hold the link of a leader that is attached, counting and in the map. Change
 * the map only under that lock. The kernel keeps one lock for most anonymous inodes, so an
 * unrelated program can hold it: wait with a time limit.
 */
struct perf_event_attr_map_entry {
	__u32 link_id; /* of the leader */
	__u32 diff_map_id;
};

/* Below the root of bpffs, wherever that is mounted. */
#define BPF_PERF_DEFAULT_ATTR_MAP_PATH "perf_attr_map"

#define BPF_PERF_LEADER_NAME "on_switch"

/* As from read() with PERF_FORMAT_TOTAL_TIME_ENABLED and PERF_FORMAT_TOTAL_TIME_RUNNING. */
struct bperf_reading {
	__u64 counter;
	__u64 enabled; /* nanoseconds */
	__u64 running; /* fewer, if the event had to take turns on the PMU */
};

/*
 * The library
 *
 * Functions return a negative errno on failure. They print nothing, though libbpf may.
 */
struct bperf;

/* With @sz set and the rest zeroed, it counts the whole machine. New members are only ever added at the end. */
struct bperf_opts {
	size_t sz; /* sizeof(struct bperf_opts) */

	const __u32 *cpus; /* only on these CPUs */
	size_t nr_cpus;
	const __u32 *pids; /* only these processes, with all their threads, ... */
	size_t nr_pids;
	const __u32 *tids; /* ... and these threads */
	size_t nr_tids;
	int cgroup_fd; /* or only this cgroup v2 folder and those below it */
	__u32 flags; /* BPERF_F_* */

	const char *attr_map; /* its path, if not the default */
	__u32 key_size; /* for a new attr map; 0 asks the perf on PATH */
	__u32 lock_timeout_ms; /* 0 is 10 seconds */
};

/* Leave out the threads and processes that those in @pids and @tids create. */
#define BPERF_F_NO_INHERIT (1U << 0)

/* Count each of them only from its next exec, or from when it renames itself. */
#define BPERF_F_START_ON_EXEC (1U << 1)

enum bperf_step {
	BPERF_STEP_ARGUMENTS,
	BPERF_STEP_EVENT, /* perf_event_open() refuses the event itself */
	BPERF_STEP_BPFFS,
	BPERF_STEP_ATTR_MAP,
	BPERF_STEP_LOCK,
	BPERF_STEP_ENTRY, /* the attr map has no room for this event */
	BPERF_STEP_LEADER,
	BPERF_STEP_FOLLOWER,
	BPERF_STEP_TARGET,
};

struct bperf_error {
	enum bperf_step step;
	char text[508]; /* one line, with the cause and the fix */
};

/*
 * Returns the key size of the attr map at @path, -ENOENT if there is none yet, or -EPROTO if what
 * is there is not compatible. @path and @error may be NULL.
 */
int bperf_attr_map__check(const char *path, struct bperf_error *error);

/* Starts counting, and makes the attr map and the leader if need be. @opts and @error may be NULL. */
int bperf__open(struct bperf **counter, const struct perf_event_attr *attr,
		const struct bperf_opts *opts, struct bperf_error *error);

/* What has been counted since bperf__open(). */
int bperf__read(struct bperf *counter, struct bperf_reading *sum);

/* Likewise for each CPU below @nr_cpus, by its number. Those that are not counted on read 0. */
int bperf__read_cpus(struct bperf *counter, struct bperf_reading *by_cpu, size_t nr_cpus);

/* How many new tasks went uncounted because too many were alive at once. */
long bperf__missed_tasks(const struct bperf *counter);

/* Takes NULL. */
void bperf__close(struct bperf *counter);

#ifdef __cplusplus
}
#endif

#endif
