// SPDX-License-Identifier: GPL-2.0-only
#include "disasm/bytecode.h"

/* Newer than the oldest <linux/bpf.h> that we build with, or private to the kernel. */
#define MODE_SIGN_EXTEND 0x80
#define MODE_NOSPEC 0xc0
#define OP_MAY_GOTO 0xe0
#define ATOMIC_LOAD_ACQUIRE 0x100
#define ATOMIC_STORE_RELEASE 0x110
#define MOV_ADDRESS_SPACE_CAST 1
#define MOV_PERCPU (-1)
#define NR_HELPER_NUMBERS 256

/* clang-format off */
#define HELPER_NAME(name) \
	[BPF_FUNC_##name] = "bpf_" #name
/* clang-format on */
static const char *const helper_names[] = { __BPF_FUNC_MAPPER(HELPER_NAME) };

static const char *const alu_operators[16] = {
	"+=", "-=", "*=", "/=", "|=", "&=", "<<=", ">>=", NULL, "%=", "^=", "=", "s>>=",
};

static const char *const comparisons[16] = {
	NULL, "==", ">", ">=", "&", "!=", "s>", "s>=", NULL, NULL, "<", "<=", "s<", "s<=",
};

static const char *const atomic_names[16] = {
	[BPF_ADD >> 4] = "add",
	[BPF_AND >> 4] = "and",
	[BPF_OR >> 4] = "or",
	[BPF_XOR >> 4] = "xor",
};

struct bytecode bytecode__of(const struct prog *prog, bool is_big_endian)
{
	return (struct bytecode){
		.slots = prog__item(prog, PROG_XLATED_INSNS, 0),
		.nr_slots = prog__count(prog, PROG_XLATED_INSNS) / BYTECODE_SLOT_SIZE,
		.is_big_endian = is_big_endian,
	};
}

static bool is_jump_class(const struct bytecode_insn *insn)
{
	return BPF_CLASS(insn->code) == BPF_JMP || BPF_CLASS(insn->code) == BPF_JMP32;
}

bool bytecode_insn__jumps(const struct bytecode_insn *insn, s32 *distance)
{
	u8 op = BPF_OP(insn->code);

	*distance = insn->code == (BPF_JMP32 | BPF_JA) ? insn->imm : insn->off;
	if (op == BPF_JA)
		return is_jump_class(insn) && BPF_SRC(insn->code) == BPF_K;
	return is_jump_class(insn) && (comparisons[op >> 4] || op == OP_MAY_GOTO);
}

bool bytecode_insn__falls_through(const struct bytecode_insn *insn)
{
	return !is_jump_class(insn) ||
	       (BPF_OP(insn->code) != BPF_JA && BPF_OP(insn->code) != BPF_EXIT);
}

bool bytecode_insn__is_inlined_call(const struct bytecode_insn *insn)
{
	return bytecode_insn__is_call(insn) && !insn->src && insn->imm > 0 &&
	       insn->imm < NR_HELPER_NUMBERS;
}

const char *bytecode__helper_name(s32 number)
{
	return (u32)number < ARRAY_SIZE(helper_names) ? helper_names[number] : NULL;
}

static int access_bits(const struct bytecode_insn *insn)
{
	static const u8 sizes[] = { 32, 16, 8, 64 };

	return sizes[BPF_SIZE(insn->code) >> 3];
}

static char reg_letter(const struct bytecode_insn *insn)
{
	return BPF_CLASS(insn->code) == BPF_ALU || BPF_CLASS(insn->code) == BPF_JMP32 ? 'w' : 'r';
}

static void print_pointer(const struct bytecode_insn *insn, char sign, u8 reg, struct buf *out)
{
	buf__printf(out, "(%c%d *)(r%d %+d)", sign, access_bits(insn), reg, insn->off);
}

static bool print_special_move(const struct bytecode_insn *insn, struct buf *out)
{
	char r = reg_letter(insn);

	if (insn->off == MOV_ADDRESS_SPACE_CAST)
		buf__printf(out, "r%d = addr_space_cast(r%d, %u, %u)", insn->dst, insn->src,
			    (u32)insn->imm >> 16, insn->imm & 0xffff);
	else if (insn->off == MOV_PERCPU)
		buf__printf(out, "r%d = &(void __percpu *)(r%d)", insn->dst, insn->src);
	else if (insn->off == 8 || insn->off == 16 || insn->off == 32)
		buf__printf(out, "%c%d = (s%d)%c%d", r, insn->dst, insn->off, r, insn->src);
	else
		return false;
	return true;
}

static bool print_alu(const struct bytecode_insn *insn, struct buf *out)
{
	bool from_reg = BPF_SRC(insn->code) == BPF_X;
	u8 op = BPF_OP(insn->code);
	bool is_signed = (op == BPF_DIV || op == BPF_MOD) && insn->off == 1;
	char r = reg_letter(insn);

	if (op == BPF_END) {
		const char *order = r == 'r' ? "bswap" : from_reg ? "be" : "le";

		buf__printf(out, "r%d = %s%d r%d", insn->dst, order, insn->imm, insn->dst);
	} else if (op == BPF_NEG) {
		buf__printf(out, "%c%d = -%c%d", r, insn->dst, r, insn->dst);
	} else if (op == BPF_MOV && from_reg && insn->off) {
		return print_special_move(insn, out);
	} else if (alu_operators[op >> 4]) {
		buf__printf(out, "%c%d %s%s %.*s%d", r, insn->dst, is_signed ? "s" : "",
			    alu_operators[op >> 4], from_reg, &r, from_reg ? insn->src : insn->imm);
	} else {
		return false;
	}
	return true;
}

static bool print_atomic(const struct bytecode_insn *insn, struct buf *out)
{
	const char *name = insn->imm & ~(0xf0 | BPF_FETCH) ? NULL : atomic_names[insn->imm >> 4];
	const char *width = access_bits(insn) == 64 ? "64" : "";

	if (name && !(insn->imm & BPF_FETCH)) {
		buf__puts(out, "lock *");
		print_pointer(insn, 'u', insn->dst, out);
		buf__printf(out, " %s r%d", alu_operators[insn->imm >> 4], insn->src);
		return true;
	}
	if (insn->imm == ATOMIC_LOAD_ACQUIRE) {
		buf__printf(out, "r%d = load_acquire(", insn->dst);
		print_pointer(insn, 'u', insn->src, out);
		buf__putc(out, ')');
		return true;
	}

	if (name)
		buf__printf(out, "r%d = atomic%s_fetch_%s(", insn->src, width, name);
	else if (insn->imm == BPF_XCHG)
		buf__printf(out, "r%d = atomic%s_xchg(", insn->src, width);
	else if (insn->imm == BPF_CMPXCHG)
		buf__printf(out, "r0 = atomic%s_cmpxchg(", width);
	else if (insn->imm == ATOMIC_STORE_RELEASE)
		buf__puts(out, "store_release(");
	else
		return false;

	print_pointer(insn, 'u', insn->dst, out);
	buf__printf(out, ", %sr%d)", insn->imm == BPF_CMPXCHG ? "r0, " : "", insn->src);
	return true;
}

static bool print_store(const struct bytecode_insn *insn, struct buf *out)
{
	bool from_reg = BPF_CLASS(insn->code) == BPF_STX;

	if (from_reg && BPF_MODE(insn->code) == BPF_ATOMIC)
		return print_atomic(insn, out);

	if (BPF_MODE(insn->code) == MODE_NOSPEC) {
		buf__puts(out, "nospec");
	} else if (BPF_MODE(insn->code) == BPF_MEM) {
		buf__putc(out, '*');
		print_pointer(insn, 'u', insn->dst, out);
		buf__printf(out, " = %s%d", from_reg ? "r" : "", from_reg ? insn->src : insn->imm);
	} else {
		return false;
	}
	return true;
}

static bool print_load(const struct bytecode_insn *insn, struct buf *out)
{
	u8 mode = BPF_MODE(insn->code);

	/*
	 * The info call shows a sign-extending load that may fault with the kernel's private mode,
	 * which equals BPF_IND.
	 */
	if (mode != BPF_MEM && mode != MODE_SIGN_EXTEND && mode != BPF_IND)
		return false;

	buf__printf(out, "r%d = *", insn->dst);
	print_pointer(insn, mode == BPF_MEM ? 'u' : 's', insn->src, out);
	return true;
}

static bool print_special_load(const struct bytecode_insn *insn, struct buf *out)
{
	if (BPF_MODE(insn->code) == BPF_ABS)
		buf__printf(out, "r0 = *(u%d *)skb[%d]", access_bits(insn), insn->imm);
	else if (BPF_MODE(insn->code) == BPF_IND)
		buf__printf(out, "r0 = *(u%d *)skb[r%d + %d]", access_bits(insn), insn->src,
			    insn->imm);
	else if (insn->nr_slots != 2)
		return false;
	else if (insn->src == BPF_PSEUDO_MAP_FD)
		buf__printf(out, "r%d = map[id:%u]", insn->dst, insn->imm);
	else if (insn->src == BPF_PSEUDO_MAP_VALUE)
		buf__printf(out, "r%d = map[id:%u][0]+%u", insn->dst, insn->imm, insn->imm_high);
	else if (insn->src == BPF_PSEUDO_FUNC)
		buf__printf(out, "r%d = subprog[%+d]", insn->dst, insn->imm);
	else
		buf__printf(out, "r%d = 0x%llx", insn->dst, bytecode_insn__constant(insn));
	return true;
}

static void print_call(const struct bytecode_insn *insn, const char *callee, struct buf *out)
{
	if (insn->src == BPF_PSEUDO_CALL) {
		buf__printf(out, "call pc%+d%s%s", insn->off, callee ? "#" : "", callee ?: "");
		return;
	}
	if (!insn->src && (u32)insn->imm < ARRAY_SIZE(helper_names))
		callee = helper_names[insn->imm];
	buf__printf(out, "call %s#%d", callee ?: "unknown", insn->imm);
}

static bool print_jump(const struct bytecode_insn *insn, const char *callee, struct buf *out)
{
	const char *comparison = comparisons[BPF_OP(insn->code) >> 4];
	char r = reg_letter(insn);

	if (bytecode_insn__is_call(insn))
		print_call(insn, callee, out);
	else if (insn->code == (BPF_JMP | BPF_EXIT))
		buf__puts(out, "exit");
	else if (insn->code == (BPF_JMP | BPF_JA))
		buf__printf(out, "goto pc%+d", insn->off);
	else if (insn->code == (BPF_JMP32 | BPF_JA))
		buf__printf(out, "gotol pc%+d", insn->imm);
	else if (insn->code == (BPF_JMP | BPF_JA | BPF_X))
		buf__printf(out, "gotox r%d", insn->dst);
	else if (insn->code == (BPF_JMP | OP_MAY_GOTO))
		buf__printf(out, "may_goto pc%+d", insn->off);
	else if (!comparison)
		return false;
	else if (BPF_SRC(insn->code) == BPF_X)
		buf__printf(out, "if %c%d %s %c%d goto pc%+d", r, insn->dst, comparison, r,
			    insn->src, insn->off);
	else
		buf__printf(out, "if %c%d %s 0x%x goto pc%+d", r, insn->dst, comparison, insn->imm,
			    insn->off);
	return true;
}

static bool print_operation(const struct bytecode_insn *insn, const char *callee, struct buf *out)
{
	switch (BPF_CLASS(insn->code)) {
	case BPF_LD:
		return print_special_load(insn, out);
	case BPF_LDX:
		return print_load(insn, out);
	case BPF_ST:
	case BPF_STX:
		return print_store(insn, out);
	case BPF_ALU:
	case BPF_ALU64:
		return print_alu(insn, out);
	default:
		return print_jump(insn, callee, out);
	}
}

void bytecode_insn__print(const struct bytecode_insn *insn, const char *callee, struct buf *out)
{
	buf__printf(out, "(%02x) ", insn->code);
	if (!print_operation(insn, callee, out))
		buf__printf(out, "unknown dst=%d src=%d off=%d imm=%d", insn->dst, insn->src,
			    insn->off, insn->imm);
}
