// SPDX-License-Identifier: GPL-2.0-only
/*
 * We know each expansion by its bytecode. The kernel ties bytecode to JIT code only at the start of each
 * line. Within a line we pair calls, map addresses and jumps, and count instructions from the nearest.
 */
#include "analysis/bpf/inlined-helpers.h"

#define LOOKUP "bpf_map_lookup_elem"

/* bpf_loop() starts by checking its count against this. */
#define MAX_LOOPS (1 << 23)

/* The most slots of an array's look-up, and of what follows the call in a hash map's. */
#define MAX_ARRAY_LOOKUP 12
#define MAX_HASH_TAIL 4

/* Only a program without line information has a longer "line". Counting there would be guesswork. */
#define MAX_LINE_SLOTS 1024

/* The offset of a move that turns an address into that of this CPU's copy. */
#define MOVE_PERCPU (-1)

#define MOV_IMM (BPF_ALU64 | BPF_MOV | BPF_K)
#define ADD_IMM (BPF_ALU64 | BPF_ADD | BPF_K)
#define JUMP (BPF_JMP | BPF_JA)

/* These become one or two instructions that any C could have made, so we go by the source. */
static const char *const plain_helpers[] = {
	"bpf_jiffies64",    "bpf_get_func_ip", "bpf_get_func_arg",	  "bpf_get_func_arg_cnt",
	"bpf_get_func_ret", "bpf_kptr_xchg",   "bpf_get_branch_snapshot",
};

/* One line's code. */
struct line_code {
	const struct func_code *code;
	const struct line_range *range;
	is_hash_lookup_fn *is_hash_lookup;
	void *ctx;
};

struct expansion {
	const char *name;
	u32 first, end; /* slots */
	u32 map_slot;
};

/* A slot, and the first native instruction that it became. */
struct anchor {
	u32 slot, insn;
};

/* Outside the line, it is an instruction that matches nothing. */
static struct bytecode_insn insn_at(const struct line_code *line, u32 slot)
{
	if (slot < line->range->first_slot || slot >= line->range->end_slot)
		return (struct bytecode_insn){ .nr_slots = 1 };
	return bytecode__at(&line->code->bytecode, slot);
}

static bool is_insn(const struct line_code *line, u32 slot, u8 code, u8 dst)
{
	struct bytecode_insn insn = insn_at(line, slot);

	return insn.code == code && insn.dst == dst;
}

/* It loads the index, checks it, adds to the map's address, and ends with "goto +1; r0 = 0". */
static bool match_array_lookup(const struct line_code *line, u32 slot, struct expansion *found)
{
	struct bytecode_insn load = insn_at(line, slot), check = insn_at(line, slot + 1);
	u32 zero = slot + 2 + check.off;

	if (!is_insn(line, slot, BPF_LDX | BPF_MEM | BPF_W, BPF_REG_0) || load.src != BPF_REG_2 ||
	    (check.code != (BPF_JMP | BPF_JGE) && check.code != (BPF_JMP32 | BPF_JGE)) ||
	    zero - slot > MAX_ARRAY_LOOKUP || !is_insn(line, zero, MOV_IMM, BPF_REG_0) ||
	    !is_insn(line, zero - 1, JUMP, 0))
		return false;

	/* A program may not add to a map's address, so that proves it. */
	for (u32 add = slot - 1; add != zero; add++) {
		if (is_insn(line, add, ADD_IMM, BPF_REG_1)) {
			*found = (struct expansion){ LOOKUP, min(add, slot), zero + 1, add };
			return true;
		}
	}
	return false;
}

static const struct insn *native_call(const struct line_code *line, u32 slot)
{
	for (u32 i = line->range->first_insn; i < line->range->end_insn; i++) {
		if (line->code->origins[i] == slot)
			return &line->code->native.insns.items[i];
	}
	return NULL;
}

/* A real call finds the element, and inlined code goes on to its value. */
static bool match_hash_lookup(const struct line_code *line, u32 slot, struct expansion *found)
{
	struct bytecode_insn check = insn_at(line, slot + 1);
	const struct insn *call;

	if (!is_insn(line, slot, BPF_JMP | BPF_CALL, 0) ||
	    !is_insn(line, slot + 1, BPF_JMP | BPF_JEQ | BPF_K, BPF_REG_0) || check.off < 1 ||
	    check.off > MAX_HASH_TAIL)
		return false;
	call = native_call(line, slot);
	*found = (struct expansion){ LOOKUP, slot, slot + 2 + check.off, slot };
	return call && line->is_hash_lookup(line->ctx, line->code, call);
}

