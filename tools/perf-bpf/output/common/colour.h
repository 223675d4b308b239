/* SPDX-License-Identifier: GPL-2.0-only */
/* When there is colour, and what it means, in printed text and in the browser alike. */
#ifndef PERF_BPF_OUTPUT_COMMON_COLOUR_H
#define PERF_BPF_OUTPUT_COMMON_COLOUR_H

#include "base/types.h"

/* As in perf: red from the one share, and green from the other. */
#define HOT_SHARE 0.05
#define WARM_SHARE 0.005

#define RED "\033[31m"
#define GREEN "\033[32m"
#define PLAIN "\033[m"

static inline const char *colour__of_share(double share)
{
	return share >= HOT_SHARE ? RED : share >= WARM_SHARE ? GREEN : "";
}

static inline bool colour__is_unwanted(void)
{
	const char *value = getenv("NO_COLOR");

	return value && *value;
}

#endif
