// SPDX-License-Identifier: GPL-2.0-only
#include "data/writer.h"

#include "base/file.h"
#include "base/log.h"
#include "data/feature.h"
#include "data/writer-zstd.h"
#include "format/record.h"

int writer__fail(struct writer *writer, int err)
{
	const char *fix = "record to another place with -o";

	if (!err || writer->err)
		return writer->err;
	writer->err = err;

	if (err == -ENOSPC || err == -EDQUOT)
		fix = "free some space, or use -z, --max-size or another -o";
	else if (err == -EFBIG)
		fix = "raise 'ulimit -f', or use --switch-output";
	if (err != -ENOMEM && err != -EPIPE &&
	    !__atomic_exchange_n(&(writer->main ?: writer)->has_complained, true, __ATOMIC_RELAXED))
		pr_err("cannot write %s: %s, so it ends early; %s", writer->name, strerror(-err),
		       fix);
	return err;
}

int writer__start_part(struct writer *writer)
{
	if (!writer->opts.zstd_level)
		return 0;
	writer->zstd = ZSTD_createCCtx();
	if (!writer->zstd)
		return -ENOMEM;
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, writer->opts.zstd_level);
	return 0;
}

int writer__start(struct writer *writer)
{
	struct buf *feature = &writer->env->sections[FEATURE_COMPRESSED];

	if (writer->opts.zstd_level) {
		feature->len = 0;
		zstd__describe(writer->opts.zstd_level, 0, 0, feature);
	}
	if (writer__start_part(writer) || feature->err)
		return -ENOMEM;
	return writer__fail(writer, writer__write_header(writer)) ?: writer__add_build_ids(writer);
}

void writer__deinit(struct writer *writer)
{
	ZSTD_freeCCtx(take_pointer(writer->zstd));
	buf__deinit(&writer->records);
	buf__deinit(&writer->packed);
	buf__deinit(&writer->early_table);
	stash__deinit(&writer->progs);
	stash__deinit(&writer->btfs);
	stash__deinit(&writer->inlines);
	stash__deinit(&writer->jit_parts);
}

int writer__write(struct writer *writer, const struct buf *bytes)
{
	if (!writer->memory)
		return file__write_all(writer->fd, bytes->data, bytes->len);
	buf__add(writer->memory, bytes->data, bytes->len);
	return writer->memory->err;
}

static int update_header(struct writer *writer)
{
	writer->header.data.size = writer->size - writer->header.data.offset;
	return file__pwrite_all(writer->fd, &writer->header, sizeof(writer->header), 0);
}

/* Ends the file after the last of @records that a failed write got out whole. */
static void keep_what_fitted(struct writer *writer, const struct buf *records)
{
	s64 written = lseek(writer->fd, 0, SEEK_CUR) - (s64)writer->size;

	for (s64 at = 0, size; records && at < written; at += size) {
		size = record__header((u8 *)records->data + at, false).size;
		if (at + size <= written)
			writer->size += size;
	}

	/* The failure has been reported, and readers cope if these fail too. */
	if (ftruncate(writer->fd, writer->size))
		pr_debug("cannot trim %s: %m", writer->name);
	memset(writer->header.features, 0, sizeof(writer->header.features));
	update_header(writer);
}

int writer__flush(struct writer *writer)
{
	struct buf *out = writer->zstd ? &writer->packed : &writer->records;
	int err = writer->err ?: writer->records.err;

	if (!err && writer->zstd)
		err = zstd__pack_records(writer->zstd, &writer->records, out);
	if (!err && writer->is_in_folder) {
		err = file__write_all(writer->part_fd, out->data, out->len);
		writer->parts_size += out->len;
	} else if (!err && out->len) {
		err = writer__write(writer, out);
		if (!err && writer->early_table.len)
			err = file__pwrite_all(writer->fd, writer->early_table.data,
					       writer->early_table.len, writer->size + out->len);
		if (!err)
			writer->size += out->len;
		if (!writer->is_pipe && err)
			keep_what_fitted(writer, out);
		else if (!writer->is_pipe)
			err = update_header(writer);
	}

	writer->unpacked_size += writer->records.len;
	writer->records.len = writer->packed.len = 0;
	return writer__fail(writer, err);
}

int writer__finish(struct writer *writer)
{
	struct buf *feature = &writer->env->sections[FEATURE_COMPRESSED];
	int err = writer__flush(writer);

	if (err || writer->is_pipe)
		return err;
	if (writer->zstd) {
		feature->len = 0;
		zstd__describe(writer->opts.zstd_level, writer->unpacked_size,
			       writer->header.data.size + writer->parts_size, feature);
	}

	err = writer__write_features(writer);
	if (err)
		keep_what_fitted(writer, NULL);
	return writer__fail(writer, err);
}

