// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where symbols and lines come from. Each source is a finder in the table at the end of this file.
 * The first that knows an object names its addresses, and the first that has a line gives it.
 */
#include "base/log.h"
#include "symbol/common/demangle.h"
#include "symbol/elf/elf-symbols.h"
#include "symbol/elf/unpack.h"
#include "symbol/object-state.h"

struct symbol_finder {
	u32 kinds; /* a bit for each enum dso_kind that it is asked about */

	/*
	 * Returns 1 if it has the object's symbols, and sets @place's if one covers @addr. Returns 0
	 * to leave the object to the next finder, or -ENOMEM. It is called without the lock.
	 */
	int (*find)(struct object *object, u64 addr, struct place *place);

	/* As object__find_lines(). It is called with the lock. A finder may lack either operation. */
	int (*lines)(struct object *object, u64 addr, struct source_line *lines, int room);
};

static void set_symbol(struct place *place, const struct symbol *symbol, u64 addr)
{
	place->symbol = symbol->name;
	place->is_variable = symbol->is_variable;
	place->symbol_size = min(symbol->end - symbol->start, U32_MAX);
	place->offset = addr - symbol->start;
	place->symbol_start = place->addr - place->offset;
}

/* Fills the object's symtab by @read, unless that has been tried. */
static int load_symtab(struct object *object, int (*read)(struct object *object))
{
	guard(object);
	int err = object->has_symbols ? 0 : read(object);

	if (!err && !object->has_symbols) {
		object->shown = calloc(object->symtab.symbols.nr + 1, sizeof(*object->shown));
		err = object->shown ? 0 : -ENOMEM;
	}
	if (err)
		symtab__deinit(&object->symtab);
	object->has_symbols = true;
	return err;
}

static int find_in_jit(struct object *object, u64 addr, struct place *place)
{
	struct jit_code code;
	int result = jit__code(object->context->jit, (struct code_addr){ object->dso, addr },
			       &code);

	if (result <= 0)
		return result;

	/* A function that has been moved is still the same row. */
	place->addr = code.start + code.offset;
	set_symbol(place, &(struct symbol){ code.start, .name = code.name }, place->addr);
	return 1;
}

static int load_go_table(struct object *object)
{
	if (object->has_go)
		return 0;
	object->has_go = true;
	return go_table__init(&object->go, &object->code);
}

static int open_mini_debug(struct object *object)
{
	int err = elf_file__open_mini_debug(&object->mini, &object->code);

	if (err != -EFBIG)
		return err;
	pr_warn("the .gnu_debugdata of %s is not used: it unpacks to more than %llu MiB; install the debug file instead",
		object->dso->path, MAX_MINI_DEBUG_SIZE / MiB);
	return 0;
}

static int add_go_symbols(struct object *object, bool demangles)
{
	int err = load_go_table(object);

	/* Even an object with a .symtab may have lost the symbols of its Go code. */
	if (err || !object->go.nr_funcs || symtab__find_name(&object->symtab, "runtime.main"))
		return err;
	err = symtab__add_go(&object->symtab, &object->go, &object->code);
	symtab__finish(&object->symtab, demangles);
	return err;
}

/* No one table of a stripped object has all of its names, so this merges them. */
static int read_elf(struct object *object)
{
	const struct elf_file *named = &object->named, *code = &object->code;
	struct symtab *symtab = &object->symtab;
	int err = object__open_with(object, ".symtab", &object->named);
	bool demangles = !object->context->opts.keep_mangled, is_stripped = !named->elf;

	if (err || (!named->elf && !code->elf))
		return err;
	if (object->dso->kind == DSO_MODULE)
		return named->elf ? symtab__add_module(symtab, named) : 0;

	if (is_stripped) {
		err = open_mini_debug(object);
		named = object->mini.elf ? &object->mini : code;
	}
	code = code->elf ? code : named;
	err = err ?: symtab__add_program(symtab, named, code, demangles);
	symtab__trim(symtab, code, is_stripped);
	err = err ?: add_go_symbols(object, demangles);
	err = err ?: symtab__add_plt(symtab, code, &object->arena);

	/* Of all that was read, only a few names will be needed again. */
	elf_file__drop_pages(named);
	elf_file__drop_pages(code);
	return err;
}

