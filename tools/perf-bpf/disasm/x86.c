// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "disasm/isa.h"

#define REX_W 0x48
#define ADDRESS_SIZE_PREFIX 0x67

static const char *const reg_names[] = {
	"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
	"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
};

static const u8 bpf_regs[] = { 0, 7, 6, 2, 1, 8, 3, 13, 14, 15 };

/* capstone always spells out the size of these. objdump does so only where nothing else tells. */
#define ALWAYS_64_BITS " call jmp pop push ret "
#define SHIFTS " rol ror sar shl shr "
#define SIZED                                                                                 \
	" adc add and bswap bt cmove cmovne cmp cmpxchg dec div idiv imul inc lea mov movbe " \
	"mul neg not or sarx sbb shlx shrx sub test xadd xchg xor "

/* With the SIB byte and the displacement. 0 if it is cut short. */
static u32 modrm_size(const u8 *bytes, u32 left)
{
	u32 mod, base, size = 1;

	if (!left)
		return 0;
	mod = bits(bytes[0], 7, 6);
	base = bits(bytes[0], 2, 0);

	if (mod != 3 && base == 4) {
		if (left < ++size)
			return 0;
		base = bits(bytes[1], 2, 0);
	}
	size += mod == 1 ? 1 : mod == 2 || (mod == 0 && base == 5) ? 4 : 0;
	return size <= left ? size : 0;
}

static bool fix_up_ud1(struct decoder *decoder)
{
	const u8 *bytes = decoder->bytes;
	u32 at = bytes[0] == ADDRESS_SIZE_PREFIX, operands;

	at += at < decoder->left && bits(bytes[at], 7, 4) == 4;
	if (decoder->left < at + 2 || bytes[at] != 0x0f || bytes[at + 1] != 0xb9)
		return false;

	operands = modrm_size(bytes + at + 2, decoder->left - at - 2);
	return operands && decoder__emit(decoder, at + 2 + operands, "ud1");
}

/* Versions of capstone differ on whether an address has a sign. */
static void emit_constant(struct decoder *decoder, u8 size, const char *mnemonic, u8 low_reg,
			  u64 value)
{
	u32 reg = (decoder->bytes[0] & 1) << 3 | (low_reg & 7);

	decoder__emit(decoder, size, "%s $0x%llx,%%%s", mnemonic, value, reg_names[reg]);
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

	if (decoder->left >= sizeof(history_fence) &&
	    !memcmp(decoder->bytes, history_fence, sizeof(history_fence)))
		return decoder__emit(decoder, sizeof(history_fence), "ibhf");
	if (decoder->left >= 2 && decoder->bytes[0] == 0x66 && decoder->bytes[1] == 0x90)
		return decoder__emit(decoder, 2, "xchg %%ax,%%ax");
	return fix_up_ud1(decoder) || fix_up_movabs(decoder) || fix_up_kernel_address(decoder);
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
	    (strstr(SIZED, stem) && has_register_operand(operands)))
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

static void x86__classify(struct decoder *decoder)
{
	const u8 *bytes = decoder->bytes;
	u32 size = decoder->insn.size;

	drop_needless_suffix(decoder->text);
	restore_sign(decoder->text);

	if (size == 2 && (bytes[0] == 0xeb || bits(bytes[0], 7, 4) == 7))
		decoder__branch(decoder, INSN_JUMP, size + sign_extend(bytes[1], 8));
	else if ((size == 5 && (bytes[0] == 0xe8 || bytes[0] == 0xe9)) ||
		 (size == 6 && bytes[0] == 0x0f && bits(bytes[1], 7, 4) == 8))
		decoder__branch(decoder, bytes[0] == 0xe8 ? INSN_CALL : INSN_JUMP,
				size + sign_extend(load_le32(bytes + size - 4), 32));
	else if (starts_with(decoder->text, "call"))
		decoder->insn.kind = INSN_CALL;
}

const struct isa isa_x86_64 = {
	.names = { "x86_64", "amd64" },
	.arch = CS_ARCH_X86,
	.mode = CS_MODE_64,
	.has_tight_commas = true,
	.unit = 1,
	.fix_up = x86__fix_up,
	.classify = x86__classify,
};
