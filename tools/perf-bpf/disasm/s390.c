// SPDX-License-Identifier: GPL-2.0-only
#include "disasm/isa.h"

#define SERIALIZE 14
#define ALWAYS 15
#define SCRATCH_REG 1 /* holds the address of what is called */
#define LITERAL_BASE_REG 11

static const u8 bpf_regs[] = { 14, 2, 3, 4, 5, 6, 7, 8, 9, 10 };

static u8 s390__size(const struct decoder *decoder)
{
	return decoder->bytes[0] < 0x40 ? 2 : decoder->bytes[0] < 0xc0 ? 4 : 6;
}

/* The first byte and the second half of the next, as the manual writes them. */
static u32 opcode(const u8 *bytes)
{
	return bytes[0] << 4 | bits(bytes[1], 3, 0);
}

static s64 short_distance(const u8 *bytes)
{
	return 2 * sign_extend(bytes[2] << 8 | bytes[3], 16);
}

static s64 long_distance(const u8 *bytes)
{
	return 2 * sign_extend(load_be32(bytes + 2), 32);
}

static bool s390__fix_up(struct decoder *decoder)
{
	const u8 *bytes = decoder->bytes;
	u32 size = s390__size(decoder), first = bits(bytes[1], 7, 4), second = bits(bytes[1], 3, 0);

	if (size > decoder->left)
		return false;

	if (!bytes[0] && !bytes[1]) {
		decoder->insn.kind = INSN_DATA;
		return decoder__emit(decoder, size, ".short 0");
	}
	if (opcode(bytes) == 0xc60)
		return decoder__emit(decoder, size, "exrl %%r%u,0x%llx", first,
				     decoder->insn.offset + long_distance(bytes));
	if (opcode(bytes) == 0xc04 && !first)
		return decoder__emit(decoder, size, "jgnop 0x%llx",
				     decoder->insn.offset + long_distance(bytes));
	if (bytes[0] == 0x07 && !bytes[1])
		return decoder__emit(decoder, size, "nopr");
	if (bytes[0] == 0x07 && !first)
		return decoder__emit(decoder, size, "nopr %%r%u", second);
	if (bytes[0] == 0x07 && first == SERIALIZE && !second)
		return decoder__emit(decoder, size, "bnor %%r0");
	if (bytes[0] == 0x47 && first == ALWAYS && !second)
		return decoder__emit(decoder, size, "b 0x%x(%%r%u)", bits(load_be32(bytes), 11, 0),
				     bits(bytes[2], 7, 4));
	return false;
}

static bool is_compare_and_jump(const u8 *bytes)
{
	static const u8 endings[] = { 0x64, 0x65, 0x76, 0x77, 0x7c, 0x7d, 0x7e, 0x7f };

	return bytes[0] == 0xec && memchr(endings, bytes[5], sizeof(endings));
}

static void classify_call(struct decoder *decoder)
{
	u64 target = decoder__just_loaded(decoder, SCRATCH_REG);

	decoder__branch(decoder, INSN_CALL, long_distance(decoder->bytes));

	/* With expolines, the operand is only a thunk that goes on to the real target. */
	if (target) {
		decoder->insn.value = target;
		decoder->insn.value_len = 0;
	}
}

static void s390__classify(struct decoder *decoder)
{
	const u8 *bytes = decoder->bytes, *literal;
	u32 first = bits(bytes[1], 7, 4);

	if (decoder->insn.size != s390__size(decoder))
		return;

	switch (opcode(bytes)) {
	case 0xa74: /* brc */
		decoder__branch(decoder, INSN_JUMP, short_distance(bytes));
		break;
	case 0xc04: /* brcl */
		if (first)
			decoder__branch(decoder, INSN_JUMP, long_distance(bytes));
		break;
	case 0xc05: /* brasl */
		classify_call(decoder);
		break;
	case 0xc48: /* lgrl */
		literal = decoder__literal(decoder, long_distance(bytes), sizeof(u64));
		if (literal)
			decoder__constant(decoder, first, load_u64(literal, !HOST_IS_BIG_ENDIAN),
					  bpf_regs);
		break;
	case 0xc4c: /* lgfrl */
	case 0xc4d: /* lrl */
		decoder__literal(decoder, long_distance(bytes), sizeof(u32));
		break;
	case 0xc00: /* larl */
		if (first == LITERAL_BASE_REG)
			decoder__literal(decoder, long_distance(bytes), sizeof(u32));
		break;
	default:
		if (is_compare_and_jump(bytes)) {
			decoder__branch(decoder, INSN_JUMP, short_distance(bytes));
		} else if (bytes[0] == 0x0d) { /* basr */
			decoder->insn.kind = INSN_CALL;
			decoder->insn.value = decoder__just_loaded(decoder, bits(bytes[1], 3, 0));
		}
	}
}

const struct isa isa_s390x = {
	.names = { "s390" },
#if CS_API_MAJOR >= 6
	.arch = CS_ARCH_SYSTEMZ,
#else
	.arch = CS_ARCH_SYSZ,
#endif
	.mode = CS_MODE_BIG_ENDIAN,
	.has_tight_commas = true,
	.unit = 2,
	.fix_up = s390__fix_up,
	.size = s390__size,
	.classify = s390__classify,
};
