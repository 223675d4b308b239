// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/object.h"

#include <pthread.h>
#include <stdatomic.h>

#include "symbol/build-id.h"
#include "symbol/demangle.h"
#include "symbol/dwarf-lines.h"
#include "symbol/elf-symbols.h"
#include "symbol/jit-map.h"

struct object {
	const struct object_context *context;
	const struct dso *dso;
	pthread_mutex_t lock;

	struct search search;
	struct elf_file code;
	struct elf_file named, debug, frames; /* each with its section; they may be the same file */
	u64 debug_shift;
	bool has_code, has_lines, has_cfi; /* or has looked for them */

	/* Once this is set, what follows it is read without the lock. */
	atomic_bool has_symbols;
	struct symtab symtab;
	struct buf jit_map;

	/* For the kernel and modules, whose table may be replaced when a stream brings more. */
	_Atomic(const struct kernel_view *) view;
	atomic_size_t view_frames;

	struct hash_index shown_names; /* by the address of the name in the file */
	struct arena arena;
	struct dwarf_lines lines;
	struct cfi cfi;
};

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
	cfi__deinit(&object->cfi);
	dwarf_lines__deinit(&object->lines);
	arena__deinit(&object->arena);
	hash_index__deinit(&object->shown_names);
	buf__deinit(&object->jit_map);
	symtab__deinit(&object->symtab);
	elf_file__close(&object->frames);
	elf_file__close(&object->debug);
	elf_file__close(&object->named);
	elf_file__close(&object->code);
	pthread_mutex_destroy(&object->lock);
	free(object);
}

static struct object *lock(struct object *object)
{
	pthread_mutex_lock(&object->lock);
	return object;
}

static void unlock(struct object **object)
{
	pthread_mutex_unlock(&(*object)->lock);
}

/* Until the end of the scope. */
#define hold(object) struct object *held __cleanup(unlock) __unused_arg = lock(object)

static int open_code(struct object *object)
{
	if (object->has_code)
		return 0;
	object->has_code = true;
	object->search = search__for(&object->context->roots, object->context->env, object->dso);
	return search__open_code(&object->search, &object->code);
}

static int open_with(struct object *object, const char *section, struct elf_file *file)
{
	int err = open_code(object);

	return err ?: search__open_debug(&object->search, &object->code, section, file);
}

static int read_symbols(struct object *object)
{
	const struct elf_file *named = &object->named, *code = &object->code;
	struct symtab *symtab = &object->symtab;
	int err;

	if (object->dso->kind == DSO_ANON)
		return symtab__add_jit_map(symtab, object->dso, object->context->env,
					   &object->jit_map);

	err = open_with(object, ".symtab", &object->named);
	if (err || (!named->elf && !code->elf))
		return err;
	if (object->dso->kind == DSO_MODULE)
		return named->elf ? symtab__add_module(symtab, named) : 0;

	named = named->elf ? named : code;
	code = code->elf ? code : named;
	err = symtab__add_program(symtab, named, code, !object->context->opts.keep_mangled);
	return err ?: symtab__add_plt(symtab, code, &object->arena);
}

static int load_symbols(struct object *object)
{
	hold(object);
	int err = object->has_symbols ? 0 : read_symbols(object);

	if (err)
		symtab__deinit(&object->symtab);
	object->has_symbols = true;
	return err;
}

/* Needs the lock. NULL when out of memory. */
static const char *shown_name(struct object *object, const char *name, bool is_plt)
{
	u64 key = (u64)(uintptr_t)name << 1 | is_plt;
	char *shown = hash_index__find_u64(&object->shown_names, key);
	char *plain __autofree = NULL;

	if (shown)
		return shown;

	plain = object->context->opts.keep_mangled ? NULL : demangle(name);
	shown = arena__printf(&object->arena, "%s%s", plain ?: name, is_plt ? "@plt" : "");
	return shown && !hash_index__add_u64(&object->shown_names, key, shown) ? shown : NULL;
}

static void set_symbol(struct place *place, const struct symbol *symbol, u64 addr)
{
	place->symbol = symbol->name;
	place->is_variable = symbol->is_variable;
	place->offset = addr - symbol->start;
	place->symbol_start = place->addr - place->offset;
}

