// SPDX-License-Identifier: GPL-2.0-only
/* The container: headers, attrs, features and compression. */
#include "tests/support/forge.h"

#include <err.h>
#include <stdio.h>
#include <zstd.h>

#define FLAGS_OFFSET 40

void forge__deinit(struct forge *forge)
{
	for (int bit = 0; bit < FEATURE_BITS; bit++)
		buf__deinit(&forge->features[bit]);
	buf__deinit(&forge->bytes);
	buf__deinit(&forge->records);
	array__deinit(&forge->events);
}

static struct buf *target(struct forge *forge)
{
	return forge->to ?: &forge->records;
}

void forge__bytes(struct forge *forge, const void *data, size_t size)
{
	buf__add(target(forge), data, size);
	if (target(forge)->err)
		errx(1, "out of memory");
}

static void store(const struct forge *forge, char *to, u64 value, int size)
{
	for (int i = 0; i < size; i++)
		to[forge->form.is_big_endian ? size - 1 - i : i] = value >> 8 * i;
}

void forge__number(struct forge *forge, u64 value, int size)
{
	char bytes[8];

	store(forge, bytes, value, size);
	forge__bytes(forge, bytes, size);
}

void forge__string(struct forge *forge, const char *text)
{
	forge__bytes(forge, text, strlen(text));
	forge__number(forge, 0, 8 - strlen(text) % 8);
}

static void begin_here(struct forge *forge, u32 type, u16 misc)
{
	forge->record_start = target(forge)->len;
	forge__u32(forge, type);
	forge__u16(forge, misc);
	forge__u16(forge, 0);
}

void forge__begin(struct forge *forge, u32 type, u16 misc)
{
	forge->to = NULL;
	begin_here(forge, type, misc);
}

void forge__end(struct forge *forge)
{
	size_t size = target(forge)->len - forge->record_start;

	if (size > 0xffff)
		errx(1, "a record of %zu bytes", size);
	store(forge, target(forge)->data + forge->record_start + 6, size, 2);
}

void forge__feature(struct forge *forge, u32 bit)
{
	forge->has_feature[bit] = true;
	forge->to = &forge->features[bit];
}

u32 forge__event(struct forge *forge, struct perf_event_attr attr)
{
	if (array__push(&forge->events, attr))
		errx(1, "out of memory");
	return forge->events.nr - 1;
}

static u32 attr_size(const struct forge *forge)
{
	return forge->form.attr_size ?: 128;
}

/* A big-endian compiler fills a word of bit-fields from the top. */
static u64 flags_of(const struct forge *forge, const struct perf_event_attr *attr)
{
	u64 flags, mirrored = 0;

	memcpy(&flags, (const u8 *)attr + FLAGS_OFFSET, sizeof(flags));
	for (int bit = 0; bit < 64; bit++)
		mirrored |= (flags >> bit & 1) << (63 - bit);
	return forge->form.is_big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) ? flags :
										       mirrored;
}

static void write_attr(struct forge *forge, const struct perf_event_attr *attr)
{
	size_t end = forge->bytes.len + attr_size(forge);

	forge__u32(forge, attr->type);
	forge__u32(forge, attr_size(forge));
	forge__u64(forge, attr->config);
	forge__u64(forge, attr->sample_period);
	forge__u64(forge, attr->sample_type);
	forge__u64(forge, attr->read_format);
	forge__u64(forge, flags_of(forge, attr));
	buf__fill(&forge->bytes, 0, 24);
	forge__u64(forge, attr->branch_sample_type);
	forge__u64(forge, attr->sample_regs_user);
	forge__u32(forge, attr->sample_stack_user);
	buf__fill(&forge->bytes, 0, attr_size(forge));
	forge->bytes.len = end;
}

static void write_packed(struct forge *forge, const char *data, size_t size)
{
	begin_here(forge, forge->form.packing, 0);
	if (forge->form.packing == RECORD_COMPRESSED2)
		forge__u64(forge, size);
	forge__bytes(forge, data, size);
	if (forge->form.packing == RECORD_COMPRESSED2)
		forge__number(forge, 0, -size % 8);
	forge__end(forge);
}

/* As perf does: one frame that never ends, flushed now and then, and cut up without regard. */
static void pack_records(struct forge *forge)
{
	size_t most = forge->form.packed_size ?: 4096;
	ZSTD_inBuffer in = { forge->records.data };
	ZSTD_CCtx *context = ZSTD_createCCtx();
	char *chunk __autofree = malloc(most);

	while (in.pos < forge->records.len) {
		size_t left;

		in.size = min(in.size + 5 * most + 1, forge->records.len);
		do {
			ZSTD_outBuffer out = { chunk, most };

			left = ZSTD_compressStream2(context, &out, &in, ZSTD_e_flush);
			if (ZSTD_isError(left))
				errx(1, "%s", ZSTD_getErrorName(left));
			write_packed(forge, chunk, out.pos);
		} while (left || in.pos < in.size);
	}
	ZSTD_freeCCtx(context);
}