static bool match_loop(const struct line_code *line, u32 slot, struct expansion *found)
{
	*found = (struct expansion){ "bpf_loop", slot, slot + 3 + insn_at(line, slot + 2).off,
				     NO_SLOT };
	return is_insn(line, slot, BPF_JMP | BPF_JLE | BPF_K, BPF_REG_1) &&
	       insn_at(line, slot).imm == MAX_LOOPS && insn_at(line, slot + 1).imm == -E2BIG &&
	       is_insn(line, slot + 2, JUMP, 0) && found->end > slot;
}

/* It reads one of this CPU's variables, whose address is a constant. */
static bool match_percpu_read(const struct line_code *line, u32 slot, struct expansion *found)
{
	u32 move = slot + insn_at(line, slot).nr_slots;
	bool is_cpu = is_insn(line, move + 1, BPF_LDX | BPF_MEM | BPF_W, BPF_REG_0);

	*found = (struct expansion){ is_cpu ? "bpf_get_smp_processor_id" : "bpf_get_current_task",
				     slot, move + 2, NO_SLOT };
	return (is_insn(line, slot, MOV_IMM, BPF_REG_0) ||
		is_insn(line, slot, BPF_ALU | BPF_MOV | BPF_K, BPF_REG_0) || move == slot + 2) &&
	       is_insn(line, move, BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_0) &&
	       insn_at(line, move).off == MOVE_PERCPU;
}

/* The JIT expands these, so the bytecode still has the call. */
static bool match_jit_helper(const struct line_code *line, u32 slot, struct expansion *found)
{
	struct bytecode_insn insn = insn_at(line, slot);

	if (!bytecode_insn__is_inlined_call(&insn))
		return false;
	*found = (struct expansion){ bytecode__helper_name(insn.imm), slot, slot + 1, slot };
	return found->name;
}

static bool match_expansion(const struct line_code *line, u32 slot, struct expansion *found)
{
	return match_array_lookup(line, slot, found) || match_hash_lookup(line, slot, found) ||
	       match_loop(line, slot, found) || match_percpu_read(line, slot, found) ||
	       match_jit_helper(line, slot, found);
}

/* A line's column is that of the call that it was compiled from. */
static const char *helper_in_source(const struct line_code *line)
{
	const struct bpf_line *source = line->range->line;
	const char *text;

	if (!source || !source->column || source->column > strnlen(source->text, source->column))
		return NULL;
	for (u32 slot = line->range->first_slot; slot < line->range->end_slot; slot++) {
		if (is_insn(line, slot, BPF_JMP | BPF_CALL, 0))
			return NULL;
	}

	text = source->text + source->column - 1;
	for (size_t i = 0; i < ARRAY_SIZE(plain_helpers); i++) {
		if (starts_with(text, plain_helpers[i]) && text[strlen(plain_helpers[i])] == '(')
			return plain_helpers[i];
	}
	return NULL;
}

static bool sets_argument(struct bytecode_insn insn)
{
	u8 class = BPF_CLASS(insn.code);

	return insn.dst >= BPF_REG_1 && insn.dst <= BPF_REG_5 &&
	       (class == BPF_ALU || class == BPF_ALU64 || class == BPF_LD);
}

/* Moves the start back over the instructions that only set up the arguments. */
static void add_arguments(const struct line_code *line, struct expansion *expansion, u32 limit)
{
	while (expansion->first > limit) {
		u32 size = insn_at(line, expansion->first - 2).nr_slots;

		if (!sets_argument(insn_at(line, expansion->first - size)))
			break;
		expansion->first -= size;
	}
}

/* The anchors on either side of a slot. */
struct bracket {
	u32 slot;
	struct anchor below, above;
};

static void narrow(struct bracket *bracket, struct anchor anchor)
{
	if (anchor.slot <= bracket->slot && anchor.slot >= bracket->below.slot)
		bracket->below = anchor;
	if (anchor.slot >= bracket->slot && anchor.slot <= bracket->above.slot)
		bracket->above = anchor;
}

