/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The layout of perf's build-id cache, for those who read it and those who write it:
 *
 *	PATH/ID/elf		a copy of the file at PATH; "debug" beside it is its debug file
 *	.build-id/xx/yyyy	a link to that folder, where ID is xxyyyy
 *
 * Anyone can give a file any build id. So what a container or another user supplied is kept apart, in
 * [untrusted]/HASH/ID, where HASH is of its path. It has a link too, for perf, but we never follow that:
 * such a copy stands in only for a file of the same path and id, of which there is no better copy.
 */
#ifndef PERF_BPF_SYMBOL_LOCATE_CACHE_H
#define PERF_BPF_SYMBOL_LOCATE_CACHE_H

#include <limits.h>

#include "format/abi.h"

/* Sets @root to "" if there is no cache. @symfs may be NULL. */
void cache__find_root(char root[PATH_MAX], const char *symfs);

/* Both are relative to the root. */
struct cache_name {
	char path[80];
};

struct cache_name cache__link(const struct build_id *id);
struct cache_name cache__untrusted_folder(const char *path, const struct build_id *id);

bool cache__links_to_untrusted(const char *root, const struct build_id *id);

#endif
