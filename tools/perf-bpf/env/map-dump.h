/* SPDX-License-Identifier: GPL-2.0-only */
/* The contents of a BPF map at one moment. */
#ifndef PERF_BPF_ENV_MAP_DUMP_H
#define PERF_BPF_ENV_MAP_DUMP_H

#include "base/buf.h"

struct map_dump {
	const char *name;
	const struct btf *btf; /* may be NULL */
	u32 key_type, value_type; /* in @btf, or 0 */
	u32 key_size, value_size;
	bool is_array; /* so an entry of zeroes was never used */

	/* An entry is a key, and then a value for each CPU, or just one if this is 0. */
	u32 nr_cpus;
	u32 value_stride;
	struct buf entries;
};

static inline size_t map_dump__entry_size(const struct map_dump *map)
{
	return map->key_size + (size_t)map->value_stride * max(map->nr_cpus, 1U);
}

typedef int (*map_dump_fn)(void *ctx, const struct map_dump *map);

#endif
