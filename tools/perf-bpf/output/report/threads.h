/* SPDX-License-Identifier: GPL-2.0-only */
/* report's lists of threads: their family tree, their mappings, and their counts. */
#ifndef PERF_BPF_OUTPUT_REPORT_THREADS_H
#define PERF_BPF_OUTPUT_REPORT_THREADS_H

#include "analysis/report/tasks.h"
#include "analysis/report/thread-counts.h"
#include "output/common/table.h"

void task_tree__print(const struct task_tree *tree, enum output_format format, struct buf *out);

/* As text, with a column for each event or, if @is_raw, a line. */
void thread_counts__print_text(const struct thread_counts *counts, bool is_raw, struct buf *out);

/* The array "threads" in the object that is open, or else all of a CSV file. */
void thread_counts__print_data(const struct thread_counts *counts, enum output_format format,
			       struct json *json);

#endif
