// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files of a folder have no rounds, and each has the rings of some CPUs one after another. So we
 * unpack them all into a spool, cut into pieces that each span a short time. The pieces, sorted by their
 * first time, are then nearly in order, and we know where a round may end.
 *
 * The result is the main file, the sorted records, and a copy of the table of features, whose offsets
 * still hold. Only the header has to change.
 */
#include "data/folder.h"

#include <fcntl.h>

#include "base/data-folder.h"
#include "base/file.h"
#include "base/log.h"
#include "data/stream.h"
#include "format/sideband.h"

#define PIECE_SIZE (64 * KiB)
#define PIECE_NSEC (100 * NSEC_PER_MSEC)
#define COPY_SIZE (256 * KiB)

struct piece {
	u64 first, last; /* times; 0 for records without one, which come before all others */
	u64 offset, size; /* in the spool */
};

struct merger {
	const char *name;
	int folder;
	struct input head;
	struct perf_env env;
	bool has_cut_part;

	int spool_fd, out_fd;
	struct buf spool, out;
	u64 spool_size, out_size;
	ARRAY(struct piece) pieces;
};

static u64 time_of(const struct event_list *events, const struct raw_record *record)
{
	const struct event *event;
	struct sideband parsed;

	if (record->header.type >= RECORD_FIRST_USER_TYPE)
		return 0;
	if (record->header.type != PERF_RECORD_SAMPLE)
		return sideband__parse(&parsed, events, record->data, record->header.size) ?
			       parsed.id.time :
			       0;

	event = event_list__of_sample(events, record->data, record->header.size);
	if (!event || !event->layout.time || record->header.size < event->layout.fixed_size)
		return 0;
	return load_u64(record->data + event->layout.time, events->swap);
}

static bool belongs_to(const struct piece *piece, u64 time)
{
	return piece->size < PIECE_SIZE && !piece->first == !time &&
	       max(piece->last, time) - min(piece->first, time) < PIECE_NSEC;
}

static int spool_record(struct merger *merger, const struct raw_record *record)
{
	u64 time = time_of(&merger->env.events, record);
	struct piece *piece;

	if (time == U64_MAX)
		time = 0;
	if ((!merger->pieces.nr ||
	     !belongs_to(&merger->pieces.items[merger->pieces.nr - 1], time)) &&
	    array__push(&merger->pieces, (struct piece){ time, time, merger->spool_size }))
		return -ENOMEM;

	piece = &merger->pieces.items[merger->pieces.nr - 1];
	piece->first = min(piece->first, time);
	piece->last = max(piece->last, time);
	piece->size += record->header.size;
	merger->spool_size += record->header.size;
	buf__add(&merger->spool, record->data, record->header.size);
	return 0;
}

static int spool_records(struct merger *merger, struct input *input)
{
	struct stream stream __cleanup(stream__deinit);
	struct raw_record record;
	int result;

	stream__init(&stream, input, merger->env.events.swap);
	while ((result = stream__next(&stream, true, &record)) > 0 && !merger->spool.err) {
		u32 type = record.header.type;

		if (type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2)
			result = stream__unpack(&stream, &record);
		else if (type != RECORD_FINISHED_ROUND)
			result = spool_record(merger, &record);
		if (result < 0)
			break;
		stream__release_before(&stream, stream__open_block(&stream));
	}
	return result < 0 ? result : input->is_damaged ? -EBADMSG : 0;
}

/* Returns the descriptor, and adds the file's name for messages to @path. */
static int open_member(const struct merger *merger, const char *name, struct buf *path)
{
	int fd = file__open_regular_at(merger->folder, name, 0);

	buf__printf(path, "%s/%s", merger->name, name);
	if (fd == -ENOENT && streq(name, DATA_FOLDER_MAIN))
		return pr_fail(-EISDIR,
			       "%s is a folder with no recording in it; name one with -i FILE",
			       merger->name);
	if (fd < 0)
		pr_err("cannot open %s: %s; use sudo, or copy the whole folder afresh",
		       buf__string(path), strerror(-fd));
	return fd;
}

static int spool_part(struct merger *merger, const char *name)
{
	struct buf path __autobuf = {};
	int fd __autoclose = open_member(merger, name, &path);
	struct input input __cleanup(input__close) = { source__of_fd(fd, buf__string(&path)),
						       .is_pipe = true, .records_end = U64_MAX };
	int err;

	if (fd < 0) {
		input.source.fd = -1;
		return fd;
	}
	err = source__open(&input.source) ?: spool_records(merger, &input);
	merger->has_cut_part |= input.is_cut;
	return err;
}

static int earliest_first(const void *a, const void *b)
{
	const struct piece *x = a, *y = b;

	return compare(x->first, y->first) ?: compare(x->offset, y->offset);
}

