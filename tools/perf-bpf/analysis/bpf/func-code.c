// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/func-code.h"

static int disassemble(struct func_code *code, const struct perf_env *env)
{
	ARRAY(u32) landmarks __autofree_array = {};

	array__for_each(line, &code->lines.entries) {
		if (line->jit_offset != NO_JIT_OFFSET && array__push(&landmarks, line->jit_offset))
			return -ENOMEM;
	}
	return native_code__init(&code->native,
				 &(struct native_image){
					 .arch = env->arch,
					 .is_big_endian = perf_env__is_big_endian(env),
					 .code = code->func.code,
					 .size = code->func.code ? code->func.len : 0,
					 .addr = code->func.addr,
					 .landmarks = landmarks.items,
					 .nr_landmarks = landmarks.nr,
				 });
}

/* Without func_info, only the calls tell where the bytecode of a subprogram starts. */
static void find_subprog_bytecode(struct func_code *code)
{
	u32 index = code->func.index, end = code->bytecode.nr_slots, first = index ? end : 0;

	for (u32 slot = 0; slot < code->bytecode.nr_slots; slot++) {
		struct bytecode_insn insn = bytecode__at(&code->bytecode, slot);

		if (!bytecode_insn__is_call(&insn) || insn.src != BPF_PSEUDO_CALL)
			continue;
		if ((u32)insn.imm == index)
			first = slot + 1 + insn.off;
		else if ((u32)insn.imm == index + 1)
			end = slot + 1 + insn.off;
	}
	code->lines.first_insn = first;
	code->lines.end_insn = end;
}

static bool is_empty(const struct stretch *stretch)
{
	return stretch->first_insn == stretch->end_insn && stretch->first_slot == stretch->end_slot;
}

static int cut_into_stretches(struct func_code *code)
{
	u32 end_slot = min(code->lines.end_insn, code->bytecode.nr_slots);
	struct stretch stretch = { .first_slot = min(code->lines.first_insn, end_slot) };
	const struct insn *insns = code->native.insns.items;
	size_t nr_lines = code->lines.entries.nr;

	for (size_t i = 0; i <= nr_lines; i++) {
		const struct bpf_line *next = i < nr_lines ? &code->lines.entries.items[i] : NULL;

		stretch.end_slot = max(stretch.first_slot,
				       next ? min(next->insn, end_slot) : end_slot);
		while (stretch.end_insn < code->native.insns.nr &&
		       (!next || insns[stretch.end_insn].offset < next->jit_offset))
			stretch.end_insn++;

		if ((stretch.line || !is_empty(&stretch)) && array__push(&code->stretches, stretch))
			return -ENOMEM;
		stretch = (struct stretch){ next, stretch.end_insn, stretch.end_insn,
					    stretch.end_slot };
	}
	return 0;
}

/* A call into the function itself is a retpoline, or reads the program counter. */
static bool is_real_call(const struct func_code *code, const struct insn *insn)
{
	return insn->kind == INSN_CALL && (!insn->value || insn->value == code->func.addr ||
					   !func_code__has(code, insn->value));
}

static u32 previous_call(const struct func_code *code, const struct stretch *stretch, u32 slot)
{
	while (slot-- > stretch->first_slot) {
		struct bytecode_insn insn = bytecode__at(&code->bytecode, slot);

		if (bytecode_insn__is_call(&insn) && !bytecode_insn__is_inlined_call(&insn))
			return slot;
	}
	return NO_SLOT;
}

/*
 * A JIT keeps calls in their order. The one that it may add, of a trampoline, comes first, so pair
 * them from the end. If bytecode calls are left over, we have misread something, and pair none.
 */
static void pair_calls(struct func_code *code, const struct stretch *stretch)
{
	u32 slot = previous_call(code, stretch, stretch->end_slot);

	for (u32 i = stretch->end_insn; slot != NO_SLOT && i-- > stretch->first_insn;) {
		if (is_real_call(code, &code->native.insns.items[i])) {
			code->origins[i] = slot;
			slot = previous_call(code, stretch, slot);
		}
	}
	for (u32 i = stretch->first_insn; slot != NO_SLOT && i < stretch->end_insn; i++)
		code->origins[i] = NO_SLOT;
}

static u32 next_constant(const struct func_code *code, const struct stretch *stretch, u32 index)
{
	const struct insn *insns = code->native.insns.items;

	while (index < stretch->end_insn &&
	       (insns[index].kind != INSN_CONSTANT || insns[index].bpf_reg == NO_BPF_REG))
		index++;
	return index;
}

static bool is_in_prog(const struct prog *prog, u64 addr)
{
	for (u32 i = 0; i < prog__count(prog, PROG_JITED_KSYMS); i++) {
		if (load_u64(prog__item(prog, PROG_JITED_KSYMS, i), false) == addr)
			return true;
	}
	return false;
}

static bool loads_same(const struct func_code *code, const struct bytecode_insn *load,
		       const struct insn *insn)
{
	if (load->src == BPF_PSEUDO_FUNC)
		return is_in_prog(code->func.prog, insn->value);
	return bytecode_insn__constant(load) == insn->value;
}

/* Bytecode has a map's id where JIT code has its address. A small constant may not show in both. */
static void pair_constants(struct func_code *code, const struct stretch *stretch)
{
	u32 index = next_constant(code, stretch, stretch->first_insn);

	for (u32 slot = stretch->first_slot; slot < stretch->end_slot && index < stretch->end_insn;
	     slot++) {
		struct bytecode_insn load = bytecode__at(&code->bytecode, slot);
		const struct insn *insn = &code->native.insns.items[index];

		if (load.nr_slots != 2)
			continue;
		if (bytecode_insn__map_id(&load)) {
			if (insn->bpf_reg != load.dst)
				return;
			code->origins[index] = slot;
		} else if (!loads_same(code, &load, insn)) {
			continue;
		}
		index = next_constant(code, stretch, index + 1);
	}
}

int func_code__init(struct func_code *code, const struct perf_env *env, const struct prog *prog,
		    u32 index)
{
	int err;

	*code = (struct func_code){
		.func = prog__func(prog, index),
		.bytecode = bytecode__of(prog, perf_env__is_big_endian(env)),
	};
	err = bpf_lines__init(&code->lines, &code->func, perf_env__prog_btf(env, prog));
	if (prog__nr_funcs(prog) > 1 && !prog__count(prog, PROG_FUNC_INFO))
		find_subprog_bytecode(code);
	err = err ?: disassemble(code, env);
	err = err ?: cut_into_stretches(code);
	if (err)
		return err;

	code->origins = malloc((code->native.insns.nr + 1) * sizeof(*code->origins));
	if (!code->origins)
		return -ENOMEM;
	for (size_t i = 0; i < code->native.insns.nr; i++)
		code->origins[i] = NO_SLOT;

	array__for_each(stretch, &code->stretches) {
		pair_calls(code, stretch);
		pair_constants(code, stretch);
	}
	return 0;
}

void func_code__deinit(struct func_code *code)
{
	free(code->origins);
	array__deinit(&code->stretches);
	native_code__deinit(&code->native);
	bpf_lines__deinit(&code->lines);
}
