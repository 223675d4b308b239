/* SPDX-License-Identifier: GPL-2.0-only */
/* diff's other comparison, which is perf's: of all code, by symbol. */
#ifndef PERF_BPF_CMD_DIFF_SYMBOLS_H
#define PERF_BPF_CMD_DIFF_SYMBOLS_H

#include "cmd/common/reading.h"
#include "output/diff/symbols.h"

struct diff_symbols_opts {
	struct symbol_diff_opts diff;
	struct symbol_diff_style style;
	const char *sort;
	bool has_method, has_order, has_percentage;
};

/* The flags that only this comparison has, over a struct diff_symbols_opts. */
extern const struct option_spec diff_symbols_options[];

/* That of --compute, over the same, and whether @text is meant for it. */
int option__method(void *field, const char *arg);
bool diff_method__is_named(const char *text);

/* One of those flags that was given, or NULL. */
const char *diff_symbols_opts__flag(const struct diff_symbols_opts *opts);

/* Compares the inputs of @profile. */
int diff_symbols__run(const struct diff_symbols_opts *opts, struct profile_opts *profile,
		      enum output_format format);

#endif
