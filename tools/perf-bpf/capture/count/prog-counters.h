/* SPDX-License-Identifier: GPL-2.0-only */
/* stat -b: what happens inside chosen BPF programs, or failing that, their run statistics. */
#ifndef PERF_BPF_CAPTURE_COUNT_PROG_COUNTERS_H
#define PERF_BPF_CAPTURE_COUNT_PROG_COUNTERS_H

#include "capture/count/counters.h"

/* Holds the programs that @selectors pick. Each must pick one. Delete it after a failure too. */
int prog_counters__choose(struct prog_counters **progs, const struct word_list *selectors);
void prog_counters__delete(struct prog_counters *progs);

/* Has the programs read the CPU-wide events of @counters, and adds the counts to it. */
int prog_counters__attach(struct prog_counters *progs, struct counters *counters, bool per_cpu);
int prog_counters__read(struct prog_counters *progs, struct counters *counters);

#endif
