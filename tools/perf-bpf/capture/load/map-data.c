// SPDX-License-Identifier: GPL-2.0-only
#include "capture/load/map-data.h"

#include <bpf/bpf.h>
#include <unistd.h>

#include "base/log.h"

#define CUT_NAME (BPF_OBJ_NAME_LEN - 1)

void map_data__deinit(struct map_data *data)
{
	array__for_each(source, &data->sources)
		buf__deinit(&source->bytes);
	array__for_each(root, &data->roots)
		json_decref(*root);
	array__deinit(&data->sources);
	array__deinit(&data->roots);
	arena__deinit(&data->arena);
}

static int add_source(struct map_data *data, const char *path, const char *name, json_t *entries)
{
	if (!name || (streq(name, GLOBALS) ? !json_is_object(entries) && !json_is_array(entries) :
					     !json_is_array(entries)))
		return pr_fail(-EINVAL,
			       "%s%s%s is no list of entries; write {\"MAP\": [{\"key\": ..., \"value\": ...}]}, or give the dump of one map as --maps MAP=FILE",
			       path, name ? ": " : "", name ?: "");
	return array__push(&data->sources, (struct map_source){ name, path, entries });
}

int map_data__read_file(struct map_data *data, const char *arg)
{
	const char *equals = access(arg, F_OK) ? strchr(arg, '=') : NULL;
	const char *path = equals ? equals + 1 : arg, *name;
	json_t *root = NULL, *item;
	size_t index;
	int err = array__reserve(&data->roots, 1) ?: json__read_file(path, &root);

	if (err)
		return err;
	data->roots.items[data->roots.nr++] = root;
	if (equals) {
		name = arena__strndup(&data->arena, arg, equals - arg);
		return name ? add_source(data, path, name, root) : -ENOMEM;
	}

	/* bpftool prints this form when several maps match. */
	json_array_foreach(root, index, item)
		err = err   ?:
			      add_source(data, path,
					 json_string_value(json_object_get(item, "name")),
					 json_object_get(item, "elements"));
	json_object_foreach(root, name, item)
		err = err ?: add_source(data, path, name, item);
	return err;
}

/* Loaders call the map of a section ".bss" or "object.bss". */
static const char *section_of(const struct bpf_map *map)
{
	return bpf_map__is_internal(map) ? strchr(bpf_map__name(map), '.') : NULL;
}

static bool is_for(const struct map_source *source, const struct bpf_map *map)
{
	const char *name = section_of(map) ?: bpf_map__name(map);
	const char *wanted = section_of(map) ? strchr(source->name, '.') : source->name;

	/* In "object.bss" it is the object's name that gets cut. */
	if (wanted == source->name && !source->path && strlen(wanted) == CUT_NAME)
		return starts_with(name, wanted);
	return wanted && streq(name, wanted);
}

/* The kernel cuts names, so a copy may fit several maps. */
static bool is_ambiguous(const struct map_source *source, const struct bpf_object *object)
{
	struct bpf_map *map;
	size_t nr = 0;

	bpf_object__for_each_map(map, object)
		nr += is_for(source, map);
	return nr > 1;
}

static bool is_globals(const struct map_source *source)
{
	return json_is_object(source->entries);
}

static u32 section_type(const struct bpf_object *object, const struct bpf_map *map)
{
	const struct btf *btf = bpf_object__btf(object);

	return btf && section_of(map) ?
		       max(btf__find_by_name_kind(btf, section_of(map), BTF_KIND_DATASEC), 0) :
		       0;
}

static bool has_variable(const struct bpf_object *object, const struct bpf_map *map,
			 const char *name)
{
	const struct btf *btf = bpf_object__btf(object);
	u32 id = section_type(object, map);
	const struct btf_type *section = id ? btf__type_by_id(btf, id) : NULL;

	for (u32 i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_type *variable =
			btf__type_by_id(btf, btf_var_secinfos(section)[i].type);

		if (variable && streq(btf__name_by_offset(btf, variable->name_off) ?: "", name))
			return true;
	}
	return false;
}

/* With @variable, whether any map has that. Otherwise whether any is @source's. */
static bool is_known(const struct user_object *objects, size_t nr, const struct map_source *source,
		     const char *variable)
{
	struct bpf_map *map;

	for (size_t i = 0; i < nr; i++) {
		bpf_object__for_each_map(map, objects[i].object) {
			if (variable ? has_variable(objects[i].object, map, variable) :
				       is_for(source, map))
				return true;
		}
	}
	return false;
}

