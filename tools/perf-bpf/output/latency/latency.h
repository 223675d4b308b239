/* SPDX-License-Identifier: GPL-2.0-only */
/* The run times of programs and their slowest runs, as text, JSON and CSV. */
#ifndef PERF_BPF_OUTPUT_LATENCY_LATENCY_H
#define PERF_BPF_OUTPUT_LATENCY_LATENCY_H

#include "analysis/latency/slow-runs.h"
#include "output/common/table.h"

/* @profile has the slow runs. */
void latencies__print(const struct latencies *latencies, const struct profile *profile,
		      enum output_format format, struct buf *out);

#endif
