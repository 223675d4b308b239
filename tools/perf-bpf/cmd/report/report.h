/* SPDX-License-Identifier: GPL-2.0-only */
/* What report shares with mem report, which is report with other columns. */
#ifndef PERF_BPF_CMD_REPORT_REPORT_H
#define PERF_BPF_CMD_REPORT_REPORT_H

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

	u32 sorted_member;
	bool branches, branch_history, mem_mode;
	struct symbol_pattern parents;
	bool excludes_other; /* rows that have no parent */

	bool is_hierarchy;
	struct hierarchy hierarchy;

	bool threads, has_raw_counts;
	struct thread_counts thread_counts;

	bool stdio, tui;
	bool header, header_only, full_header;
	bool stats, dump, tasks, mmaps;

	/* Optional. May refuse the profiles, or take keys out of layout.default_sort to suit them. */
	int (*adapt)(struct report_opts *opts, const struct profiles *profiles);
};

/* For OPT_GROUP() on a struct report_opts that starts as report_opts__default(). */
extern const struct option_spec report_options[];
extern const struct refusal report_refusals[];

struct report_opts report_opts__default(void);
void report_opts__deinit(struct report_opts *opts);

/* Checks the options for a report of rows, and fills in what follows from them. */
int report_opts__settle(struct report_opts *opts);

static inline bool report_opts__puts_callers_first(const struct report_opts *opts)
{
	return opts->order ? opts->order == ORDER_CALLER : opts->layout.children;
}

int option__separator(void *field, const char *arg);
int option__graph(void *field, const char *arg); /* a struct report_opts */

int report__run(struct report_opts *opts);

/* For report__run(): the header, the records, their numbers, or the tasks. */
int report__show_records(const struct report_opts *opts);

#endif
