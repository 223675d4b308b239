/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields that show the sampled code itself: insn, insnlen, disasm and srccode. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_CODE_H
#define PERF_BPF_OUTPUT_SCRIPT_CODE_H

#include "analysis/annotate/source-file.h"
#include "analysis/profile/resolver.h"
#include "symbol/code.h"

/* With the first two and @reader.symbolizer set, and the rest zeroed, it is empty. */
struct sampled_code {
	struct recording *recording;
	struct resolver *resolver; /* which is at the sample that is being printed */
	struct code_reader reader;
	struct source_files sources;

	struct hash_index functions, insns, lines; /* by address */
	struct hash_index threads; /* the line that each was last shown at, by its tid */
	struct arena arena;
};

void sampled_code__deinit(struct sampled_code *code);

/* These print nothing of code that is not to be had. They return 0 or -ENOMEM. */
int sampled_code__print_insn(struct sampled_code *code, const struct address *address, u64 fields,
			     struct buf *out);

/* As in perf, a line is not repeated while its thread stays on it. */
int sampled_code__print_source(struct sampled_code *code, const struct address *address, u32 tid,
			       struct buf *out);

#endif
