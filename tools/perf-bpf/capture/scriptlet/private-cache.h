/* SPDX-License-Identifier: GPL-2.0-only */
/* A folder that nobody else can write to, since what lies in it gets loaded into the kernel. */
#ifndef PERF_BPF_CAPTURE_SCRIPTLET_PRIVATE_CACHE_H
#define PERF_BPF_CAPTURE_SCRIPTLET_PRIVATE_CACHE_H

#include "base/buf.h"

/* All zeroes is closed. */
struct private_cache {
	char *path; /* absolute */
	bool is_temporary;
};

/* ~/.cache/perf-bpf/scriptlets, or if that will not do, a folder that lasts until it is closed. */
int private_cache__open(struct private_cache *cache);
void private_cache__close(struct private_cache *cache);

/* Others see all of the file at @path or none of it. Says so if that fails. */
int private_cache__save(const char *path, const struct buf *contents);

#endif
