/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The parts of an x86-64 instruction. The encoding gives their sizes without telling what the
 * instruction does, so one that capstone does not know cannot put the rest out of step.
 */
#ifndef PERF_BPF_DISASM_X86_LAYOUT_H
#define PERF_BPF_DISASM_X86_LAYOUT_H

#include "disasm/isa.h"

enum x86_encoding {
	X86_LEGACY,
	X86_VEX, /* or AMD's XOP */
	X86_EVEX,
};

/* The opcode maps, numbered as VEX does. */
enum x86_map {
	MAP_PLAIN,
	MAP_0F,
	MAP_0F38,
	MAP_0F3A,
};

struct x86_layout {
	u8 size;
	u8 encoding, map, opcode;
	u8 prefix; /* 0x66, 0xf3, 0xf2 or 0: the one that chooses among instructions of an opcode */
	u8 rex; /* its bits W, R, X and B, wherever the encoding keeps them */
	u8 escape_at; /* after the legacy prefixes and REX */
	u8 modrm_at; /* 0 if it has none */
	u8 immediate_at; /* @size if it has none */
	u8 segment; /* its prefix, or 0 */
	bool has_short_addresses;
};

#define REX_BIT_W 8
#define REX_BIT_R 4
#define REX_BIT_X 2
#define REX_BIT_B 1

extern const char *const x86_reg_names[16];

/* False if no instruction can start with these bytes, or they end too soon. */
bool x86_layout__parse(struct x86_layout *layout, const u8 *bytes, u32 left);

/* x86-newer.c: decodes instructions that came after capstone 4, or that it gets wrong. */
bool x86__fix_up_newer(struct decoder *decoder, const struct x86_layout *layout);

#endif
