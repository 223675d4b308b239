// SPDX-License-Identifier: GPL-2.0-only
/*
 * A function that is inlined in five places has the same lines five times. If the verifier has removed
 * one copy, the lines alone do not say which. So we consider every way to pair the loaded lines with
 * the object's in order, and take the one in which the instructions agree best, and in which all that
 * is missing could have been dead code. That is a shortest path, found by dynamic programming.
 */
#include "symbol/bpf/bpf-match.h"

#include "base/text.h"

/* The kernel's scratch register. Only instructions that it has rewritten use it. */
#define REG_AX 11

/* Costs: for a loaded slot that the object lacks, and for a gap that no jump could have led around. */
#define UNEXPLAINED_SLOT 64
#define IMPOSSIBLE_GAP (1ULL << 32)
#define NO_PATH (U64_MAX / 2)
#define NO_PAIR U32_MAX

/* How far past its place we look for an instruction. The verifier's longest expansions are shorter. */
#define MAX_DRIFT 64

/* These keep a hostile object from taking more than about a second, or 100 MiB. */
#define MAX_STEPS (256 * MiB)
#define MAX_PAIRS (4 * MiB)
#define MAX_TEXT 256

/* A later kernel may rewrite more than we know of, so one instruction in so many may be missing. */
#define TOLERANCE 50

/* A loaded line taken to be one of the object's, with the cheapest pairing of all lines before it. */
struct pair {
	u64 cost;
	u32 origin;
	u32 previous; /* an index into matcher.pairs */
};

struct matcher {
	const struct object_func *func;
	const struct loaded_func *loaded;
	struct buf *reason;
	u32 nr_loaded;

	u64 *keys, *loaded_keys; /* of the lines */
	u32 *earliest, *latest; /* of the object's lines that each loaded one can be */
	ARRAY(struct pair) pairs;
	u64 nr_steps;
};

struct slots {
	const struct bytecode *code;
	u32 first, end;
};

/* With bpf_jit_harden, the kernel hides each constant as the XOR of two, and a zero as "r ^= r". */
static struct bytecode_insn unblinded_at(const struct bytecode *code, u32 slot)
{
	struct bytecode_insn insn = bytecode__at(code, slot), mask, use;

	if (insn.code == (BPF_ALU64 | BPF_XOR | BPF_X) && insn.src == insn.dst)
		return (struct bytecode_insn){ BPF_ALU64 | BPF_MOV, insn.dst, .nr_slots = 1 };
	if (insn.code == (BPF_ALU | BPF_MOV) && !insn.imm)
		insn.code = BPF_ALU64 | BPF_MOV;
	if (insn.dst != REG_AX || BPF_OP(insn.code) != BPF_MOV || slot + 2 >= code->nr_slots)
		return insn;

	mask = bytecode__at(code, slot + 1);
	use = bytecode__at(code, slot + 2);
	if (mask.dst != REG_AX || BPF_OP(mask.code) != BPF_XOR || use.src != REG_AX)
		return insn;
	return (struct bytecode_insn){ use.code & ~BPF_X,  use.dst, 0, 3, use.off,
				       insn.imm ^ mask.imm };
}

#define slots__for_each(insn, slot, slots)                                            \
	for (u32 slot = (slots).first;                                                \
	     slot < (slots).end && ((insn) = unblinded_at((slots).code, slot), true); \
	     slot += (insn).nr_slots)

static struct slots object_slots(const struct matcher *matcher, u32 index)
{
	const struct object_func *func = matcher->func;

	return (struct slots){ &func->section->code, func->lines[index].insn,
			       index + 1 < func->nr_lines ? func->lines[index + 1].insn :
							    func->end_slot };
}

static struct slots loaded_slots(const struct matcher *matcher, u32 index)
{
	const struct loaded_func *loaded = matcher->loaded;
	const struct bpf_line *line = &loaded->lines.entries.items[index];
	u32 end = index + 1 < matcher->nr_loaded ? line[1].insn : loaded->lines.end_insn;

	return (struct slots){ &loaded->code, line->insn, min(end, loaded->code.nr_slots) };
}

static int refuse(struct matcher *matcher, const struct bpf_line *line, const char *what)
{
	buf__printf(matcher->reason, "%s %s at %s:%s", matcher->func->name, what,
		    basename(line->file), line_number(line->line).text);
	return -ESTALE;
}

