// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/map-flow.h"

#include "base/arena.h"
#include "base/array.h"

#define NR_REGS 16 /* all that an instruction can name */
#define NR_SPILLS 64 /* the 512-byte stack, in 8-byte slots */

/*
 * What a register or stack slot holds: a map's id, that id with INDIRECT for a pointer that came
 * out of the map, ZERO, or OTHER for anything else.
 */
#define OTHER 0
#define ZERO U32_MAX
#define INDIRECT (1U << 31)

struct values {
	u32 of[NR_REGS + NR_SPILLS];
};

/* What is known at the start of a basic block, over all the paths to it found so far. */
struct block {
	struct values values;
	bool is_reached, is_queued;
};

struct flow {
	const struct prog *prog;
	const struct bytecode *bytecode;
	struct map_ref *uses;
	struct block **blocks; /* by slot */
	ARRAY(u32) queue;
	struct arena arena;
};

static void flow__deinit(struct flow *flow)
{
	free(flow->uses);
	free(flow->blocks);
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

/* Merges two paths. The verifier lets no NULL map reach a helper, so ZERO yields to the other. */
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

static int add_block(struct flow *flow, u32 slot)
{
	if (slot >= flow->bytecode->nr_slots || flow->blocks[slot])
		return 0;
	flow->blocks[slot] = arena__alloc(&flow->arena, sizeof(struct block));
	return flow->blocks[slot] ? 0 : -ENOMEM;
}

static int find_blocks(struct flow *flow)
{
	int err = add_block(flow, 0);

	for (u32 slot = 0; !err && slot < flow->bytecode->nr_slots; slot++) {
		struct bytecode_insn insn = bytecode__at(flow->bytecode, slot);

		err = add_block(flow, destination(flow, slot, &insn));
		if (!err && !bytecode_insn__falls_through(&insn))
			err = add_block(flow, slot + 1);
	}
	return err;
}

/*
 * Merges @values into the block at @slot, and queues the block if that changed anything. A value
 * only moves from ZERO to a map to OTHER, so the analysis ends.
 */
static int arrive(struct flow *flow, u32 slot, const struct values *values)
{
	struct block *block = flow->blocks[slot];
	struct values merged = *values;

	if (block->is_reached) {
		for (size_t i = 0; i < ARRAY_SIZE(merged.of); i++)
			merged.of[i] = either(block->values.of[i], values->of[i]);
		if (!memcmp(&merged, &block->values, sizeof(merged)))
			return 0;
	}

	block->values = merged;
	block->is_reached = true;
	if (block->is_queued)
		return 0;
	block->is_queued = true;
	return array__push(&flow->queue, slot);
}

static u32 *spill_at(struct values *values, u8 base, int offset)
{
	if (base != BPF_REG_10 || offset >= 0 || offset < -NR_SPILLS * (int)sizeof(u64))
		return NULL;
	return &values->of[NR_REGS + (-offset - 1) / sizeof(u64)];
}

/* The first argument that is a map, or else a first argument that came out of one. */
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

	/* The verifier inlines an array look-up as an addition to the map's address. */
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

static struct map_ref use_of(u32 map)
{
	return (struct map_ref){ map & ~INDIRECT, !!(map & INDIRECT) };
}

static int call(struct flow *flow, u32 slot, const struct bytecode_insn *insn,
		struct values *values)
{
	u32 map = insn->src == BPF_PSEUDO_CALL ? OTHER : map_argument(values);
	u32 callee = destination(flow, slot, insn);
	struct values arguments = {};

	flow->uses[slot] = use_of(map);
	for (int reg = BPF_REG_1; reg <= BPF_REG_5; reg++) {
		arguments.of[reg] = values->of[reg];
		values->of[reg] = OTHER;
	}
	values->of[BPF_REG_0] = derived(map);
	return callee == U32_MAX ? 0 : arrive(flow, callee, &arguments);
}

/* Interprets the block at @slot, and passes the result on to the blocks that it leads to. */
static int walk(struct flow *flow, u32 slot)
{
	struct values values = flow->blocks[slot]->values;

	flow->blocks[slot]->is_queued = false;
	do {
		struct bytecode_insn insn = bytecode__at(flow->bytecode, slot);
		u32 to = destination(flow, slot, &insn);
		int err = 0;

		if (insn.code == (BPF_ALU64 | BPF_ADD) && is_map(values.of[insn.dst]))
			flow->uses[slot] = use_of(values.of[insn.dst]);

		if (bytecode_insn__is_call(&insn))
			err = call(flow, slot, &insn, &values);
		else if (to != U32_MAX)
			err = arrive(flow, to, &values);
		else
			step(&insn, &values);

		slot += insn.nr_slots;
		if (err || !bytecode_insn__falls_through(&insn) || slot >= flow->bytecode->nr_slots)
			return err;
	} while (!flow->blocks[slot]);

	return arrive(flow, slot, &values);
}

int map_flow__trace(const struct prog *prog, const struct bytecode *bytecode, struct map_ref **uses)
{
	struct flow flow __cleanup(flow__deinit) = {
		.prog = prog,
		.bytecode = bytecode,
		.uses = calloc(bytecode->nr_slots + 1, sizeof(*flow.uses)),
		.blocks = calloc(bytecode->nr_slots + 1, sizeof(*flow.blocks)),
	};
	int err = flow.uses && flow.blocks ? find_blocks(&flow) : -ENOMEM;

	/* A block that nothing has led to is an entry point: the program's own, or a callback's. */
	for (u32 slot = 0; !err && slot < bytecode->nr_slots; slot++) {
		if (flow.blocks[slot] && !flow.blocks[slot]->is_reached)
			err = arrive(&flow, slot, &(struct values){});
		while (!err && flow.queue.nr)
			err = walk(&flow, flow.queue.items[--flow.queue.nr]);
	}
	if (!err)
		*uses = take_pointer(flow.uses);
	return err;
}
