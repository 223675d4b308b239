// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "disasm/x86-layout.h"

#define REX_W 0x48

const char *const x86_reg_names[] = {
	"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
	"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
};

static const u8 bpf_regs[] = { 0, 7, 6, 2, 1, 8, 3, 13, 14, 15 };

/* capstone always spells out the size of these. objdump does so only where nothing else tells. */
#define ALWAYS_64_BITS " call jmp pop push ret "
#define SHIFTS " rol ror sar shl shr "
#define SIZED                                                                                    \
	" adc add and andn blsi blsmsk blsr bsf bsr bswap bt btc btr bts bzhi cmp cmpxchg dec "  \
	"div idiv imul in inc lea lzcnt mov movbe mul neg not or out popcnt rorx sarx sbb shld " \
	"shlx shrd shrx sub test tzcnt xadd xchg xor "

/* Versions of capstone differ on whether an address has a sign. */
static void emit_constant(struct decoder *decoder, u8 size, const char *mnemonic, u8 low_reg,
			  u64 value)
{
	u32 reg = (decoder->bytes[0] & 1) << 3 | (low_reg & 7);

	decoder__emit(decoder, size, "%s $0x%llx,%%%s", mnemonic, value, x86_reg_names[reg]);
	decoder__constant(decoder, reg, value, bpf_regs);
	decoder->insn.value_at = strlen(mnemonic) + strlen(" $");
	decoder->insn.value_len = strcspn(decoder->text + decoder->insn.value_at, ",");
}

static bool fix_up_movabs(struct decoder *decoder)
{
	const u8 *bytes = decoder->bytes;

	if (decoder->left < 10 || (bytes[0] & ~1) != REX_W || (bytes[1] & ~7) != 0xb8)
		return false;
	emit_constant(decoder, 10, "movabs", bytes[1], load_u64(bytes + 2, HOST_IS_BIG_ENDIAN));
	return true;
}

/*
 * Kernel code addresses are loaded as sign-extended 32-bit values. A map's address never fits that.
 */
static bool fix_up_kernel_address(struct decoder *decoder)
{
	const u8 *bytes = decoder->bytes;
	s64 value;

	if (decoder->left < 7 || (bytes[0] & ~1) != REX_W || bytes[1] != 0xc7 ||
	    (bytes[2] & ~7) != 0xc0)
		return false;
	value = sign_extend(load_le32(bytes + 3), 32);
	if (value > -(s64)(16 * MiB))
		return false;

	emit_constant(decoder, 7, "mov", bytes[2], value);
	decoder->insn.bpf_reg = NO_BPF_REG;
	return true;
}

static bool x86__fix_up(struct decoder *decoder)
{
	static const u8 history_fence[] = { 0xf3, 0x48, 0x0f, 0x1e, 0xf8 };
	struct x86_layout layout;

	if (decoder->left >= sizeof(history_fence) &&
	    !memcmp(decoder->bytes, history_fence, sizeof(history_fence)))
		return decoder__emit(decoder, sizeof(history_fence), "ibhf");
	if (decoder->left >= 2 && decoder->bytes[0] == 0x66 && decoder->bytes[1] == 0x90)
		return decoder__emit(decoder, 2, "xchg %%ax,%%ax");
	if (fix_up_movabs(decoder) || fix_up_kernel_address(decoder))
		return true;
	return x86_layout__parse(&layout, decoder->bytes, decoder->left) &&
	       x86__fix_up_newer(decoder, &layout);
}

static u8 x86__size(const struct decoder *decoder)
{
	struct x86_layout layout;

	return x86_layout__parse(&layout, decoder->bytes, decoder->left) ? layout.size : 0;
}

static bool has_register_operand(const char *operands)
{
	for (int depth = 0; *operands; operands++) {
		depth += (*operands == '(') - (*operands == ')');
		if (*operands == '%' && !depth && operands[strcspn(operands, ":,")] != ':')
			return true;
	}
	return false;
}

static void drop_needless_suffix(char *text)
{
	char *mnemonic = starts_with(text, "lock ") ? text + strlen("lock ") : text;
	size_t len = strcspn(mnemonic, " ");
	char *operands = mnemonic + len;
	char stem[16] = " ";

	if (len < 2 || len > sizeof(stem) - 2 || !strchr("bwlq", operands[-1]))
		return;
	memcpy(stem + 1, mnemonic, len - 1);
	stem[len] = ' ';

	if ((strstr(ALWAYS_64_BITS, stem) && operands[-1] == 'q') ||
	    (strstr(SHIFTS, stem) && has_register_operand(strchr(operands, ',') ?: operands)) ||
	    starts_with(mnemonic, "cmov") ||
	    (strstr(SIZED, stem) && has_register_operand(operands) && !strstr(operands, "mm")))
		memmove(operands - 1, operands, strlen(operands) + 1);
}