/* Not the file's folders: the same source, built elsewhere, gives the same code. */
static u64 key_of(const struct bpf_line *line)
{
	return hash_mix(hash_bytes(hash_string(basename(line->file)), line->text,
				   strnlen(line->text, MAX_TEXT)),
			(u64)line->line << 32 | line->column);
}

/* Pairs the lines greedily from each end, which bounds where each of them can be. */
static int bound_origins(struct matcher *matcher)
{
	const struct bpf_line *lines = matcher->loaded->lines.entries.items;
	u32 nr = matcher->func->nr_lines, at = 0;

	for (u32 i = 0; i < nr; i++)
		matcher->keys[i] = key_of(&matcher->func->lines[i]);
	for (u32 i = 0; i < matcher->nr_loaded; i++) {
		matcher->loaded_keys[i] = key_of(&lines[i]);
		while (at < nr && matcher->keys[at] != matcher->loaded_keys[i])
			at++;
		if (at == nr)
			return refuse(matcher, &lines[i], "has other source");
		matcher->earliest[i] = at++;
	}

	at = nr;
	for (u32 i = matcher->nr_loaded; i-- > 0;) {
		while (matcher->keys[--at] != matcher->loaded_keys[i])
			;
		matcher->latest[i] = at;
	}
	return 0;
}

static bool is_jump(const struct bytecode_insn *insn)
{
	s32 distance;

	return bytecode_insn__jumps(insn, &distance) || !bytecode_insn__falls_through(insn);
}

static bool has_same_form(const struct bytecode_insn *a, const struct bytecode_insn *b)
{
	return a->code == b->code && a->dst == b->dst && a->src == b->src;
}

/* A jump's distance changes with the code around it. */
static bool is_same(const struct bytecode_insn *a, const struct bytecode_insn *b)
{
	return has_same_form(a, b) && a->imm == b->imm && a->imm_high == b->imm_high &&
	       (a->off == b->off || is_jump(a));
}

/* Looks for @wanted near the start of @rest. If it is there, @rest then starts after it. */
static bool take_insn(struct matcher *matcher, struct slots *rest,
		      const struct bytecode_insn *wanted)
{
	struct slots near = { rest->code, rest->first, min(rest->end, rest->first + MAX_DRIFT) };
	struct bytecode_insn insn;

	slots__for_each(insn, slot, near) {
		matcher->nr_steps++;
		if (is_same(wanted, &insn)) {
			rest->first = slot + insn.nr_slots;
			return true;
		}
	}
	matcher->nr_steps++;
	return false;
}

/*
 * What it costs to take a loaded line for one of the object's. Part of the object's may have been dead
 * code, so what only it has counts for much less than what only the loaded line has.
 */
static u64 difference(struct matcher *matcher, u32 origin, u32 index)
{
	struct slots original = object_slots(matcher, origin), rest = loaded_slots(matcher, index);
	u64 nr_original = original.end - original.first,
	    nr_loaded = rest.end - min(rest.first, rest.end);
	struct bytecode_insn insn;
	u64 nr_common = 0;

	if (!nr_loaded)
		return 0;
	slots__for_each(insn, slot, original)
		nr_common += take_insn(matcher, &rest, &insn) ? insn.nr_slots : 0;
	return UNEXPLAINED_SLOT * (nr_loaded - min(nr_common, nr_loaded)) +
	       min(nr_original - min(nr_common, nr_original), UNEXPLAINED_SLOT / 2);
}

/*
 * Dead code starts after a jump, or after a call that does not return. If the verifier knows which way
 * a jump goes, it may remove that as well, and then the gap starts with it.
 */
static u64 cost_of_gap_after(struct matcher *matcher, u32 origin)
{
	struct slots slots = object_slots(matcher, origin);
	struct bytecode_insn insn;

	slots.end = min(slots.end + 1, matcher->func->end_slot);
	slots__for_each(insn, slot, slots) {
		matcher->nr_steps++;
		if (is_jump(&insn) || (bytecode_insn__is_call(&insn) && insn.src))
			return 0;
	}
	return IMPOSSIBLE_GAP;
}

/* Dead code ends where a jump leads. A jump that was removed by itself ends where it stood. */
static u64 cost_of_gap_before(struct matcher *matcher, u32 origin)
{
	struct slots slots = object_slots(matcher, origin);
	struct bytecode_insn last;

	for (u32 slot = slots.first; slot < slots.end; slot++) {
		matcher->nr_steps++;
		if (matcher->func->section->flags[slot] & SLOT_IS_TARGET)
			return 0;
	}
	last = bytecode__at(slots.code, slots.first - !!slots.first);
	return is_jump(&last) ? 0 : IMPOSSIBLE_GAP;
}

