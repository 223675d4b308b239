/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints timehist's rows as they come, and its summary. */
#ifndef PERF_BPF_OUTPUT_SCHED_TIMEHIST_H
#define PERF_BPF_OUTPUT_SCHED_TIMEHIST_H

#include "analysis/sched/timehist.h"
#include "output/common/table.h"

#define TIMEHIST_NAME_WIDTH 30

struct timehist_style {
	enum output_format format;
	bool has_rows, has_summary;
	bool state, cpu_visual; /* in text */
};

/* Fill in the first three, and leave the rest zero. */
struct timehist_printer {
	const struct timehist *timehist;
	const struct timehist_style *style;
	struct buf *out;

	struct json json;
	struct table rows; /* streamed, in JSON and CSV */
	struct buf line;
	u32 nr_cpus;
};

void timehist_printer__deinit(struct timehist_printer *printer);

/* Errors stick in the output buffer. */
void timehist_printer__begin(struct timehist_printer *printer);
void timehist_printer__row(struct timehist_printer *printer, const struct timehist_row *row);
void timehist_printer__end(struct timehist_printer *printer);

/* Between the files of output/. */
void timehist_printer__text_header(struct timehist_printer *printer);
void timehist_printer__text_row(struct timehist_printer *printer, const struct timehist_row *row);
void timehist_printer__summary(struct timehist_printer *printer);

#endif
