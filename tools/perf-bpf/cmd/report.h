/* SPDX-License-Identifier: GPL-2.0-only */
/* What report shares with mem report, which is report with other columns. */
#ifndef PERF_BPF_CMD_REPORT_H
#define PERF_BPF_CMD_REPORT_H

#include "cmd/common/reading.h"
#include "output/report/report.h"

enum call_order {
	ORDER_DEFAULT, /* callers first with --children */
	ORDER_CALLER,
	ORDER_CALLEE,
};

struct report_opts {
	struct profile_opts profile;
	struct layout_opts layout;
	struct report_style style;
	enum output_format format;
	enum grouping grouping;

	enum call_order order;
	enum call_key call_key;
	bool needs_chains; /* the user asked for a graph */

	bool stdio, tui;
	bool header, header_only, full_header;
	bool stats, dump;

	/* Optional. May refuse the profiles, or take keys out of layout.default_sort to suit them. */
	int (*adapt)(struct report_opts *opts, const struct profiles *profiles);
};

/* For OPT_GROUP() on a struct report_opts that starts as report_opts__default(). */
extern const struct option_spec report_options[];

struct report_opts report_opts__default(void);

int option__separator(void *field, const char *arg);

int report__run(struct report_opts *opts);

#endif
