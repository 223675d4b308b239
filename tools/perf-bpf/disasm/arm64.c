// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "disasm/isa.h"

#define INSN_SIZE 4
#define ZERO_REG 31
#define PAGE_SIZE_4K 0x1000ULL

enum move_op {
	MOVN = 0,
	MOVZ = 2,
	MOVK = 3
};

/* Newer kernels keep r0 in x8 rather than x7. */
static const u8 bpf_regs[] = { 7, 0, 1, 2, 3, 4, 19, 20, 21, 22 };
static const u8 newer_bpf_regs[] = { 8, 0, 1, 2, 3, 4, 19, 20, 21, 22 };

static const struct {
	u32 word;
	const char *text;
} fixed_words[] = {
	{ 0xd503229f, "csdb" },	   { 0xd503233f, "paciasp" }, { 0xd503237f, "pacibsp" },
	{ 0xd50323bf, "autiasp" }, { 0xd50323ff, "autibsp" }, { 0xd503241f, "bti" },
	{ 0xd503245f, "bti c" },   { 0xd503249f, "bti j" },   { 0xd50324df, "bti jc" },
	{ 0xd50330ff, "sb" },	   { 0xd50320ff, "xpaclri" },
};

struct reg_name {
	char text[4];
};

static struct reg_name data_reg(u32 reg, bool is_wide)
{
	struct reg_name name = { { is_wide ? 'x' : 'w', 'z', 'r' } };

	if (reg < ZERO_REG)
		snprintf(name.text + 1, sizeof(name.text) - 1, "%u", reg);
	return name;
}

static struct reg_name base_reg(u32 reg)
{
	return reg == ZERO_REG ? (struct reg_name){ "sp" } : data_reg(reg, true);
}

static bool emit_atomic(struct decoder *decoder, u32 word, const char *op, bool acquires,
			bool releases)
{
	static const char *const widths[] = { "b", "h", "", "" };
	bool is_wide = bits(word, 31, 30) == 3;
	struct reg_name source = data_reg(bits(word, 20, 16), is_wide);
	struct reg_name target = data_reg(bits(word, 4, 0), is_wide);
	struct reg_name base = base_reg(bits(word, 9, 5));
	const char *width = widths[bits(word, 31, 30)];

	if (starts_with(op, "ld") && !acquires && bits(word, 4, 0) == ZERO_REG)
		return decoder__emit(decoder, INSN_SIZE, "st%s%s%s %s, [%s]", op + 2,
				     releases ? "l" : "", width, source.text, base.text);
	return decoder__emit(decoder, INSN_SIZE, "%s%s%s%s %s, %s, [%s]", op, acquires ? "a" : "",
			     releases ? "l" : "", width, source.text, target.text, base.text);
}

static bool fix_up_atomic(struct decoder *decoder, u32 word)
{
	static const char *const ops[] = {
		"ldadd", "ldclr", "ldeor", "ldset", "ldsmax", "ldsmin", "ldumax", "ldumin", "swp",
	};
	u32 op = bits(word, 15, 12);

	if ((word & 0x3fa07c00) == 0x08a07c00)
		return emit_atomic(decoder, word, "cas", word & BIT(22), word & BIT(15));
	if ((word & 0x3f200c00) == 0x38200000 && op < ARRAY_SIZE(ops))
		return emit_atomic(decoder, word, ops[op], word & BIT(23), word & BIT(22));
	return false;
}

static bool is_move(u32 word)
{
	return bits(word, 28, 23) == 0x25 && bits(word, 30, 29) != 1 &&
	       (word & BIT(31) || !(word & BIT(22)));
}

static u64 moved_value(u32 word, u64 before)
{
	u32 shift = 16 * bits(word, 22, 21);
	u64 value = (u64)bits(word, 20, 5) << shift;

	if (bits(word, 30, 29) == MOVN)
		value = ~value;
	else if (bits(word, 30, 29) == MOVK)
		value |= before & ~(0xffffULL << shift);
	return word & BIT(31) ? value : (u32)value;
}

static bool arm64__fix_up(struct decoder *decoder)
{
	u32 word = load_le32(decoder->bytes);

	for (size_t i = 0; i < ARRAY_SIZE(fixed_words); i++) {
		if (fixed_words[i].word == word)
			return decoder__emit(decoder, INSN_SIZE, "%s", fixed_words[i].text);
	}

	if (decoder->image->is_compiled && !bits(word, 31, 16))
		return decoder__emit(decoder, INSN_SIZE, "udf #%u", word);

	/* The value says more than capstone 4's "movn x0, #0x7fff, lsl #32". */
	if (is_move(word) && bits(word, 30, 29) != MOVK)
		return decoder__emit(decoder, INSN_SIZE, "mov %s, #0x%llx",
				     data_reg(bits(word, 4, 0), word & BIT(31)).text,
				     moved_value(word, 0));
	return fix_up_atomic(decoder, word);
}

