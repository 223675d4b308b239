/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The entries of a BPF feature, kept until the file ends and the feature can be written. There is
 * no limit to how many programs a machine loads, so all but the last few wait on disk.
 */
#ifndef PERF_BPF_DATA_WRITER_STASH_H
#define PERF_BPF_DATA_WRITER_STASH_H

#include "base/buf.h"
#include "base/id-set.h"

/* When zeroed, it is empty. The functions print nothing. */
struct stash {
	struct id_set ids;
	struct buf recent;
	u64 size;
	bool has_file;
	int fd;
};

void stash__deinit(struct stash *stash);

/* The temporary file goes beside @path if it can, and has no name. */
int stash__add(struct stash *stash, const void *entry, size_t size, const char *path);

/* Writes the entries at the position of @fd. */
int stash__copy_to(const struct stash *stash, int fd);

#endif
