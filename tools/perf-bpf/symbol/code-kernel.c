// SPDX-License-Identifier: GPL-2.0-only
/* The places that the code of the kernel and its modules can come from. */
#include "symbol/code-state.h"
#include "symbol/elf/build-id.h"

static void take_as_run(struct function_code *code, const u8 *bytes, u32 size,
			enum code_origin origin)
{
	const struct perf_env *env = code->file->object->context->env;

	code->bytes = bytes;
	code->size = size;
	code->arch = env->arch;
	code->is_big_endian = perf_env__is_big_endian(env);
	code->origin = origin;
}

static bool may_be_running(const struct object *object)
{
	const struct object_context *context = object->context;
	struct search search = search__for(&context->roots, context->env, object->dso);
	const struct dso *image = object->dso->kernel ?: object->dso;
	struct build_id running;

	if (*context->roots.symfs || !*search.origin.release ||
	    !origin__may_be_here(&search.origin))
		return false;
	search = search__for(&context->roots, context->env, image);
	return !search.build_id.size ||
	       (!build_id__of_kernel(&running) && build_id__equal(&search.build_id, &running));
}

static int open_running(struct code_reader *reader, const struct object *object)
{
	int err;

	reader->has_tried_kernel = true;
	err = may_be_running(object) ? kcore__open(&reader->kcore) : -ENOENT;
	if (!err && !object->context->opts.kernel_table) {
		reader->running = arena__alloc(&reader->arena, sizeof(*reader->running));
		err = reader->running ? kernel_table__read_running(reader->running) : -ENOMEM;
	}
	if (err)
		kcore__close(&reader->kcore);
	return err == -ENOMEM ? err : 0;
}

/* The memory of start-up code has been reused. */
static bool is_lasting_code(const struct kernel_table *table, const struct symbol *symbol)
{
	return !symbol->is_variable &&
	       (symbol->module || symbol->start < kernel_table__address(table, "_etext"));
}

/*
 * A recording could call any address a function, and so make us show the kernel's data. Read only
 * what the running kernel itself has as that function, which also rules out another boot.
 */
static int read_running(struct code_reader *reader, struct function_code *code)
{
	const struct object *object = code->file->object;
	const struct kernel_table *table;
	const struct symbol *symbol;
	u32 size;
	u8 *bytes;

	if (!reader->has_tried_kernel && open_running(reader, object))
		return -ENOMEM;
	if (!reader->kcore.is_open)
		return 0;

	table = object->context->opts.kernel_table ?: reader->running;
	symbol = symtab__find(&table->symtab, code->addr);
	if (!symbol || symbol->start != code->addr || !streq(symbol->name, code->name) ||
	    !is_lasting_code(table, symbol))
		return 0;

	size = min(code->size, symbol->end - symbol->start);
	bytes = arena__alloc(&reader->arena, size);
	if (bytes && kcore__read(&reader->kcore, code->addr, bytes, size))
		take_as_run(code, bytes, size, CODE_FROM_KERNEL);
	return bytes ? 0 : -ENOMEM;
}

static int open_vmlinux(struct code_file *file)
{
	struct object *object = file->object;
	const struct object_context *context = object->context;
	struct search search = search__for(&context->roots, context->env, object->dso);
	struct elf_file *elf = &file->vmlinux.vmlinux;
	int err = context->opts.vmlinux ? elf_file__open(elf, context->opts.vmlinux) : 0;
	guard(object);

	file->has_vmlinux = true;
	if (elf->elf &&
	    (!elf_file__has(elf, ".text") ||
	     (search.build_id.size && !build_id__equal(&search.build_id, &elf->build_id))))
		elf_file__close(elf);
	if (err != -ENOMEM && !elf->elf)
		err = object__open_with(object, ".text", elf);
	if (!err && elf->elf)
		err = kernel_table__read_vmlinux(&file->vmlinux);
	if (err || !kernel_table__kaslr(&file->vmlinux, object->dso, &file->shift))
		elf_file__close(elf);
	return err == -ENOMEM ? err : 0;
}

static int read_vmlinux(struct function_code *code)
{
	struct code_file *file = code->file;
	const struct symbol *symbol;
	u64 offset;

	if (!file->has_vmlinux && open_vmlinux(file))
		return -ENOMEM;
	if (!file->vmlinux.vmlinux.elf)
		return 0;

	symbol = symtab__find(&file->vmlinux.symtab, code->addr + file->shift);
	if (!symbol || symbol->start != code->addr + file->shift ||
	    !elf_file__offset_of(&file->vmlinux.vmlinux, symbol->start, &offset))
		return 0;
	code->size = min(code->size, symbol->end - symbol->start);
	function_code__take(code, &file->vmlinux.vmlinux, offset);
	return 0;
}

static int open_module(struct code_file *file)
{
	struct object *object = file->object;
	guard(object);

	file->has_module = true;
	if (object__open_with(object, ".text", &file->module.file) ||
	    object__open_with(object, ".debug_line", &file->module_debug.file))
		return -ENOMEM;
	return module_file__read_code(&file->module) ?:
						       module_file__read_lines(&file->module_debug);
}

/* How the kernel laid out a module's sections is not recorded, so this goes by the name. */
static int read_module(struct function_code *code)
{
	struct code_file *file = code->file;
	const struct symbol *symbol;

	if (!file->has_module && open_module(file))
		return -ENOMEM;

	symbol = module_file__function(&file->module_debug, code->name);
	code->module_debug_addr = symbol ? symbol->start : 0;

	symbol = code->bytes ? NULL : module_file__function(&file->module, code->name);
	if (symbol) {
		code->module_addr = symbol->start;
		code->size = min(code->size, symbol->end - symbol->start);
		function_code__take(code, &file->module.file,
				    module_file__offset(&file->module, symbol->start));
	}
	return 0;
}

/* The kernel patches its code as it boots and runs, so a file is the last resort. */
int code_reader__read_kernel(struct code_reader *reader, struct function_code *code)
{
	const struct perf_env *env = code->file->object->context->env;
	const struct saved_function *saved = kernel_code__find(&env->kernel_code, code->start.addr);

	code->addr = code->start.addr;
	if (saved)
		take_as_run(code, saved->bytes, min(saved->size, code->size), CODE_FROM_RECORDING);
	else if (read_running(reader, code))
		return -ENOMEM;

	if (code->start.dso->kind == DSO_MODULE)
		return read_module(code);
	return code->bytes ? 0 : read_vmlinux(code);
}

int code_file__find_in_kernel(struct code_file *file, const char *name, struct code_addr *at)
{
	const struct dso *dso = file->object->dso;
	const struct symbol *found = NULL;
	struct kernel_view view;

	if (kernel_names__view(file->object->context->kernel, dso, &view))
		return -ENOMEM;
	if (!view.table)
		return 0;

	array__for_each(symbol, &view.table->symtab.symbols) {
		if (symbol->module != view.module || !streq(symbol->name, name))
			continue;
		if (found)
			return 0;
		found = symbol;
	}
	if (found)
		*at = (struct code_addr){ dso, found->start - view.shift };
	return 0;
}
