// SPDX-License-Identifier: GPL-2.0-only
/* What comes before the records, and after them. */
#include "base/file.h"
#include "base/log.h"
#include "data/feature.h"
#include "data/writer.h"
#include "format/attr.h"
#include "format/record.h"

#define EVENT_UPDATE_NAME 2

static void add_file_events(struct writer *writer, struct buf *out)
{
	const struct event_list *events = &writer->env->events;
	u32 attr_size = events__attr_size(events);
	struct file_section ids = { .offset = sizeof(writer->header) };

	buf__add(out, &writer->header, sizeof(writer->header));
	array__for_each(event, &events->all)
		buf__add(out, (*event)->ids.items, (*event)->ids.nr * sizeof(u64));

	writer->header.size = sizeof(writer->header);
	writer->header.attr_size = attr_size + sizeof(ids);
	writer->header.attrs.offset = out->len;
	array__for_each(event, &events->all) {
		ids.offset += ids.size;
		ids.size = (*event)->ids.nr * sizeof(u64);
		attr__write(&(*event)->full_attr, attr_size, out);
		buf__add(out, &ids, sizeof(ids));
	}
	writer->header.attrs.size = out->len - writer->header.attrs.offset;
}

static void add_pipe_events(const struct writer *writer, struct buf *out)
{
	const struct event_list *events = &writer->env->events;
	u32 attr_size = events__attr_size(events);

	buf__u64(out, PERF_FILE_MAGIC);
	buf__u64(out, PIPE_HEADER_SIZE);
	array__for_each(event, &events->all) {
		size_t begin = record__begin(out, RECORD_ATTR, 0);

		attr__write(&(*event)->full_attr, attr_size, out);
		buf__add(out, (*event)->ids.items, (*event)->ids.nr * sizeof(u64));
		record__end(out, begin);
	}
}

/* The list of events can be too long for a record, but their names one by one are not. */
static void add_pipe_names(const struct writer *writer, struct buf *out)
{
	array__for_each(event, &writer->env->events.all) {
		size_t begin;

		if (!(*event)->ids.nr)
			continue;
		begin = record__begin(out, RECORD_EVENT_UPDATE, 0);
		buf__u64(out, EVENT_UPDATE_NAME);
		buf__u64(out, (*event)->ids.items[0]);
		buf__add(out, (*event)->name, strlen((*event)->name) + 1);
		record__end(out, begin);
	}
}

/* Its data follows the record, outside its size. */
static void add_pipe_tracing_data(const struct buf *data, struct buf *out)
{
	size_t begin = record__begin(out, RECORD_TRACING_DATA, 0);
	size_t padded = round_up(data->len, sizeof(u64));

	buf__u32(out, padded);
	record__end(out, begin);
	buf__add(out, data->data, data->len);
	buf__fill(out, 0, padded - data->len);
}

static void add_early_feature(const struct writer *writer, enum feature_bit bit, struct buf *out)
{
	struct buf feature __autobuf = {};
	size_t begin;

	buf__u64(&feature, bit);
	if (bit == FEATURE_BUILD_ID || !feature__write(bit, writer->env, &feature))
		return;

	/* Even in a file, perf must be told of compression before it can read one that was cut. */
	if (feature.err) {
		buf__fail(out, feature.err);
	} else if (writer->is_pipe && bit == FEATURE_TRACING_DATA) {
		add_pipe_tracing_data(&writer->env->sections[bit], out);
	} else if ((writer->is_pipe || bit == FEATURE_COMPRESSED) &&
		   feature.len + RECORD_HEADER_SIZE <= RECORD_MAX_SIZE) {
		begin = record__begin(out, RECORD_FEATURE, 0);
		buf__add(out, feature.data, feature.len);
		record__end(out, begin);
	} else if (!writer->opts.no_notes) {
		note__write(NOTE_FEATURE, feature.data, feature.len, out);
	}
}

/*
 * perf opens no file whose tracepoints lack their formats, and reads a folder's parts only if told
 * of them. So these features must be there even if we are killed, and go before the records.
 */
