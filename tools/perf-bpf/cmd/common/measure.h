/* SPDX-License-Identifier: GPL-2.0-only */
/* What progs, top, maps and latency share: sampling the whole machine, for a table that is shown at once. */
#ifndef PERF_BPF_CMD_COMMON_MEASURE_H
#define PERF_BPF_CMD_COMMON_MEASURE_H

#include "analysis/profile/profile.h"
#include "cmd/common/recording.h"

/* -a, -e, -F and --run-stats, over a struct engine_opts. */
extern const struct option_spec measure_options[];

/* One of the options in @opts that make no sense with -i, or NULL. */
const char *measure__live_only_option(const struct record_opts *opts);

/*
 * Says why, if we may not look at programs. Unless the user has set a rate, sets one of up to
 * @frequency that keeps all CPUs together within @budget samples a second.
 */
int measure__prepare(struct engine_opts *opts, u32 frequency, u32 budget);

/*
 * Records and loads a profile. @spares_stdout sends the command's output to stderr. Returns the
 * command's status, or a negative errno.
 */
int measure__record(struct profile **profile, struct record_opts *opts,
		    struct profile_opts *profile_opts, bool spares_stdout);

/* The same, having set up @opts to sample the time of the whole machine. */
int measure(struct profile **profile, struct record_opts *opts, struct profile_opts *profile_opts,
	    bool spares_stdout);

#endif
