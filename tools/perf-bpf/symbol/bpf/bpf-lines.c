// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/bpf/bpf-lines.h"

#include <bpf/btf.h>

static u32 func_start(const struct prog *prog, u32 index, u32 otherwise)
{
	const u8 *info = prog__item(prog, PROG_FUNC_INFO, index);

	return info ? load_u32(info + offsetof(struct bpf_func_info, insn_off), false) : otherwise;
}

static void find_bytecode(struct bpf_lines *lines, const struct prog_func *func)
{
	const struct prog *prog = func->prog;
	u32 nr_insns = prog__count(prog, PROG_XLATED_INSNS) / sizeof(struct bpf_insn) ?: U32_MAX;

	lines->first_insn = func_start(prog, func->index, 0);
	lines->end_insn = nr_insns;

	/* A program that was not JITed is one function here, whatever its func_info says. */
	if (func->index + 1 < prog__nr_funcs(prog))
		lines->end_insn = func_start(prog, func->index + 1, nr_insns);
}

static const char *btf_string(const struct btf *btf, u32 offset)
{
	return (btf ? btf__name_by_offset(btf, offset) : NULL) ?: "";
}

struct bpf_line bpf_line__of(const struct bpf_line_info *info, const struct btf *btf)
{
	return (struct bpf_line){
		.jit_offset = NO_JIT_OFFSET,
		.insn = info->insn_off,
		.file = btf_string(btf, info->file_name_off),
		.text = btf_string(btf, info->line_off),
		.line = BPF_LINE_INFO_LINE_NUM(info->line_col),
		.column = BPF_LINE_INFO_LINE_COL(info->line_col),
	};
}

static u32 jit_offset(const struct prog_func *func, u32 index)
{
	const void *addr = prog__item(func->prog, PROG_JITED_LINE_INFO, index);
	u64 offset = addr ? load_u64(addr, false) - func->addr : U64_MAX;

	return offset < func->len ? offset : NO_JIT_OFFSET;
}

int bpf_lines__init(struct bpf_lines *lines, const struct prog_func *func, const struct btf *btf)
{
	bool by_address = func->addr && prog__count(func->prog, PROG_JITED_LINE_INFO);
	struct bpf_line last = {};

	*lines = (struct bpf_lines){};
	find_bytecode(lines, func);

	for (u32 i = 0; i < prog__count(func->prog, PROG_LINE_INFO); i++) {
		u32 offset = by_address ? jit_offset(func, i) : NO_JIT_OFFSET;
		struct bpf_line_info info;
		struct bpf_line line;

		if (by_address && offset == NO_JIT_OFFSET)
			continue;

		memcpy(&info, prog__item(func->prog, PROG_LINE_INFO, i), sizeof(info));
		line = bpf_line__of(&info, btf);
		line.index = i;
		line.jit_offset = offset;
		if (!by_address && (line.insn < lines->first_insn || line.insn >= lines->end_insn))
			continue;
		if (line.jit_offset < last.jit_offset || line.insn < last.insn)
			continue;

		if (array__push(&lines->entries, line)) {
			bpf_lines__deinit(lines);
			return -ENOMEM;
		}
		last = line;
	}
	return 0;
}

void bpf_lines__deinit(struct bpf_lines *lines)
{
	array__deinit(&lines->entries);
}

const struct bpf_line *bpf_lines__at_offset(const struct bpf_lines *lines, u64 jit_offset)
{
	size_t low = 0, high = lines->entries.nr;

	if (jit_offset >= NO_JIT_OFFSET)
		return NULL;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (lines->entries.items[middle].jit_offset <= jit_offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &lines->entries.items[low - 1] : NULL;
}
