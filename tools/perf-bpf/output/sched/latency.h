/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the table of sched latency. */
#ifndef PERF_BPF_OUTPUT_SCHED_LATENCY_H
#define PERF_BPF_OUTPUT_SCHED_LATENCY_H

#include "analysis/sched/latency.h"
#include "analysis/sched/progs.h"
#include "output/common/table.h"

/* @progs may be NULL. CSV has room for one table, and theirs then takes the place of the tasks'. */
void latency__print(const struct latency *latency, const struct sched_progs *progs,
		    enum output_format format, struct buf *out);

#endif