/* Adds to the result what @from has of that range. */
static int copy(struct merger *merger, const struct source *from, u64 offset, u64 size)
{
	u8 *bytes __autofree = malloc(COPY_SIZE);

	if (!bytes)
		return -ENOMEM;
	while (size && !merger->out.err) {
		ssize_t n = source__read(from, bytes, min(size, COPY_SIZE), offset);

		if (n <= 0)
			return n;
		buf__add(&merger->out, bytes, n);
		merger->out_size += n;
		offset += n;
		size -= n;
	}
	return 0;
}

static void end_round(struct merger *merger)
{
	struct perf_event_header round = { RECORD_FINISHED_ROUND, .size = sizeof(round) };

	if (merger->env.events.swap) {
		swap_field(round.type);
		swap_field(round.size);
	}
	buf__add(&merger->out, &round, sizeof(round));
	merger->out_size += sizeof(round);
}

/* The end of a round promises that nothing follows which is older than the round before it. */
static int write_pieces(struct merger *merger)
{
	struct source spool = { "a temporary file", .fd = merger->spool_fd, .is_seekable = true };
	u64 newest = 0, promised = 0;
	int err = 0;

	array__sort(&merger->pieces, earliest_first);
	array__for_each(piece, &merger->pieces) {
		if (piece->first > promised) {
			end_round(merger);
			promised = newest;
		}
		newest = max(newest, piece->last);
		err = err ?: copy(merger, &spool, piece->offset, piece->size);
	}
	end_round(merger);
	return err;
}

static int write_result(struct merger *merger)
{
	const struct input *head = &merger->head;
	int err = copy(merger, &head->source, 0, head->source.size);
	struct file_section data = { merger->out_size };

	err = err ?: write_pieces(merger);
	data.size = merger->out_size - data.offset;

	/* Without a table, the reader sees that the recording was cut short. */
	if (!err && !head->is_cut)
		err = copy(merger, &head->source, head->records_end, FEATURE_BITS * sizeof(data));

	if (merger->env.events.swap) {
		swap_field(data.offset);
		swap_field(data.size);
	}
	return err				?:
		       buf__flush(&merger->out) ?:
		       file__pwrite_all(merger->out_fd, &data, sizeof(data),
					offsetof(struct file_header, data));
}

static int merge(struct merger *merger, const struct word_list *parts)
{
	const char *temporary = getenv("TMPDIR") ?: "/tmp";
	int err;

	merger->spool_fd = open(temporary, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	merger->out_fd = open(temporary, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	err = merger->spool_fd < 0 || merger->out_fd < 0 ? last_error() : 0;
	merger->spool = buf__for_fd(merger->spool_fd);
	merger->out = buf__for_fd(merger->out_fd);

	err = err ?: spool_records(merger, &merger->head);
	array__for_each(part, &parts->words)
		err = err ?: spool_part(merger, *part);
	err = err ?: buf__flush(&merger->spool) ?: write_result(merger);

	if (!err && merger->has_cut_part && !merger->head.is_cut)
		pr_warn("a file in %s was cut short, so samples are missing; copy the folder afresh",
			merger->name);
	if (err && err != -ENOMEM && !log__has_error())
		pr_err("cannot merge the files of %s in %s: %s; set TMPDIR to a disk with room",
		       merger->name, temporary, strerror(-err));
	return err;
}

static void merger__deinit(struct merger *merger)
{
	input__close(&merger->head);
	perf_env__deinit(&merger->env);
	buf__deinit(&merger->spool);
	buf__deinit(&merger->out);
	close_fd(&merger->spool_fd);
	close_fd(&merger->out_fd);
	array__deinit(&merger->pieces);
}

int source__open_folder(struct source *source)
{
	struct word_list parts __cleanup(word_list__deinit) = {};
	struct buf path __autobuf = {};
	struct merger merger __cleanup(merger__deinit) = { source->name, .folder = source->fd,
							   .head.source.fd = -1, .spool_fd = -1,
							   .out_fd = -1 };
	int fd __autoclose = open_member(&merger, DATA_FOLDER_MAIN, &path);
	int err = fd < 0 ? fd : min(data_folder__list(source->fd, &parts), 0);

	if (!err && parts.words.nr) {
		err = input__open(&merger.head, source__of_fd(fd, buf__string(&path)), &merger.env);
		if (!err && merger.head.is_pipe)
			return pr_fail(-EINVAL,
				       "%s is a pipe's recording, which has no parts; name it with -i",
				       buf__string(&path));
		err = err ?: merge(&merger, &parts);
	}
	if (err || fstat(fd, &source->stat))
		return err ?: last_error();

	/* Without parts, as 'perf record --kcore' makes it, the main file is all. */
	close(source->fd);
	source->fd = take_fd(parts.words.nr ? &merger.out_fd : &fd);
	source->size = parts.words.nr ? merger.out_size : (u64)source->stat.st_size;
	source->is_seekable = true;
	return 0;
}
