// SPDX-License-Identifier: GPL-2.0-only
#include "format/note.h"

#include "format/record.h"

/* A real HEADER_EVENT_TYPE record has a small event id here, so this tells ours apart. */
#define NOTE_MAGIC "perf-bpf"
#define MAGIC_SIZE (sizeof(NOTE_MAGIC) - 1)

struct part_header {
	u16 version;
	u16 kind;
	u32 note_size;
	u32 offset;
	u32 size;
};

/* Well below the limit, so that a part still fits in a record after zstd fails to shrink it. */
#define MAX_PART_SIZE (60 * KiB)

/* The size of a genuine record of this type. Newer versions of perf warn about a shorter one. */
#define MIN_RECORD_SIZE 80

void note__write(enum note_kind kind, const void *data, size_t size, struct buf *out)
{
	struct part_header part = { .version = NOTE_VERSION, .kind = kind, .note_size = size };

	if (size > NOTE_MAX_SIZE) {
		buf__fail(out, -EMSGSIZE);
		return;
	}

	do {
		size_t begin = record__begin(out, RECORD_EVENT_TYPE, 0);

		part.size = min(size - part.offset, MAX_PART_SIZE);
		buf__add(out, NOTE_MAGIC, MAGIC_SIZE);
		buf__add(out, &part, sizeof(part));
		if (part.size)
			buf__add(out, (const u8 *)data + part.offset, part.size);
		buf__fill(out, 0, MIN_RECORD_SIZE - (s64)(out->len - begin));
		record__end(out, begin);
		part.offset += part.size;
	} while (part.offset < size);
}

bool record__is_note(const u8 *record, size_t size)
{
	return size >= RECORD_HEADER_SIZE + MAGIC_SIZE &&
	       memcmp(record + RECORD_HEADER_SIZE, NOTE_MAGIC, MAGIC_SIZE) == 0;
}

void note__deinit(struct note *note)
{
	buf__deinit(&note->data);
}

int note__add_part(struct note *note, struct cursor *in)
{
	struct part_header part;
	const void *bytes;

	if (!cursor__skip(in, RECORD_HEADER_SIZE + MAGIC_SIZE) || !cursor__u16(in, &part.version) ||
	    !cursor__u16(in, &part.kind) || !cursor__u32(in, &part.note_size) ||
	    !cursor__u32(in, &part.offset) || !cursor__u32(in, &part.size) ||
	    !cursor__bytes(in, part.size, &bytes))
		return cursor__fail(in, "note runs past its record");
	if (part.note_size > NOTE_MAX_SIZE)
		return cursor__fail(in, "note is larger than 256 MiB");

	if (!part.offset) {
		note->version = part.version;
		note->kind = part.kind;
		note->size = part.note_size;
		note->data.len = 0;
	}
	if (part.kind != note->kind || part.note_size != note->size ||
	    part.offset != note->data.len || part.size > note->size - part.offset)
		return cursor__fail(in, "note does not continue the one before");

	buf__add(&note->data, bytes, part.size);
	return note->data.err ?: note->data.len == note->size;
}
