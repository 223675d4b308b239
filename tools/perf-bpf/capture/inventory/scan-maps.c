// SPDX-License-Identifier: GPL-2.0-only
/*
 * The maps, and the programs that some kinds of map hold.
 *
 * A map is opened only once the lister has shown that it is no program array; see map-lister.h.
 * For the other kinds, what the kernel does when the last user reference goes is safe to repeat: it
 * cancels a map's timers, or drops a socket map's programs. Closing a perf event array removes
 * only the events that were added through that descriptor.
 */
#include <bpf/btf.h>

#include "capture/inventory/scan.h"
#include "capture/system/clock.h"

/* For finding which maps are inside which. It is CPU time, so that a busy machine loses none. */
#define INNER_MAPS_NSEC (30 * NSEC_PER_MSEC)
#define SLOTS_PER_CLOCK_CHECK 16

/* The field came in Linux 6.9, where older headers have padding. */
static u32 value_btf_id(const struct bpf_map_info *info)
{
	const u8 *before = (const u8 *)&info->btf_value_type_id;

	return load_u32(before + sizeof(u32), false) ?: VMLINUX_BTF_ID;
}

static bool is_new_map(struct scan *scan, u32 id)
{
	return scan__is_new(scan, hash_u64(id));
}

void listed_map__write(const struct listed_map *listed, struct buf *out)
{
	struct map_facts map = {
		.id = listed->id,
		.type = listed->type,
		.key_size = listed->key_size,
		.value_size = listed->value_size,
		.max_entries = listed->max_entries,
		.flags = listed->flags,
		.memory = listed->memory,
		.addr = listed->addr,
		.name = listed->name,
	};

	if (map.type != BPF_MAP_TYPE_PROG_ARRAY) {
		int fd __autoclose = bpf_map_get_fd_by_id(map.id);

		if (fd >= 0)
			fdinfo__number(fd, "memlock:", &map.memory);
	}
	fact__write_map(&map, out);
}

static void say_slot(struct scan *scan, const char *hook, const struct listed_slot *slot)
{
	const char *target = scan__printf(scan, "%s[%u]", slot->map_name, slot->index);

	scan__attach(scan, slot->prog_id,
		     (struct attach_point){ hook, target, .map_id = slot->map_id });
}

static void visit_program_arrays(struct scan *scan)
{
	listed_slots found_slots __autofree_array = {};

	scan__check(scan, lister__slots(scan->lister, &found_slots));
	array__for_each(slot, &found_slots)
		say_slot(scan, "tail_call", slot);
}

/* The value in a devmap or a cpumap is a device or a queue's size, and then a program's id. */
static void visit_redirects(struct scan *scan, int fd, const struct bpf_map_info *info)
{
	const char *hook = info->type == BPF_MAP_TYPE_CPUMAP ? "xdp_cpumap" : "xdp_devmap";
	struct listed_slot slot = { .map_id = info->id };
	const u32 *last = NULL;
	u32 value[2];

	if (info->key_size != sizeof(slot.index) || info->value_size != sizeof(value))
		return;
	memcpy(slot.map_name, info->name, sizeof(slot.map_name));

	for (u32 i = 0; i < min(info->max_entries, MAX_SLOTS); i++, last = &slot.index) {
		if (info->type != BPF_MAP_TYPE_DEVMAP_HASH)
			slot.index = i;
		else if (bpf_map_get_next_key(fd, last, &slot.index))
			return;

		if (bpf_map_lookup_elem(fd, &slot.index, value))
			continue;
		slot.prog_id = value[1];
		say_slot(scan, hook, &slot);
	}
}

static void visit_sockets(struct scan *scan, int fd, const struct bpf_map_info *info)
{
	static const u32 types[] = { BPF_SK_SKB_STREAM_PARSER, BPF_SK_SKB_STREAM_VERDICT,
				     BPF_SK_SKB_VERDICT, BPF_SK_MSG_VERDICT };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		scan__query(scan, fd, types[i],
			    (struct attach_point){ attach_type__name(types[i]), info->name,
						   .map_id = info->id });
}

static const struct btf_type *resolve(const struct btf *btf, u32 id)
{
	int resolved = btf__resolve_type(btf, id);

	return resolved < 0 ? NULL : btf__type_by_id(btf, resolved);
}

static bool is_function_pointer(const struct btf *btf, u32 id)
{
	const struct btf_type *type = resolve(btf, id);

	type = type && btf_is_ptr(type) ? resolve(btf, type->type) : NULL;
	return type && btf_is_func_proto(type);
}

/* The value ends with the struct of operations, and a look-up puts ids in its function pointers. */
static void visit_operations(struct scan *scan, int fd, const struct bpf_map_info *info)
{
	const struct btf *btf = scan__kernel_btf(scan, value_btf_id(info));
	const struct btf_type *wrapper, *ops;
	u8 *value __autofree = calloc(1, info->value_size);
	u32 start, last;

	wrapper = btf ? resolve(btf, info->btf_vmlinux_value_type_id) : NULL;
	if (!value || !wrapper || !btf_is_struct(wrapper) || !btf_vlen(wrapper) ||
	    bpf_map_lookup_elem(fd, &(u32){ 0 }, value))
		return;

	last = btf_vlen(wrapper) - 1;
	start = btf_member_bit_offset(wrapper, last) / 8;
	ops = resolve(btf, btf_members(wrapper)[last].type);

	for (u32 i = 0; ops && btf_is_struct(ops) && i < btf_vlen(ops); i++) {
		const struct btf_member *member = &btf_members(ops)[i];
		u32 at = start + btf_member_bit_offset(ops, i) / 8;
		struct attach_point point = { "struct_ops", .scope = info->name,
					      .map_id = info->id };
		unsigned long id;

		if (at + sizeof(id) > info->value_size || !is_function_pointer(btf, member->type))
			continue;
		memcpy(&id, value + at, sizeof(id));
		point.target = scan__printf(scan, "%s.%s", btf__name_by_offset(btf, ops->name_off),
					    btf__name_by_offset(btf, member->name_off));
		scan__attach(scan, id, point);
	}
}