static u32 next_jump_slot(const struct line_code *line, u32 slot, s32 *distance)
{
	for (; slot < line->range->end_slot; slot++) {
		struct bytecode_insn insn = insn_at(line, slot);

		if (bytecode_insn__jumps(&insn, distance))
			break;
	}
	return slot;
}

/* If the JIT has added no jump of its own, both kinds of code have the same ones in the same order. */
static void narrow_by_jumps(const struct line_code *line, struct bracket *bracket)
{
	const struct func_code *code = line->code;
	struct bracket narrowed = *bracket;
	u32 slot = line->range->first_slot;
	s32 distance;

	for (u32 i = line->range->first_insn; i < line->range->end_insn; i++) {
		const struct insn *jump = &code->native.insns.items[i], *target;

		if (jump->kind != INSN_JUMP)
			continue;
		slot = next_jump_slot(line, slot, &distance) + 1;
		if (slot > line->range->end_slot)
			return;
		narrow(&narrowed, (struct anchor){ slot, i + 1 });
		target = native_code__at(&code->native, jump->value - code->func.addr);
		if (target)
			narrow(&narrowed, (struct anchor){ slot + distance,
							   target - code->native.insns.items });
	}
	if (next_jump_slot(line, slot, &distance) >= line->range->end_slot)
		*bracket = narrowed;
}

/* Most become one native instruction. A jump on a condition becomes two. */
static u32 count_insns(const struct line_code *line, u32 first, u32 end)
{
	struct bytecode_insn insn;
	s32 distance;
	u32 nr = 0;

	for (u32 slot = first; slot < end; slot += insn.nr_slots) {
		insn = insn_at(line, slot);
		nr += 1 + (bytecode_insn__jumps(&insn, &distance) && insn.code != JUMP);
	}
	return nr;
}

/* Counts from outside the expansion, so that whatever the JIT has added counts as inside. */
static u32 native_index(const struct line_code *line, u32 slot, bool is_end)
{
	const struct line_range *range = line->range;
	struct bracket bracket = { slot,
				   { range->first_slot, range->first_insn },
				   { range->end_slot, range->end_insn } };
	u32 nr, span;

	for (u32 i = range->first_insn; i < range->end_insn; i++) {
		if (line->code->origins[i] != NO_SLOT &&
		    line->code->native.insns.items[i].kind == INSN_CALL)
			narrow(&bracket, (struct anchor){ line->code->origins[i] + 1, i + 1 });
	}
	narrow_by_jumps(line, &bracket);
	span = bracket.above.insn - min(bracket.below.insn, bracket.above.insn);

	/* The function's prologue comes before its first slot. */
	if (!is_end && bracket.below.insn)
		return bracket.below.insn + min(count_insns(line, bracket.below.slot, slot), span);
	nr = count_insns(line, slot, bracket.above.slot);
	return bracket.above.insn - min(nr, span);
}

static int compare_index_to_range(const void *key, const void *item)
{
	const struct line_range *range = item;
	u32 index = *(const u32 *)key;

	return index < range->first_insn ? -1 : index >= range->end_insn;
}

bool func_code__inlined_helper(const struct func_code *code, u32 index,
			       is_hash_lookup_fn *is_hash_lookup, void *ctx,
			       struct inlined_helper *helper)
{
	struct line_code line = { code, NULL, is_hash_lookup, ctx };
	struct expansion found;
	u32 taken;

	line.range = bsearch(&index, code->ranges.items, code->ranges.nr, sizeof(*line.range),
			     compare_index_to_range);
	if (!line.range || line.range->end_slot - line.range->first_slot > MAX_LINE_SLOTS)
		return false;

	taken = line.range->first_slot;
	for (u32 slot = taken; slot < line.range->end_slot; slot++) {
		if (!match_expansion(&line, slot, &found))
			continue;
		add_arguments(&line, &found, taken);
		taken = min(found.end, line.range->end_slot);
		slot = max(slot, taken - 1);
		*helper = (struct inlined_helper){ found.name, found.map_slot };
		if (index < native_index(&line, taken, true))
			return index >= native_index(&line, found.first, false);
	}

	*helper = (struct inlined_helper){ helper_in_source(&line), NO_SLOT };
	return helper->name;
}
