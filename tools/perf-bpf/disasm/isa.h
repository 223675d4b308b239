/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What we must know of each instruction set besides what capstone tells. Jumps, calls and
 * constants are read from the bytes, which unlike capstone's details are the same in every version.
 */
#ifndef PERF_BPF_DISASM_ISA_H
#define PERF_BPF_DISASM_ISA_H

#include <capstone/capstone.h>

#include "base/bytes.h"
#include "disasm/native.h"

struct decoder {
	const struct native_image *image;
	u32 data_start; /* where the literals begin, as far as we have seen */

	/* The instruction at hand. */
	struct insn insn;
	const u8 *bytes;
	u32 left;
	char text[200];

	/*
	 * The constant that the last instruction loaded, in case the next one adds more bits to it.
	 */
	struct {
		u32 end;
		u32 reg;
		u64 value;
	} constant;

	u64 pages[32]; /* on arm64: what adrp has left in each register, or 0 */
};

struct isa {
	const char *names[2]; /* what uname's machine starts with */
	cs_arch arch;
	cs_mode mode;
	bool has_both_orders; /* for instructions, not just for data */
	bool has_tight_commas; /* objdump, which perf users know, has no space after them */
	u8 unit; /* every size is a multiple of it */

	/* Decodes what capstone 4 cannot, or gets wrong. */
	bool (*fix_up)(struct decoder *decoder);
	/* The size of any instruction, or 0 if there is none. NULL if only decoding tells. */
	u8 (*size)(const struct decoder *decoder);
	/* Sets the kind and value of one that was decoded. */
	void (*classify)(struct decoder *decoder);
};

extern const struct isa isa_x86_64, isa_i386, isa_arm64, isa_s390x, isa_ppc64, isa_riscv64;

/* Returns true, for the convenience of fix_up(). */
bool decoder__emit(struct decoder *decoder, u8 size, const char *fmt, ...) __printf(3, 4);

/* For a jump or call whose last operand is @distance bytes from the instruction's start. */
void decoder__branch(struct decoder *decoder, enum insn_kind kind, s64 distance);

/* For an instruction whose last operand is the address @addr, of data or of its page. */
void decoder__address(struct decoder *decoder, u64 addr);

/* @bpf_regs lists the machine's number for each of BPF's r0 to r9. */
void decoder__constant(struct decoder *decoder, u32 reg, u64 value, const u8 bpf_regs[10]);

/* What the instruction before put in @reg, or else 0. */
u64 decoder__just_loaded(const struct decoder *decoder, u32 reg);

/* Notes that there is data @distance bytes on. Returns where, if it has @size bytes, or NULL. */
const u8 *decoder__literal(struct decoder *decoder, s64 distance, u32 size);

static inline u32 bits(u32 word, int high, int low)
{
	return word >> low & (BIT(high - low + 1) - 1);
}

static inline s64 sign_extend(u64 value, int width)
{
	return (s64)(value << (64 - width)) >> (64 - width);
}

static inline u32 load_le32(const u8 *at)
{
	return load_u32(at, HOST_IS_BIG_ENDIAN);
}

static inline u32 load_be32(const u8 *at)
{
	return load_u32(at, !HOST_IS_BIG_ENDIAN);
}

#endif
