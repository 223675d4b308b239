// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/map-name.h"

#include <bpf/btf.h>

static const struct btf_type *find_section(const struct btf *btf, const char *name)
{
	int id = btf && name ? btf__find_by_name_kind(btf, name, BTF_KIND_DATASEC) : -ENOENT;

	return id > 0 ? btf__type_by_id(btf, id) : NULL;
}

static const char *variable_name(const struct btf *btf, const struct btf_var_secinfo *entry)
{
	const struct btf_type *type = btf__type_by_id(btf, entry->type);

	return (type ? btf__name_by_offset(btf, type->name_off) : NULL) ?: "";
}

/* The one map that @btf declares whose name starts with @cut, or NULL. */
static const char *complete(const struct btf *btf, const char *cut)
{
	const struct btf_type *section = find_section(btf, ".maps");
	const char *found = NULL;

	for (u32 i = 0; section && i < btf_vlen(section); i++) {
		const char *name = variable_name(btf, btf_var_secinfos(section) + i);

		if (!starts_with(name, cut))
			continue;
		if (found)
			return NULL;
		found = name;
	}
	return found;
}

void map__print_name(const struct perf_env *env, const struct prog *prog, u32 id, struct buf *out)
{
	const struct map_facts *map = facts__map(&env->facts, id);

	if (!map || !*map->name)
		buf__printf(out, "#%u", id);
	else if (strlen(map->name) < BPF_OBJ_NAME_LEN - 1)
		buf__puts(out, map->name);
	else
		buf__puts(out, complete(perf_env__prog_btf(env, prog), map->name) ?: map->name);
}

void map__print_place(const struct perf_env *env, const struct prog *prog, u32 id, u32 offset,
		      struct buf *out)
{
	const struct map_facts *map = facts__map(&env->facts, id);
	const struct btf *btf = perf_env__prog_btf(env, prog);

	/* Loaders call the map of a section ".bss" or "object.bss". */
	const struct btf_type *section = find_section(btf, map ? strchr(map->name, '.') : NULL);

	for (u32 i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *entry = btf_var_secinfos(section) + i;

		if (offset - entry->offset >= entry->size || !*variable_name(btf, entry))
			continue;
		buf__puts(out, variable_name(btf, entry));
		if (offset != entry->offset)
			buf__printf(out, "+0x%x", offset - entry->offset);
		return;
	}
	map__print_name(env, prog, id, out);
	buf__printf(out, "+0x%x", offset);
}
