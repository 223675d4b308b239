// SPDX-License-Identifier: GPL-2.0-only
#include "data/writer-zstd.h"

#include "format/record.h"

#define COMPRESSION_ZSTD 1

/* perf sets this much aside for each COMPRESSED record. */
#define MAX_UNPACKED (64 * KiB)

/* A block that is stored as it is and has no bytes. Its first bit marks a frame's last. */
#define EMPTY_BLOCK_SIZE 3
#define LAST_BLOCK "\1\0\0"

void zstd__describe(u32 level, u64 unpacked, u64 packed, struct buf *out)
{
	u32 fields[] = { 0, COMPRESSION_ZSTD, level, packed ? (unpacked + packed / 2) / packed : 0,
			 MAX_UNPACKED };

	buf__add(out, fields, sizeof(fields));
}

/*
 * perf wants one whole frame in a record, with nothing after it, and some versions want a size that
 * is a multiple of 8. So we end the frame ourselves, after enough empty blocks to make it so.
 */
static int pack(ZSTD_CCtx *zstd, const char *records, size_t size, struct buf *out)
{
	size_t begin = record__begin(out, RECORD_COMPRESSED, 0), left;
	ZSTD_outBuffer packed = { .size = ZSTD_compressBound(size) };
	ZSTD_inBuffer unpacked = { records, size };

	if (!buf__make_room(out, packed.size))
		return out->err;
	packed.dst = out->data + out->len;

	ZSTD_CCtx_reset(zstd, ZSTD_reset_session_only);
	ZSTD_CCtx_setPledgedSrcSize(zstd, size);
	left = ZSTD_compressStream2(zstd, &packed, &unpacked, ZSTD_e_flush);
	if (ZSTD_isError(left))
		return -ENOMEM;
	out->len += packed.pos;

	while (!out->err && (out->len - begin + EMPTY_BLOCK_SIZE) % sizeof(u64))
		buf__fill(out, 0, EMPTY_BLOCK_SIZE);
	buf__add(out, LAST_BLOCK, EMPTY_BLOCK_SIZE);

	if (!out->err && (left || out->len - begin >= size)) {
		out->len = begin;
		buf__add(out, records, size);
	} else {
		record__end(out, begin);
	}
	return out->err;
}

int zstd__pack_records(ZSTD_CCtx *zstd, const struct buf *records, struct buf *out)
{
	int err = 0;

	for (size_t start = 0, end = 0; !err && start < records->len; start = end) {
		while (end < records->len) {
			size_t size = record__header((u8 *)records->data + end, false).size;

			if (end > start && end + size - start > RECORD_MAX_SIZE)
				break;
			end += size;
		}
		err = pack(zstd, records->data + start, end - start, out);
	}
	return err;
}
