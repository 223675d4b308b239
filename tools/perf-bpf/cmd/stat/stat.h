/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the stat command share. */
#ifndef PERF_BPF_CMD_STAT_STAT_H
#define PERF_BPF_CMD_STAT_STAT_H

#include <time.h>

#include "base/outfile.h"
#include "capture/count/counters.h"
#include "capture/system/control.h"
#include "cmd/common/options.h"
#include "data/topology.h"
#include "output/stat/stat.h"

/* printer.c: from counts to text in a file, for a live run and for 'stat report'. */
struct print_opts {
	struct stat_view view;
	struct aggregation aggregation;
	bool has_aggregation; /* the user chose one */
	bool scales;

	bool json_lines;
	bool has_format;
	enum output_format format;

	const char *output; /* a file, or else */
	u32 output_fd;
	bool appends;
	bool is_quiet;
};

#define NO_FD U32_MAX
#define DEFAULT_PRINT_OPTS                                                     \
	{                                                                      \
		.view.groups_digits = true, .scales = true, .output_fd = NO_FD \
	}

extern const struct option_spec print_options[];

/* Checks them, and settles the style and the descriptor. */
int print_opts__prepare(struct print_opts *opts);

/* Fails if there would be nothing to print of such @counts. */
int print_opts__check_counts(const struct print_opts *opts, const struct counts *counts);

struct stat_printer {
	struct print_opts *opts;
	struct topology topology; /* the caller fills it in, if CPUs are grouped */
	struct counts lines;
	struct count_stats stats;
	struct outfile file;
	time_t started;
};

#define STAT_PRINTER(print_opts) ((struct stat_printer){ print_opts, .file = NO_OUTFILE })

int stat_printer__open(struct stat_printer *printer);
int stat_printer__close(struct stat_printer *printer);

/* Gives up the file's old contents, unless that has been done, and writes its heading. */
int stat_printer__begin(struct stat_printer *printer);

/* Adds a run or an interval. What @counts borrow must last until it is printed. */
int stat_printer__add(struct stat_printer *printer, const struct counts *counts,
		      const struct run_times *times);

/* Prints the mean of what was added, and forgets it. */
int stat_printer__print(struct stat_printer *printer);

/* run.c */
struct stat_opts {
	struct counters_opts counters;
	char **command; /* NULL if there is none */
	const char *pre, *post; /* for the shell */
	bool syncs;
	u32 repeats; /* 0 is for ever */
	u32 interval_ms, interval_count;
	bool has_summary;
	u64 duration_nsec; /* 0 for no limit */
	struct control_opts control;

	struct print_opts print;
	const char *recording; /* for 'stat record' */
};

/* Counts and prints. Returns the command's exit status, or a negative errno. */
int stat__run(struct stat_opts *opts);

/* report.c */
extern const struct command stat_report_command;

#endif
