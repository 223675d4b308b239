/* SPDX-License-Identifier: GPL-2.0-only */
/* Disassembles what a BPF JIT or a compiler made, for any machine on any machine. */
#ifndef PERF_BPF_DISASM_NATIVE_H
#define PERF_BPF_DISASM_NATIVE_H

#include "base/arena.h"
#include "base/array.h"
#include "base/buf.h"

#define NO_BPF_REG 0xff

enum insn_kind {
	INSN_PLAIN,
	INSN_JUMP, /* to @value */
	INSN_CALL, /* of @value, which is 0 if the code does not tell */
	INSN_CONSTANT, /* puts @value, which may be an address, in a register */
	INSN_DATA, /* literals and padding */
	INSN_UNKNOWN,
};

struct insn {
	u32 offset;
	u8 size;
	u8 kind;
	u8 bpf_reg; /* INSN_CONSTANT: the BPF register that it loads, or NO_BPF_REG */
	u8 value_at, value_len; /* where @text spells @value, if it does */
	bool is_indirect_jump; /* its kind is INSN_PLAIN */
	u64 value;
	u64 reference; /* the address that it computes from its own, as for a variable; or 0 */
	const char *text; /* with addresses inside the function as offsets */
};

struct native_image {
	const char *arch; /* as uname has it; may be NULL */
	bool is_big_endian;
	const u8 *code;
	u32 size;
	u64 addr;
	bool is_compiled; /* and so may go on after its literals, unlike a JIT's code */

	/* Offsets at which an instruction is known to start, in rising order. */
	const u32 *landmarks;
	size_t nr_landmarks;
};

/* Every byte of the image is in exactly one instruction. When zeroed, it is empty. */
struct native_code {
	ARRAY(struct insn) insns;
	struct arena text;
	bool is_decoded; /* false if there is no disassembler for it, so that all is unknown */
};

/* Returns 0 or -ENOMEM. */
int native_code__init(struct native_code *code, const struct native_image *image);
void native_code__deinit(struct native_code *code);

/* The instruction that covers @offset, or NULL. */
const struct insn *native_code__at(const struct native_code *code, u64 offset);

/* Adds its text, with @name standing for its value. @name may be NULL. */
void insn__print(const struct insn *insn, const char *name, struct buf *out);

#endif
