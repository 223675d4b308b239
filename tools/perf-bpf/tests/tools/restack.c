// SPDX-License-Identifier: GPL-2.0-only
/*
 * restack [--precise] IN OUT: copies a recording, but replaces its samples with one for each line on
 * stdin. That gives made-up stacks real programs to point into. A line is the sampled address and
 * then the kernel's call chain, in hexadecimal. --precise marks the first event as precise.
 *
 * IN must be an uncompressed file in this machine's byte order, whose samples end in their chain.
 */
#include <err.h>
#include <stdio.h>

#include "base/file.h"
#include "tests/support/forge.h"

/* The fields that come before the chain, each of which takes 8 bytes. */
#define FIXED_FIELDS                                                                              \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | \
	 PERF_SAMPLE_PERIOD)

/* The new samples take their thread, time and period from @model. */
static void add_samples(const struct perf_event_header *model, size_t nr_fixed, struct buf *out)
{
	char *line __autofree = NULL;
	size_t room = 0;

	while (getline(&line, &room, stdin) > 0) {
		struct perf_event_header header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL };
		u64 words[256], *chain = words + nr_fixed + 1;
		char *rest = line;
		size_t nr = 0;

		memcpy(words, model + 1, nr_fixed * sizeof(u64));
		words[0] = strtoull(rest, &rest, 16);
		chain[nr++] = PERF_CONTEXT_KERNEL;
		while (chain + nr < words + ARRAY_SIZE(words) &&
		       (chain[nr] = strtoull(rest, &rest, 16)))
			nr++;
		words[nr_fixed] = nr;

		header.size = sizeof(header) + (nr_fixed + 1 + nr) * sizeof(u64);
		buf__add(out, &header, sizeof(header));
		buf__add(out, words, header.size - sizeof(header));
	}
}

static void copy_records(const struct buf *in, struct file_section data, size_t nr_fixed,
			 struct buf *out)
{
	const struct perf_event_header *record;
	bool has_added = false;

	for (u64 at = 0; at < data.size; at += record->size) {
		record = (const void *)(in->data + data.offset + at);
		if (record->type != PERF_RECORD_SAMPLE) {
			buf__add(out, record, record->size);
		} else if (!has_added && at > data.size / 2) {
			/* Halfway through, the programs are loaded and not yet unloaded. */
			add_samples(record, nr_fixed, out);
			has_added = true;
		}
	}
}

int main(int argc, char **argv)
{
	struct buf in __autobuf = {}, out __autobuf = {};
	bool is_precise = argc > 1 && streq(argv[1], "--precise");
	struct perf_event_attr *attr;
	struct file_section *sections;
	struct file_header *start;
	u64 old_end, growth;

	if (argc != 3 + is_precise)
		errx(2, "usage: restack [--precise] IN OUT <stacks");
	if (file__read(argv[argc - 2], &in))
		err(2, "%s", argv[argc - 2]);

	start = (void *)in.data;
	attr = (void *)(in.data + start->attrs.offset);
	if ((attr->sample_type & ~FIXED_FIELDS) != PERF_SAMPLE_CALLCHAIN)
		errx(2, "the samples of %s have other fields than expected", argv[argc - 2]);
	attr->precise_ip = is_precise ? 2 : 0;

	buf__add(&out, in.data, start->data.offset);
	copy_records(&in, start->data, __builtin_popcountll(attr->sample_type & FIXED_FIELDS),
		     &out);

	/* The table of header features follows the records, and holds offsets into the file. */
	old_end = start->data.offset + start->data.size;
	growth = out.len - old_end;
	sections = (void *)(in.data + old_end);
	for (int bit = 0; bit < FEATURE_BITS; bit++) {
		if (start->features[bit / 64] & BIT(bit % 64))
			(sections++)->offset += growth;
	}
	buf__add(&out, in.data + old_end, in.len - old_end);
	if (out.err)
		errx(2, "out of memory");

	start->data.size += growth;
	memcpy(out.data, start, sizeof(*start));
	save_bytes(argv[argc - 1], out.data, out.len);
	return 0;
}