static void add_vital_features(struct writer *writer, struct buf *out)
{
	static const enum feature_bit bits[] = { FEATURE_TRACING_DATA, FEATURE_DIR_FORMAT,
						 FEATURE_COMPRESSED };

	for (const enum feature_bit *bit = bits; bit < bits + ARRAY_SIZE(bits); bit++) {
		struct file_section where = { out->len };

		if ((*bit != FEATURE_TRACING_DATA && !writer->is_in_folder) ||
		    !feature__write(*bit, writer->env, out))
			continue;
		where.size = out->len - where.offset;
		buf__fill(out, 0, round_up(out->len, sizeof(u64)) - out->len);
		buf__add(&writer->early_table, &where, sizeof(where));
		writer->header.features[*bit / 64] |= BIT(*bit % 64);
	}

	/* This bit marks the file as unfinished, as does a section that no file is long enough for. */
	if (writer->early_table.len) {
		buf__add(&writer->early_table, &(struct file_section){ INT64_MAX, 1 },
			 sizeof(struct file_section));
		writer->header.features[FEATURE_UNFINISHED / 64] |= BIT(FEATURE_UNFINISHED % 64);
	}
	if (writer->early_table.err)
		buf__fail(out, writer->early_table.err);
}

/* All in one write, so that a file is either empty or can be read. */
int writer__write_header(struct writer *writer)
{
	struct buf out __autobuf = {};
	int err;

	writer->header.magic = PERF_FILE_MAGIC;
	if (writer->is_pipe) {
		add_pipe_events(writer, &out);
	} else {
		add_file_events(writer, &out);
		add_vital_features(writer, &out);
		writer->header.data.offset = out.len;
	}

	for (int bit = 1; bit < NR_FEATURES; bit++)
		add_early_feature(writer, bit, &out);
	if (writer->is_pipe)
		add_pipe_names(writer, &out);

	/* perf takes a data size of 0 to mean a crashed recorder, so always write one record. */
	record__end(&out, record__begin(&out, RECORD_FINISHED_ROUND, 0));

	writer->size = out.len;
	writer->header.data.size = out.len - writer->header.data.offset;
	buf__add(&out, writer->early_table.data, writer->early_table.len);
	if (out.err)
		return out.err;
	if (!writer->is_pipe)
		memcpy(out.data, &writer->header, sizeof(writer->header));
	err = writer__write(writer, &out);

	/* The table must follow the last record, so the next records are written over it. */
	if (!err && writer->early_table.len && lseek(writer->fd, writer->size, SEEK_SET) < 0)
		err = last_error();
	return err;
}

static const struct stash *stash_of(const struct writer *writer, enum feature_bit bit)
{
	if (bit == FEATURE_BPF_PROG_INFO && writer->progs.ids.nr)
		return &writer->progs;
	if (bit == FEATURE_BPF_INLINES && writer->inlines.ids.nr)
		return &writer->inlines;
	if (bit == FEATURE_JIT_FILES && writer->jit_parts.ids.nr)
		return &writer->jit_parts;
	return bit == FEATURE_BPF_BTF && writer->btfs.ids.nr ? &writer->btfs : NULL;
}

/* The section, or just the count if the entries are in a stash. */
static bool begin_section(const struct writer *writer, enum feature_bit bit, struct buf *out)
{
	const struct stash *stash = stash_of(writer, bit);

	out->len = 0;
	if (stash)
		buf__u32(out, stash->ids.nr);
	return stash || feature__write(bit, writer->env, out);
}

/*
 * Set the feature bits last. If we are killed before that, the file just looks cut short, and can
 * be read.
 */
int writer__write_features(struct writer *writer)
{
	struct buf section __autobuf = {}, table __autobuf = {};
	struct file_section where = { .offset = writer->size };
	u64 bits[FEATURE_BITS / 64] = {};
	int err;

	for (int bit = 1; bit < FEATURE_BITS; bit++) {
		if (!begin_section(writer, bit, &section))
			continue;
		bits[bit / 64] |= BIT(bit % 64);
		where.size += sizeof(where);
	}
	err = lseek(writer->fd, where.offset + where.size, SEEK_SET) < 0 ? -ESPIPE : 0;

	for (int bit = 1; !err && bit < FEATURE_BITS; bit++) {
		const struct stash *stash = stash_of(writer, bit);

		if (!begin_section(writer, bit, &section))
			continue;
		where.offset += where.size;
		where.size = section.len + (stash ? stash->size : 0);
		buf__add(&table, &where, sizeof(where));

		err = section.err ?: file__write_all(writer->fd, section.data, section.len);
		if (!err && stash)
			err = stash__copy_to(stash, writer->fd);
	}

	err = err ?: table.err ?: file__pwrite_all(writer->fd, table.data, table.len, writer->size);
	if (err)
		return err;
	memcpy(writer->header.features, bits, sizeof(bits));
	err = file__pwrite_all(writer->fd, &writer->header, sizeof(writer->header), 0);
	if (!err)
		writer->size = where.offset + where.size;
	return err;
}
