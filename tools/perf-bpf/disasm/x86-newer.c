// SPDX-License-Identifier: GPL-2.0-only
/*
 * The instructions that libc and the kernel use, and that capstone 4 lacks. Most are of AVX-512, in
 * which the string functions spend their time.
 */
#include <stdarg.h>
#include <stdio.h>

#include "disasm/x86-layout.h"

/*
 * @operands has a letter for each, in the order that they are printed:
 *
 *   i        the immediate
 *   M, V, R  vectors: from ModRM's r/m, which may be memory; from vvvv; from ModRM's reg
 *   m, v, r  masks, likewise
 *   g, G     general registers: from r/m, and from reg
 *   b, w     like M, but one byte or word of it
 */
struct opcode {
	u8 map, prefix, opcode;
	const char *operands;
	const char *names[2]; /* by REX.W; the second is NULL if that makes no difference */
};

static const struct opcode vex_opcodes[] = {
	{ MAP_0F, 0, 0x41, "mvr", { "kandw", "kandq" } },
	{ MAP_0F, 0x66, 0x41, "mvr", { "kandb", "kandd" } },
	{ MAP_0F, 0, 0x42, "mvr", { "kandnw", "kandnq" } },
	{ MAP_0F, 0x66, 0x42, "mvr", { "kandnb", "kandnd" } },
	{ MAP_0F, 0, 0x44, "mr", { "knotw", "knotq" } },
	{ MAP_0F, 0x66, 0x44, "mr", { "knotb", "knotd" } },
	{ MAP_0F, 0, 0x45, "mvr", { "korw", "korq" } },
	{ MAP_0F, 0x66, 0x45, "mvr", { "korb", "kord" } },
	{ MAP_0F, 0, 0x46, "mvr", { "kxnorw", "kxnorq" } },
	{ MAP_0F, 0x66, 0x46, "mvr", { "kxnorb", "kxnord" } },
	{ MAP_0F, 0, 0x47, "mvr", { "kxorw", "kxorq" } },
	{ MAP_0F, 0x66, 0x47, "mvr", { "kxorb", "kxord" } },
	{ MAP_0F, 0, 0x4b, "mvr", { "kunpckwd", "kunpckdq" } },
	{ MAP_0F, 0, 0x90, "mr", { "kmovw", "kmovq" } },
	{ MAP_0F, 0x66, 0x90, "mr", { "kmovb", "kmovd" } },
	{ MAP_0F, 0, 0x91, "rm", { "kmovw", "kmovq" } },
	{ MAP_0F, 0x66, 0x91, "rm", { "kmovb", "kmovd" } },
	{ MAP_0F, 0xf2, 0x92, "gr", { "kmovd", "kmovq" } },
	{ MAP_0F, 0xf2, 0x93, "mG", { "kmovd", "kmovq" } },
	{ MAP_0F, 0, 0x98, "mr", { "kortestw", "kortestq" } },
	{ MAP_0F, 0x66, 0x98, "mr", { "kortestb", "kortestd" } },
	{ MAP_0F, 0, 0x99, "mr", { "ktestw", "ktestq" } },
	{ MAP_0F, 0x66, 0x99, "mr", { "ktestb", "ktestd" } },
	{ MAP_0F3A, 0x66, 0x31, "imr", { "kshiftrd", "kshiftrq" } },
	{ MAP_0F3A, 0x66, 0x33, "imr", { "kshiftld", "kshiftlq" } },
	{},
};

static const struct opcode evex_opcodes[] = {
	{ MAP_0F, 0x66, 0x64, "MVr", { "vpcmpgtb" } },
	{ MAP_0F, 0x66, 0x65, "MVr", { "vpcmpgtw" } },
	{ MAP_0F, 0x66, 0x74, "MVr", { "vpcmpeqb" } },
	{ MAP_0F, 0x66, 0x75, "MVr", { "vpcmpeqw" } },
	{ MAP_0F, 0x66, 0x76, "MVr", { "vpcmpeqd" } },
	{ MAP_0F38, 0x66, 0x00, "MVR", { "vpshufb" } },
	{ MAP_0F38, 0x66, 0x26, "MVr", { "vptestmb", "vptestmw" } },
	{ MAP_0F38, 0xf3, 0x26, "MVr", { "vptestnmb", "vptestnmw" } },
	{ MAP_0F38, 0x66, 0x27, "MVr", { "vptestmd", "vptestmq" } },
	{ MAP_0F38, 0xf3, 0x27, "MVr", { "vptestnmd", "vptestnmq" } },
	{ MAP_0F38, 0x66, 0x76, "MVR", { "vpermi2d", "vpermi2q" } },
	{ MAP_0F38, 0x66, 0x78, "bR", { "vpbroadcastb" } },
	{ MAP_0F38, 0x66, 0x79, "wR", { "vpbroadcastw" } },
	{ MAP_0F38, 0x66, 0xb4, "MVR", { "vpmadd52luq" } },
	{ MAP_0F38, 0x66, 0xb5, "MVR", { "vpmadd52huq" } },
	{ MAP_0F38, 0x66, 0xdc, "MVR", { "vaesenc" } },
	{ MAP_0F38, 0x66, 0xdd, "MVR", { "vaesenclast" } },
	{ MAP_0F38, 0x66, 0xde, "MVR", { "vaesdec" } },
	{ MAP_0F38, 0x66, 0xdf, "MVR", { "vaesdeclast" } },
	{ MAP_0F3A, 0x66, 0x1e, "iMVr", { "vpcmpud", "vpcmpuq" } },
	{ MAP_0F3A, 0x66, 0x1f, "iMVr", { "vpcmpd", "vpcmpq" } },
	{ MAP_0F3A, 0x66, 0x25, "iMVR", { "vpternlogd", "vpternlogq" } },
	{ MAP_0F3A, 0x66, 0x3e, "iMVr", { "vpcmpub", "vpcmpuw" } },
	{ MAP_0F3A, 0x66, 0x3f, "iMVr", { "vpcmpb", "vpcmpw" } },
	{},
};

