/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A regular expression for the names of functions. Each of a recording's names is tried once, so
 * that a walk over its stacks need only look the answers up.
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_PATTERN_H
#define PERF_BPF_ANALYSIS_PROFILE_PATTERN_H

#include <regex.h>

#include "analysis/profile/frame.h"

/* When zeroed, it is unset. */
struct symbol_pattern {
	bool is_set;
	regex_t regex;
	struct hash_index matches; /* by the pointer of a name */
};

/* Says so if @text is malformed. */
int symbol_pattern__set(struct symbol_pattern *pattern, const char *text);
void symbol_pattern__deinit(struct symbol_pattern *pattern);

/* Tries the names of @frames, which must outlive all later calls. Returns 0 or -ENOMEM. */
int symbol_pattern__try(struct symbol_pattern *pattern, const struct frame_table *frames);

/* For a frame that has been tried. */
static inline bool symbol_pattern__matches(const struct symbol_pattern *pattern,
					   const struct frame *frame)
{
	return hash_index__find_u64(&pattern->matches, (uintptr_t)frame->place.symbol);
}

#endif
