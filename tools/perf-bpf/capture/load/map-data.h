/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What to put in an object's maps before it runs: entries from JSON files, and copies of a running
 * program's maps. Collect them once. Then, around each load, call map_data__set_globals() and
 * map_data__fill(). All say why they fail.
 */
#ifndef PERF_BPF_CAPTURE_LOAD_MAP_DATA_H
#define PERF_BPF_CAPTURE_LOAD_MAP_DATA_H

#include "base/arena.h"
#include "capture/load/btf-json.h"
#include "capture/load/object.h"

/* The name under which a file may list global variables, whichever section they are in. */
#define GLOBALS "globals"

struct map_source {
	const char *name; /* as the kernel has it, which may be cut, or as in the source */
	const char *path; /* of the file; NULL for a copy */
	json_t *entries; /* as bpftool dumps them; for GLOBALS, an object; NULL for bytes */

	/* Keys and values in turn. A value has that of each CPU, if the map has one for each. */
	struct buf bytes;
	u32 key_size, value_size;
};

/* When zeroed, it is empty. Later sources override earlier ones. */
struct map_data {
	ARRAY(struct map_source) sources;
	ARRAY(json_t *) roots;
	struct arena arena;
};

void map_data__deinit(struct map_data *data);

/* @arg is FILE, or NAME=FILE for the dump of one map. It must outlive @data. */
int map_data__read_file(struct map_data *data, const char *arg);

/* Copies the maps of the running programs that @selectors pick, and of those that they tail-call. */
int map_data__copy_running(struct map_data *data, const struct word_list *selectors);

/* Fails if a file names a map or a variable that none of the @nr objects has. */
int map_data__check_names(const struct map_data *data, const struct user_object *objects,
			  size_t nr);

/* A prepare_fn, for a struct map_data. The verifier must see constants, so they are set before the load. */
int map_data__set_globals(void *data, struct user_object *object);
int map_data__fill(const struct map_data *data, const struct user_object *object);

/* The bytes of one value, as the system call takes it. */
u32 map_type__value_size(u32 type, u32 size);

#endif
