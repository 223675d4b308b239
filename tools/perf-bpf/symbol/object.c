// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/build-id.h"
#include "symbol/common/demangle.h"
#include "symbol/elf/elf-symbols.h"
#include "symbol/object-state.h"

struct object *object__new(const struct object_context *context, const struct dso *dso)
{
	struct object *object = calloc(1, sizeof(*object));

	if (!object)
		return NULL;
	object->context = context;
	object->dso = dso;
	pthread_mutex_init(&object->lock, NULL);
	return object;
}

void object__delete(struct object *object)
{
	if (!object)
		return;
	if (object->nr_other_owners) {
		object->nr_other_owners--;
		return;
	}
	go_table__deinit(&object->go);
	elf_file__close(&object->mini);
	cfi__deinit(&object->cfi);
	dwarf_lines__deinit(&object->lines);
	arena__deinit(&object->arena);
	hash_index__deinit(&object->shown_names);
	free(object->shown);
	symtab__deinit(&object->symtab);
	elf_file__close(&object->frames);
	elf_file__close(&object->debug);
	elf_file__close(&object->named);
	elf_file__close(&object->code);
	pthread_mutex_destroy(&object->lock);
	free(object);
}

static int open_code(struct object *object)
{
	if (object->has_code)
		return 0;
	object->has_code = true;
	object->search = search__for(&object->context->roots, object->context->env, object->dso);
	return search__open_code(&object->search, &object->code);
}

int object__open_with(struct object *object, const char *section, struct elf_file *file)
{
	int err = open_code(object);

	return err ?: search__open_debug(&object->search, &object->code, section, file);
}

char *object__fetch_source(struct object *object, const char *path)
{
	guard(object);
	struct download download = { DOWNLOAD_SOURCE, &object->search.build_id, path };

	if (object->dso->kind == DSO_ANON || open_code(object))
		return NULL;
	return debuginfod__fetch(object->context->roots.debuginfod, &download);
}

enum unnamed_cause object__why_unnamed(struct object *object)
{
	static const enum unnamed_cause of_miss[] = {
		[MISS_NO_FILE] = UNNAMED_NO_FILE,
		[MISS_OTHER_BUILD] = UNNAMED_OTHER_BUILD,
		[MISS_OTHER_FILE] = UNNAMED_OTHER_FILE,
		[MISS_NEVER_SEEN] = UNNAMED_NEVER_SEEN,
	};
	guard(object);

	switch (object->dso->kind) {
	case DSO_FILE:
		if (object->named.elf || object->dso->path[0] != '/')
			return UNNAMED_NO_CAUSE;
		return object->code.elf ? UNNAMED_STRIPPED : of_miss[object->search.miss];
	case DSO_ANON:
		return object->dso->pid ? UNNAMED_JIT : UNNAMED_NO_CAUSE;
	case DSO_KERNEL:
	case DSO_MODULE:
		if (object->named.elf || (object->view && object->view->table) ||
		    object->context->opts.kallsyms)
			return UNNAMED_NO_CAUSE;
		return UNNAMED_KERNEL;
	default:
		return UNNAMED_NO_CAUSE;
	}
}

static bool demangles(const struct object *object)
{
	const struct symbolizer_opts *opts = &object->context->opts;

	return object->dso->kind >= DSO_KERNEL ? opts->demangles_kernel : !opts->keep_mangled;
}

const char *object__shown_name(struct object *object, const char *name, bool is_plt)
{
	u64 key = (u64)(uintptr_t)name << 1 | is_plt;
	char *shown = hash_index__find_u64(&object->shown_names, key);
	char *plain __autofree = NULL;

	if (shown)
		return shown;

	plain = demangles(object) ? demangle(name) : NULL;
	shown = arena__printf(&object->arena, "%s%s", plain ?: name, is_plt ? "@plt" : "");
	return shown && !hash_index__add_u64(&object->shown_names, key, shown) ? shown : NULL;
}

/* The debug file that --vmlinux names, if it is the recorded kernel's. */
static int open_given_vmlinux(struct object *object)
{
	const struct build_id *id = &object->search.build_id;
	int err = open_code(object);

	err = err ?: elf_file__open(&object->debug, object->context->opts.vmlinux);

	if (!err && id->size && !build_id__equal(id, &object->debug.build_id))
		elf_file__close(&object->debug);
	return err == -ENOMEM ? err : 0;
}

/* A vmlinux is linked at other addresses than it runs at. */
static int find_kaslr(struct object *object)
{
	struct kernel_table table = {};
	int err = symtab__add_vmlinux(&table.symtab, &object->debug);

	kernel_table__kaslr(&table, object->dso, &object->debug_shift);
	kernel_table__deinit(&table);
	return err;
}

static int load_lines(struct object *object)
{
	bool is_kernel = object->dso->kind == DSO_KERNEL;
	int err = 0;

	if (object->has_lines)
		return 0;
	object->has_lines = true;

	if (is_kernel && object->context->opts.vmlinux)
		err = open_given_vmlinux(object);
	if (!err && !object->debug.elf)
		err = object__open_with(object, ".debug_line", &object->debug);
	if (err || !object->debug.elf)
		return err;
	err = is_kernel ? find_kaslr(object) : 0;
	return err ?: dwarf_lines__init(&object->lines, &object->debug, &object->search);
}

static bool linked_addr(const struct object *object, u64 addr, u64 *linked)
{
	*linked = addr + object->debug_shift;
	return object->dso->kind == DSO_KERNEL ||
	       elf_file__addr_of(object->code.elf ? &object->code : &object->debug, addr, linked);
}

int object__lines(struct object *object, u64 addr, struct source_line *lines, int room)
{
	guard(object);
	int nr;

	if (object->dso->kind == DSO_ANON)
		return jit__line(object->context->jit, (struct code_addr){ object->dso, addr },
				 lines);
	if (object->dso->kind == DSO_MODULE)
		return 0;
	if (load_lines(object))
		return -ENOMEM;
	if (!linked_addr(object, addr, &addr))
		return 0;

	nr = object__find_lines(object, addr, lines, room);
	for (int i = 0; i < nr; i++) {
		if (!lines[i].function || !may_be_mangled(lines[i].function))
			continue;
		lines[i].function = object__shown_name(object, lines[i].function, false);
		if (!lines[i].function)
			return -ENOMEM;
	}
	return nr;
}

static int load_cfi(struct object *object)
{
	struct elf_file *frames = &object->frames;

	if (object->has_cfi)
		return 0;
	object->has_cfi = true;

	if (object__open_with(object, ".debug_frame", frames))
		return -ENOMEM;
	cfi__init(&object->cfi, &object->code, frames);
	return 0;
}

int object__frame_rules(struct object *object, u64 addr, struct arena *arena,
			struct frame_rules **rules)
{
	guard(object);

	*rules = NULL;
	if (object->dso->kind != DSO_FILE && object->dso->kind != DSO_VDSO)
		return 0;
	if (load_cfi(object))
		return -ENOMEM;
	if (!elf_file__addr_of(&object->code, addr, &addr))
		return 0;
	return cfi__rules(&object->cfi, addr, arena, rules);
}
