// SPDX-License-Identifier: GPL-2.0-only
/* The iterators behind map-lister.h. Their loops are plain, since bpf_loop() needs Linux 5.17. */
#include "capture/inventory/map-fill.bpf.h"

/* The verifier walks every turn of a loop, so these set how long loading takes. */
#define SLOTS_PER_SEARCH 64
#define SEARCHES_PER_RUN 64

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct lister_request);
} perf_bpf_wanted SEC(".maps");

/* NULL unless it is for @map. */
static __always_inline const struct lister_request *request_for(const struct bpf_map *map)
{
	const struct lister_request *request = bpf_map_lookup_elem(&perf_bpf_wanted, &(__u32){ 0 });

	if (!request || map->id < request->first_id || map->id > request->last_id)
		return NULL;
	return request;
}

static __always_inline void describe(struct bpf_map *map, struct listed_map *entry)
{
	entry->addr = (__u64)map;
	entry->id = map->id;
	entry->type = map->map_type;
	entry->key_size = map->key_size;
	entry->value_size = map->value_size;
	entry->max_entries = map->max_entries;
	entry->flags = map->map_flags;
	BPF_CORE_READ_STR_INTO(&entry->name, map, name);
	if (entry->type == BPF_MAP_TYPE_PROG_ARRAY)
		entry->memory = bpf_core_type_size(struct bpf_array) +
				(__u64)entry->max_entries * sizeof(void *);
}

SEC("iter/bpf_map")
int perf_bpf_maps(struct bpf_iter__bpf_map *ctx)
{
	struct bpf_map *map = ctx->map;
	struct listed_map entry = {};

	if (!map || !request_for(map))
		return 0;
	describe(map, &entry);
	bpf_seq_write(ctx->meta->seq, &entry, sizeof(entry));
	return 0;
}

SEC("iter/bpf_map")
int perf_bpf_fills(struct bpf_iter__bpf_map *ctx)
{
	struct slot_walk *walk = slot_walk();
	struct seq_file *seq = ctx->meta->seq;
	const struct lister_request *request;
	struct bpf_map *map = ctx->map;
	struct listed_fill fill = {};
	__u64 nr;

	request = map ? request_for(map) : NULL;
	if (!request || !walk)
		return 0;

	describe(map, &fill.map);
	find_fill(map, &fill, walk);
	nr = fill.nr_counted = count_slots(&fill, request);

	/* Otherwise the compiler checks a copy, and the verifier does not see that @nr is bounded. */
	barrier_var(nr);

	/* The passes after the first are only for the maps that have slots left. */
	if ((request->first_slot && !nr) || nr > MAX_COUNTED_SLOTS)
		return 0;
	bpf_seq_write(seq, &fill, sizeof(fill));
	bpf_seq_write(seq, walk->counts, nr);
	return 0;
}

/*
 * Returns the first slot from @index on that holds a program, or else the last that it looked at.
 * It is global, so that it is verified once and not for each call.
 */
__noinline int perf_bpf_find_slot(__u64 slots, __u32 index, __u32 end)
{
#pragma nounroll
	for (int i = 1; i < SLOTS_PER_SEARCH; i++, index++) {
		if (index + 1 >= end || pointer_at((void *)slots, index))
			break;
	}
	return index;
}

/* 0 for an empty slot. Iterators run under RCU, so the program cannot be freed meanwhile. */
__noinline int perf_bpf_prog_in_slot(__u64 slots, __u32 index)
{
	struct bpf_prog *prog = pointer_at((void *)slots, index);

	return prog ? BPF_CORE_READ(prog, aux, id) : 0;
}

SEC("iter/bpf_map")
int perf_bpf_slots(struct bpf_iter__bpf_map *ctx)
{
	/* Outside the loop: the verifier searches all of BTF each time that it meets this load. */
	struct seq_file *seq = ctx->meta->seq;
	const struct lister_request *request;
	struct bpf_map *map = ctx->map;
	struct listed_slot slot = {};
	__u64 slots;
	__u32 end;

	request = map && map->map_type == BPF_MAP_TYPE_PROG_ARRAY ? request_for(map) : NULL;

	if (!request)
		return 0;
	slots = (__u64)values_of(as_number(map));
	end = map->max_entries < MAX_SLOTS ? map->max_entries : MAX_SLOTS;

	slot.map_id = map->id;
	slot.index = request->first_slot;
	BPF_CORE_READ_STR_INTO(&slot.map_name, map, name);

#pragma nounroll
	for (int i = 0; i < SEARCHES_PER_RUN && slot.index < end; i++, slot.index++) {
		slot.index = perf_bpf_find_slot(slots, slot.index, end);
		slot.prog_id = perf_bpf_prog_in_slot(slots, slot.index);
		if (slot.prog_id)
			bpf_seq_write(seq, &slot, sizeof(slot));
	}

	slot.prog_id = 0;
	if (slot.index < end)
		bpf_seq_write(seq, &slot, sizeof(slot));
	return 0;
}

SEC("iter/bpf_prog")
int perf_bpf_progs(struct bpf_iter__bpf_prog *ctx)
{
	struct bpf_prog *prog = ctx->prog;

	if (prog) {
		struct listed_prog entry = { prog->aux->id, prog->expected_attach_type };

		bpf_seq_write(ctx->meta->seq, &entry, sizeof(entry));
	}
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
