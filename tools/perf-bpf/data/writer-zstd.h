/* SPDX-License-Identifier: GPL-2.0-only */
/* Packs records into PERF_RECORD_COMPRESSED, in a form that every perf can read. */
#ifndef PERF_BPF_DATA_WRITER_ZSTD_H
#define PERF_BPF_DATA_WRITER_ZSTD_H

#include <zstd.h>

#include "base/buf.h"

/* The COMPRESSED feature. @unpacked and @packed give the ratio, if they are known yet. */
void zstd__describe(u32 level, u64 unpacked, u64 packed, struct buf *out);

/* Adds the whole records of @records to @out, inside COMPRESSED ones where that saves room. */
int zstd__pack_records(ZSTD_CCtx *zstd, const struct buf *records, struct buf *out);

#endif
