// SPDX-License-Identifier: GPL-2.0-only
/*
 * repeat IN OUT TIMES plain|zstd: copies a recording with TIMES its samples, over the same stacks.
 * After each round come more rounds with the same samples and nothing else.
 */
#include <zstd.h>

#include "base/parse.h"
#include "bench/tools/mapped-file.h"

#define PACKED_SIZE (32 * KiB)

struct copy {
	struct buf out;
	ZSTD_CCtx *zstd;
	u64 data_size;
};

static void add_packed(struct copy *copy, const struct buf *records)
{
	ZSTD_inBuffer in = { records->data, records->len };
	u8 packed[PACKED_SIZE];
	size_t left;

	do {
		ZSTD_outBuffer out = { packed, sizeof(packed) };
		struct perf_event_header header = { RECORD_COMPRESSED };

		left = ZSTD_compressStream2(copy->zstd, &out, &in, ZSTD_e_flush);
		if (ZSTD_isError(left))
			errx(EXIT_FAILURE, "%s", ZSTD_getErrorName(left));
		header.size = sizeof(header) + out.pos;
		buf__add(&copy->out, &header, sizeof(header));
		buf__add(&copy->out, packed, out.pos);
		copy->data_size += header.size;
	} while (left);
}

static void add_round(struct copy *copy, const struct buf *records)
{
	struct perf_event_header finished = { RECORD_FINISHED_ROUND, .size = sizeof(finished) };

	if (copy->zstd) {
		add_packed(copy, records);
	} else {
		buf__add(&copy->out, records->data, records->len);
		copy->data_size += records->len;
	}
	buf__add(&copy->out, &finished, sizeof(finished));
	copy->data_size += sizeof(finished);
}

static void add_records(struct copy *copy, const u8 *at, const u8 *end, u64 times)
{
	struct buf round __autobuf = {}, samples __autobuf = {};

	while (at < end) {
		struct perf_event_header header = record__header(at, false);

		if (header.type == PERF_RECORD_SAMPLE)
			buf__add(&samples, at, header.size);
		if (header.type != RECORD_FINISHED_ROUND)
			buf__add(&round, at, header.size);
		at += header.size;

		if (header.type == RECORD_FINISHED_ROUND || at == end) {
			for (u64 i = 0; i < times; i++)
				add_round(copy, i ? &samples : &round);
			round.len = samples.len = 0;
		}
	}
	if (round.err || samples.err)
		buf__fail(&copy->out, -ENOMEM);
}

int main(int argc, char **argv)
{
	const struct file_header *file;
	struct copy copy = {};
	const u8 *data;
	size_t size;
	u64 times;

	if (argc != 5 || !parse_u64(argv[3], &times))
		errx(EXIT_FAILURE, "usage: repeat IN OUT TIMES plain|zstd");

	file = map_recording(argv[1], &size);
	data = (const u8 *)file + file->data.offset;
	copy.out = begin_copy(argv[2], file);
	if (streq(argv[4], "zstd")) {
		copy.zstd = ZSTD_createCCtx();
		ZSTD_CCtx_setParameter(copy.zstd, ZSTD_c_compressionLevel, 1);
	}

	add_records(&copy, data, data + file->data.size, times);
	end_copy(&copy.out, file, size, copy.data_size);
	ZSTD_freeCCtx(copy.zstd);
	return 0;
}
