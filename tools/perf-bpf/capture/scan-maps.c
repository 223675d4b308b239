// SPDX-License-Identifier: GPL-2.0-only
/* The maps, and the programs that some kinds of map hold. */
#include <bpf/btf.h>

#include "capture/scan.h"

/* A slot takes a system call, and an array may have millions. */
#define MAX_SLOTS (128 * KiB)

/* The field came in Linux 6.9, where older headers have padding. */
static u32 value_btf_id(const struct bpf_map_info *info)
{
	const u8 *before = (const u8 *)&info->btf_value_type_id;

	return load_u32(before + sizeof(u32), false) ?: VMLINUX_BTF_ID;
}

static bool open_map(u32 id, int *fd, struct bpf_map_info *info)
{
	*fd = bpf_map_get_fd_by_id(id);
	*info = (struct bpf_map_info){};
	return *fd >= 0 && !bpf__get_info(*fd, info);
}

static struct map_facts describe(int fd, const struct bpf_map_info *info)
{
	struct map_facts map = {
		.id = info->id,
		.type = info->type,
		.key_size = info->key_size,
		.value_size = info->value_size,
		.max_entries = info->max_entries,
		.flags = info->map_flags,
		.name = info->name,
	};

	fdinfo__number(fd, "memlock:", &map.memory);
	return map;
}

void scan__say_map(struct scan *scan, u32 id, u64 addr)
{
	struct bpf_map_info info;
	int fd __autoclose = -1;
	struct map_facts map;

	if (!open_map(id, &fd, &info))
		return;
	map = describe(fd, &info);
	map.addr = addr;
	fact__write_map(&map, scan->out);
}

static void visit_slots(struct scan *scan, int fd, const struct bpf_map_info *info,
			const char *hook)
{
	/* A program array's value is the id. The others have it after a device or a queue's size. */
	u32 value[2], words = info->type == BPF_MAP_TYPE_PROG_ARRAY ? 1 : 2, key;
	struct attach_point point = { hook, .map_id = info->id };
	const u32 *last = NULL;

	if (info->key_size != sizeof(key) || info->value_size != words * sizeof(u32))
		return;

	for (u32 slot = 0; slot < min(info->max_entries, MAX_SLOTS); slot++, last = &key) {
		if (info->type != BPF_MAP_TYPE_DEVMAP_HASH)
			key = slot;
		else if (bpf_map_get_next_key(fd, last, &key))
			return;

		if (bpf_map_lookup_elem(fd, &key, value))
			continue;
		point.target = scan__printf(scan, "%s[%u]", info->name, key);
		scan__attach(scan, value[words - 1], point);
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

/* Returns whether it is of a kind that holds programs. */
static bool visit_map(struct scan *scan, u32 id)
{
	struct bpf_map_info info;
	int fd __autoclose = -1;

	if (!open_map(id, &fd, &info))
		return false;

	if (info.type == BPF_MAP_TYPE_PROG_ARRAY)
		visit_slots(scan, fd, &info, "tail_call");
	else if (info.type == BPF_MAP_TYPE_DEVMAP || info.type == BPF_MAP_TYPE_DEVMAP_HASH)
		visit_slots(scan, fd, &info, "xdp_devmap");
	else if (info.type == BPF_MAP_TYPE_CPUMAP)
		visit_slots(scan, fd, &info, "xdp_cpumap");
	else if (info.type == BPF_MAP_TYPE_SOCKMAP || info.type == BPF_MAP_TYPE_SOCKHASH)
		visit_sockets(scan, fd, &info);
	else if (info.type == BPF_MAP_TYPE_STRUCT_OPS)
		visit_operations(scan, fd, &info);
	else
		return false;
	return true;
}

void scan__map(struct scan *scan, u32 id)
{
	if (!scan__is_news(scan, hash_u64(id)))
		return;
	scan__say_map(scan, id, 0);
	scan__check(scan, array__push(&scan->new_maps, id));
}

void scan__maps(struct scan *scan)
{
	bool is_full = !scan->newcomers;

	if (is_full)
		scan->last_map = scan->prog_maps.nr = 0;
	array__for_each(id, &scan->prog_maps)
		visit_map(scan, *id);

	for (u32 id = scan->last_map; !bpf_map_get_next_id(id, &id);) {
		scan__map(scan, id);
		if (visit_map(scan, id) && is_full)
			scan__check(scan, array__push(&scan->prog_maps, id));
		if (is_full)
			scan->last_map = id;
	}
	scan__map_addresses(scan);
}
