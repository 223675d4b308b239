/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes a recording that can be read whenever the writer stops, even by SIGKILL. What describes
 * the recording goes among the records as soon as it is known, and the header is updated after
 * every write.
 *
 * Call writer__start(), add records, writer__flush() regularly, and writer__finish(). The first
 * failure is reported, and later calls return it. The file then holds the records that fitted.
 */
#ifndef PERF_BPF_DATA_WRITER_H
#define PERF_BPF_DATA_WRITER_H

#include <zstd.h>

#include "data/writer-stash.h"
#include "env/env.h"
#include "format/note.h"

struct writer_opts {
	u32 zstd_level; /* 0 for none */
	bool no_notes;
};

/* The caller sets the first group of fields, and owns what they refer to. */
struct writer {
	struct perf_env *env;
	struct writer_opts opts;
	const char *name;
	int fd;
	bool is_pipe; /* or else @fd is an empty file */
	struct buf *memory; /* if set, a pipe's bytes are added here instead of to @fd */
	bool is_in_folder; /* then @fd gets only the header, and @part_fd the records */
	int part_fd;
	struct writer *main; /* of the folder, if this writes one of its other parts */

	struct buf records; /* add whole ones here, then call writer__added() */
	struct buf packed;
	ZSTD_CCtx *zstd;

	struct file_header header;
	struct buf early_table; /* of the features that an unfinished file has; may be empty */
	struct stash progs, btfs, inlines, jit_parts;
	u64 size; /* so far */
	u64 unpacked_size;
	u64 parts_size; /* of the other files in its folder, to which the caller adds */
	size_t nr_build_ids; /* of the env's, that are written */
	int err;
	bool has_complained; /* atomic, since it stands for all the parts */
};

/* Writes the events and the features that the env has by now. */
int writer__start(struct writer *writer);

/* Instead of that, for one of the files of bare records in a folder. Set @is_pipe for it. */
int writer__start_part(struct writer *writer);

/* Writes the header features, which are the env's and the programs that were added. */
int writer__finish(struct writer *writer);
void writer__deinit(struct writer *writer);

int writer__flush(struct writer *writer);

/* Flushes if enough has gathered. */
static inline int writer__added(struct writer *writer)
{
	return likely(writer->records.len < 256 * KiB) ? writer->records.err :
							 writer__flush(writer);
}

static inline int writer__add(struct writer *writer, const void *records, size_t size)
{
	buf__add(&writer->records, records, size);
	return writer__added(writer);
}

int writer__add_note(struct writer *writer, enum note_kind kind, const void *data, size_t size);

/* Those of the programs, BTF and inlined calls in @from that the file does not have yet. */
int writer__add_progs(struct writer *writer, const struct perf_env *from);

/* Likewise for just one, with @btf if that is not NULL. */
int writer__add_prog(struct writer *writer, const struct prog *prog, const struct btf_node *btf);
int writer__add_inlines(struct writer *writer, const struct inlines *inlines);

/* Gives @part the next id. */
int writer__add_jit_part(struct writer *writer, struct jit_part *part);

/* Those that the env has gained. */
int writer__add_build_ids(struct writer *writer);

/* About how large it would be if it ended now. */
static inline u64 writer__size(const struct writer *writer)
{
	return writer->size + (writer->zstd ? 0 : writer->records.len) + writer->progs.size +
	       writer->btfs.size + writer->inlines.size + writer->jit_parts.size;
}

/* For data/writer*.c alone. */
int writer__fail(struct writer *writer, int err);
int writer__write(struct writer *writer, const struct buf *bytes);
int writer__write_header(struct writer *writer);
int writer__write_features(struct writer *writer);

#endif