/* A constant takes up to four instructions. Only the last is marked as loading it. */
static void classify_move(struct decoder *decoder, u32 word)
{
	u32 next = decoder->left >= 2 * INSN_SIZE ? load_le32(decoder->bytes + INSN_SIZE) : 0;
	u32 reg = bits(word, 4, 0);
	u64 value = moved_value(word, decoder__just_loaded(decoder, reg));
	bool goes_on = is_move(next) && bits(next, 30, 29) == MOVK && bits(next, 4, 0) == reg;

	decoder__constant(decoder, reg, value, reg == 8 ? newer_bpf_regs : bpf_regs);
	if (goes_on || value == (u32)value || value == (u64)(s32)value)
		decoder->insn.kind = INSN_PLAIN;
}

static s64 distance(u32 word, int high, int low)
{
	return sign_extend(bits(word, high, low), high - low + 1) * INSN_SIZE;
}

/* Errs towards forgetting: it takes the field of any instruction's first register for a result. */
static void forget_pages(struct decoder *decoder, u32 word)
{
	bool leaves = bits(word, 30, 26) == 0x05 || bits(word, 31, 25) == 0x6b; /* b, bl, ret */

	if (leaves)
		memset(decoder->pages, 0, sizeof(decoder->pages));
	if ((word & 0x3a400000) == 0x28400000) /* ldp */
		decoder->pages[bits(word, 14, 10)] = 0;
	decoder->pages[bits(word, 4, 0)] = 0;
}

/* adrp gives only an address's page. A later instruction adds the rest. */
static void find_reference(struct decoder *decoder, u32 word)
{
	s64 count = sign_extend(bits(word, 23, 5) << 2 | bits(word, 30, 29), 21);
	u64 here = decoder->image->addr + decoder->insn.offset;
	u64 page = decoder->pages[bits(word, 9, 5)];

	forget_pages(decoder, word);
	if ((word & 0x9f000000) == 0x90000000) { /* adrp */
		page = (here & ~(PAGE_SIZE_4K - 1)) + count * PAGE_SIZE_4K;
		decoder__address(decoder, page);
		decoder->pages[bits(word, 4, 0)] = page;
	} else if ((word & 0x9f000000) == 0x10000000) { /* adr */
		decoder->insn.reference = here + count;
		decoder__address(decoder, decoder->insn.reference);
	} else if ((word & 0x3b000000) == 0x18000000) { /* any load of a literal */
		decoder__address(decoder, here + distance(word, 23, 5));
	} else if (page && (word & 0xffc00000) == 0x91000000) { /* add */
		decoder->insn.reference = page + bits(word, 21, 10);
	} else if (page && (word & 0x3f000000) == 0x39000000) { /* ldr, str */
		decoder->insn.reference = page + ((u64)bits(word, 21, 10) << bits(word, 31, 30));
	}
}

static void arm64__classify(struct decoder *decoder)
{
	u32 word = load_le32(decoder->bytes);

	if (is_move(word)) {
		classify_move(decoder, word);
	} else if (bits(word, 30, 26) == 0x05) { /* b, bl */
		decoder__branch(decoder, word & BIT(31) ? INSN_CALL : INSN_JUMP,
				distance(word, 25, 0));
	} else if (bits(word, 31, 24) == 0x54 || bits(word, 30, 25) == 0x1a) { /* b.cond, cbz */
		decoder__branch(decoder, INSN_JUMP, distance(word, 23, 5));
	} else if (bits(word, 30, 25) == 0x1b) { /* tbz */
		decoder__branch(decoder, INSN_JUMP, distance(word, 18, 5));
	} else if ((word & 0xfffffc1f) == 0xd63f0000) { /* blr */
		decoder->insn.kind = INSN_CALL;
		decoder->insn.value = decoder__just_loaded(decoder, bits(word, 9, 5));
	} else if ((word & 0xfffffc1f) == 0xd61f0000) { /* br */
		decoder->insn.is_indirect_jump = true;
	} else if (bits(word, 31, 24) == 0x58) { /* ldr of a literal */
		decoder__literal(decoder, distance(word, 23, 5), sizeof(u64));
	}
	if (decoder->image->is_compiled)
		find_reference(decoder, word);
}

static u8 arm64__size(const struct decoder *decoder __unused_arg)
{
	return INSN_SIZE;
}

const struct isa isa_arm64 = {
	.names = { "aarch64", "arm64" },
#if CS_API_MAJOR >= 6
	.arch = CS_ARCH_AARCH64,
#else
	.arch = CS_ARCH_ARM64,
#endif
	.unit = INSN_SIZE,
	.fix_up = arm64__fix_up,
	.size = arm64__size,
	.classify = arm64__classify,
};
