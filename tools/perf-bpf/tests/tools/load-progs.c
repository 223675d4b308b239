// SPDX-License-Identifier: GPL-2.0-only
/*
 * load-progs [-k] [-n] [-f FUNCS] [-i INSNS] COUNT: loads programs that all differ, and runs none.
 *
 * Each is closed at once, unless -k keeps them all until we are killed. Program N is "made_N", and
 * has BTF and lines of its own, unless -n. It has FUNCS functions of about INSNS instructions.
 */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/array.h"

struct shape {
	u32 nr_funcs, nr_insns;
	bool has_btf;
};

struct program {
	ARRAY(struct bpf_insn) insns;
	ARRAY(struct bpf_func_info) funcs;
	ARRAY(struct bpf_line_info) lines;
	struct btf *btf;
	int prototype;
};

static void check(int result, const char *what)
{
	if (result < 0)
		err(EXIT_FAILURE, "cannot %s", what);
}

static void emit(struct program *program, u8 code, u8 src, s32 imm)
{
	check(array__push(&program->insns, (struct bpf_insn){ code, 0, src, 0, imm }), "grow");
}

static void begin_func(struct program *program, const char *name, u32 index)
{
	struct bpf_func_info func = { .insn_off = program->insns.nr };
	struct bpf_line_info line = { .insn_off = program->insns.nr,
				      .line_col = (index + 1) << 10 };
	char text[64];

	snprintf(text, sizeof(text), index ? "%s_part_%u" : "%s", name, index);
	func.type_id = btf__add_func(program->btf, text, BTF_FUNC_STATIC, program->prototype);
	line.file_name_off = btf__add_str(program->btf, "made.c");
	snprintf(text, sizeof(text), "int sum = %s + %u;", name, index);
	line.line_off = btf__add_str(program->btf, text);
	check(array__push(&program->funcs, func) ?: array__push(&program->lines, line), "grow");
}

/* The first function calls each of the others, which follow it at equal distances. */
static void generate(struct program *program, const struct shape *shape, const char *name, u32 seed)
{
	u32 func_size = shape->nr_insns + 2, main_size = func_size + shape->nr_funcs - 1;

	program->btf = btf__new_empty();
	program->prototype = btf__add_func_proto(program->btf, btf__add_int(program->btf, "int", 4,
									    BTF_INT_SIGNED));
	for (u32 func = 0; func < shape->nr_funcs; func++) {
		begin_func(program, name, func);
		for (u32 callee = 1; !func && callee < shape->nr_funcs; callee++)
			emit(program, BPF_JMP | BPF_CALL, BPF_PSEUDO_CALL,
			     main_size + (callee - 1) * func_size - callee);

		emit(program, BPF_ALU64 | BPF_MOV | BPF_K, 0, seed);
		for (u32 i = 0; i < shape->nr_insns; i++)
			emit(program, BPF_ALU64 | BPF_XOR | BPF_K, 0, func + i);
		emit(program, BPF_JMP | BPF_EXIT, 0, 0);
	}
}

static int load(const struct shape *shape, u32 number)
{
	LIBBPF_OPTS(bpf_prog_load_opts, opts);
	struct program program = {};
	char name[BPF_OBJ_NAME_LEN];
	const void *raw;
	u32 size;
	int fd;

	snprintf(name, sizeof(name), "made_%u", number);
	generate(&program, shape, name, number);
	if (shape->has_btf) {
		raw = btf__raw_data(program.btf, &size);
		opts.prog_btf_fd = bpf_btf_load(raw, size, NULL);
		check(opts.prog_btf_fd, "load BTF");
		opts.func_info = program.funcs.items;
		opts.line_info = program.lines.items;
		opts.func_info_cnt = opts.line_info_cnt = shape->nr_funcs;
		opts.func_info_rec_size = sizeof(struct bpf_func_info);
		opts.line_info_rec_size = sizeof(struct bpf_line_info);
	}

	fd = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, name, "GPL", program.insns.items,
			   program.insns.nr, &opts);
	check(fd, "load a program");
	if (shape->has_btf)
		close(opts.prog_btf_fd);
	btf__free(program.btf);
	array__deinit(&program.insns);
	array__deinit(&program.funcs);
	array__deinit(&program.lines);
	return fd;
}

int main(int argc, char **argv)
{
	struct shape shape = { .nr_funcs = 1, .nr_insns = 4, .has_btf = true };
	struct rlimit files;
	bool keeps = false;
	u32 count;

	for (int option; (option = getopt(argc, argv, "knf:i:")) != -1;) {
		keeps |= option == 'k';
		shape.has_btf &= option != 'n';
		if (option == 'f' || option == 'i')
			*(option == 'f' ? &shape.nr_funcs : &shape.nr_insns) = strtoul(optarg, NULL,
										       0);
		if (option == '?')
			return EXIT_FAILURE;
	}
	if (optind + 1 != argc)
		errx(EXIT_FAILURE, "usage: load-progs [-k] [-n] [-f FUNCS] [-i INSNS] COUNT");
	count = strtoul(argv[optind], NULL, 0);

	check(getrlimit(RLIMIT_NOFILE, &files), "get the limit on files");
	files.rlim_cur = files.rlim_max;
	check(setrlimit(RLIMIT_NOFILE, &files), "raise the limit on files");

	for (u32 i = 0; i < count; i++) {
		int fd = load(&shape, i);

		if (!keeps)
			close(fd);
	}
	if (keeps && puts("loaded") >= 0 && !fflush(stdout))
		pause();
	return EXIT_SUCCESS;
}
