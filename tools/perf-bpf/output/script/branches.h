/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields brstack, brstacksym and brstackoff: a sample's last branches, newest first. */
#ifndef PERF_BPF_OUTPUT_SCRIPT_BRANCHES_H
#define PERF_BPF_OUTPUT_SCRIPT_BRANCHES_H

#include "output/script/line.h"

/* For the sample that the printer's resolver is at. Returns 0 or -ENOMEM. */
int script_printer__branches(struct script_printer *printer, const struct event_format *format,
			     struct words branches);

#endif
