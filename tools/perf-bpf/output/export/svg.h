/* SPDX-License-Identifier: GPL-2.0-only */
/* Draws a flame graph as SVG. */
#ifndef PERF_BPF_OUTPUT_EXPORT_SVG_H
#define PERF_BPF_OUTPUT_EXPORT_SVG_H

#include "analysis/export/flames.h"

struct svg_style {
	const char *title;
	const char *unit;

	/* For a diff: all samples of each side, drawn or not. Frames are then red and blue. */
	u64 wholes[NR_SIDES];
};

void flames__print_svg(const struct flames *flames, const struct svg_style *style, struct buf *out);

#endif