/* Adds the pairs for loaded line @index. Those of the line before it start at @previous. */
static int add_pairs(struct matcher *matcher, u32 index, size_t previous)
{
	struct pair before_gap = { index ? NO_PATH : 0, .previous = NO_PAIR };
	size_t end = matcher->pairs.nr;

	for (u32 origin = matcher->earliest[index]; origin <= matcher->latest[index]; origin++) {
		const struct pair *pairs = matcher->pairs.items;
		struct pair pair;

		if (++matcher->nr_steps > MAX_STEPS || matcher->pairs.nr == MAX_PAIRS)
			return -E2BIG;
		if (matcher->keys[origin] != matcher->loaded_keys[index])
			continue;

		for (; previous < end && pairs[previous].origin + 1 < origin; previous++) {
			u64 cost = pairs[previous].cost +
				   cost_of_gap_after(matcher, pairs[previous].origin);

			if (cost < before_gap.cost)
				before_gap = (struct pair){ cost, .previous = previous };
		}

		/* A gap costs a little, so that one long gap wins over several short ones. */
		pair = before_gap;
		pair.cost += origin ? 1 + cost_of_gap_before(matcher, origin) : 0;
		if (previous < end && pairs[previous].origin + 1 == origin &&
		    pairs[previous].cost <= pair.cost)
			pair = (struct pair){ pairs[previous].cost, .previous = previous };

		pair.origin = origin;
		pair.cost += difference(matcher, origin, index);
		if (array__push(&matcher->pairs, pair))
			return -ENOMEM;
	}
	return 0;
}

static int find_cheapest(struct matcher *matcher, u32 *origins)
{
	size_t first = 0, best = 0;
	u64 least = U64_MAX;
	int err = 0;

	for (u32 i = 0; !err && i < matcher->nr_loaded; i++) {
		size_t previous = first;

		first = matcher->pairs.nr;
		err = add_pairs(matcher, i, previous);
	}
	if (err || !matcher->pairs.nr)
		return err;

	/* Each line has a pair, since bound_origins() found it a place. */
	for (size_t i = first; i < matcher->pairs.nr; i++) {
		const struct pair *pair = &matcher->pairs.items[i];
		bool is_last = pair->origin + 1 == matcher->func->nr_lines;
		u64 cost = pair->cost +
			   (is_last ? 0 : 1 + cost_of_gap_after(matcher, pair->origin));

		if (cost < least) {
			least = cost;
			best = i;
		}
	}
	for (u32 i = matcher->nr_loaded; i-- > 0; best = matcher->pairs.items[best].previous)
		origins[i] = matcher->pairs.items[best].origin;
	return 0;
}

static int check_gaps(struct matcher *matcher, const u32 *origins)
{
	for (u32 i = 0; i <= matcher->nr_loaded; i++) {
		u32 first = i ? origins[i - 1] + 1 : 0;
		u32 end = i < matcher->nr_loaded ? origins[i] : matcher->func->nr_lines;

		if (first < end && ((i && cost_of_gap_after(matcher, first - 1)) ||
				    (i < matcher->nr_loaded && cost_of_gap_before(matcher, end))))
			return refuse(matcher, &matcher->func->lines[first], "has more code");
	}
	return 0;
}

/* Whether neither the loader nor the verifier has a reason to change @insn. */
static bool is_stable(const struct bytecode_insn *insn, u8 flags)
{
	u8 class = BPF_CLASS(insn->code);

	if (flags & SLOT_IS_RELOCATED)
		return false;
	if (class == BPF_ALU || class == BPF_ALU64)
		return !insn->off;

	/* The loader patches some 64-bit loads, but those have only a small offset in them. */
	if (insn->nr_slots == 2)
		return insn->imm_high;
	return is_jump(insn) && bytecode_insn__falls_through(insn);
}

static bool has_insn(struct slots slots, const struct bytecode_insn *wanted,
		     bool (*is_like)(const struct bytecode_insn *, const struct bytecode_insn *))
{
	struct bytecode_insn insn;

	slots__for_each(insn, slot, slots) {
		if (is_like(wanted, &insn))
			return true;
	}
	return false;
}

/* The defences against Spectre, and blinded 64-bit loads, go through the scratch register. */
static bool uses_scratch(const struct bytecode_insn *wanted __unused_arg,
			 const struct bytecode_insn *insn)
{
	return insn->dst == REG_AX;
}

