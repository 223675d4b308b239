// SPDX-License-Identifier: GPL-2.0-only
#include "disasm/isa.h"

enum opcode {
	AUIPC = 0x17,
	BRANCH = 0x63,
	JALR = 0x67,
	JAL = 0x6f
};

static const u8 bpf_regs[] = { 15, 10, 11, 12, 13, 14, 9, 18, 19, 20 };

static u8 riscv__size(const struct decoder *decoder)
{
	return bits(decoder->bytes[0], 1, 0) == 3 ? 4 : 2;
}

static s64 branch_distance(u32 word)
{
	return sign_extend(bits(word, 31, 31) << 12 | bits(word, 7, 7) << 11 |
				   bits(word, 30, 25) << 5 | bits(word, 11, 8) << 1,
			   13);
}

static s64 jal_distance(u32 word)
{
	return sign_extend(bits(word, 31, 31) << 20 | bits(word, 19, 12) << 12 |
				   bits(word, 20, 20) << 11 | bits(word, 30, 21) << 1,
			   21);
}

/* The JIT compresses no jump, so that it can patch them all. */
static void riscv__classify(struct decoder *decoder)
{
	u32 word = decoder->insn.size == 4 ? load_le32(decoder->bytes) : 0;
	u32 dest = bits(word, 11, 7);
	u64 base;

	switch (bits(word, 6, 0)) {
	case BRANCH:
		decoder__branch(decoder, INSN_JUMP, branch_distance(word));
		break;
	case JAL:
		decoder__branch(decoder, dest ? INSN_CALL : INSN_JUMP, jal_distance(word));
		break;
	case AUIPC:
		base = decoder->image->addr + decoder->insn.offset;
		decoder__constant(decoder, dest, base + sign_extend(word & ~0xfff, 32), bpf_regs);
		decoder->insn.kind = INSN_PLAIN;
		break;
	case JALR:
		base = decoder__just_loaded(decoder, bits(word, 19, 15));
		if (base)
			decoder->insn.value = base + sign_extend(bits(word, 31, 20), 12);
		decoder->insn.kind = dest ? INSN_CALL : base ? INSN_JUMP : INSN_PLAIN;
		break;
	}
}

const struct isa isa_riscv64 = {
	.names = { "riscv64" },
#if CS_API_MAJOR >= 6
	/* capstone 6 decodes an extension only on request. These are the ones that the JIT uses. */
	.arch = CS_ARCH_RISCV,
	.mode = CS_MODE_RISCV64 | CS_MODE_RISCV_C | CS_MODE_RISCV_A | CS_MODE_RISCV_ZBA |
		CS_MODE_RISCV_ZBB,
#elif CS_API_MAJOR == 5
	.arch = CS_ARCH_RISCV,
	.mode = CS_MODE_RISCV64 | CS_MODE_RISCVC,
#else
	.arch = CS_ARCH_MAX,
#endif
	.has_tight_commas = true,
	.unit = 2,
	.size = riscv__size,
	.classify = riscv__classify,
};