/* Looking an entry up gives the inner map's id, and does not open it. */
static void visit_inner_maps(struct scan *scan, const struct listed_map *outer, u64 deadline)
{
	int fd __autoclose = bpf_map_get_fd_by_id(outer->id);
	void *key __autofree = malloc(outer->key_size);
	u32 id;

	for (u32 i = 0; fd >= 0 && key && i < outer->max_entries; i++) {
		size_t begin = scan->out->len;

		if (i && !(i % SLOTS_PER_CLOCK_CHECK) &&
		    clock_nsec(CLOCK_THREAD_CPUTIME_ID) >= deadline)
			return;
		if (outer->type == BPF_MAP_TYPE_ARRAY_OF_MAPS)
			memcpy(key, &i, sizeof(i));
		else if (bpf_map_get_next_key(fd, i ? key : NULL, key))
			return;

		if (bpf_map_lookup_elem(fd, key, &id) || id > scan->newest_map)
			continue;
		fact__write_inner_map(id, outer->id, scan->out);
		scan__keep_if_new(scan, begin);
	}
}

static bool holds_maps(const struct listed_map *map)
{
	return map->type == BPF_MAP_TYPE_ARRAY_OF_MAPS || map->type == BPF_MAP_TYPE_HASH_OF_MAPS;
}

/* Each gets an equal part of the time that is left, since one may have millions of empty slots. */
static void visit_outer_maps(struct scan *scan)
{
	u64 end = clock_nsec(CLOCK_THREAD_CPUTIME_ID) + INNER_MAPS_NSEC;
	size_t nr_left = 0;

	array__for_each(map, &scan->maps)
		nr_left += holds_maps(map);
	array__for_each(map, &scan->maps) {
		u64 now = holds_maps(map) ? clock_nsec(CLOCK_THREAD_CPUTIME_ID) : U64_MAX;

		if (now < end && nr_left)
			visit_inner_maps(scan, map, now + (end - now) / nr_left--);
	}
}

typedef void (*map_visitor)(struct scan *scan, int fd, const struct bpf_map_info *info);

/* NULL for a kind of map that is not opened to find programs. */
static map_visitor visitor_of(u32 map_type)
{
	switch (map_type) {
	case BPF_MAP_TYPE_DEVMAP:
	case BPF_MAP_TYPE_DEVMAP_HASH:
	case BPF_MAP_TYPE_CPUMAP:
		return visit_redirects;
	case BPF_MAP_TYPE_SOCKMAP:
	case BPF_MAP_TYPE_SOCKHASH:
		return visit_sockets;
	case BPF_MAP_TYPE_STRUCT_OPS:
		return visit_operations;
	default:
		return NULL;
	}
}

static void visit_map(struct scan *scan, u32 id)
{
	int fd __autoclose = bpf_map_get_fd_by_id(id);
	struct bpf_map_info info = {};

	if (fd >= 0 && !bpf__get_info(fd, &info) && visitor_of(info.type))
		visitor_of(info.type)(scan, fd, &info);
}

static int compare_ids(const void *a, const void *b)
{
	return compare(*(const u32 *)a, *(const u32 *)b);
}

void scan__these_maps(struct scan *scan, u32 *ids, size_t nr)
{
	listed_maps maps __autofree_array = {};
	size_t nr_new = 0;

	for (size_t i = 0; i < nr; i++) {
		if (is_new_map(scan, ids[i]))
			ids[nr_new++] = ids[i];
	}
	if (!nr_new)
		return;

	qsort(ids, nr_new, sizeof(*ids), compare_ids);
	scan__check(scan, lister__maps(scan->lister, ids[0], ids[nr_new - 1], &maps));
	array__for_each(map, &maps) {
		if (bsearch(&map->id, ids, nr_new, sizeof(*ids), compare_ids))
			listed_map__write(map, scan->out);
	}
}

void scan__list_maps(struct scan *scan)
{
	bool is_full = !scan->recent_loads;

	if (is_full)
		scan->last_map = 0;
	scan->newest_map = scan->last_map;
	scan__check(scan, lister__maps(scan->lister, scan->last_map + 1, U32_MAX, &scan->maps));

	array__for_each(map, &scan->maps) {
		if (is_new_map(scan, map->id)) {
			listed_map__write(map, scan->out);
			scan->nr_outer_visits = 2;
		}
		scan->newest_map = map->id;
	}
	if (is_full)
		scan->last_map = scan->newest_map;
}

void scan__maps(struct scan *scan)
{
	bool is_full = !scan->recent_loads;

	if (is_full)
		scan->prog_maps.nr = 0;
	array__for_each(id, &scan->prog_maps)
		visit_map(scan, *id);

	array__for_each(map, &scan->maps) {
		if (!visitor_of(map->type))
			continue;

		visit_map(scan, map->id);
		if (is_full)
			scan__check(scan, array__push(&scan->prog_maps, map->id));
	}
	visit_program_arrays(scan);

	/* Loaders make a map just before they put it in another, perhaps during the last scan. */
	if (is_full && scan->nr_outer_visits) {
		visit_outer_maps(scan);
		scan->nr_outer_visits--;
	}
}
