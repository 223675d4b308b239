/* SPDX-License-Identifier: GPL-2.0-only */
/* What passes between map-lister.c and map-lister.bpf.c. */
#ifndef PERF_BPF_CAPTURE_INVENTORY_MAP_LISTER_ABI_H
#define PERF_BPF_CAPTURE_INVENTORY_MAP_LISTER_ABI_H

#include <linux/bpf.h>

/* An array may have millions of slots, and each has to be read. */
#define MAX_SLOTS (128 * 1024)

/* For the iterators over maps, which all skip maps outside these ids. */
struct lister_request {
	__u32 first_id, last_id;
	__u32 first_slot;
	__u32 nr_slots; /* to count in each map; a multiple of SLOTS_PER_STEP, up to MAX_COUNTED_SLOTS */
};

#define SLOTS_PER_STEP 64
#define MAX_COUNTED_SLOTS 4096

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

enum fill_flags {
	FILL_IS_KNOWN = 1, /* the kernel keeps a count, which is in @used */
	FILL_LRU_IS_SHORT = 2, /* of free entries, so it would evict if a CPU now asked for some */
	FILL_LRU_IS_OUT = 4, /* of them altogether, but for those that CPUs have taken */
};

/* How many free entries a CPU takes from an LRU map at a time, at most. */
#define LRU_REFILL 128

struct address_range {
	__u64 start, size;
};

#define NR_LOCK_RANGES 3

/*
 * How full a map is. A slot here is a hash table's bucket, or an element of an array of pointers. One
 * byte follows for each of the @nr_counted slots, with the number of entries in it.
 */
struct listed_fill {
	struct listed_map map;
	__u64 used; /* entries, or a ring buffer's bytes */
	__u64 consumed; /* a ring buffer's read position */
	struct address_range ranges[NR_LOCK_RANGES]; /* its memory, as far as that has locks */
	__u32 flags;
	__u32 nr_slots; /* in all; 0 if it has none, or they need no counting */
	__u32 nr_counted, padding;
};

struct listed_prog {
	__u32 id, attach_type;
};

#endif
