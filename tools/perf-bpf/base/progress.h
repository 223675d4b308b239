/* SPDX-License-Identifier: GPL-2.0-only */
/* A line on stderr that shows how far long work has got. Short work and non-terminals get none. */
#ifndef PERF_BPF_BASE_PROGRESS_H
#define PERF_BPF_BASE_PROGRESS_H

#include "base/types.h"

struct progress {
	const char *what;
	u64 next_ms;
	bool is_shown;
};

void progress__init(struct progress *progress, const char *what, bool wanted);

/* In bytes. @total is 0 if unknown. */
void progress__update(struct progress *progress, u64 done, u64 total);
void progress__end(struct progress *progress);

#endif
