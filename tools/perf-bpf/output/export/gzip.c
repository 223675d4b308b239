// SPDX-License-Identifier: GPL-2.0-only
#include "output/export/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW (MAX_WBITS + 16)
#define MEMORY_LEVEL 8
#define CHUNK_SIZE (64 * KiB)

void buf__gzip(struct buf *out, const struct buf *plain)
{
	z_stream stream = { .next_in = (const u8 *)plain->data };
	size_t left = plain->len;
	int status = Z_OK;

	if (plain->err || deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
				       Z_DEFAULT_STRATEGY) != Z_OK) {
		buf__fail(out, plain->err ?: -ENOMEM);
		return;
	}

	while (status == Z_OK && (stream.next_out = (u8 *)buf__extend(out, CHUNK_SIZE))) {
		if (!stream.avail_in) {
			stream.avail_in = min(left, GiB);
			left -= stream.avail_in;
		}
		stream.avail_out = CHUNK_SIZE;
		status = deflate(&stream, left ? Z_NO_FLUSH : Z_FINISH);
		out->len -= stream.avail_out;
	}
	if (status != Z_STREAM_END)
		buf__fail(out, -EIO);
	deflateEnd(&stream);
}
