// SPDX-License-Identifier: GPL-2.0-only
/*
 * The input is a program, and also its own .dwo and .dwp file. Its code is asked for names, lines and
 * unwind rules, and its symbols are taken for those of BPF functions too.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"
#include "symbol/common/demangle.h"
#include "symbol/object.h"
#include "tests/fuzz/harness.h"

#define NR_ADDRESSES 64

static const char *const file_names[] = { "input", "input.dwp", "unit.dwo" };
static char root[] = "/tmp/fuzz-elf-XXXXXX";
static int root_fd = -1;

static void remove_root(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(file_names); i++)
		unlinkat(root_fd, file_names[i], 0);
	rmdir(root);
}

static void make_root(void)
{
	root_fd = mkdtemp(root) ? open(root, O_DIRECTORY | O_CLOEXEC) : -1;
	if (root_fd < 0 || atexit(remove_root))
		err(2, "%s", root);
	for (size_t i = 1; i < ARRAY_SIZE(file_names); i++) {
		if (symlinkat(file_names[0], root_fd, file_names[i]))
			err(2, "%s", file_names[i]);
	}
}

static void write_input(const u8 *data, size_t size)
{
	int fd __autoclose = -1;

	if (root_fd < 0)
		make_root();

	/* Some file systems flush a file that is cut to nothing and written again. */
	unlinkat(root_fd, file_names[0], 0);
	fd = openat(root_fd, file_names[0], O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0 || file__write_all(fd, data, size))
		err(2, "%s", root);
}

/* Every string must end within its file, which the sanitizer sees if it is read. */
static void read_text(const char *text)
{
	free(text ? demangle_bpf(text) : NULL);
}

static void look_up(struct symbolizer *symbolizer, struct code_addr at)
{
	struct arena arena __cleanup(arena__deinit) = {};
	struct object *object = symbolizer__object(symbolizer, at.dso);
	struct source_line lines[4];
	struct frame_rules *rules;
	struct place place;
	int nr;

	if (!object || symbolizer__name(symbolizer, at, &place) ||
	    object__frame_rules(object, at.addr, &arena, &rules))
		return;
	read_text(place.symbol);

	nr = symbolizer__lines(symbolizer, at, lines, ARRAY_SIZE(lines));
	for (int i = 0; i < nr; i++) {
		if (!lines[i].file)
			abort();
		read_text(lines[i].file);
		read_text(lines[i].function);
	}
}

static GElf_Shdr text_of_input(void)
{
	struct elf_file file __cleanup(elf_file__close) = {};
	struct elf_section text;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", root, file_names[0]);
	if (elf_file__open(&file, path) || !elf_file__section(&file, ".text", &text))
		return (GElf_Shdr){ .sh_size = 4 * KiB };
	return text.header;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const struct dso dso = { DSO_FILE, .path = "/input", .name = "input", .label = "" };
	const struct symbolizer_opts opts = { .symfs = root };
	struct symbolizer *symbolizer;
	struct perf_env env = {};
	GElf_Shdr text;

	write_input(data, size);
	if (symbolizer__new(&symbolizer, &env, &opts))
		return 0;

	text = text_of_input();
	for (u64 i = 0; i < NR_ADDRESSES; i++)
		look_up(symbolizer,
			(struct code_addr){ &dso,
					    text.sh_offset + text.sh_size * i / NR_ADDRESSES });
	symbolizer__delete(symbolizer);
	return 0;
}
