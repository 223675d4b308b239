// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "base/file.h"
#include "capture/synth/synth.h"
#include "symbol/elf/build-id.h"

#define KERNEL_NAME "[kernel.kallsyms]"

struct module {
	u64 start, size;
	char name[64];
};

struct synth {
	struct perf_env *env;
	struct buf *out;
	bool lists_build_ids;
};

static int add_mapping(const struct synth *synth, struct mmap_record mmap,
		       struct build_id_entry *entry)
{
	struct sideband record = { PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, .mmap = mmap };

	record.mmap.pid = NO_PID;
	synthesize(&record, synth->env->events.all.items[0], synth->out);

	entry->cpumode = PERF_RECORD_MISC_KERNEL;
	return entry->id.size && synth->lists_build_ids ?
		       perf_env__add_build_id(synth->env, entry) :
		       0;
}

static int add_image(const struct synth *synth, const struct kernel_symbols *symbols)
{
	struct build_id_entry entry = { .path = KERNEL_NAME };
	char path[64];

	/* The offset is where that symbol is, so that readers can relocate a vmlinux. */
	struct mmap_record mmap = {
		.start = symbols->start,
		.len = symbols->end - symbols->start,
		.pgoff = symbols->start,
		.path = path,
	};

	snprintf(path, sizeof(path), KERNEL_NAME "%s", symbols->first ?: "_text");
	build_id__of_kernel(&entry.id);
	return add_mapping(synth, mmap, &entry);
}

static int add_module(const struct synth *synth, const struct module *module)
{
	char path[sizeof(module->name) + 2];
	struct mmap_record mmap = { .start = module->start, .len = module->size, .path = path };
	struct build_id_entry entry = { .path = path };

	snprintf(path, sizeof(path), "[%s]", module->name);
	build_id__of_module(&entry.id, module->name);
	return add_mapping(synth, mmap, &entry);
}

static int compare_modules(const void *a, const void *b)
{
	return compare(((const struct module *)a)->start, ((const struct module *)b)->start);
}

static int add_modules(const struct synth *synth)
{
	ARRAY(struct module) modules __autofree_array = {};
	struct buf text __autobuf = {};
	struct module module;
	int err = 0;

	if (file__read("/proc/modules", &text))
		return text.err;

	buf__string(&text);
	for (char *rest = text.data, *line; !err && (line = strsep(&rest, "\n"));) {
		if (sscanf(line, "%63s %llu %*s %*s %*s %llx", module.name, &module.size,
			   &module.start) == 3 &&
		    module.start)
			err = array__push(&modules, module);
	}

	/*
	 * A module's size includes its data, which since Linux 6.4 is not next to its code. So end
	 * each module where the next begins.
	 */
	array__sort(&modules, compare_modules);
	array__for_each(each, &modules) {
		if (each + 1 < modules.items + modules.nr)
			each->size = min(each->size, each[1].start - each->start);
		err = err ?: add_module(synth, each);
	}
	return err;
}

int synthesize_kernel(const struct kernel_symbols *symbols, struct perf_env *env,
		      bool lists_build_ids, struct buf *out)
{
	struct synth synth = { env, out, lists_build_ids };

	return add_image(&synth, symbols) ?: add_modules(&synth) ?: out->err;
}
