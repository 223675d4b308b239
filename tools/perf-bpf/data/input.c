// SPDX-License-Identifier: GPL-2.0-only
#include "data/input.h"

#include "base/log.h"
#include "data/feature.h"
#include "format/attr.h"

#define MAX_ATTR_SIZE (4 * KiB)

void input__damaged(struct input *input, u64 offset, const char *problem)
{
	if (!input->is_damaged)
		pr_err("%s is damaged at offset %llu: %s; copy it afresh, or record again",
		       input->source.name, offset, problem);
	input->is_damaged = true;
}

static int refuse(struct input *input, u64 offset, const char *problem)
{
	input__damaged(input, offset, problem);
	return -EBADMSG;
}

static bool is_inside(const struct input *input, struct file_section section)
{
	return section.offset <= input->source.size &&
	       section.size <= input->source.size - section.offset;
}

/* Returns -ENODATA, and no message, if the file ends before the section does. */
static int load(const struct input *input, struct file_section section, struct buf *bytes)
{
	ssize_t n;

	if (!is_inside(input, section))
		return -ENODATA;

	bytes->len = 0;
	if (!buf__extend(bytes, section.size))
		return -ENOMEM;
	n = source__read_full(&input->source, bytes->data, section.size, section.offset);
	if (n < 0)
		return n;
	return (u64)n == section.size ? 0 : -ENODATA;
}

static struct cursor over(const struct buf *bytes, const struct perf_env *env)
{
	return cursor__over(bytes->data, bytes->len, env->events.swap);
}

static bool take_section(struct cursor *in, struct file_section *section)
{
	return cursor__u64(in, &section->offset) && cursor__u64(in, &section->size);
}

int input__add_event(struct perf_env *env, struct cursor *in, u64 attr_size, struct cursor *ids)
{
	union full_attr attr;
	struct event *event;
	int err;
	u64 id;

	if (!attr__read(&attr, in, attr_size))
		return cursor__fail(in, "event attr has an impossible size");

	err = event_list__add(&env->events, &attr, &event);
	while (!err && cursor__u64(ids, &id))
		err = event_list__add_id(&env->events, event, id);
	return err == -E2BIG ? cursor__fail(in, "more than 16384 events or 16777216 ids") : err;
}

static int read_event(struct input *input, struct perf_env *env, u64 offset, u64 *id_bytes_left)
{
	u64 attr_size = input->header.attr_size - sizeof(struct file_section);
	struct buf entry __autobuf = {}, id_bytes __autobuf = {};
	struct file_section where = {};
	struct cursor in, ids;
	int err;

	err = load(input, (struct file_section){ offset, input->header.attr_size }, &entry);
	if (err)
		return err;

	in = over(&entry, env);
	if (!cursor__skip(&in, attr_size) || !take_section(&in, &where) ||
	    where.size > *id_bytes_left)
		return refuse(input, offset + attr_size, "more than 16777216 event ids");
	*id_bytes_left -= where.size;
	if (where.size)
		input->events_start = min(input->events_start, where.offset);

	err = where.size ? load(input, where, &id_bytes) : 0;
	if (err)
		return err;

	in = over(&entry, env);
	ids = over(&id_bytes, env);
	err = input__add_event(env, &in, attr_size, &ids);
	return err == -EBADMSG ? refuse(input, offset, in.problem) : err;
}

static int read_events(struct input *input, struct perf_env *env)
{
	const struct file_header *header = &input->header;
	u64 id_bytes_left = MAX_EVENT_IDS * sizeof(u64), nr;

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section) ||
	    header->attr_size > MAX_ATTR_SIZE)
		return refuse(input, offsetof(struct file_header, attr_size),
			      "event attrs are not 64 to 4080 bytes long");

	nr = header->attrs.size / header->attr_size;
	if (!nr || nr > MAX_EVENTS)
		return refuse(input, offsetof(struct file_header, attrs),
			      nr ? "more than 16384 events" : "no events");

	input->events_start = header->attrs.offset;
	for (u64 i = 0; i < nr; i++) {
		u64 offset = header->attrs.offset + i * header->attr_size;
		int err = read_event(input, env, offset, &id_bytes_left);

		if (err == -ENODATA)
			return refuse(input, offset, "it ends within its events");
		if (err)
			return err;
	}
	return 0;
}

/* 'perf inject' learns the events of a pipe too late to put them first, and writes them last. */
static bool has_events_after_records(const struct input *input)
{
	return input->events_start >= input->records_end;
}

static bool overlaps_events(const struct input *input, struct file_section section)
{
	const struct file_section *attrs = &input->header.attrs;

	return section.offset < attrs->offset + attrs->size &&
	       section.offset + section.size > input->events_start;
}

static int read_feature(struct input *input, struct perf_env *env, u32 bit, u64 table_entry)
{
	struct buf bytes __autobuf = {};
	struct file_section where = {};
	struct cursor in;
	int err;

	err = load(input, (struct file_section){ table_entry, sizeof(where) }, &bytes);
	in = over(&bytes, env);
	if (err || !take_section(&in, &where))
		return err;
	if (where.size > MAX_FEATURE_SIZE) {
		input__damaged(input, table_entry, "header feature is larger than 2 GiB");
		return 0;
	}
	if (!feature__name(bit))
		return is_inside(input, where) ? 0 : -ENODATA;

	/* perf 6.12 then writes them over the build ids, which are among its records too. */
	if (has_events_after_records(input) && overlaps_events(input, where))
		return 0;

	/* perf fills in the table last, so one that ran out of time or space leaves zeroes. */
	err = where.offset ? load(input, where, &bytes) : -ENODATA;
	if (err)
		return err;

	in = over(&bytes, env);
	err = feature__read(bit, &in, env);
	if (err != -EBADMSG)
		return err;
	input__damaged(input, where.offset + in.at, in.problem);
	return 0;
}

