/* SPDX-License-Identifier: GPL-2.0-only */
/* What passes between map-lister.c and map-lister.bpf.c. */
#ifndef PERF_BPF_CAPTURE_INVENTORY_MAP_LISTER_ABI_H
#define PERF_BPF_CAPTURE_INVENTORY_MAP_LISTER_ABI_H

#include <linux/bpf.h>

/* An array may have millions of slots, and each has to be read. */
#define MAX_SLOTS (128 * 1024)

/* For the iterator that lists maps and the one that lists slots. Both skip maps outside these ids. */
struct lister_request {
	__u32 first_id, last_id;
	__u32 first_slot;
};

struct listed_map {
	__u64 addr;
	__u64 memory; /* in bytes, for a program array only */
	__u32 id, type, key_size, value_size, max_entries, flags;
	char name[BPF_OBJ_NAME_LEN];
};

/*
 * One run of an iterator reads only so many slots. If it stops short, it ends with an entry whose
 * @prog_id is 0 and whose @index is the slot to go on from.
 */
struct listed_slot {
	__u32 map_id, index, prog_id;
	char map_name[BPF_OBJ_NAME_LEN];
};

struct listed_prog {
	__u32 id, attach_type;
};

#endif
