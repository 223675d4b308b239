/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the stat command share. */
#ifndef PERF_BPF_CMD_STAT_H
#define PERF_BPF_CMD_STAT_H

#include "capture/count/counters.h"
#include "output/stat/stat.h"

struct stat_opts {
	struct counters_opts counters;
	char **command; /* NULL if there is none */
	u32 repeats; /* 0 is for ever */
	u32 interval_ms, interval_count;
	u64 duration_nsec; /* 0 for no limit */
	bool scales;

	struct stat_view view;
	const char *output; /* a file, or else */
	u32 output_fd;
	bool appends;
};

/* Counts and prints. Returns the command's exit status, or a negative errno. */
int stat__run(struct stat_opts *opts);

#endif