int map_data__check_names(const struct map_data *data, const struct user_object *objects, size_t nr)
{
	bool has_copies = false, uses_copies = false;
	const char *name;
	json_t *value;

	array__for_each(source, &data->sources) {
		json_object_foreach(source->entries, name, value) {
			if (!is_known(objects, nr, source, name))
				return pr_fail(-ENOENT,
					       "%s: %s has no global variable %s; check the spelling",
					       source->path, objects[nr - 1].path, name);
		}
		has_copies |= !source->path;
		if (is_ambiguous(source, objects[nr - 1].object))
			pr_warn("not copying map %s, since several have names that start so; give their entries with --maps",
				source->name);
		if (is_globals(source) || is_known(objects, nr, source, NULL))
			uses_copies |= !source->path;
		else if (source->path)
			return pr_fail(-ENOENT, "%s: %s has no map %s; check the spelling",
				       source->path, objects[nr - 1].path, source->name);
	}
	if (has_copies && !uses_copies)
		return pr_fail(-ENOENT,
			       "%s has none of the running program's maps; give --copy-maps another program",
			       objects[nr - 1].path);
	return 0;
}

static bool has_cpu_values(u32 type)
{
	return type == BPF_MAP_TYPE_PERCPU_HASH || type == BPF_MAP_TYPE_PERCPU_ARRAY ||
	       type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

u32 map_type__value_size(u32 type, u32 size)
{
	return has_cpu_values(type) ?
		       round_up(size, sizeof(u64)) * max(libbpf_num_possible_cpus(), 1) :
		       size;
}

/* One source, on its way into one map. */
struct filling {
	const struct user_object *object;
	const struct map_source *source;
	struct bpf_map *map;
	struct json_place place;
	u8 *key, *value;
};

static void filling__deinit(struct filling *filling)
{
	buf__deinit(&filling->place.steps);
	free(filling->key);
	free(filling->value);
}

static void set_place(struct filling *filling, size_t index, const char *part)
{
	filling->place.path = filling->source->path ?: "the running program";
	filling->place.steps.len = 0;
	buf__printf(&filling->place.steps, "%s[%zu]%s%s", filling->source->name, index,
		    *part ? "." : "", part);
}

static int encode(struct filling *filling, json_t *json, u32 type, u8 *bytes, size_t size)
{
	if (!json)
		return json_place__fail(&filling->place, "it is missing; each entry needs one");
	return json__encode(json, bpf_object__btf(filling->object->object), type, bytes, size,
			    &filling->place);
}

static int check_sizes(const struct filling *filling)
{
	const struct map_source *source = filling->source;
	u32 size = map_type__value_size(bpf_map__type(filling->map),
					bpf_map__value_size(filling->map));

	if (source->key_size == bpf_map__key_size(filling->map) && source->value_size == size)
		return 0;
	return pr_fail(-EINVAL,
		       "map %s has another layout in %s than in the running program; give its entries with --maps instead",
		       source->name, filling->object->path);
}

static int set_section(struct filling *filling, u8 *bytes, size_t size)
{
	const struct bpf_object *object = filling->object->object;
	const struct map_source *source = filling->source;
	u32 type = section_type(object, filling->map);
	const char *name;
	json_t *value;
	int err = 0;

	json_object_foreach(source->entries, name, value) {
		json_t *one = has_variable(object, filling->map, name) ?
				      json_pack("{sO}", name, value) :
				      NULL;

		filling->place = (struct json_place){ source->path, filling->place.steps };
		filling->place.steps.len = 0;
		if (one)
			err = err ?: encode(filling, one, type, bytes, size);
		json_decref(one);
	}
	if (is_globals(source) || !is_for(source, filling->map) || is_ambiguous(source, object))
		return err;

	set_place(filling, 0, "value");
	if (source->entries)
		return encode(filling, json_object_get(json_array_get(source->entries, 0), "value"),
			      type, bytes, size);
	err = check_sizes(filling);
	if (!err && source->bytes.len)
		memcpy(bytes, source->bytes.data + source->key_size, size);
	return err;
}

int map_data__set_globals(void *ctx, struct user_object *object)
{
	const struct map_data *data = ctx;
	struct bpf_map *map;
	int err = 0;

	bpf_object__for_each_map(map, object->object) {
		struct filling filling __cleanup(filling__deinit) = { object, .map = map };
		size_t size = 0;
		const void *initial = bpf_map__initial_value(map, &size);

		if (err || !initial || !section_of(map) || streq(section_of(map), ".kconfig"))
			continue;
		filling.value = malloc(size + 1);
		if (!filling.value)
			return -ENOMEM;
		memcpy(filling.value, initial, size);
		array__for_each(source, &data->sources) {
			filling.source = source;
			err = err ?: set_section(&filling, filling.value, size);
		}
		err = err ?: bpf_map__set_initial_value(map, filling.value, size);
	}
	return err;
}

static int prog_named(struct filling *filling, const char *name)
{
	const struct object_prog *prog = user_object__find(filling->object, name);

	if (!prog)
		return json_place__fail(&filling->place, "%s has no program %s; check the spelling",
					filling->object->path, name);
	if (prog->err)
		return json_place__fail(&filling->place,
					"%s is refused; 'perf bpf verify' says why", name);
	if (prog->is_left_out)
		return json_place__fail(&filling->place,
					"%s cannot be test-run; give another program", name);
	return bpf_program__fd(prog->handle);
}

/* A program array or a map of maps holds others of the object, which are given by name. */
static int encode_reference(struct filling *filling, const char *name, bool is_prog)
{
	int fd;

	if (!name)
		return json_place__fail(&filling->place, "give the name of one of the object's %s",
					is_prog ? "programs" : "maps");
	fd = is_prog ? prog_named(filling, name) :
		       bpf_object__find_map_fd_by_name(filling->object->object, name);
	if (fd < 0 && !is_prog)
		return json_place__fail(&filling->place, "%s has no map %s; check the spelling",
					filling->object->path, name);
	memcpy(filling->value, &fd, sizeof(fd));
	return min(fd, 0);
}

/* One "value" is for all CPUs. Of "values", which may be another machine's, they take turns. */
static int encode_value(struct filling *filling, json_t *entry)
{
	u32 type = bpf_map__type(filling->map), size = bpf_map__value_size(filling->map);
	u32 stride = has_cpu_values(type) ? round_up(size, sizeof(u64)) : size;
	json_t *values = json_object_get(entry, "values"), *value = json_object_get(entry, "value");
	u32 whole = map_type__value_size(type, size);
	int err = 0;

	if (type == BPF_MAP_TYPE_PROG_ARRAY || type == BPF_MAP_TYPE_ARRAY_OF_MAPS ||
	    type == BPF_MAP_TYPE_HASH_OF_MAPS)
		return encode_reference(filling, json_string_value(value),
					type == BPF_MAP_TYPE_PROG_ARRAY);

	memset(filling->value, 0, whole);
	for (u32 at = 0; !err && at < whole; at += stride) {
		if (json_array_size(values))
			value = json_object_get(json_array_get(values,
							       at / stride %
								       json_array_size(values)),
						"value");
		err = encode(filling, value, bpf_map__btf_value_type_id(filling->map),
			     filling->value + at, size);
	}
	return err;
}

static int update(struct filling *filling, size_t index, const void *key, const void *value)
{
	u32 key_size = bpf_map__key_size(filling->map);

	if (!bpf_map_update_elem(bpf_map__fd(filling->map), key_size ? key : NULL, value, BPF_ANY))
		return 0;
	set_place(filling, index, "");
	if (errno == E2BIG)
		return json_place__fail(&filling->place,
					"the map has room for only %u entries; leave some out",
					bpf_map__max_entries(filling->map));
	return json_place__fail(&filling->place,
				"the kernel refuses it: %m; check its key and value");
}

/* A map without BTF for its key most often has an index for one. */
static int encode_key(struct filling *filling, json_t *key)
{
	u32 size = bpf_map__key_size(filling->map), type = bpf_map__btf_key_type_id(filling->map);
	json_int_t index = json_integer_value(key);

	memset(filling->key, 0, size);
	if (!type && size == sizeof(u32) && json_is_integer(key) && index == (u32)index) {
		memcpy(filling->key, &(u32){ index }, size);
		return 0;
	}
	return size ? encode(filling, key, type, filling->key, size) : 0;
}

static int fill_map(struct filling *filling)
{
	const struct map_source *source = filling->source;
	size_t index, step = source->key_size + source->value_size;
	int err = source->entries ? 0 : check_sizes(filling);
	json_t *entry;

	for (size_t at = 0; !err && at < source->bytes.len; at += step)
		err = update(filling, at / step, source->bytes.data + at,
			     source->bytes.data + at + source->key_size);

	json_array_foreach(source->entries, index, entry) {
		set_place(filling, index, "key");
		err = encode_key(filling, json_object_get(entry, "key"));
		set_place(filling, index, "value");
		err = err				   ?:
			      encode_value(filling, entry) ?:
			      update(filling, index, filling->key, filling->value);
		if (err)
			break;
	}
	return err;
}

int map_data__fill(const struct map_data *data, const struct user_object *object)
{
	struct bpf_map *map;
	int err = 0;

	array__for_each(source, &data->sources) {
		if (is_ambiguous(source, object->object))
			continue;
		bpf_object__for_each_map(map, object->object) {
			struct filling filling __cleanup(filling__deinit) = { object, source, map };

			if (err || is_globals(source) || section_of(map) || !is_for(source, map))
				continue;
			filling.key = malloc(bpf_map__key_size(map) + 1);
			filling.value = malloc(
				map_type__value_size(bpf_map__type(map), bpf_map__value_size(map)) +
				sizeof(int));
			err = filling.key && filling.value ? fill_map(&filling) : -ENOMEM;
		}
	}
	return err;
}
