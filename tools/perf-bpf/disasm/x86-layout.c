// SPDX-License-Identifier: GPL-2.0-only
#include "disasm/x86-layout.h"

#define MAX_INSN_SIZE 15

/*
 * What follows each opcode, in rows of 16 as in the processor manuals:
 *
 *   .  nothing          b  a byte            z  2 or 4 bytes, by operand size
 *   m  ModRM            B  ModRM and a byte  Z  ModRM and z
 *   w  2 bytes          d  4 bytes           v  2, 4 or 8 bytes, by operand size
 *   e  3 bytes          a  an address        r  ModRM that always means registers
 *   t  m, but B if it is a test              T  likewise with Z
 *   -  it is invalid, or a prefix
 */
static const char plain_operands[] = "mmmmbz--mmmmbz--"
				     "mmmmbz--mmmmbz--"
				     "mmmmbz--mmmmbz--"
				     "mmmmbz--mmmmbz--"
				     "----------------"
				     "................"
				     "---m----zZbB...."
				     "bbbbbbbbbbbbbbbb"
				     "BZ-Bmmmmmmmmmmmm"
				     "..........-....."
				     "aaaa....bz......"
				     "bbbbbbbbvvvvvvvv"
				     "BBw.--BZe.w..b-."
				     "mmmm---.mmmmmmmm"
				     "bbbbbbbbdd-b...."
				     "-.--..tT......mm";

static const char escaped_operands[] = "mmmm-.....-.-m.B"
				       "mmmmmmmmmmmmmmmm"
				       "rrrr----mmmmmmmm"
				       "......-.--------"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmm"
				       "BBBBmmm.mm--mmmm"
				       "dddddddddddddddd"
				       "mmmmmmmmmmmmmmmm"
				       "...mBmmm...mBmmm"
				       "mmmmmmmmmmBmmmmm"
				       "mmBmBBBm........"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmm";

struct parser {
	struct x86_layout *layout;
	u8 bytes[2 * MAX_INSN_SIZE]; /* padded with zeroes, so only the final size needs a check */
	u32 at;
	bool has_short_operands;
};

static void parse_prefixes(struct parser *parser)
{
	struct x86_layout *layout = parser->layout;

	for (; parser->at < MAX_INSN_SIZE; parser->at++) {
		u8 byte = parser->bytes[parser->at];

		if (byte == 0x66) {
			parser->has_short_operands = true;
			layout->prefix = layout->prefix ?: byte;
		} else if (byte == 0xf2 || byte == 0xf3) {
			layout->prefix = byte;
		} else if (byte == 0x67) {
			layout->has_short_addresses = true;
		} else if (byte == 0x64 || byte == 0x65 || (byte & 0xe7) == 0x26) {
			layout->segment = byte;
		} else if (byte != 0xf0) {
			break;
		}
	}
	if (bits(parser->bytes[parser->at], 7, 4) == 4)
		layout->rex = bits(parser->bytes[parser->at++], 3, 0);
}

/* VEX, XOP and EVEX begin alike, and have their REX bits inverted. */
static void parse_vector_prefix(struct parser *parser, enum x86_encoding encoding, u32 size)
{
	static const u8 prefixes[] = { 0, 0x66, 0xf3, 0xf2 };
	const u8 *bytes = parser->bytes + parser->at;
	struct x86_layout *layout = parser->layout;

	layout->encoding = encoding;
	if (size == 2) {
		layout->map = MAP_0F;
		layout->rex = bytes[1] & 0x80 ? 0 : REX_BIT_R;
		layout->prefix = prefixes[bits(bytes[1], 1, 0)];
	} else {
		layout->map = bits(bytes[1], encoding == X86_EVEX ? 2 : 4, 0);
		layout->rex = (bits(bytes[1], 7, 5) ^ 7) | (bytes[2] & 0x80 ? REX_BIT_W : 0);
		layout->prefix = prefixes[bits(bytes[2], 1, 0)];
	}
	parser->at += size;
}

static void parse_opcode(struct parser *parser)
{
	const u8 *bytes = parser->bytes + parser->at;
	struct x86_layout *layout = parser->layout;

	layout->escape_at = parser->at;
	if (bytes[0] == 0xc5) {
		parse_vector_prefix(parser, X86_VEX, 2);
	} else if (bytes[0] == 0xc4 || (bytes[0] == 0x8f && bits(bytes[1], 4, 0) >= 8)) {
		parse_vector_prefix(parser, X86_VEX, 3);
	} else if (bytes[0] == 0x62) {
		parse_vector_prefix(parser, X86_EVEX, 4);
	} else if (bytes[0] == 0x0f) {
		layout->map = bytes[1] == 0x38 ? MAP_0F38 : bytes[1] == 0x3a ? MAP_0F3A : MAP_0F;
		parser->at += layout->map == MAP_0F ? 1 : 2;
	}
	layout->opcode = parser->bytes[parser->at++];
}

static char operands_of(const struct x86_layout *layout)
{
	char escaped = escaped_operands[layout->opcode];

	switch (layout->map) {
	case MAP_PLAIN:
		return layout->encoding == X86_LEGACY ? plain_operands[layout->opcode] : '-';
	case MAP_0F:
		if (layout->encoding == X86_LEGACY || escaped == 'B' || layout->opcode == 0x77)
			return escaped;
		return 'm';
	case MAP_0F38:
	case 5: /* 16-bit floats, as is the next */
	case 6:
	case 9: /* XOP */
		return 'm';
	case MAP_0F3A:
	case 8: /* XOP */
		return 'B';
	case 10: /* XOP */
		return 'Z';
	default:
		return '-';
	}
}

/* With the SIB byte and the displacement. */
static u32 modrm_size(const u8 *bytes)
{
	u32 mod = bits(bytes[0], 7, 6), base = bits(bytes[0], 2, 0), size = 1;

	if (mod != 3 && base == 4)
		base = bits(bytes[size++], 2, 0);
	return size + (mod == 1 ? 1 : mod == 2 || (mod == 0 && base == 5) ? 4 : 0);
}

static u32 immediate_size(const struct parser *parser, char operands)
{
	const struct x86_layout *layout = parser->layout;
	bool is_wide = layout->rex & REX_BIT_W;
	bool is_test = bits(parser->bytes[layout->modrm_at], 5, 3) < 2;
	u32 word = parser->has_short_operands && !is_wide ? 2 : 4;

	switch (operands) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'd':
		return 4;
	case 'z':
	case 'Z':
		return word;
	case 'v':
		return is_wide ? 8 : word;
	case 'a':
		return layout->has_short_addresses ? 4 : 8;
	case 't':
		return is_test;
	case 'T':
		return is_test ? word : 0;
	default:
		return 0;
	}
}

bool x86_layout__parse(struct x86_layout *layout, const u8 *bytes, u32 left)
{
	struct parser parser = { layout };
	char operands;

	*layout = (struct x86_layout){};
	left = min(left, MAX_INSN_SIZE);
	memcpy(parser.bytes, bytes, left);
	parse_prefixes(&parser);
	parse_opcode(&parser);

	operands = operands_of(layout);
	if (strchr("mBZrtT", operands)) {
		layout->modrm_at = parser.at;
		parser.at += operands == 'r' ? 1 : modrm_size(parser.bytes + parser.at);
	}
	layout->immediate_at = parser.at;
	layout->size = parser.at + immediate_size(&parser, operands);
	return operands != '-' && layout->size <= left;
}
