// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/map-flow.h"

#include "base/arena.h"
#include "base/array.h"

#define NR_REGS 16 /* all that an instruction can name */
#define NR_SPILLS 64

/* A value is a map's id, perhaps with INDIRECT, or one of these. */
#define OTHER 0
#define ZERO U32_MAX /* the verifier lets no NULL reach a helper, so the other path decides */
#define INDIRECT (1U << 31)

struct values {
	u32 of[NR_REGS + NR_SPILLS];
};

/* What is known at an instruction that can be reached in more than one way. */
struct junction {
	struct values values;
	bool is_reached, is_queued;
};

struct flow {
	const struct prog *prog;
	const struct bytecode *bytecode;
	struct map_use *uses;
	struct junction **junctions; /* by slot */
	ARRAY(u32) queue;
	struct arena arena;
};

static void flow__deinit(struct flow *flow)
{
	free(flow->uses);
	free(flow->junctions);
	array__deinit(&flow->queue);
	arena__deinit(&flow->arena);
}

static bool is_map(u32 value)
{
	return value != OTHER && value != ZERO;
}

static u32 derived(u32 value)
{
	return is_map(value) ? value | INDIRECT : OTHER;
}

static u32 either(u32 a, u32 b)
{
	return a == b || b == ZERO ? a : a == ZERO ? b : OTHER;
}

/* Where a jump, or a call of a subprogram, leads. U32_MAX if nowhere. */
static u32 destination(const struct flow *flow, u32 slot, const struct bytecode_insn *insn)
{
	const u8 *callee = prog__item(flow->prog, PROG_FUNC_INFO, insn->imm);
	bool is_subprog = bytecode_insn__is_call(insn) && insn->src == BPF_PSEUDO_CALL;
	s32 distance;
	u32 to;

	if (!bytecode_insn__jumps(insn, &distance) && !is_subprog)
		return U32_MAX;

	/* A call's distance is cut to 16 bits, but the JIT leaves the callee's index beside it. */
	if (is_subprog && callee && prog__nr_funcs(flow->prog) > 1)
		to = load_u32(callee + offsetof(struct bpf_func_info, insn_off), false);
	else
		to = slot + 1 + distance;
	return to < flow->bytecode->nr_slots ? to : U32_MAX;
}

static int add_junction(struct flow *flow, u32 slot)
{
	if (slot >= flow->bytecode->nr_slots || flow->junctions[slot])
		return 0;
	flow->junctions[slot] = arena__alloc(&flow->arena, sizeof(struct junction));
	return flow->junctions[slot] ? 0 : -ENOMEM;
}

static int find_junctions(struct flow *flow)
{
	int err = add_junction(flow, 0);

	for (u32 slot = 0; !err && slot < flow->bytecode->nr_slots; slot++) {
		struct bytecode_insn insn = bytecode__at(flow->bytecode, slot);

		err = add_junction(flow, destination(flow, slot, &insn));
		if (!err && !bytecode_insn__falls_through(&insn))
			err = add_junction(flow, slot + 1);
	}
	return err;
}

/* Values only ever get vaguer, so each junction is queued a bounded number of times. */
static int arrive(struct flow *flow, u32 slot, const struct values *values)
{
	struct junction *junction = flow->junctions[slot];
	struct values merged = *values;

	if (junction->is_reached) {
		for (size_t i = 0; i < ARRAY_SIZE(merged.of); i++)
			merged.of[i] = either(junction->values.of[i], values->of[i]);
		if (!memcmp(&merged, &junction->values, sizeof(merged)))
			return 0;
	}

	junction->values = merged;
	junction->is_reached = true;
	if (junction->is_queued)
		return 0;
	junction->is_queued = true;
	return array__push(&flow->queue, slot);
}

static u32 *spill_at(struct values *values, u8 base, int offset)
{
	if (base != BPF_REG_10 || offset >= 0 || offset < -NR_SPILLS * (int)sizeof(u64))
		return NULL;
	return &values->of[NR_REGS + (-offset - 1) / sizeof(u64)];
}

static u32 map_argument(const struct values *values)
{
	for (int reg = BPF_REG_1; reg <= BPF_REG_5; reg++) {
		if (is_map(values->of[reg]) && !(values->of[reg] & INDIRECT))
			return values->of[reg];
	}
	return is_map(values->of[BPF_REG_1]) ? values->of[BPF_REG_1] : OTHER;
}

