/* SPDX-License-Identifier: GPL-2.0-only */
/* A comparison of symbols: in perf diff's text, or as JSON or CSV. */
#ifndef PERF_BPF_OUTPUT_DIFF_SYMBOLS_H
#define PERF_BPF_OUTPUT_DIFF_SYMBOLS_H

#include "analysis/diff/symbols.h"
#include "output/common/table.h"

struct symbol_diff_style {
	const char *separator; /* in place of aligned columns */
	bool shows_periods, shows_formulas;
	bool is_quiet; /* rows only */
};

void symbol_diff__print_text(const struct symbol_diff *diff, const struct symbol_diff_style *style,
			     struct buf *out);

/* A row for each of @diff's, and each recording but the baseline. */
void symbol_diff__print_data(const struct symbol_diff *diff, enum output_format format,
			     struct buf *out);

#endif
