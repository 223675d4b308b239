/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Maps the instructions of one BPF function, bytecode and JIT code, to source lines, from its
 * line_info and BTF.
 */
#ifndef PERF_BPF_SYMBOL_BPF_LINES_H
#define PERF_BPF_SYMBOL_BPF_LINES_H

#include "base/array.h"
#include "env/prog.h"

#define NO_JIT_OFFSET U32_MAX

/* The strings belong to the BTF, and are "" if it lacks them. */
struct bpf_line {
	u32 jit_offset; /* in the function's image; NO_JIT_OFFSET if the recording has none */
	u32 insn; /* the index of its first bytecode instruction, in the whole program */
	u32 index; /* in the program's line_info */
	const char *file;
	const char *text; /* as it was indented */
	u32 line; /* 0 for code that the compiler gave no line */
	u32 column;
};

/* @btf may be NULL. The result has no @jit_offset and no @index. */
struct bpf_line bpf_line__of(const struct bpf_line_info *info, const struct btf *btf);

/*
 * One function's entries in the order of its code; each lasts until the next. Either all have a
 * @jit_offset, inside the image and never going down, or none has. When zeroed, it is empty.
 */
struct bpf_lines {
	ARRAY(struct bpf_line) entries;
	u32 first_insn, end_insn; /* the function's bytecode; the end is U32_MAX if unknown */
};

/* @btf may be NULL. A function without line information has no entries. Returns 0 or -ENOMEM. */
int bpf_lines__init(struct bpf_lines *lines, const struct prog_func *func, const struct btf *btf);
void bpf_lines__deinit(struct bpf_lines *lines);

/* The entry that covers an offset in the image. NULL if none does. */
const struct bpf_line *bpf_lines__at_offset(const struct bpf_lines *lines, u64 jit_offset);

#endif
