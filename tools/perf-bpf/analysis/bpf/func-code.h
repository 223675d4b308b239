/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One BPF function as source lines, bytecode and JIT code, and how those three line up. annotate
 * lists it, and callsite.c reads calls from it. Get one from callsites__code(), which caches them.
 *
 * An "insn" here is a native instruction. A "slot" is the index of eight bytes of bytecode: most
 * BPF instructions take one, and a 64-bit load takes two.
 */
#ifndef PERF_BPF_ANALYSIS_BPF_FUNC_CODE_H
#define PERF_BPF_ANALYSIS_BPF_FUNC_CODE_H

#include "disasm/bytecode.h"
#include "disasm/native.h"
#include "env/env.h"
#include "symbol/bpf/bpf-lines.h"

#define NO_SLOT U32_MAX

/* The code that one line_info entry covers. @line may be NULL, and either range may be empty. */
struct line_range {
	const struct bpf_line *line;
	u32 first_insn, end_insn; /* indices into the JIT's instructions */
	u32 first_slot, end_slot;
};

struct func_code {
	struct prog_func func;
	struct bpf_lines lines;
	struct bytecode bytecode; /* of the whole program */
	struct native_code native;
	ARRAY(struct line_range) ranges; /* in order; together they cover the function */

	/* For each native call, or load of a map's address: the slot that it was compiled from. */
	u32 *origins;
};

/* Returns 0 or -ENOMEM. It needs func_code__deinit() either way. */
int func_code__init(struct func_code *code, const struct perf_env *env, const struct prog *prog,
		    u32 index);
void func_code__deinit(struct func_code *code);

/* The slot that @insn was compiled from, or NO_SLOT if that is not known. */
static inline u32 func_code__origin(const struct func_code *code, const struct insn *insn)
{
	return code->origins[insn - code->native.insns.items];
}

static inline bool func_code__has(const struct func_code *code, u64 addr)
{
	return addr - code->func.addr < code->func.len;
}

#endif
