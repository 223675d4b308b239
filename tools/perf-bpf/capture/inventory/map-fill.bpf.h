/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How full each kind of map is, for map-lister.bpf.c. All is read without locks, from the kernel's own
 * counters where it has them, and otherwise by counting the entries in slots.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_MAP_FILL_BPF_H
#define PERF_BPF_CAPTURE_INVENTORY_MAP_FILL_BPF_H

#include "capture/bpf/kernel-types.bpf.h"
#include "capture/inventory/map-lister-abi.h"

/* No bucket is nearly this long, since a table has at least as many buckets as entries. */
#define MAX_CHAIN 16

#define LRU_FREE_LIST 2
#define PERCPU_LRU_REFILL 4

#define MAX_CPUS 8192

/* A large prime. Stepping by it visits each slot of an array once, and evenly from the start. */
#define SPREAD 2654435761ULL

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
typedef struct {
	int counter;
} atomic_t;

struct list_head {
	struct list_head *next;
};

struct bucket {
	struct {
		void *first;
	} head;
};

struct bpf_htab {
	struct bucket *buckets;
	void *elems;
	struct bpf_lru {
		struct bpf_common_lru {
			struct bpf_lru_list {
				struct list_head lists[3];
			} lru_list;
		} common_lru;
		struct bpf_lru_list *percpu_lru;
		unsigned int target_free;
	} lru;
	__u32 n_buckets, elem_size;
};

struct lpm_trie {
	unsigned long n_entries;
};

struct bpf_queue_stack {
	__u32 head, tail, size;
};

struct bpf_ringbuf {
	unsigned long consumer_pos, producer_pos;
};

struct bpf_ringbuf_map {
	struct bpf_ringbuf *rb;
};

struct bpf_stack_map {
	__u32 n_buckets;
	struct stack_map_bucket *buckets[];
};

struct bpf_stab {
	struct sock **sks;
};

struct bpf_shtab {
	atomic_t count;
};

struct bpf_dtab {
	struct bpf_dtab_netdev **netdev_map;
	unsigned int items;
};

struct xsk_map {
	int map; /* C wants a member before a flexible array; CO-RE gives the real offset */
	struct xdp_sock *xsk_map[];
};
#pragma clang attribute pop

/* The slots of the map at hand. Global functions take only numbers, so it is not an argument. */
struct slot_walk {
	__u64 slots;
	__u32 nr_slots;
	__u32 bucket_size; /* 0 for an array of pointers */
	__u8 counts[MAX_COUNTED_SLOTS];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct slot_walk);
} perf_bpf_walk SEC(".maps");

static __always_inline struct slot_walk *slot_walk(void)
{
	return bpf_map_lookup_elem(&perf_bpf_walk, &(__u32){ 0 });
}

/* It holds nothing. It is only there to show where each CPU's copy of a variable is. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} perf_bpf_cpus SEC(".maps");

/* Since Linux 5.19. */
static __always_inline bool can_visit_cpus(void)
{
	return bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_map_lookup_percpu_elem);
}

static __always_inline void *values_of(void *array)
{
	return array + bpf_core_field_offset(((struct bpf_array *)0)->value);
}

/* @cpu's copy of the per-CPU @variable, or NULL after the last CPU. All are at the same offset as ours. */
static __always_inline void *on_cpu(void *variable, __u32 cpu)
{
	void *ours = as_number(bpf_map_lookup_percpu_elem(&perf_bpf_cpus, &(__u32){ 0 }, cpu));

	return ours ? variable + (ours - pointer_at(values_of(as_number(&perf_bpf_cpus)), 0)) :
		      NULL;
}

struct cpu_sum {
	void *variable;
	__s64 sum;
};

static long add_cpus_count(__u32 cpu, struct cpu_sum *counts)
{
	__s64 *count = on_cpu(counts->variable, cpu);

	if (count)
		counts->sum += (__s64)pointer_at(count, 0);
	return !count;
}

/*
 * A bucket's chain ends with its index, shifted and with the lowest bit set. Any other end means that an
 * entry moved under us, and gives -1.
 */
__noinline int perf_bpf_chain_length(__u64 bucket, __u32 index)
{
	__u64 node = (__u64)pointer_at((void *)bucket, 0);
	int length;

#pragma nounroll
	for (length = 0; length < MAX_CHAIN && node && !(node & 1); length++)
		node = (__u64)pointer_at((void *)node, 0);
	return node >> 1 == index ? length : -1;
}

__noinline int perf_bpf_entries_in(__u64 slots, __u32 nr_slots, __u32 bucket_size, __u32 index)
{
	__u64 bucket = slots + (__u64)index * bucket_size;
	int length;

	if (!bucket_size)
		return pointer_at((void *)slots, index * SPREAD % nr_slots) != NULL;

	length = perf_bpf_chain_length(bucket, index);
	if (length < 0)
		length = perf_bpf_chain_length(bucket, index);
	return length < 0 ? 1 : length;
}