/* System instructions without operands: 0f 01 and one more byte. */
static const struct {
	u8 prefix, last;
	const char *name;
} system_opcodes[] = {
	{ 0, 0xc6, "wrmsrns" },	     { 0xf3, 0xd9, "vmgexit" },	  { 0, 0xe8, "serialize" },
	{ 0, 0xee, "rdpkru" },	     { 0, 0xef, "wrpkru" },	  { 0, 0xfa, "monitorx" },
	{ 0, 0xfb, "mwaitx" },	     { 0xf3, 0xfe, "rmpadjust" }, { 0xf2, 0xfe, "rmpupdate" },
	{ 0xf2, 0xff, "pvalidate" }, { 0xf3, 0xff, "psmash" },
};

struct printer {
	struct decoder *decoder;
	const struct x86_layout *layout;
	u32 mod, reg, rm, vvvv; /* the last three with the bits that prefixes add */
	u32 vector_size;
	u32 mask;
	bool zeroes, broadcasts;
};

static __printf(2, 3) void put(const struct printer *printer, const char *fmt, ...)
{
	char *text = printer->decoder->text;
	size_t len = strlen(text);
	va_list args;

	va_start(args, fmt);
	vsnprintf(text + len, sizeof(printer->decoder->text) - len, fmt, args);
	va_end(args);
}

static void put_general(const struct printer *printer, u32 reg, bool is_wide)
{
	const char *name = x86_reg_names[reg & 15];

	if (is_wide)
		put(printer, "%%%s", name);
	else if (reg & 8)
		put(printer, "%%%sd", name);
	else
		put(printer, "%%e%s", name + 1);
}

static void put_vector(const struct printer *printer, u32 reg, u32 size)
{
	put(printer, "%%%cmm%u", size == 64 ? 'z' : size == 32 ? 'y' : 'x', reg);
}

/* EVEX counts a one-byte displacement in units of the operand's size. */
static void put_memory(const struct printer *printer, u32 unit)
{
	const struct x86_layout *layout = printer->layout;
	const u8 *at = printer->decoder->bytes + layout->modrm_at + 1;
	bool has_sib = (printer->rm & 7) == 4, is_wide = !layout->has_short_addresses;
	u8 sib = has_sib ? *at++ : 0;
	u32 base = has_sib ? (printer->rm & 8) | bits(sib, 2, 0) : printer->rm;
	u32 index = (layout->rex & REX_BIT_X ? 8 : 0) | bits(sib, 5, 3);
	bool has_base = printer->mod || (base & 7) != 5;
	s64 distance = 0;

	if (printer->mod == 1)
		distance = sign_extend(*at, 8) * unit;
	else if (printer->mod == 2 || !has_base)
		distance = sign_extend(load_le32(at), 32);

	if (layout->segment == 0x64 || layout->segment == 0x65)
		put(printer, "%%%cs:", layout->segment == 0x64 ? 'f' : 'g');
	if (distance || !has_base)
		put(printer, "%s0x%llx", distance < 0 ? "-" : "", (u64)llabs(distance));
	put(printer, "(%s", has_base || has_sib ? "" : "%rip");
	if (has_base)
		put_general(printer, base, is_wide);
	if (has_sib && index != 4) {
		put(printer, ",");
		put_general(printer, index, is_wide);
		put(printer, ",%u", 1U << bits(sib, 7, 6));
	}
	put(printer, ")");
}

