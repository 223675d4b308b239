// SPDX-License-Identifier: GPL-2.0-only
/* Reading a scriptlet's maps, global variables among them. */
#include <bpf/bpf.h>
#include <bpf/btf.h>

#include "base/log.h"
#include "capture/scriptlet/scriptlets.h"

static bool is_per_cpu(enum bpf_map_type type)
{
	return type == BPF_MAP_TYPE_PERCPU_ARRAY || type == BPF_MAP_TYPE_PERCPU_HASH ||
	       type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

static bool is_queue(enum bpf_map_type type)
{
	return type == BPF_MAP_TYPE_QUEUE || type == BPF_MAP_TYPE_STACK;
}

/* The other kinds hold descriptors or streams, or cannot be listed. */
static bool holds_data(const struct bpf_map *map)
{
	enum bpf_map_type type = bpf_map__type(map);

	if (starts_with(bpf_map__name(map), HEADER_PREFIX) ||
	    (bpf_map__map_flags(map) & BPF_F_RDONLY_PROG))
		return false;
	return is_per_cpu(type) || is_queue(type) || type == BPF_MAP_TYPE_HASH ||
	       type == BPF_MAP_TYPE_ARRAY || type == BPF_MAP_TYPE_LRU_HASH ||
	       type == BPF_MAP_TYPE_LPM_TRIE;
}

/* Returns 1 if it has read one more, 0 after the last, or an error. */
static int read_entry(const struct bpf_map *map, struct map_dump *dump)
{
	size_t size = map_dump__entry_size(dump);
	char *key = buf__extend(&dump->entries, size);
	int fd = bpf_map__fd(map), err;

	if (!key)
		return -ENOMEM;
	if (is_queue(bpf_map__type(map))) {
		err = bpf_map_lookup_and_delete_elem(fd, NULL, key);
	} else {
		err = bpf_map_get_next_key(fd, key == dump->entries.data ? NULL : key - size, key);
		err = err ?: bpf_map_lookup_elem(fd, key, key + dump->key_size);
	}
	if (!err)
		return 1;

	dump->entries.len -= size;
	if (err == -ENOENT)
		return 0;
	return pr_fail(err, "cannot read the map %s: %s; leave out --maps", dump->name,
		       strerror(-err));
}

/* libbpf forgets the types of a map that the kernel takes none for, but its declaration has them. */
static u32 declared_type(const struct btf *btf, const char *map, const char *part)
{
	int id = btf ? btf__find_by_name_kind(btf, map, BTF_KIND_VAR) : -ENOENT;
	const struct btf_type *type;

	if (id >= 0)
		id = btf__resolve_type(btf, id);
	if (id < 0)
		return 0;
	type = btf__type_by_id(btf, id);
	for (u32 i = 0; btf_is_struct(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const struct btf_type *pointer = btf__type_by_id(btf, member->type);

		if (streq(btf__name_by_offset(btf, member->name_off), part) && btf_is_ptr(pointer))
			return pointer->type;
	}
	return 0;
}

static int read_map(const struct scriptlet *scriptlet, const struct bpf_map *map, map_dump_fn fn,
		    void *ctx)
{
	enum bpf_map_type type = bpf_map__type(map);
	int nr_cpus = is_per_cpu(type) ? libbpf_num_possible_cpus() : 0, result;
	struct map_dump dump = {
		.name = bpf_map__name(map),
		.btf = bpf_object__btf(scriptlet->object),
		.key_type = bpf_map__btf_key_type_id(map),
		.value_type = bpf_map__btf_value_type_id(map),
		.key_size = bpf_map__key_size(map),
		.value_size = bpf_map__value_size(map),
		.is_array = type == BPF_MAP_TYPE_ARRAY || type == BPF_MAP_TYPE_PERCPU_ARRAY,
		.nr_cpus = nr_cpus,
	};

	if (nr_cpus < 0)
		return nr_cpus;
	dump.key_type = dump.key_type ?: declared_type(dump.btf, dump.name, "key");
	dump.value_type = dump.value_type ?: declared_type(dump.btf, dump.name, "value");
	dump.value_stride = nr_cpus ? round_up(dump.value_size, sizeof(u64)) : dump.value_size;
	do {
		result = read_entry(map, &dump);
	} while (result > 0);

	result = result ?: fn(ctx, &dump);
	buf__deinit(&dump.entries);
	return result;
}

int scriptlets__read_maps(const struct scriptlets *scriptlets, map_dump_fn fn, void *ctx)
{
	struct bpf_map *map;
	int err = 0;

	array__for_each(scriptlet, &scriptlets->all) {
		bpf_object__for_each_map(map, scriptlet->object) {
			if (!err && holds_data(map))
				err = read_map(scriptlet, map, fn, ctx);
		}
	}
	return err;
}
