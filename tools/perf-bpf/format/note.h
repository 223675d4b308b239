/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A note is a record of our own. It uses perf's obsolete HEADER_EVENT_TYPE, which every perf skips,
 * and is split over as many records as it needs. Documentation/file-format.rst describes the bytes.
 */
#ifndef PERF_BPF_FORMAT_NOTE_H
#define PERF_BPF_FORMAT_NOTE_H

#include "base/buf.h"
#include "base/cursor.h"

#define NOTE_VERSION 1
#define NOTE_MAX_SIZE (256 * MiB)

/* Never renumber or reuse these. Readers skip kinds that they do not know. */
enum note_kind {
	NOTE_FEATURE = 1, /* u64 bit, then a header feature's section */
	NOTE_KALLSYMS = 2, /* one zstd frame of lines as in /proc/kallsyms */
	NOTE_FACTS = 3, /* entries of env/facts.c */
	NOTE_MISSED_PROGS = 4, /* u64 count of more programs whose code could not be saved */
	NOTE_KERNEL_CODE = 7, /* for each function: u64 address, u32 size, and its code */
};

void note__write(enum note_kind kind, const void *data, size_t size, struct buf *out);

/* Tells ours from the genuine records of this type in old pipes. */
bool record__is_note(const u8 *record, size_t size);

/* Gathers the parts of one note after another. When zeroed, it is ready for the first. */
struct note {
	u16 version;
	u16 kind;
	u32 size;
	struct buf data;
};

void note__deinit(struct note *note);

/* @in is over a whole record. Returns 1 when @note is complete, 0 if not yet, or an error. */
int note__add_part(struct note *note, struct cursor *in);

#endif
