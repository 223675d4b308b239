// SPDX-License-Identifier: GPL-2.0-only
/*
 * The result is the main file, the records of all files, and a copy of the table of features, whose
 * offsets still hold. Only the header has to change. It has no rounds, so the reader sorts it as one.
 */
#include "data/folder.h"

#include <fcntl.h>

#include "base/data-folder.h"
#include "base/file.h"
#include "base/log.h"
#include "data/stream.h"

#define COPY_SIZE (256 * KiB)

struct merger {
	const char *name;
	int folder;
	struct input head;
	struct perf_env env;
	bool has_cut_part;

	int out_fd;
	struct buf out;
	u64 out_size;
};

static void add(struct merger *merger, const void *data, size_t size)
{
	buf__add(&merger->out, data, size);
	merger->out_size += size;
}

static int add_records(struct merger *merger, struct input *input)
{
	struct stream stream __cleanup(stream__deinit);
	struct raw_record record;
	int result;

	stream__init(&stream, input, merger->env.events.swap);
	while ((result = stream__next(&stream, true, &record)) > 0 && !merger->out.err) {
		u32 type = record.header.type;

		if (type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2)
			result = stream__unpack(&stream, &record);
		else if (type != RECORD_FINISHED_ROUND)
			add(merger, record.data, record.header.size);
		if (result < 0)
			break;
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

static int add_part(struct merger *merger, const char *name)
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
	err = source__open(&input.source) ?: add_records(merger, &input);
	merger->has_cut_part |= input.is_cut;
	return err;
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
		add(merger, bytes, n);
		offset += n;
		size -= n;
	}
	return 0;
}

static int write_result(struct merger *merger, const struct word_list *parts)
{
	struct input *head = &merger->head;
	int err = copy(merger, &head->source, 0, head->source.size);
	struct file_section data = { merger->out_size };

	err = err ?: add_records(merger, head);
	array__for_each(part, &parts->words)
		err = err ?: add_part(merger, *part);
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
	int err;

	merger->out_fd = file__open_temporary();
	merger->out = buf__for_fd(merger->out_fd);
	err = merger->out_fd < 0 ? merger->out_fd : write_result(merger, parts);

	if (!err && merger->has_cut_part && !merger->head.is_cut)
		pr_warn("a file in %s was cut short, so samples are missing; copy the folder afresh",
			merger->name);
	if (err && err != -ENOMEM && !log__has_error())
		pr_err("cannot merge the files of %s in %s: %s; set TMPDIR to a disk with room",
		       merger->name, file__temporary_folder(), strerror(-err));
	return err;
}

static void merger__deinit(struct merger *merger)
{
	input__close(&merger->head);
	perf_env__deinit(&merger->env);
	buf__deinit(&merger->out);
	close_fd(&merger->out_fd);
}

int source__open_folder(struct source *source)
{
	struct word_list parts __cleanup(word_list__deinit) = {};
	struct buf path __autobuf = {};
	struct merger merger __cleanup(merger__deinit) = { source->name, .folder = source->fd,
							   .head.source.fd = -1, .out_fd = -1 };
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
