/* SPDX-License-Identifier: GPL-2.0-only */
/* A benchmark's times, and its verdicts on two objects, as text, JSON and CSV. */
#ifndef PERF_BPF_OUTPUT_BENCH_BENCH_H
#define PERF_BPF_OUTPUT_BENCH_BENCH_H

#include "analysis/diff/timings.h"
#include "output/common/table.h"

/* Failures stick in @out. */
void timings__print(const struct timings *timings, enum output_format format, struct buf *out);

#endif
