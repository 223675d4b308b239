/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A process with JIT code, whose perf map and jitdumps are copied as they grow.
 *
 * A container's mounts go when its last process exits, which is just when a JVM writes its map. So we
 * hold on to the folders that the files are in, or will be in.
 */
#ifndef PERF_BPF_CAPTURE_JIT_PROCESS_H
#define PERF_BPF_CAPTURE_JIT_PROCESS_H

#include <sys/stat.h>

#include "capture/jit/clocks.h"
#include "capture/system/access.h"

/* Its map, and a dump for each runtime in it. */
#define MAX_JIT_FILES 5
#define MAX_JIT_PROCESS_FDS (3 + 2 * MAX_JIT_FILES)

/* Where the parts go, and what all processes share. */
struct jit_output {
	/* Takes a copy of the part and its frame. */
	void (*add)(void *ctx, const struct jit_part *part);
	void *ctx;

	struct clock_probe probe;
	u64 budget, spent; /* in bytes before compression */
};

struct jit_file {
	enum jit_part_kind kind;
	char name[32];
	u64 inode; /* that a dump must have; 0 if unknown */
	int folder, fd;
	struct stat seen; /* at the last look */
	struct stat refused; /* the last file of that name that was not the process's */
	bool is_over_budget;

	u64 offset; /* up to which it is saved */
	u32 tail_crc; /* of the bytes just before that, to tell growth from rewriting */
	u64 checked; /* when we last looked, by now_nsec() */
	u64 written; /* when it last gained bytes, as a time of samples */
};

struct jit_process {
	u32 pid, own_pid;
	u32 parent; /* as in struct jit_part */
	int dir; /* in procfs */
	int pidfd; /* readable once it has exited */
	struct access access;
	bool is_contained;
	u64 started; /* since 1970 */
	s64 monotonic_offset; /* of its time namespace from ours */

	u64 map_grew; /* when it was last seen to, by now_nsec(); or 0 */
	struct jit_file files[MAX_JIT_FILES];
	u32 nr_files;
};

/*
 * Describes @pid to @out. Returns NULL if it has gone, or is not ours to see; the description then says
 * that its files are not older than @not_before. @proc is the root of a procfs, and is borrowed.
 */
struct jit_process *jit_process__new(int proc, u32 pid, u64 not_before, struct jit_output *out);
void jit_process__delete(struct jit_process *process);

/* For a marker that it has mapped. */
void jit_process__add_dump(struct jit_process *process, const char *path, u64 inode);

/* Gives @out what the files have gained. The last call also marks their ends. */
void jit_process__save(struct jit_process *process, bool is_last, struct jit_output *out);

#endif