/* capstone 5 has "$18446744073709551611" for $-5. */
static void restore_sign(char *text)
{
	char *number = strstr(text, "$18446744"), *rest;
	char sign_and_digits[24];
	int len;

	if (!number || strspn(++number, "0123456789") != strlen("18446744073709551611"))
		return;
	len = sprintf(sign_and_digits, "-0x%llx", -strtoull(number, &rest, 10));
	memmove(mempcpy(number, sign_and_digits, len), rest, strlen(rest) + 1);
}

/* capstone 4 prints "movd" even if 64 bits are moved. */
static void restore_width(char *text, const struct x86_layout *layout)
{
	if ((layout->rex & REX_BIT_W) && starts_with(text, "movd "))
		text[strlen("mov")] = 'q';
}

/* With EVEX, capstone 4 may print an index register as a vector, which only gathers really have. */
static void restore_index(char *text, const struct x86_layout *layout, const u8 *bytes)
{
	char *address = strchr(text, '('), *index = address ? strstr(address, "mm") : NULL;
	char rest[sizeof(((struct decoder *)NULL)->text)];
	u32 reg;

	if (layout->encoding != X86_EVEX || !index || index > strchrnul(address, ')') ||
	    strstr(text, "gather") || strstr(text, "scatter"))
		return;
	reg = (layout->rex & REX_BIT_X ? 8 : 0) | bits(bytes[layout->modrm_at + 1], 5, 3);
	snprintf(rest, sizeof(rest), "%s", index + strcspn(index, ",)"));
	if (reg == 4) /* there is none */
		sprintf(index - strlen(",%x"), "%s", strchrnul(rest, ')'));
	else
		sprintf(index - 1, "%s%s", x86_reg_names[reg], rest);
}

static bool is_relative_jump(const struct x86_layout *layout)
{
	u8 opcode = layout->opcode;

	if (layout->map != MAP_PLAIN)
		return layout->map == MAP_0F && layout->encoding == X86_LEGACY && opcode >> 4 == 8;
	return opcode >> 4 == 7 || (opcode & ~3) == 0xe0 || opcode == 0xe9 || opcode == 0xeb;
}

static s64 branch_distance(const struct decoder *decoder, const struct x86_layout *layout)
{
	const u8 *operand = decoder->bytes + layout->immediate_at;

	if (layout->size - layout->immediate_at == 1)
		return layout->size + sign_extend(*operand, 8);
	return layout->size + sign_extend(load_le32(operand), 32);
}

/* Branches are encoded alike in 32-bit code. */
static void x86__classify(struct decoder *decoder)
{
	struct insn *insn = &decoder->insn;
	struct x86_layout layout;
	u8 modrm;

	drop_needless_suffix(decoder->text);
	restore_sign(decoder->text);
	if (!x86_layout__parse(&layout, decoder->bytes, decoder->left) || layout.size != insn->size)
		return;
	restore_width(decoder->text, &layout);
	restore_index(decoder->text, &layout, decoder->bytes);
	modrm = decoder->bytes[layout.modrm_at];

	if (is_relative_jump(&layout))
		decoder__branch(decoder, INSN_JUMP, branch_distance(decoder, &layout));
	else if (layout.map == MAP_PLAIN && layout.opcode == 0xe8)
		decoder__branch(decoder, INSN_CALL, branch_distance(decoder, &layout));
	else if (layout.map == MAP_PLAIN && layout.opcode == 0xff && bits(modrm, 5, 3) == 2)
		insn->kind = INSN_CALL;
	else if (layout.map == MAP_PLAIN && layout.opcode == 0xff && bits(modrm, 5, 3) == 4)
		insn->is_indirect_jump = true;

	if (layout.modrm_at && strstr(decoder->text, "(%rip)") && (modrm & 0xc7) == 5 &&
	    layout.immediate_at > layout.modrm_at + 4)
		insn->reference = decoder->image->addr + insn->offset + insn->size +
				  sign_extend(load_le32(decoder->bytes + layout.modrm_at + 1), 32);
}

const struct isa isa_x86_64 = {
	.names = { "x86_64", "amd64" },
	.arch = CS_ARCH_X86,
	.mode = CS_MODE_64,
	.has_tight_commas = true,
	.unit = 1,
	.fix_up = x86__fix_up,
	.size = x86__size,
	.classify = x86__classify,
};

const struct isa isa_i386 = {
	.names = { "i386", "i686" },
	.arch = CS_ARCH_X86,
	.mode = CS_MODE_32,
	.has_tight_commas = true,
	.unit = 1,
	.classify = x86__classify,
};
