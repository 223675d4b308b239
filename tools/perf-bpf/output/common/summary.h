/* SPDX-License-Identifier: GPL-2.0-only */
/* What report says of a recording as a whole. */
#ifndef PERF_BPF_OUTPUT_COMMON_SUMMARY_H
#define PERF_BPF_OUTPUT_COMMON_SUMMARY_H

#include "data/reader.h"
#include "output/common/table.h"

/* A pipe's features are known only once it has been read. */
void summary__print_header(const struct reader *reader, bool in_full, struct buf *out);

/* How many records there were of each type, and how many samples of each event. */
void summary__print_stats(const struct reader *reader, enum output_format format, struct buf *out);

#endif
