/* SPDX-License-Identifier: GPL-2.0-only */
/* A whole flame graph as compact JSON, which web/tree.js reads. The page and the SVG both hold one. */
#ifndef PERF_BPF_OUTPUT_PAGE_TREE_H
#define PERF_BPF_OUTPUT_PAGE_TREE_H

#include "analysis/export/flames.h"
#include "output/common/json.h"

/* @flames must be finished. If @axis has slices, it must have kept its ends. Failures stick. */
void flames__json(const struct flames *flames, const struct time_axis *axis, const char *key,
		  struct json *json);

#endif
