/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes to perf's build-id cache, whose layout is in symbol/locate/cache.h, and keeps our part of it
 * within a size. For one thread at a time, and nothing here prints.
 *
 * The folder .perf-bpf has a link to each entry that we made, whose time is that of the entry's last
 * use. Room is made by removing the oldest of these, and never an entry of perf's.
 *
 * A spare copy is of a file that is still at its path, in case that is rebuilt. Such copies get half of the
 * size, and make room only at the cost of each other.
 */
#ifndef PERF_BPF_CAPTURE_FILES_STORE_H
#define PERF_BPF_CAPTURE_FILES_STORE_H

#include <limits.h>
#include <time.h>

#include "format/abi.h"

struct store_use {
	u64 all, spare;
};

struct store {
	char root[PATH_MAX];
	int dir; /* negative until it is opened */
	u64 limit;
	struct store_use used;
	bool is_counted; /* clear it to have @used counted again */
	struct timespec opened_at; /* what has been used since is never removed */
};

void store__init(struct store *store, u64 limit);
void store__deinit(struct store *store);

/* Makes the cache if there is none. Returns -EPERM if it is not ours alone, or another negative errno. */
int store__open(struct store *store);

/* Makes @folder and its parents, and lists it as ours. Returns a descriptor or a negative errno. */
int store__open_entry(struct store *store, const char *folder, bool is_spare);

/* Marks @folder as used just now. False if it is not ours. */
bool store__touch(struct store *store, const char *folder);

/* Returns 0 if @size more bytes may be written, -EDQUOT at the limit, or -ENOSPC for a full disk. */
int store__reserve(struct store *store, u64 size, bool is_spare);

/* Points the link for @id at @folder. Unless @replaces, a link that works stays as it is. */
int store__link(struct store *store, const char *folder, const struct build_id *id, bool replaces);

/* Removes the link that leads to @folder, if there is one. */
void store__unlink(struct store *store, const char *folder);

#endif
