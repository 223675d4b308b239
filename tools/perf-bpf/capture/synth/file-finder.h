/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opens the file behind a mapping. Its path is the process's, and may mean another file to us, or none:
 * the process may be in a container, the file may have been replaced, and either may have gone. So each
 * candidate is checked against the mapping's inode. For one thread at a time, and nothing here prints.
 */
#ifndef PERF_BPF_CAPTURE_SYNTH_FILE_FINDER_H
#define PERF_BPF_CAPTURE_SYNTH_FILE_FINDER_H

#include <sys/stat.h>

#include "capture/system/access.h"
#include "format/sideband.h"

#define NR_RECENT_FORKS 4096
#define NR_RECENT_DEVICES 256

/* With @proc set and the rest zeroed, it is ready. Newer entries overwrite older ones. */
struct file_finder {
	int proc; /* the root of a procfs, or negative; borrowed */

	/* A process that has gone often leaves others in the same root. */
	struct {
		u32 pid, parent;
	} forks[NR_RECENT_FORKS];
	u32 device_users[NR_RECENT_DEVICES]; /* a pid whose root has led to the device */

	u32 nr_scans; /* of /proc/PID/maps; they are limited, so zero this in each round */
};

struct found_file {
	int fd; /* open for reading, with our rights */
	struct stat stat;
	bool is_at_path; /* for us too */
	bool is_trusted; /* it is root's or ours, and no container's */
	bool is_ambiguous; /* other files may have the same numbers, as in btrfs snapshots */
	u32 guide; /* the process whose root led to it, or 0 */
};

/* Whether @path leads us to the file whose status is @file. */
bool file__is_at(const char *path, const struct stat *file);

void file_finder__add_fork(struct file_finder *finder, const struct task_record *fork);

/* If this returns true, the caller closes @file->fd. */
bool file_finder__open(struct file_finder *finder, const struct mmap_record *mmap,
		       struct found_file *file);

#endif
