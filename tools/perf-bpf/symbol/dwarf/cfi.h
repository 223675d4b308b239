/* SPDX-License-Identifier: GPL-2.0-only */
/* Call frame information, compiled into rules that need neither libdw nor a lock to follow. */
#ifndef PERF_BPF_SYMBOL_DWARF_CFI_H
#define PERF_BPF_SYMBOL_DWARF_CFI_H

#include <elfutils/libdw.h>

#include "base/arena.h"
#include "base/cursor.h"
#include "symbol/elf/elf-file.h"

/* DWARF's numbers for the general registers of every architecture that we unwind fit in this. */
#define NR_FRAME_REGS 32

/* The registers of one frame, and the copy of the stack that they point into. */
struct cfi_frame {
	u64 regs[NR_FRAME_REGS];
	u32 known; /* a bit for each */

	struct cursor stack;
	u64 stack_addr;
	u8 word_size;
};

static inline bool cfi_frame__reg(const struct cfi_frame *frame, u64 reg, u64 *value)
{
	if (reg >= NR_FRAME_REGS || !(frame->known & BIT(reg)))
		return false;
	*value = frame->regs[reg];
	return true;
}

static inline void cfi_frame__set(struct cfi_frame *frame, u32 reg, u64 value)
{
	frame->regs[reg] = value;
	frame->known |= BIT(reg);
}

static inline bool cfi_frame__load(const struct cfi_frame *frame, u64 addr, u64 *value)
{
	const struct cursor *stack = &frame->stack;
	u64 offset = addr - frame->stack_addr;

	if (offset > stack->size || stack->size - offset < frame->word_size)
		return false;
	*value = frame->word_size == 8 ? load_u64(stack->data + offset, stack->swap) :
					 load_u32(stack->data + offset, stack->swap);
	return true;
}

enum rule_kind {
	RULE_UNDEFINED,
	RULE_SAVED, /* at the frame's address plus @offset */
	RULE_OFFSET, /* that sum itself */
	RULE_REGISTER, /* @from plus @offset */
	RULE_SAVED_EXPRESSION,
	RULE_EXPRESSION,
};

struct frame_rule {
	u8 kind;
	u8 reg; /* that it restores */
	u8 from;
	u16 nr_ops;
	union {
		u64 offset;
		const Dwarf_Op *ops;
	};
};

/* Registers without a rule keep their value. */
struct frame_rules {
	struct frame_rule cfa; /* the frame's address, which is the caller's stack pointer */
	u8 return_reg;
	bool is_signal; /* the caller was interrupted, so its address is not one after a call */
	u8 nr;
	struct frame_rule regs[];
};

/* When zeroed, it has none. For one thread at a time. */
struct cfi {
	Dwarf_CFI *eh_frame;
	struct elf_file *debug_file; /* until it is needed: opening it inflates all of its DWARF */
	Dwarf *debug;
};

/* Either may be closed, but neither may be closed later. */
void cfi__init(struct cfi *cfi, const struct elf_file *code, struct elf_file *with_debug_frame);
void cfi__deinit(struct cfi *cfi);

/* @rules is NULL if there are none for @addr, which is as linked. Returns 0 or -ENOMEM. */
int cfi__rules(struct cfi *cfi, u64 addr, struct arena *arena, struct frame_rules **rules);

/* False if it needs a register or memory that @frame lacks, or an operation that we lack. */
bool cfi_frame__evaluate(const struct cfi_frame *frame, const struct frame_rule *rule, u64 cfa,
			 u64 *value);

#endif
