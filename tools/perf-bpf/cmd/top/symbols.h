/* SPDX-License-Identifier: GPL-2.0-only */
/* top's other view, which is perf's: a report of all code, made anew after each interval. */
#ifndef PERF_BPF_CMD_TOP_SYMBOLS_H
#define PERF_BPF_CMD_TOP_SYMBOLS_H

#include "capture/record/window.h"
#include "cmd/report/report.h"

struct top_symbols_opts {
	struct report_opts report;
	u32 nr_rows; /* 0 for the default */
	u32 nr_tables; /* to print; 0 for no end */
	bool forgets; /* a table is of the last interval, not of the whole window */
	bool prints;
};

/* Samples as @window says, which it completes. Returns an exit status or a negative errno. */
int top_symbols__run(struct top_symbols_opts *opts, struct window_opts *window);

#endif