static void put_rm(const struct printer *printer, char operand)
{
	bool is_wide = printer->layout->rex & REX_BIT_W;
	u32 element = is_wide ? 8 : 4;

	if (printer->mod == 3 && operand == 'm') {
		put(printer, "%%k%u", printer->rm & 7);
	} else if (printer->mod == 3 && operand == 'g') {
		put_general(printer, printer->rm, is_wide);
	} else if (printer->mod == 3) {
		put_vector(printer, printer->rm, operand == 'M' ? printer->vector_size : 16);
	} else if (printer->broadcasts) {
		put_memory(printer, element);
		put(printer, "{1to%u}", printer->vector_size / element);
	} else {
		put_memory(printer, operand == 'M' ? printer->vector_size : 1 + (operand == 'w'));
	}
}

static void put_operand(const struct printer *printer, char operand)
{
	switch (operand) {
	case 'i':
		put(printer, "$0x%x", printer->decoder->bytes[printer->layout->immediate_at]);
		break;
	case 'V':
	case 'R':
		put_vector(printer, operand == 'V' ? printer->vvvv : printer->reg,
			   printer->vector_size);
		break;
	case 'v':
	case 'r':
		put(printer, "%%k%u", (operand == 'v' ? printer->vvvv : printer->reg) & 7);
		break;
	case 'G':
		put_general(printer, printer->reg, printer->layout->rex & REX_BIT_W);
		break;
	default:
		put_rm(printer, operand);
	}
}

static void read_fields(struct printer *printer)
{
	const struct x86_layout *layout = printer->layout;
	const u8 *prefix = printer->decoder->bytes + layout->escape_at;
	u8 modrm = printer->decoder->bytes[layout->modrm_at];

	printer->mod = bits(modrm, 7, 6);
	printer->reg = (layout->rex & REX_BIT_R ? 8 : 0) | bits(modrm, 5, 3);
	printer->rm = (layout->rex & REX_BIT_B ? 8 : 0) | bits(modrm, 2, 0);
	printer->vvvv = bits(prefix[prefix[0] == 0xc5 ? 1 : 2], 6, 3) ^ 15;
	if (layout->encoding != X86_EVEX)
		return;

	printer->reg |= prefix[1] & BIT(4) ? 0 : 16;
	printer->rm |= printer->mod == 3 && (layout->rex & REX_BIT_X) ? 16 : 0;
	printer->vvvv |= prefix[3] & BIT(3) ? 0 : 16;
	printer->vector_size = 16 << bits(prefix[3], 6, 5);
	printer->mask = bits(prefix[3], 2, 0);
	printer->broadcasts = prefix[3] & BIT(4);
	printer->zeroes = prefix[3] & BIT(7);
}

/* A comparison's immediate becomes part of its name. Returns the operands that are left. */
static const char *put_name(const struct printer *printer, const struct opcode *opcode)
{
	static const char *const tests[] = { "eq", "lt", "le", NULL, "neq", "nlt", "nle" };
	const char *name = opcode->names[!!(printer->layout->rex & REX_BIT_W)] ?: opcode->names[0];
	u8 test = printer->decoder->bytes[printer->layout->size - 1];

	if (streq(opcode->operands, "iMVr") && test < ARRAY_SIZE(tests) && tests[test]) {
		put(printer, "vpcmp%s%s ", tests[test], name + strlen("vpcmp"));
		return opcode->operands + 1;
	}
	put(printer, "%s ", name);
	return opcode->operands;
}

static bool fix_up_vector(struct decoder *decoder, const struct x86_layout *layout,
			  const struct opcode *opcode)
{
	struct printer printer = { decoder, layout };

	while (opcode->operands && (opcode->opcode != layout->opcode ||
				    opcode->map != layout->map || opcode->prefix != layout->prefix))
		opcode++;
	if (!opcode->operands)
		return false;

	read_fields(&printer);
	decoder->text[0] = '\0';
	for (const char *operand = put_name(&printer, opcode); *operand; operand++) {
		put_operand(&printer, *operand);
		put(&printer, "%s", operand[1] ? "," : "");
	}
	if (printer.mask)
		put(&printer, "{%%k%u}%s", printer.mask, printer.zeroes ? "{z}" : "");
	decoder->insn.size = layout->size;
	return true;
}

bool x86__fix_up_newer(struct decoder *decoder, const struct x86_layout *layout)
{
	if (layout->encoding != X86_LEGACY)
		return fix_up_vector(decoder, layout,
				     layout->encoding == X86_VEX ? vex_opcodes : evex_opcodes);
	if (layout->map != MAP_0F)
		return false;
	if (layout->opcode == 0xb9)
		return decoder__emit(decoder, layout->size, "ud1");

	for (size_t i = 0; layout->opcode == 0x01 && i < ARRAY_SIZE(system_opcodes); i++) {
		if (system_opcodes[i].prefix == layout->prefix &&
		    system_opcodes[i].last == decoder->bytes[layout->modrm_at])
			return decoder__emit(decoder, layout->size, "%s", system_opcodes[i].name);
	}
	return false;
}