/* Fills in the counts from @at on. */
__noinline int perf_bpf_count_step(__u32 first_slot, __u32 at)
{
	struct slot_walk *walk = slot_walk();

#pragma nounroll
	for (int i = 0; walk && i < SLOTS_PER_STEP && first_slot + at < walk->nr_slots; i++, at++)
		walk->counts[at % MAX_COUNTED_SLOTS] =
			perf_bpf_entries_in(walk->slots, walk->nr_slots, walk->bucket_size,
					    first_slot + at);
	return 0;
}

/* Returns how many it has counted. */
static __always_inline __u32 count_slots(const struct listed_fill *fill,
					 const struct lister_request *request)
{
	__u32 first = request->first_slot, most = request->nr_slots;
	__u32 nr = first < fill->nr_slots ? fill->nr_slots - first : 0;

	/* An LRU map's first slots are watched for evictions, but only once it has to evict. */
	if ((fill->flags & FILL_IS_KNOWN) && (first || !(fill->flags & FILL_LRU_IS_SHORT)))
		most = 0;
	if (nr > most)
		nr = most;

#pragma nounroll
	for (__u32 at = 0; at < MAX_COUNTED_SLOTS && at < nr; at += SLOTS_PER_STEP)
		perf_bpf_count_step(first, at);
	return nr;
}

/* Whether the list has fewer than @wanted nodes. */
__noinline int perf_bpf_is_short(__u64 head, __u32 wanted)
{
	void *node = (void *)head;

#pragma nounroll
	for (__u32 i = 0; i < LRU_REFILL && i < wanted; i++) {
		node = pointer_at(node, 0);
		if (node == (void *)head)
			return true;
	}
	return false;
}

static __always_inline bool has_few_free(struct bpf_lru_list *lru, __u32 wanted)
{
	return perf_bpf_is_short((__u64)&lru->lists[LRU_FREE_LIST], wanted);
}

/* It stops at the first. If it counted them, the verifier would follow every value of the sum. */
static long find_short_cpu(__u32 cpu, struct cpu_sum *lists)
{
	struct bpf_lru_list *lru = on_cpu(lists->variable, cpu);

	if (!lru || !has_few_free(lru, PERCPU_LRU_REFILL + 1))
		return !lru;
	lists->sum = 1;
	return 1;
}

static __always_inline __u32 lru_flags(struct bpf_htab *htab, __u32 flags)
{
	struct cpu_sum lists = { BPF_CORE_READ(htab, lru.percpu_lru), 0 };
	__u32 refill = LRU_REFILL;

	if (flags & BPF_F_NO_COMMON_LRU) {
		if (can_visit_cpus())
			bpf_loop(MAX_CPUS, find_short_cpu, &lists, 0);
		return lists.sum ? FILL_LRU_IS_SHORT | FILL_LRU_IS_OUT : 0;
	}
	if (bpf_core_field_exists(htab->lru.target_free))
		refill = BPF_CORE_READ(htab, lru.target_free);
	if (has_few_free(&htab->lru.common_lru.lru_list, 1))
		return FILL_LRU_IS_SHORT | FILL_LRU_IS_OUT;
	return has_few_free(&htab->lru.common_lru.lru_list, refill) ? FILL_LRU_IS_SHORT : 0;
}

static __always_inline void set_used(struct listed_fill *fill, __u64 used)
{
	fill->used = used;
	fill->flags |= FILL_IS_KNOWN;
}

static __always_inline void set_slots(struct listed_fill *fill, struct slot_walk *walk,
				      const void *slots, __u32 nr, __u32 bucket_size)
{
	walk->slots = (__u64)slots;
	walk->nr_slots = fill->nr_slots = nr;
	walk->bucket_size = bucket_size;
}

static __always_inline void set_range(struct listed_fill *fill, int index, const void *start,
				      __u64 size)
{
	fill->ranges[index] = (struct address_range){ (__u64)start, start ? size : 0 };
}

/*
 * Hash tables keep this count since Linux 6.6. Some older kernels have the field, but leave it NULL. The
 * sum is of counts from different moments, and so may dip below 0.
 */
static __always_inline void read_elem_count(struct bpf_map *map, struct listed_fill *fill)
{
	struct cpu_sum counts = {};

	if (!bpf_core_field_exists(map->elem_count))
		return;
	counts.variable = BPF_CORE_READ(map, elem_count);
	if (!counts.variable)
		return;
	bpf_loop(MAX_CPUS, add_cpus_count, &counts, 0);
	set_used(fill, counts.sum > 0 ? counts.sum : 0);
}

static __always_inline void find_hash_fill(struct bpf_htab *htab, struct listed_fill *fill,
					   struct slot_walk *walk)
{
	bool is_lru = fill->map.type == BPF_MAP_TYPE_LRU_HASH ||
		      fill->map.type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
	struct bucket *buckets = BPF_CORE_READ(htab, buckets);
	__u32 nr_buckets = BPF_CORE_READ(htab, n_buckets);
	__u32 bucket_size = bpf_core_type_size(struct bucket);

