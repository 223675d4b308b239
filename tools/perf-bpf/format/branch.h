/* SPDX-License-Identifier: GPL-2.0-only */
/* The last of the three words that a sample has for each of its branches. */
#ifndef PERF_BPF_FORMAT_BRANCH_H
#define PERF_BPF_FORMAT_BRANCH_H

#include "base/types.h"

struct branch_flags {
	bool is_mispredicted, is_predicted; /* neither if the hardware does not say */
	bool is_in_transaction, is_abort;
	u16 cycles; /* since the branch before; 0 if unknown */
};

/* They are a C bit field, which a big-endian compiler fills from the top. */
static inline u32 branch_bits(u64 word, bool is_big_endian, int first, int nr)
{
	return word >> (is_big_endian ? 64 - first - nr : first) & (BIT(nr) - 1);
}

static inline struct branch_flags branch_flags__of(u64 word, bool is_big_endian)
{
	return (struct branch_flags){
		.is_mispredicted = branch_bits(word, is_big_endian, 0, 1),
		.is_predicted = branch_bits(word, is_big_endian, 1, 1),
		.is_in_transaction = branch_bits(word, is_big_endian, 2, 1),
		.is_abort = branch_bits(word, is_big_endian, 3, 1),
		.cycles = branch_bits(word, is_big_endian, 4, 16),
	};
}

#endif
