// SPDX-License-Identifier: GPL-2.0-only
/*
 * The input is a BPF object, which is matched with each program of a recording of the seed's programs.
 * It is also read as a kernel module, whose functions are disassembled.
 */
#include <err.h>
#include <sys/mman.h>

#include "base/file.h"
#include "disasm/native.h"
#include "machine/session.h"
#include "symbol/bpf/bpf-inlines.h"
#include "symbol/module-file.h"
#include "tests/fuzz/harness.h"

static const struct perf_env *recorded_env(void)
{
	static struct session session;
	static struct buf path;

	if (path.len)
		return &session.env;
	buf__printf(&path, "%s/staged-old.data", getenv("FIXTURES") ?: ".");
	if (session__open(&session, source__of_path(buf__string(&path)), 1))
		errx(2, "FIXTURES must name tests/fixtures");
	return &session.env;
}

static void look_up(const struct perf_env *env, const struct prog *prog,
		    struct bpf_object_file *file)
{
	struct inlines_search search __cleanup(inlines_search__deinit);
	struct inlines *inlines = NULL, *copy;

	if (inlines_search__init(&search, env, prog) || inlines_search__offer(&search, file) ||
	    inlines_search__take(&search, &inlines) || !inlines)
		return;

	/* A reader must accept whatever the recorder would save. */
	copy = inlines__copy(inlines);
	if (!copy)
		abort();
	inlines__delete(copy);
	inlines__delete(inlines);
}

static void disassemble(const u8 *bytes, u32 size)
{
	static const char *const arches[] = { FUZZ_ARCHES, "i386" };

	for (size_t i = 0; i < ARRAY_SIZE(arches); i++) {
		struct native_image image = { arches[i], false, bytes, size, .is_compiled = true };
		struct native_code code;

		native_code__init(&code, &image);
		native_code__deinit(&code);
	}
}

static void read_as_module(const u8 *data, size_t size, int (*read)(struct module_file *module))
{
	struct module_file module __cleanup(module_file__close) = {};
	struct source_line lines[MAX_INLINED];
	const struct symbol *function;
	const char *name;
	u64 offset;

	if (elf_file__open_memory(&module.file, memcpy(malloc(size + 1), data, size), size) ||
	    read(&module))
		return;
	function = module_file__function(&module, "outer");
	if (!function)
		return;

	for (u64 addr = function->start; addr - function->start < 64; addr += 4) {
		module_file__relocation(&module, addr, 4, &name);
		dwarf_lines__at(&module.lines, addr, lines, MAX_INLINED);
	}
	offset = module_file__offset(&module, function->start);
	if (offset < size)
		disassemble(data + offset, min(size - offset, 256));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct bpf_object_file file __cleanup(bpf_object_file__close) = {};
	int fd __autoclose = memfd_create("fuzz", 0);
	const struct perf_env *env = recorded_env();
	struct prog_tree progs = env->progs;
	struct prog *prog;

	read_as_module(data, size, module_file__read_code);
	read_as_module(data, size, module_file__read_lines);

	if (fd < 0 || file__write_all(fd, data, size))
		err(2, "memfd");
	if (bpf_object_file__read(&file, "input", fd, 0, bpf_object_file__size_at(fd, 0) ?: size))
		return 0;
	RB_FOREACH(prog, prog_tree, &progs)
		look_up(env, prog, &file);
	return 0;
}
