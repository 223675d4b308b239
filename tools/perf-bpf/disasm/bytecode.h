/* SPDX-License-Identifier: GPL-2.0-only */
/* BPF instructions as the verifier left them, in the words of "bpftool prog dump xlated". */
#ifndef PERF_BPF_DISASM_BYTECODE_H
#define PERF_BPF_DISASM_BYTECODE_H

#include "base/buf.h"
#include "base/bytes.h"
#include "env/prog.h"

#define BYTECODE_SLOT_SIZE 8

struct bytecode {
	const u8 *slots;
	u32 nr_slots;
	bool is_big_endian;
};

struct bytecode_insn {
	u8 code, dst, src;
	u8 nr_slots; /* 2 for a load of 64 bits */
	int16_t off;
	s32 imm;
	s32 imm_high; /* from the second slot */
};

/* It has no slots if the recording lacks them. */
struct bytecode bytecode__of(const struct prog *prog, bool is_big_endian);

/* @index is below @nr_slots. */
static inline struct bytecode_insn bytecode__at(const struct bytecode *bytecode, u32 index)
{
	const u8 *slot = bytecode->slots + (size_t)index * BYTECODE_SLOT_SIZE;
	bool swap = bytecode->is_big_endian != HOST_IS_BIG_ENDIAN;
	struct bytecode_insn insn = {
		.code = slot[0],
		.dst = bytecode->is_big_endian ? slot[1] >> 4 : slot[1] & 0xf,
		.src = bytecode->is_big_endian ? slot[1] & 0xf : slot[1] >> 4,
		.nr_slots = 1,
		.off = load_u16(slot + 2, swap),
		.imm = load_u32(slot + 4, swap),
	};

	if (insn.code == (BPF_LD | BPF_IMM | BPF_DW) && index + 1 < bytecode->nr_slots) {
		insn.nr_slots = 2;
		insn.imm_high = load_u32(slot + BYTECODE_SLOT_SIZE + 4, swap);
	}
	return insn;
}

/*
 * @callee names what a call goes to. If it is NULL, a helper is named by its number where the
 * verifier left that.
 */
void bytecode_insn__print(const struct bytecode_insn *insn, const char *callee, struct buf *out);

/* False if it is no jump. @distance counts slots from the next instruction. */
bool bytecode_insn__jumps(const struct bytecode_insn *insn, s32 *distance);
bool bytecode_insn__falls_through(const struct bytecode_insn *insn);

/*
 * A helper call whose number the verifier did not turn into an address, such as bpf_tail_call(), is
 * inlined by the JIT.
 */
bool bytecode_insn__is_inlined_call(const struct bytecode_insn *insn);

/* "bpf_tail_call", or NULL if we do not know it. */
const char *bytecode__helper_name(s32 number);

static inline bool bytecode_insn__is_call(const struct bytecode_insn *insn)
{
	return insn->code == (BPF_JMP | BPF_CALL);
}

static inline u64 bytecode_insn__constant(const struct bytecode_insn *insn)
{
	return (u64)(u32)insn->imm_high << 32 | (u32)insn->imm;
}

/* The id of the map whose address, or value's address, it loads. Otherwise 0. */
static inline u32 bytecode_insn__map_id(const struct bytecode_insn *insn)
{
	bool is_map = insn->src == BPF_PSEUDO_MAP_FD || insn->src == BPF_PSEUDO_MAP_VALUE;

	return insn->nr_slots == 2 && is_map ? insn->imm : 0;
}

#endif
