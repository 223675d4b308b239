/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints a diff as a table, or as a flame graph. */
#ifndef PERF_BPF_OUTPUT_DIFF_DIFF_H
#define PERF_BPF_OUTPUT_DIFF_DIFF_H

#include "analysis/diff/diff.h"
#include "analysis/export/flames.h"
#include "output/common/table.h"

void diff__print(const struct diff *diff, enum output_format format, struct buf *out);

/* The new recording's flame graph, red where it grew and blue where it shrank. */
void diff__print_svg(const struct diff *diff, const struct flame_opts *opts, struct buf *out);

/* "classify", "hash in classify" or "flow.bpf.c:58 in classify". Not disarmed. */
void diff_row__print_name(const struct diff_row *row, struct buf *out);

/* NULL for VERDICT_NONE. */
const char *diff_verdict__name(enum diff_verdict verdict);

#endif
