/* SPDX-License-Identifier: GPL-2.0-only */
/* Compresses a buffer, for pprof. */
#ifndef PERF_BPF_OUTPUT_EXPORT_GZIP_H
#define PERF_BPF_OUTPUT_EXPORT_GZIP_H

#include "base/buf.h"

/* Adds all of @plain as one gzip member. A failure of either buffer sticks in @out. */
void buf__gzip(struct buf *out, const struct buf *plain);

#endif
