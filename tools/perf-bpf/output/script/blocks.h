/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fields brstackinsn, brstackinsnlen and brstackdisasm: every instruction that ran from a sample's
 * oldest branch up to the sample. A block is the code from one branch's target to the next branch.
 */
#ifndef PERF_BPF_OUTPUT_SCRIPT_BLOCKS_H
#define PERF_BPF_OUTPUT_SCRIPT_BLOCKS_H

#include "output/script/line.h"

/* For the sample that the printer's resolver is at, which has @branches. Returns 0 or -ENOMEM. */
int script_printer__blocks(struct script_printer *printer, u64 fields, const struct sample *sample,
			   struct words branches);

#endif
