/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints annotations as text, JSON or CSV. */
#ifndef PERF_BPF_OUTPUT_ANNOTATE_ANNOTATE_H
#define PERF_BPF_OUTPUT_ANNOTATE_ANNOTATE_H

#include "analysis/annotate/listing.h"
#include "output/annotate/objdump.h"
#include "output/common/table.h"

/*
 * The base of annotate's percentages, as for --percent-type. When zeroed, it is perf's default,
 * local-period.
 */
struct percent_type {
	bool is_global; /* the whole recording, not the function */
	bool is_by_samples; /* not weighted by their periods */
};

struct annotate_style {
	enum output_format format;
	enum listing_view view;
	struct percent_type percent;
	u32 context;
	const char *counted; /* if set, periods are counts of this, and samples mean nothing */
	bool shows_samples; /* in place of shares */
	bool shows_periods; /* likewise */
	bool shows_full_paths;
	bool hides_source;
	bool shows_offsets; /* in native code, as in BPF, rather than perf's lines with addresses */
	struct objdump_opts objdump;
	bool shows_bytes;
	bool has_colour;
};

/* Fails, and says why, only if objdump does. Other failures stick in @out. */
int annotate__print(struct annotator *annotator, const function_list *functions,
		    const struct annotate_style *style, struct buf *out);

/* One function of the above. */
void annotation__print_text(const struct annotation *annotation, const struct annotator *annotator,
			    const struct annotate_style *style, struct buf *out);

#endif