	read_elem_count((struct bpf_map *)htab, fill);
	if (is_lru || !(fill->flags & FILL_IS_KNOWN))
		set_slots(fill, walk, buckets, nr_buckets, bucket_size);
	if (is_lru)
		fill->flags |= lru_flags(htab, fill->map.flags);

	set_range(fill, 0, htab, bpf_core_type_size(struct bpf_htab));
	set_range(fill, 1, buckets, (__u64)nr_buckets * bucket_size);
	set_range(fill, 2, BPF_CORE_READ(htab, elems),
		  (__u64)fill->map.max_entries * BPF_CORE_READ(htab, elem_size));
}

static __always_inline void find_queue_fill(struct bpf_queue_stack *queue, struct listed_fill *fill)
{
	__u64 size = BPF_CORE_READ(queue, size);

	set_used(fill, (size + BPF_CORE_READ(queue, head) - BPF_CORE_READ(queue, tail)) % size);
	set_range(fill, 0, queue, bpf_core_type_size(struct bpf_queue_stack));
}

/* The reader's position first: it only grows, so the difference cannot come out negative. */
static __always_inline void find_ring_fill(struct bpf_ringbuf_map *map, struct listed_fill *fill)
{
	struct bpf_ringbuf *ring = BPF_CORE_READ(map, rb);

	fill->consumed = BPF_CORE_READ(ring, consumer_pos);
	set_used(fill, BPF_CORE_READ(ring, producer_pos) - fill->consumed);
	set_range(fill, 0, ring, bpf_core_type_size(struct bpf_ringbuf));
}

/* Evaluates @statement with @it pointing to the map as a @type, unless the kernel was built without. */
#define with_map_as(type, statement)            \
	({                                      \
		type *it = address;             \
		if (bpf_core_type_exists(type)) \
			statement;              \
	})

static __always_inline void find_fill(struct bpf_map *map, struct listed_fill *fill,
				      struct slot_walk *walk)
{
	void *address = as_number(map);
	void *values = values_of(address);
	__u32 capacity = fill->map.max_entries;

	switch (fill->map.type) {
	case BPF_MAP_TYPE_HASH:
	case BPF_MAP_TYPE_PERCPU_HASH:
	case BPF_MAP_TYPE_LRU_HASH:
	case BPF_MAP_TYPE_LRU_PERCPU_HASH:
	case BPF_MAP_TYPE_HASH_OF_MAPS:
		return find_hash_fill(address, fill, walk);
	case BPF_MAP_TYPE_QUEUE:
	case BPF_MAP_TYPE_STACK:
		return find_queue_fill(address, fill);
	case BPF_MAP_TYPE_RINGBUF:
	case BPF_MAP_TYPE_USER_RINGBUF:
		return find_ring_fill(address, fill);
	case BPF_MAP_TYPE_LPM_TRIE:
		set_range(fill, 0, address, bpf_core_type_size(struct lpm_trie));
		return with_map_as(struct lpm_trie, set_used(fill, BPF_CORE_READ(it, n_entries)));
	case BPF_MAP_TYPE_SOCKHASH:
		return with_map_as(struct bpf_shtab,
				   set_used(fill, BPF_CORE_READ(it, count.counter)));
	case BPF_MAP_TYPE_DEVMAP_HASH:
		return with_map_as(struct bpf_dtab, set_used(fill, BPF_CORE_READ(it, items)));

	case BPF_MAP_TYPE_STACK_TRACE:
		return with_map_as(struct bpf_stack_map,
				   set_slots(fill, walk, &it->buckets, BPF_CORE_READ(it, n_buckets),
					     0));
	case BPF_MAP_TYPE_SOCKMAP:
		return with_map_as(struct bpf_stab,
				   set_slots(fill, walk, BPF_CORE_READ(it, sks), capacity, 0));
	case BPF_MAP_TYPE_DEVMAP:
		return with_map_as(struct bpf_dtab,
				   set_slots(fill, walk, BPF_CORE_READ(it, netdev_map), capacity,
					     0));
	case BPF_MAP_TYPE_XSKMAP:
		return with_map_as(struct xsk_map,
				   set_slots(fill, walk, &it->xsk_map, capacity, 0));
	case BPF_MAP_TYPE_PROG_ARRAY:
	case BPF_MAP_TYPE_CGROUP_ARRAY:
	case BPF_MAP_TYPE_ARRAY_OF_MAPS:
		return set_slots(fill, walk, values, capacity, 0);

	/* Its values may have a struct bpf_spin_lock. */
	case BPF_MAP_TYPE_ARRAY:
		return with_map_as(struct bpf_array,
				   set_range(fill, 0, values,
					     (__u64)capacity * BPF_CORE_READ(it, elem_size)));
	}
}

#endif