static u32 alu_result(const struct bytecode_insn *insn, const struct values *values)
{
	u32 constant = insn->imm ? OTHER : ZERO;
	u32 source = BPF_SRC(insn->code) == BPF_X ? values->of[insn->src] : constant;

	if (BPF_OP(insn->code) == BPF_MOV)
		return source;

	/* This is how the verifier inlines a look-up. */
	if (BPF_OP(insn->code) == BPF_ADD)
		return derived(values->of[insn->dst]) ?: derived(source);
	return OTHER;
}

static void step(const struct bytecode_insn *insn, struct values *values)
{
	bool is_whole = BPF_SIZE(insn->code) == BPF_DW && BPF_MODE(insn->code) == BPF_MEM;
	u32 *dst = &values->of[insn->dst], *spill;

	switch (BPF_CLASS(insn->code)) {
	case BPF_LD:
		*dst = OTHER;
		if (insn->src == BPF_PSEUDO_MAP_FD)
			*dst = bytecode_insn__map_id(insn) & ~INDIRECT;
		break;
	case BPF_LDX:
		spill = spill_at(values, insn->src, insn->off);
		*dst = !is_whole ? OTHER : spill ? *spill : derived(values->of[insn->src]);
		break;
	case BPF_ST:
	case BPF_STX:
		spill = spill_at(values, insn->dst, insn->off);
		is_whole &= BPF_CLASS(insn->code) == BPF_STX;
		if (spill)
			*spill = is_whole ? values->of[insn->src] : OTHER;
		break;
	case BPF_ALU:
	case BPF_ALU64:
		*dst = alu_result(insn, values);
		break;
	}
}

static int call(struct flow *flow, u32 slot, const struct bytecode_insn *insn,
		struct values *values)
{
	u32 map = insn->src == BPF_PSEUDO_CALL ? OTHER : map_argument(values);
	u32 callee = destination(flow, slot, insn);
	struct values arguments = {};

	flow->uses[slot] = (struct map_use){ map & ~INDIRECT, !!(map & INDIRECT) };
	for (int reg = BPF_REG_1; reg <= BPF_REG_5; reg++) {
		arguments.of[reg] = values->of[reg];
		values->of[reg] = OTHER;
	}
	values->of[BPF_REG_0] = derived(map);
	return callee == U32_MAX ? 0 : arrive(flow, callee, &arguments);
}

/* From one junction as far as the next. */
static int walk(struct flow *flow, u32 slot)
{
	struct values values = flow->junctions[slot]->values;

	flow->junctions[slot]->is_queued = false;
	do {
		struct bytecode_insn insn = bytecode__at(flow->bytecode, slot);
		u32 to = destination(flow, slot, &insn);
		int err = 0;

		if (bytecode_insn__is_call(&insn))
			err = call(flow, slot, &insn, &values);
		else if (to != U32_MAX)
			err = arrive(flow, to, &values);
		else
			step(&insn, &values);

		slot += insn.nr_slots;
		if (err || !bytecode_insn__falls_through(&insn) || slot >= flow->bytecode->nr_slots)
			return err;
	} while (!flow->junctions[slot]);

	return arrive(flow, slot, &values);
}

int map_flow__trace(const struct prog *prog, const struct bytecode *bytecode, struct map_use **uses)
{
	struct flow flow __cleanup(flow__deinit) = {
		.prog = prog,
		.bytecode = bytecode,
		.uses = calloc(bytecode->nr_slots + 1, sizeof(*flow.uses)),
		.junctions = calloc(bytecode->nr_slots + 1, sizeof(*flow.junctions)),
	};
	int err = flow.uses && flow.junctions ? find_junctions(&flow) : -ENOMEM;

	/* What nothing leads to is an entry: the program's own, or a callback's. */
	for (u32 slot = 0; !err && slot < bytecode->nr_slots; slot++) {
		if (flow.junctions[slot] && !flow.junctions[slot]->is_reached)
			err = arrive(&flow, slot, &(struct values){});
		while (!err && flow.queue.nr)
			err = walk(&flow, flow.queue.items[--flow.queue.nr]);
	}
	if (!err)
		*uses = take_pointer(flow.uses);
	return err;
}
