/* SPDX-License-Identifier: GPL-2.0-only */
/* When there is colour, and what it means, in printed text and in the browser alike. */
#ifndef PERF_BPF_OUTPUT_COMMON_COLOUR_H
#define PERF_BPF_OUTPUT_COMMON_COLOUR_H

#include "base/types.h"

/* As in perf: red from the one share, and green from the other. */
#define HOT_SHARE 0.05
#define WARM_SHARE 0.005

static inline bool colour__is_unwanted(void)
{
	const char *value = getenv("NO_COLOR");

	return value && *value;
}

#endif
