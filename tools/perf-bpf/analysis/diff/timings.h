/* SPDX-License-Identifier: GPL-2.0-only */
/* What the trials of a benchmark come to. Times are nanoseconds for each run, and NAN if unknown. */
#ifndef PERF_BPF_ANALYSIS_DIFF_TIMINGS_H
#define PERF_BPF_ANALYSIS_DIFF_TIMINGS_H

#include "analysis/diff/diff.h"
#include "env/timings.h"

#define ALL_RESULTS MAX_RESULTS

struct run_time {
	double nsec;
	double margin; /* either way, for 95% confidence */
	u64 runs;
};

/* Of the runs that returned @version's result with that index, or of ALL_RESULTS. */
struct run_time timed_version__time(const struct timed_version *version, u32 index);

struct timed_change {
	enum diff_verdict verdict;
	double growth, margin; /* as fractions of the old time */
};

struct timed_change timings__change(const struct timings *timings, const struct timed_prog *prog);

#endif