/* The verifier rewrites accesses to the context, but not those to the stack or to a global variable. */
static bool is_stable_access(struct slots slots, u32 slot, const struct bytecode_insn *insn)
{
	u8 class = BPF_CLASS(insn->code), base = class == BPF_LDX ? insn->src : insn->dst;
	struct bytecode_insn before = bytecode__at(slots.code, slot - min(slot, 2U));

	return (class == BPF_LDX || class == BPF_ST || class == BPF_STX) &&
	       (base == BPF_REG_10 || (slot >= 2 && before.nr_slots == 2 && before.dst == base));
}

static bool is_variant(const struct bytecode_insn *a, const struct bytecode_insn *b)
{
	bool are_conditions = is_jump(a) && is_jump(b) && bytecode_insn__falls_through(b);

	return has_same_form(a, b) || (are_conditions && a->dst == b->dst && a->src == b->src);
}

/* Whether @loaded has @wanted with another constant or condition, and that is not one of @original's. */
static bool has_variant(struct slots original, struct slots loaded,
			const struct bytecode_insn *wanted)
{
	struct bytecode_insn insn;

	slots__for_each(insn, slot, loaded) {
		if (is_variant(wanted, &insn) && !has_insn(original, &insn, is_same))
			return true;
	}
	return false;
}

struct verdict {
	u32 nr_checked, nr_missing;
	const struct bpf_line *first_missing;
};

/* Only what certainly ran if the line did can be checked: one basic block, entered at its start. */
static int check_line(struct matcher *matcher, u32 origin, u32 index, struct verdict *verdict)
{
	struct slots original = object_slots(matcher, origin),
		     loaded = loaded_slots(matcher, index);
	const struct bpf_line *line = &matcher->func->lines[origin];
	const u8 *flags = matcher->func->section->flags;
	bool is_relocated = false;
	struct bytecode_insn insn;

	if (original.end - original.first > MAX_DRIFT ||
	    loaded.end - loaded.first > 4 * MAX_DRIFT || has_insn(loaded, NULL, uses_scratch))
		return 0;
	for (u32 slot = original.first + 1; slot < original.end; slot++) {
		if (flags[slot] & SLOT_IS_TARGET)
			return 0;
	}

	/* A relocated instruction would look like a variant of any other of its form. */
	for (u32 slot = original.first; slot < original.end; slot++)
		is_relocated |= flags[slot] & SLOT_IS_RELOCATED;

	slots__for_each(insn, slot, original) {
		bool is_absent = !has_insn(loaded, &insn, is_same);
		bool is_missing = is_absent && is_stable(&insn, flags[slot]);

		if ((is_missing || (is_absent && is_stable_access(original, slot, &insn))) &&
		    !is_relocated && has_variant(original, loaded, &insn))
			return refuse(matcher, line, "has other instructions");
		if (is_jump(&insn))
			break;

		verdict->nr_checked++;
		verdict->nr_missing += is_missing;
		if (is_missing && !verdict->first_missing)
			verdict->first_missing = line;
	}
	return 0;
}

/* A macro or a compiler's flag can change the code, and leave every line as it was. */
static int check_code(struct matcher *matcher, const u32 *origins)
{
	struct verdict verdict = {};
	int err = 0;

	for (u32 i = 0; !err && matcher->loaded->code.nr_slots && i < matcher->nr_loaded; i++)
		err = check_line(matcher, origins[i], i, &verdict);
	if (!err && verdict.first_missing && verdict.nr_missing * TOLERANCE > verdict.nr_checked)
		return refuse(matcher, verdict.first_missing, "has other instructions");
	return err;
}

int object_func__match(const struct object_func *func, const struct loaded_func *loaded,
		       u32 *origins, struct buf *reason)
{
	size_t nr = loaded->lines.entries.nr;
	u64 *keys __autofree = calloc(func->nr_lines + nr, sizeof(*keys));
	u32 *bounds __autofree = calloc(2 * nr, sizeof(*bounds));
	struct matcher matcher = { func, loaded, reason, nr, keys, .earliest = bounds };
	int err;

	if (!keys || !bounds)
		return -ENOMEM;
	matcher.loaded_keys = keys + func->nr_lines;
	matcher.latest = bounds + nr;

	err = bound_origins(&matcher) ?: find_cheapest(&matcher, origins);
	array__deinit(&matcher.pairs);
	if (err == -E2BIG)
		return refuse(&matcher, func->lines,
			      "repeats too many lines to be compared, starting");
	return err ?: check_gaps(&matcher, origins) ?: check_code(&matcher, origins);
}
