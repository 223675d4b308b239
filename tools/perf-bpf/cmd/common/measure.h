/* SPDX-License-Identifier: GPL-2.0-only */
/* What the live commands share: sampling the whole machine, for figures that are shown at once. */
#ifndef PERF_BPF_CMD_COMMON_MEASURE_H
#define PERF_BPF_CMD_COMMON_MEASURE_H

#include "analysis/profile/profile.h"
#include "cmd/common/recording.h"

/* -a, -e, -F and --run-stats, over a struct engine_opts. */
extern const struct option_spec measure_options[];

/* One of the options in @opts that make no sense with -i, or NULL. */
const char *measure__live_only_option(const struct record_opts *opts);

/* Samples a second: on each CPU, and as far as that allows, on all together. */
struct sampling_rate {
	u32 least, most, budget;
};

/* Says why, if we may not look at programs. Sets the @rate, unless the user has set one. */
int measure__prepare(struct engine_opts *opts, struct sampling_rate rate);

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
