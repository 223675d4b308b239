/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that processes have lately mapped as data. libbpf maps an object to read it, and unmaps and
 * closes it before it loads a program, so /proc no longer shows it. The kernel's MMAP records do. They
 * are kept only in memory, and only the latest. For one thread at a time, and nothing here prints.
 */
#ifndef PERF_BPF_CAPTURE_OBJECT_MAPPED_FILES_H
#define PERF_BPF_CAPTURE_OBJECT_MAPPED_FILES_H

#include "capture/event/ring.h"

#define MAX_MAPPED_FILES 4096

/* When zeroed, it is closed and lists nothing. */
struct mapped_files {
	struct event_specs specs;
	struct event_fds fds;
	struct rings rings;

	struct mapped_file {
		u32 pid;
		char *path;
	} latest[MAX_MAPPED_FILES];
	u64 nr; /* ever; the next goes to this index, modulo the size */
};

/* If it may not listen to all CPUs, it stays closed. */
void mapped_files__open(struct mapped_files *files);
void mapped_files__close(struct mapped_files *files);

/* Call mapped_files__read() when this is readable. -1 if it is closed. */
static inline int mapped_files__fd(const struct mapped_files *files)
{
	return files->rings.all.nr ? files->rings.epoll : -1;
}

void mapped_files__read(struct mapped_files *files);

/* Adds the paths of @pid to @paths, the newest first. Returns 0 or -ENOMEM. */
int mapped_files__list(struct mapped_files *files, u32 pid, struct word_list *paths);

#endif