int writer__add_note(struct writer *writer, enum note_kind kind, const void *data, size_t size)
{
	if (!writer->opts.no_notes)
		note__write(kind, data, size, &writer->records);
	return writer__added(writer);
}

/* A NOTE_FEATURE with one entry, which the caller adds. Returns where that starts. */
static size_t begin_entry(struct buf *note, enum feature_bit bit)
{
	note->len = 0;
	buf__u64(note, bit);
	buf__u32(note, 1);
	return note->len;
}

static int end_entry(struct writer *writer, struct stash *stash, struct buf *note, size_t start)
{
	int err = note->err;

	if (!err && !writer->is_pipe)
		err = stash__add(stash, note->data + start, note->len - start, writer->name);
	err = writer__fail(writer, err);
	return err ?: writer__add_note(writer, NOTE_FEATURE, note->data, note->len);
}

static int add_btf(struct writer *writer, const struct btf_node *btf, struct buf *note)
{
	int is_new = id_set__add(&writer->btfs.ids, btf->id);
	size_t start = begin_entry(note, FEATURE_BPF_BTF);

	if (is_new <= 0)
		return is_new;
	buf__u32(note, btf->id);
	buf__u32(note, btf->size);
	buf__add(note, btf->raw, btf->size);
	return end_entry(writer, &writer->btfs, note, start);
}

static int add_prog(struct writer *writer, const struct prog *prog, struct buf *note)
{
	int is_new = id_set__add(&writer->progs.ids, prog->info.id);
	size_t start = begin_entry(note, FEATURE_BPF_PROG_INFO);

	if (is_new <= 0)
		return is_new;
	prog__write(prog, note);
	return end_entry(writer, &writer->progs, note, start);
}

int writer__add_prog(struct writer *writer, const struct prog *prog, const struct btf_node *btf)
{
	struct buf note __autobuf = {};

	return (btf ? add_btf(writer, btf, &note) : 0) ?: add_prog(writer, prog, &note);
}

int writer__add_inlines(struct writer *writer, const struct inlines *inlines)
{
	int is_new = id_set__add(&writer->inlines.ids, inlines->prog_id);
	struct buf note __autobuf = {};
	size_t start = begin_entry(&note, FEATURE_BPF_INLINES);

	if (is_new <= 0)
		return is_new;
	inlines__write(inlines, &note);
	return end_entry(writer, &writer->inlines, &note, start);
}

int writer__add_jit_part(struct writer *writer, struct jit_part *part)
{
	struct buf note __autobuf = {};
	size_t start = begin_entry(&note, FEATURE_JIT_FILES);

	part->id = writer->jit_parts.ids.nr + 1;
	if (id_set__add(&writer->jit_parts.ids, part->id) < 0)
		return -ENOMEM;
	jit_part__write(part, &note);
	return end_entry(writer, &writer->jit_parts, &note, start);
}

int writer__add_progs(struct writer *writer, const struct perf_env *from)
{
	struct prog_tree progs = from->progs;
	struct btf_tree btfs = from->btfs;
	struct inlines_tree all_inlines = from->inlines;
	struct inlines *inlines;
	struct buf note __autobuf = {};
	struct btf_node *btf;
	struct prog *prog;
	int err = 0;

	/* BTF first, so that wherever the file is cut, its programs have theirs. */
	RB_FOREACH(btf, btf_tree, &btfs)
		err = err ?: add_btf(writer, btf, &note);
	RB_FOREACH(prog, prog_tree, &progs)
		err = err ?: add_prog(writer, prog, &note);
	RB_FOREACH(inlines, inlines_tree, &all_inlines)
		err = err ?: writer__add_inlines(writer, inlines);
	return err;
}

int writer__add_build_ids(struct writer *writer)
{
	const struct perf_env *env = writer->env;
	struct buf entries __autobuf = {};

	if (writer->nr_build_ids == env->build_ids.nr)
		return 0;

	/* A pipe has a record for them. */
	if (!writer->is_pipe)
		buf__u64(&entries, FEATURE_BUILD_ID);
	while (writer->nr_build_ids < env->build_ids.nr)
		build_id_entry__write(env->build_ids.items[writer->nr_build_ids++], &entries);

	if (entries.err)
		return entries.err;
	return writer->is_pipe ? writer__add(writer, entries.data, entries.len) :
				 writer__add_note(writer, NOTE_FEATURE, entries.data, entries.len);
}
