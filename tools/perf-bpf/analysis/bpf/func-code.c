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

/*
 * Without func_info, only the calls tell where a subprogram's bytecode starts and ends. In a loaded
 * program, a call has the callee's index in imm and the distance to it in off.
 */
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

static bool is_empty(const struct line_range *range)
{
	return range->first_insn == range->end_insn && range->first_slot == range->end_slot;
}

static int split_by_line(struct func_code *code)
{
	u32 end_slot = min(code->lines.end_insn, code->bytecode.nr_slots);
	struct line_range range = { .first_slot = min(code->lines.first_insn, end_slot) };
	const struct insn *insns = code->native.insns.items;
	size_t nr_lines = code->lines.entries.nr;

	for (size_t i = 0; i <= nr_lines; i++) {
		const struct bpf_line *next = i < nr_lines ? &code->lines.entries.items[i] : NULL;

		range.end_slot = max(range.first_slot, next ? min(next->insn, end_slot) : end_slot);
		while (range.end_insn < code->native.insns.nr &&
		       (!next || insns[range.end_insn].offset < next->jit_offset))
			range.end_insn++;

		if ((range.line || !is_empty(&range)) && array__push(&code->ranges, range))
			return -ENOMEM;
		range = (struct line_range){ next, range.end_insn, range.end_insn, range.end_slot };
	}
	return 0;
}

/* A call into the function itself is a retpoline, or reads the program counter. */
static bool is_real_call(const struct func_code *code, const struct insn *insn)
{
	return insn->kind == INSN_CALL && (!insn->value || insn->value == code->func.addr ||
					   !func_code__has(code, insn->value));
}

static u32 previous_call(const struct func_code *code, const struct line_range *range, u32 slot)
{
	while (slot-- > range->first_slot) {
		struct bytecode_insn insn = bytecode__at(&code->bytecode, slot);

		if (bytecode_insn__is_call(&insn) && !bytecode_insn__is_inlined_call(&insn))
			return slot;
	}
	return NO_SLOT;
}

/*
 * Matches native calls with bytecode calls. A JIT keeps them in order, but may add a call to a
 * trampoline at the start, so we match from the end. If bytecode calls are left over, we have
 * misread something, and it is safer to match none.
 */
static void pair_calls(struct func_code *code, const struct line_range *range)
{
	u32 slot = previous_call(code, range, range->end_slot);

	for (u32 i = range->end_insn; slot != NO_SLOT && i-- > range->first_insn;) {
		if (is_real_call(code, &code->native.insns.items[i])) {
			code->origins[i] = slot;
			slot = previous_call(code, range, slot);
		}
	}
	for (u32 i = range->first_insn; slot != NO_SLOT && i < range->end_insn; i++)
		code->origins[i] = NO_SLOT;
}

static u32 next_constant(const struct func_code *code, const struct line_range *range, u32 index)
{
	const struct insn *insns = code->native.insns.items;

	while (index < range->end_insn &&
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

/*
 * Matches 64-bit loads in order, to find the native ones that load a map: bytecode has the map's id
 * where JIT code has its address. The JIT may load a small constant in a shorter way, so a bytecode
 * load that has no native match is skipped.
 */
static void pair_constants(struct func_code *code, const struct line_range *range)
{
	u32 index = next_constant(code, range, range->first_insn);

	for (u32 slot = range->first_slot; slot < range->end_slot && index < range->end_insn;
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
		index = next_constant(code, range, index + 1);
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
	err = err ?: split_by_line(code);
	if (err)
		return err;

	code->origins = malloc((code->native.insns.nr + 1) * sizeof(*code->origins));
	if (!code->origins)
		return -ENOMEM;
	for (size_t i = 0; i < code->native.insns.nr; i++)
		code->origins[i] = NO_SLOT;

	array__for_each(range, &code->ranges) {
		pair_calls(code, range);
		pair_constants(code, range);
	}
	return 0;
}

void func_code__deinit(struct func_code *code)
{
	free(code->origins);
	array__deinit(&code->ranges);
	native_code__deinit(&code->native);
	bpf_lines__deinit(&code->lines);
}
