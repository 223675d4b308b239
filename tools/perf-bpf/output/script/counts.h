/* SPDX-License-Identifier: GPL-2.0-only */
/* What script prints for a recording that 'stat record' made. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_COUNTS_H
#define PERF_BPF_OUTPUT_SCRIPT_COUNTS_H

#include "data/stat-records.h"

/* For a struct stat_reader, whose context is the struct buf to print to. */
int script__print_counts(void *out, const struct stat_reader *reader);

#endif