static int read_features(struct input *input, struct perf_env *env)
{
	u64 table_entry = input->records_end;

	/* That table is for perf. Our writer may just have written more records over it. */
	if (input->header.features[FEATURE_UNFINISHED / 64] & BIT(FEATURE_UNFINISHED % 64)) {
		input->is_cut = true;
		return 0;
	}

	for (u32 bit = 0; bit < FEATURE_BITS; bit++) {
		int err;

		if (!(input->header.features[bit / 64] & BIT(bit % 64)))
			continue;

		err = read_feature(input, env, bit, table_entry);
		if (err && err != -ENODATA)
			return err;
		input->is_cut |= err == -ENODATA;
		table_entry += sizeof(struct file_section);
	}

	env->jit_parts.is_whole = env->jit_parts.all.nr;

	/*
	 * Our writer sets the feature bits last, so none may mean that it was killed. But an old
	 * perf, or 'perf inject', may simply have no features.
	 */
	input->is_cut |= table_entry == input->records_end && !input->has_old_magic &&
			 !has_events_after_records(input);
	return 0;
}

/*
 * The bitmap is made of longs. If those had 32 bits, the halves of each word are now exchanged.
 * Files with the old magic may lack the usual features, but never have one above bit 31.
 */
static void fix_feature_words(struct input *input, bool big_endian)
{
	const u64 usual = BIT(FEATURE_HOSTNAME) | BIT(FEATURE_OSRELEASE) | BIT(FEATURE_ARCH);
	struct file_header *header = &input->header;
	u64 *words = header->features;
	bool is_exchanged = (words[0] & usual) != usual && (words[0] >> 32 & usual) == usual;

	if (!big_endian || !(is_exchanged || (input->has_old_magic && !(u32)words[0])))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
		words[i] = words[i] << 32 | words[i] >> 32;
}

static int read_file_header(struct input *input, struct perf_env *env)
{
	struct file_header *header = &input->header;
	u64 size = header->size == OLDEST_HEADER_SIZE ? OLDEST_HEADER_SIZE : sizeof(*header);
	struct buf bytes __autobuf = {};
	struct cursor in;
	int err;

	if (header->size < size)
		return refuse(input, offsetof(struct file_header, size), "header is too short");
	err = load(input, (struct file_section){ 0, size }, &bytes);
	if (err == -ENODATA)
		return refuse(input, input->source.size, "it ends within its header");
	if (err)
		return err;

	in = over(&bytes, env);
	for (u64 *word = (u64 *)header; cursor__u64(&in, word);)
		word++;
	fix_feature_words(input, perf_env__is_big_endian(env));

	err = read_events(input, env);
	if (err)
		return err;

	if (header->data.offset < size)
		return refuse(input, offsetof(struct file_header, data),
			      "records start inside its header");
	if (header->attrs.offset >= header->data.offset &&
	    header->attrs.offset - header->data.offset < header->data.size)
		return pr_fail(-EBADMSG,
			       "%s has its events written over its records, as an old 'perf inject' does with a pipe; run that again with '-i - -o - <PIPE >FILE'",
			       input->source.name);
	input->records_start = min(header->data.offset, input->source.size);

	/* perf leaves the size at 0 until it ends. */
	if (!header->data.size || header->data.size > input->source.size - input->records_start) {
		input->records_end = input->source.size;
		input->is_cut = true;
		return 0;
	}
	input->records_end = input->records_start + header->data.size;
	return read_features(input, env);
}

static int read_header(struct input *input, struct perf_env *env)
{
	u8 start[PIPE_HEADER_SIZE] = {};
	ssize_t n = source__read_full(&input->source, start, sizeof(start), 0);
	int err;

	if (n < 0)
		return n;
	if (!n)
		return pr_fail(-ENODATA, "%s is empty; see whether the recorder gave an error",
			       input->source.name);

	/* The old magic does not tell the byte order, but the header's size is a small number. */
	input->has_old_magic = !memcmp(start, OLD_FILE_MAGIC, sizeof(u64));
	if (input->has_old_magic)
		env->events.swap = load_u64(start + sizeof(u64), false) > U32_MAX;
	else
		env->events.swap = load_u64(start, true) == PERF_FILE_MAGIC;

	if (!input->has_old_magic && load_u64(start, env->events.swap) != PERF_FILE_MAGIC)
		return pr_fail(-EINVAL,
			       "%s is not a perf.data file; unpack it if it is packed, or make one with 'perf bpf record'",
			       input->source.name);
	if (n != sizeof(start))
		return refuse(input, n, "it ends within its header");

	input->header.size = load_u64(start + sizeof(u64), env->events.swap);
	input->is_pipe = input->header.size == PIPE_HEADER_SIZE;
	if (input->is_pipe) {
		input->records_start = PIPE_HEADER_SIZE;
		input->records_end = U64_MAX;
		return 0;
	}

	/*
	 * A file keeps its features at the end, and we need them first. So a pipe in that format is
	 * copied to disk.
	 */
	err = input->source.is_seekable ? 0 : source__spool(&input->source, start, sizeof(start));
	return err ?: read_file_header(input, env);
}

int input__open(struct input *input, struct source source, struct perf_env *env)
{
	int err;

	*input = (struct input){ source };
	err = source__open(&input->source);
	if (!err && S_ISREG(input->source.stat.st_mode)) {
		env->file_owner = input->source.stat.st_uid;
		env->file_modified = input->source.stat.st_mtime;
	}
	return err ?: read_header(input, env);
}

void input__close(struct input *input)
{
	source__close(&input->source);
}
