/* SPDX-License-Identifier: GPL-2.0-only */
/* A compiled object in a file, after the name and hash of each file that it was made from. */
#ifndef PERF_BPF_CAPTURE_SCRIPTLET_OBJECT_CACHE_H
#define PERF_BPF_CAPTURE_SCRIPTLET_OBJECT_CACHE_H

#include <time.h>

#include "base/buf.h"

/* Adds it to @object, unless it is missing or damaged, or one of its sources has changed. */
bool object_cache__get(const char *path, struct buf *object);

/*
 * @rule is what clang -MD wrote. Nothing is kept if a source has changed since @began, for then
 * there is no telling which version clang saw.
 */
int object_cache__put(const char *path, const struct buf *object, const char *rule,
		      struct timespec began);

#endif