static int name_in_file(struct object *object, struct place *place)
{
	int err = object->has_symbols ? 0 : load_symbols(object);
	const struct symbol *symbol = symtab__find(&object->symtab, place->addr);

	if (!symbol)
		return err;
	set_symbol(place, symbol, place->addr);

	if (object->dso->kind != DSO_ANON && object->dso->kind != DSO_MODULE &&
	    (symbol->is_plt || may_be_mangled(symbol->name))) {
		hold(object);

		place->symbol = shown_name(object, symbol->name, symbol->is_plt);
	}
	return place->symbol ? 0 : -ENOMEM;
}

static bool view_is_current(const struct object *object)
{
	return object->view_frames == object->context->env->kallsyms.len && object->view;
}

static int load_view(struct object *object)
{
	hold(object);
	struct kernel_view *view;

	if (view_is_current(object))
		return 0;

	view = arena__alloc(&object->arena, sizeof(*view));
	if (!view || kernel_names__view(object->context->kernel, object->dso, view))
		return -ENOMEM;
	object->view = view;
	object->view_frames = object->context->env->kallsyms.len;
	return 0;
}

static int name_in_kernel(struct object *object, u64 addr, struct place *place)
{
	const struct kernel_view *view;
	const struct symbol *symbol;

	if (!view_is_current(object) && load_view(object))
		return -ENOMEM;

	view = object->view;
	if (!view->table)
		return object->dso->kind == DSO_MODULE ? name_in_file(object, place) : 0;

	symbol = symtab__find(&view->table->symtab, addr + view->shift);
	if (symbol && symbol->module == view->module)
		set_symbol(place, symbol, addr + view->shift);
	return 0;
}

/* For an address without a symbol. Recordings are often wrong about where the image ends. */
static bool is_in_image(const struct object *object, u64 addr)
{
	const struct kernel_table *table = object->view->table;

	return !(table && table->symtab.symbols.nr) && addr - object->dso->start < object->dso->len;
}

int object__name(struct object *object, u64 addr, struct place *place)
{
	const struct dso *dso = object->dso;
	int err;

	switch (dso->kind) {
	case DSO_MODULE:
		place->addr = addr - dso->start;
		return name_in_kernel(object, addr, place);
	case DSO_KERNEL:
		err = name_in_kernel(object, addr, place);
		if (!err && !place->symbol && !is_in_image(object, addr))
			place->dso_name = place->dso_path = UNKNOWN_DSO;
		return err;
	case DSO_VDSO:
		place->dso_path = dso->name;
		fallthrough;
	default:
		return name_in_file(object, place);
	}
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
		err = open_with(object, ".debug_line", &object->debug);
	if (err || !object->debug.elf)
		return err;
	err = is_kernel ? find_kaslr(object) : 0;
	return err ?: dwarf_lines__init(&object->lines, object->debug.elf, &object->search);
}

static bool linked_addr(const struct object *object, u64 addr, u64 *linked)
{
	*linked = addr + object->debug_shift;
	return object->dso->kind == DSO_KERNEL ||
	       elf_file__addr_of(object->code.elf ? &object->code : &object->debug, addr, linked);
}

int object__lines(struct object *object, u64 addr, struct source_line *lines, int room)
{
	hold(object);
	int nr;

	if (object->dso->kind == DSO_ANON || object->dso->kind == DSO_MODULE)
		return 0;
	if (load_lines(object))
		return -ENOMEM;
	if (!linked_addr(object, addr, &addr))
		return 0;

	nr = dwarf_lines__at(&object->lines, addr, lines, room);
	for (int i = 0; i < nr; i++) {
		if (!lines[i].function || !may_be_mangled(lines[i].function))
			continue;
		lines[i].function = shown_name(object, lines[i].function, false);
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

	if (open_with(object, ".debug_frame", frames))
		return -ENOMEM;
	cfi__init(&object->cfi, object->code.elf, frames->elf);
	return 0;
}

int object__frame_rules(struct object *object, u64 addr, struct arena *arena,
			struct frame_rules **rules)
{
	hold(object);

	*rules = NULL;
	if (object->dso->kind != DSO_FILE && object->dso->kind != DSO_VDSO)
		return 0;
	if (load_cfi(object))
		return -ENOMEM;
	if (!elf_file__addr_of(&object->code, addr, &addr))
		return 0;
	return cfi__rules(&object->cfi, addr, arena, rules);
}