static void write_records(struct forge *forge)
{
	forge->records_offset = forge->bytes.len;
	if (forge->form.packing)
		pack_records(forge);
	else
		forge__bytes(forge, forge->records.data, forge->records.len);
}

static void write_pipe(struct forge *forge)
{
	forge__u64(forge, PIPE_HEADER_SIZE);
	for (u32 i = 0; i < forge->events.nr; i++) {
		begin_here(forge, RECORD_ATTR, 0);
		write_attr(forge, &forge->events.items[i]);
		forge__u64(forge, forge__id(i));
		forge__end(forge);
	}
	for (int bit = 0; bit < FEATURE_BITS; bit++) {
		if (!forge->has_feature[bit])
			continue;

		/* Build ids are records already. */
		if (bit != FEATURE_BUILD_ID) {
			begin_here(forge, RECORD_FEATURE, 0);
			forge__u64(forge, bit);
		}
		forge__bytes(forge, forge->features[bit].data, forge->features[bit].len);
		if (bit != FEATURE_BUILD_ID)
			forge__end(forge);
	}
	write_records(forge);
}

static void write_features(struct forge *forge)
{
	u64 offset = forge->bytes.len, words[FEATURE_BITS / 64] = {};
	int long_size = forge->form.has_32_bit_longs ? 4 : 8;

	for (int bit = 0; bit < FEATURE_BITS; bit++)
		offset += forge->has_feature[bit] * sizeof(struct file_section);

	for (int bit = 0; bit < FEATURE_BITS; bit++) {
		if (!forge->has_feature[bit])
			continue;
		words[bit / 64] |= BIT(bit % 64);
		forge__u64(forge, offset);
		forge__u64(forge, forge->features[bit].len);
		offset += forge->features[bit].len;
	}
	for (int bit = 0; bit < FEATURE_BITS; bit++)
		forge__bytes(forge, forge->features[bit].data, forge->features[bit].len);
	for (int at = 0; at < FEATURE_BITS / 8; at += long_size)
		store(forge, forge->bytes.data + offsetof(struct file_header, features) + at,
		      words[at / 8] >> at % 8 * 8, long_size);
}

static void write_file(struct forge *forge)
{
	u64 ids = forge->form.has_short_header ? 72 : sizeof(struct file_header);
	u64 attrs = ids + forge->events.nr * sizeof(u64);
	u64 entry_size = attr_size(forge) + sizeof(struct file_section);

	forge__u64(forge, ids);
	forge__u64(forge, entry_size);
	forge__u64(forge, attrs);
	forge__u64(forge, forge->events.nr * entry_size);
	forge__u64(forge, attrs + forge->events.nr * entry_size);
	buf__fill(&forge->bytes, 0, ids - forge->bytes.len);

	for (u32 i = 0; i < forge->events.nr; i++)
		forge__u64(forge, forge__id(i));
	for (u32 i = 0; i < forge->events.nr; i++) {
		write_attr(forge, &forge->events.items[i]);
		forge__u64(forge, ids + i * sizeof(u64));
		forge__u64(forge, sizeof(u64));
	}

	write_records(forge);
	store(forge, forge->bytes.data + offsetof(struct file_header, data.size),
	      forge->bytes.len - forge->records_offset, 8);
	if (!forge->form.has_short_header)
		write_features(forge);
}

void forge__finish(struct forge *forge)
{
	/* A file with no feature at all is one that was never finished. */
	if (!forge->has_feature[FEATURE_VERSION] && !forge->form.has_old_magic)
		forge__string_feature(forge, FEATURE_VERSION, "forged");
	if (forge->form.packing && !forge->has_feature[FEATURE_COMPRESSED]) {
		const u32 fields[] = { 0, 1 /* zstd */, 3, 1, 4 * MiB };

		forge__feature(forge, FEATURE_COMPRESSED);
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			forge__u32(forge, fields[i]);
	}

	forge->to = &forge->bytes;
	forge->bytes.len = 0;
	if (forge->form.has_old_magic)
		forge__bytes(forge, "PERFFILE", 8);
	else
		forge__u64(forge, PERF_FILE_MAGIC);
	if (forge->form.is_pipe)
		write_pipe(forge);
	else
		write_file(forge);
	forge->to = NULL;
}

void save_bytes(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "w");

	if (!file || fwrite(data, 1, size, file) != size || fclose(file))
		err(1, "%s", path);
}

void forge__save(struct forge *forge, const char *path)
{
	forge__finish(forge);
	save_bytes(path, forge->bytes.data, forge->bytes.len);
}
