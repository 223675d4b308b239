/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The recorded machine at every moment: its threads, their mappings and the kernel's code.
 * Side-band records build it, through timeline__apply(). It keeps all history, so samples can be
 * looked up in any order and from any thread.
 */
#ifndef PERF_BPF_MACHINE_TIMELINE_H
#define PERF_BPF_MACHINE_TIMELINE_H

#include "base/strpool.h"
#include "env/env.h"
#include "format/sideband.h"
#include "machine/space.h"

/* A thread, for as long as nothing about it changes. */
struct task {
	const char *comm; /* interned; NULL if the recording has not said */
	struct address_space *space; /* NULL if unknown */
	u32 pid;
	bool has_exited;
};

/* A JIT's mapping of its jitdump. */
struct jit_marker {
	const char *path; /* as the process sees it */
	u64 inode; /* 0 if unknown */
	u64 time; /* 0 if it was before the recording began */
	u32 own_pid; /* in the file's name */
	struct jit_marker *next; /* of the same process */
};

struct timeline {
	const struct perf_env *env;
	struct arena arena;
	struct strpool strings;
	u64 now;

	struct hash_index threads;
	u64 threads_version; /* look-ups that were cached under another one are stale */
	u32 nr_spaces;

	struct hash_index files;
	u32 nr_dsos;

	/* Modules and BPF lie over the image, whose extent old recordings exaggerate. */
	struct address_space kernel, kernel_image;
	const struct dso *kernel_dso;
	ARRAY(struct ksymbol *) unclaimed; /* functions whose BPF_EVENT has not come yet */
	struct hash_index loaders; /* the struct task that loaded each program, by its id */
	struct hash_index cgroups; /* the path of each, by its id */
	struct hash_index jit_markers; /* the first of each process, by its pid */
	u32 nr_jit_markers;
};

int timeline__init(struct timeline *timeline, const struct perf_env *env);
void timeline__deinit(struct timeline *timeline);

/*
 * Applies one side-band record. If it is older than the last one, it takes effect at that one's
 * time.
 */
int timeline__apply(struct timeline *timeline, const struct sideband *record, u64 when);

/* Narrows @valid to a span in which the answer holds. */
struct task timeline__find_task(const struct timeline *timeline, u32 pid, u32 tid, u64 when,
				struct span *valid);

static inline struct task timeline__task(const struct timeline *timeline, u32 pid, u32 tid,
					 u64 when)
{
	return timeline__find_task(timeline, pid, tid, when, &(struct span){});
}

/* The name that a thread was given after it had been seen without one, or NULL. */
const char *timeline__late_comm(const struct timeline *timeline, u32 tid);

/* The path of a cgroup, or NULL. Equal paths are equal pointers. */
static inline const char *timeline__cgroup(const struct timeline *timeline, u64 id)
{
	return hash_index__find_u64(&timeline->cgroups, id);
}

static inline const struct jit_marker *timeline__jit_markers(const struct timeline *timeline,
							     u32 pid)
{
	return hash_index__find_u64(&timeline->jit_markers, pid);
}

/* Between the files of machine/. */
int timeline__add_jit_marker(struct timeline *timeline, const struct mmap_record *mmap);
struct dso *timeline__new_dso(struct timeline *timeline, size_t size, enum dso_kind kind,
			      const char *path, const char *name);
int timeline__map_kernel(struct timeline *timeline, const struct mmap_record *record);
int timeline__add_ksymbol(struct timeline *timeline, const struct sideband *record);
int timeline__load_prog(struct timeline *timeline, const struct sideband *record);

#endif
