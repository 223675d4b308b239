/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERF_BPF_OUTPUT_OUTFILE_H
#define PERF_BPF_OUTPUT_OUTFILE_H

#include "base/buf.h"

/* Fails, and says so, if @path is the recording at @input under any name. */
int outfile__check(const char *path, const char *input);

/*
 * Makes @path hold all of @contents, or leaves it as it was and says why. Only a device or a FIFO
 * is written in place.
 */
int outfile__save(const char *path, const struct buf *contents);

#endif
