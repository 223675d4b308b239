/* SPDX-License-Identifier: GPL-2.0-only */
/* The maps as they are now, as metrics. */
#ifndef PERF_BPF_AGENT_MAP_METRICS_H
#define PERF_BPF_AGENT_MAP_METRICS_H

#include "capture/record/window.h"

/* Up to @limit sets of labels get series of their own: the troubled maps first, then the fullest. */
void map_metrics__print(const struct window *window, u32 limit, struct buf *out);

#endif
