/* SPDX-License-Identifier: GPL-2.0-only */
/* What all commands that record have in common. */
#ifndef PERF_BPF_CMD_COMMON_RECORDING_H
#define PERF_BPF_CMD_COMMON_RECORDING_H

#include "capture/record/recorder.h"
#include "cmd/common/options.h"

struct recording_opts {
	struct record_opts record;
	bool no_cache;
	bool prints_maps;
	bool is_dry_run;
	bool quiet;
	u32 verbosity;
};

/* All of record's options, over a struct recording_opts. */
extern const struct option_spec recording_options[];

/* -a, -C, -p, -t and -G, over a struct target_opts. */
extern const struct option_spec target_options[];

/* -u, over the same. A command that takes it must ask target_opts__has_tasks(). */
extern const struct option_spec user_options[];

/* --all-user and --all-kernel, over a struct event_levels. */
extern const struct option_spec level_options[];

/* -F, -g, -d and all else that goes into a struct sampling_opts. */
extern const struct option_spec sampling_options[];

/* --control, and -D or --delay, over a struct control_opts. */
extern const struct option_spec control_options[];
int option__delay(void *field, const char *arg);

int option__events(void *field, const char *arg); /* a struct event_specs */
int option__filter(void *field, const char *arg); /* likewise */
int option__duration(void *field, const char *arg); /* "1.5", "20ms" or "2h", as a u64 of ns */
int option__time_with_unit(void *field, const char *arg); /* the same, but not "1.5" */
int option__ring_size(void *field, const char *arg); /* pages or a size, as a u64 of bytes */
int option__call_graph(void *field, const char *arg); /* a struct call_graph */

/* For a command that has something to say before recording__run(). */
void recording_opts__set_log_level(const struct recording_opts *opts);

/*
 * Records while @command runs, if it is not empty, and prints the closing line. It frees what @opts
 * holds. Returns the command's status or a negative errno.
 */
int recording__run(struct recording_opts *opts, char **command);

/* --run-stats and --no-run-stats, over an enum run_stats_mode. */
int option__run_stats(void *field, const char *arg);
#define RUN_STATS_HELP "count and time every run, and not just a sample; it slows all programs"

/* A u64 of bytes, with K, M or G. */
int option__size(void *field, const char *arg);

#endif
