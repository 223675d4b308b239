/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a benchmark measured. Where a program's code and maps happen to lie in memory changes its speed by
 * a percent or so, however long it runs. So each *trial* loads the objects afresh, and the spread between
 * trials is what tells a change from noise.
 */
#ifndef PERF_BPF_ENV_TIMINGS_H
#define PERF_BPF_ENV_TIMINGS_H

#include "base/array.h"

/* The last of them stands for all further values. */
#define MAX_RESULTS 9

struct run_sum {
	u64 runs;
	double nsec; /* less what an empty program takes */
};

struct trial {
	struct run_sum by_result[MAX_RESULTS];
};

/* One program of one object. */
struct timed_version {
	bool is_present;
	u32 results[MAX_RESULTS], nr_results; /* the values that it returned */
	ARRAY(struct trial) trials;
};

struct timed_prog {
	const char *name;
	u32 type;
	struct timed_version versions[2]; /* by object; their trials were side by side */

	/* Of the runs in which both had the same input. Packets are numbered from 1. */
	u64 nr_pairs, nr_other_results, nr_other_packets;
	u32 first_other_result, first_other_packet;
};

/* When zeroed, it is empty. The names are the objects'. */
struct timings {
	u32 nr_objects;
	ARRAY(struct timed_prog) progs;
};

static inline void timings__deinit(struct timings *timings)
{
	array__for_each(prog, &timings->progs) {
		array__deinit(&prog->versions[0].trials);
		array__deinit(&prog->versions[1].trials);
	}
	array__deinit(&timings->progs);
}

#endif