/* Returns 1 or -ENOMEM, as a finder does. */
static int show_symbol(struct object *object, const struct symbol *symbol, struct place *place)
{
	if (symbol->is_plt || may_be_mangled(symbol->name)) {
		guard(object);

		place->symbol = object__shown_name(object, symbol->name, symbol->is_plt);
	}
	return place->symbol ? 1 : -ENOMEM;
}

static int find_in_elf(struct object *object, u64 addr __unused_arg, struct place *place)
{
	int err = object->has_symbols ? 0 : load_symtab(object, read_elf);
	const struct symbol *symbol = symtab__find(&object->symtab, place->addr);
	atomic_string_t *shown;

	if (!symbol)
		return err ?: 1;
	set_symbol(place, symbol, place->addr);

	shown = &object->shown[symbol - object->symtab.symbols.items];
	if (*shown) {
		place->symbol = *shown;
		return 1;
	}
	err = show_symbol(object, symbol, place);
	*shown = place->symbol;
	return err;
}

static int lines_in_dwarf(struct object *object, u64 addr, struct source_line *lines, int room)
{
	return dwarf_lines__at(&object->lines, addr, lines, room);
}

static int lines_in_go_table(struct object *object, u64 addr, struct source_line *lines, int room)
{
	return load_go_table(object) ?: go_table__lines(&object->go, addr, lines, room);
}

static bool view_is_current(const struct object *object)
{
	return object->view_frames == object->context->env->kallsyms.len && object->view;
}

static int load_view(struct object *object)
{
	guard(object);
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

/* kernel.h chooses among the recording's kallsyms, a file of the user's, and the running kernel. */
static int find_in_kernel_table(struct object *object, u64 addr, struct place *place)
{
	const struct kernel_view *view;
	const struct symbol *symbol;

	if (!view_is_current(object) && load_view(object))
		return -ENOMEM;

	view = object->view;
	if (!view->table)
		return 0;

	symbol = symtab__find(&view->table->symtab, addr + view->shift);
	if (!symbol || symbol->module != view->module)
		return 1;
	set_symbol(place, symbol, addr + view->shift);
	return object->context->opts.demangles_kernel ? show_symbol(object, symbol, place) : 1;
}

static const struct symbol_finder finders[] = {
	{ BIT(DSO_KERNEL) | BIT(DSO_MODULE), find_in_kernel_table },
	{ BIT(DSO_ANON), find_in_jit },
	{ ~(u32)(BIT(DSO_KERNEL) | BIT(DSO_ANON)), find_in_elf },
	{ ~(u32)(BIT(DSO_MODULE) | BIT(DSO_ANON)), .lines = lines_in_dwarf },
	{ BIT(DSO_FILE), .lines = lines_in_go_table },
};

int object__find_lines(struct object *object, u64 addr, struct source_line *lines, int room)
{
	int nr = 0;

	for (size_t i = 0; !nr && i < ARRAY_SIZE(finders); i++) {
		if (finders[i].lines && (finders[i].kinds & BIT(object->dso->kind)))
			nr = finders[i].lines(object, addr, lines, room);
	}
	return nr;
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
	int result = 0;

	if (dso->kind == DSO_MODULE)
		place->addr = addr - dso->start;
	if (dso->kind == DSO_VDSO)
		place->dso_path = dso->name;

	for (size_t i = 0; !result && i < ARRAY_SIZE(finders); i++) {
		if (finders[i].find && (finders[i].kinds & BIT(dso->kind)))
			result = finders[i].find(object, addr, place);
	}

	if (result >= 0 && dso->kind == DSO_KERNEL && !place->symbol && !is_in_image(object, addr))
		place->dso_name = place->dso_path = UNKNOWN_DSO;
	return min(result, 0);
}
