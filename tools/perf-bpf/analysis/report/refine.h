/* SPDX-License-Identifier: GPL-2.0-only */
/* What report's rarer options do to finished tables. Call them in this order. */
#ifndef PERF_BPF_ANALYSIS_REPORT_REFINE_H
#define PERF_BPF_ANALYSIS_REPORT_REFINE_H

#include "analysis/report/hists.h"

/* Works out the figures of the CPU's modes, if the layout has any. */
int hists__split_by_mode(struct hists *hists);

/* Drops the rows that have no text for the key @field. */
void hists__drop_unknown(struct hists *hists, const struct field *field);

/* Makes each event's total that of its rows, and so leaves out what filters have hidden. */
void hists__make_relative(struct hists *hists);

#endif
