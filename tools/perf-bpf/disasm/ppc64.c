// SPDX-License-Identifier: GPL-2.0-only
#include "disasm/isa.h"

#define WORD_SIZE 4
#define LINKS BIT(0)
#define IS_ABSOLUTE BIT(1)

enum opcode {
	PREFIX = 1,
	ADDI = 14,
	BC = 16,
	B = 18,
	BRANCH_TO_REG = 19
};

static u32 word_at(const struct decoder *decoder, u32 index)
{
	const u8 *at = decoder->bytes + index * WORD_SIZE;

	return decoder->image->is_big_endian ? load_be32(at) : load_le32(at);
}

static u8 ppc64__size(const struct decoder *decoder)
{
	return bits(word_at(decoder, 0), 31, 26) == PREFIX ? 2 * WORD_SIZE : WORD_SIZE;
}

static bool ppc64__fix_up(struct decoder *decoder)
{
	u32 prefix = word_at(decoder, 0), word, base;
	s64 value;

	if (bits(prefix, 31, 21) != 0x30 || decoder->left < 2 * WORD_SIZE)
		return false;
	word = word_at(decoder, 1);
	if (bits(word, 31, 26) != ADDI)
		return false;

	base = bits(word, 20, 16);
	value = sign_extend((u64)bits(prefix, 17, 0) << 16 | bits(word, 15, 0), 34);
	if (!base)
		return decoder__emit(decoder, 2 * WORD_SIZE, "%s r%u,%lld",
				     prefix & BIT(20) ? "pla" : "pli", bits(word, 25, 21), value);
	return decoder__emit(decoder, 2 * WORD_SIZE, "paddi r%u,r%u,%lld", bits(word, 25, 21), base,
			     value);
}

static void ppc64__classify(struct decoder *decoder)
{
	u32 word = word_at(decoder, 0), op = bits(word, 31, 26);
	enum insn_kind kind = word & LINKS ? INSN_CALL : INSN_JUMP;

	if ((op == B || op == BC) && !(word & IS_ABSOLUTE))
		decoder__branch(decoder, kind, sign_extend(word & ~3, op == B ? 26 : 16));
	else if (op == BRANCH_TO_REG && kind == INSN_CALL)
		decoder->insn.kind = kind;
}

const struct isa isa_ppc64 = {
	.names = { "ppc64" },
	.arch = CS_ARCH_PPC,
	.mode = CS_MODE_64,
	.has_both_orders = true,
	.has_tight_commas = true,
	.unit = WORD_SIZE,
	.fix_up = ppc64__fix_up,
	.size = ppc64__size,
	.classify = ppc64__classify,
};
