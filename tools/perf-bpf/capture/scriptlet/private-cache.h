/* SPDX-License-Identifier: GPL-2.0-only */
/* A folder that nobody else can write to, since what lies in it gets loaded into the kernel. */
#ifndef PERF_BPF_CAPTURE_SCRIPTLET_PRIVATE_CACHE_H
#define PERF_BPF_CAPTURE_SCRIPTLET_PRIVATE_CACHE_H

#include "base/buf.h"

/* When zeroed, it is closed. */
struct private_cache {
	char *path; /* absolute */
	bool is_temporary;
};

/*
 * Opens ~/.cache/perf-bpf/scriptlets. If that is unusable or unsafe, it makes a temporary folder,
 * which is removed on close.
 */
int private_cache__open(struct private_cache *cache);
void private_cache__close(struct private_cache *cache);

/* Writes the file atomically, by a rename. Fails with a message. */
int private_cache__save(const char *path, const struct buf *contents);

#endif
