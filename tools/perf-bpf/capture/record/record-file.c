// SPDX-License-Identifier: GPL-2.0-only
#include "capture/record/record-file.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/system/clock.h"
#include "format/record.h"

#define CENTISECOND (10 * NSEC_PER_MSEC)

static struct record_file *record_file__new(void)
{
	struct record_file *file = calloc(1, sizeof(*file));

	if (file) {
		file->out = NO_OUTFILE;
		file->writer.fd = file->writer.part_fd = -1;
	}
	return file;
}

/* The writer has a copy of @fd, so that a finished file is still locked while we rename it. */
static int write_to(struct record_file *file, int fd)
{
	file->writer.name = file->out.path ?: "the output";
	file->writer.is_pipe = !file->out.is_regular;
	file->writer.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	if (file->writer.fd < 0)
		return pr_fail(last_error(), "cannot use the output: %m; use -o FILE");
	if (isatty(fd))
		return pr_fail(-EINVAL,
			       "a recording is not for a terminal; pipe it, or use -o FILE");
	return 0;
}

int record_file__over(struct record_file **file, int fd)
{
	*file = record_file__new();
	return *file ? write_to(*file, fd) : -ENOMEM;
}

int record_file__create(struct record_file **file, const char *path, enum record_file_kind kind)
{
	struct outfile_opts opts = {
		.is_private = true,
		.keeps_old = true,
		.needs_regular = kind != RECORD_FILE_ANY,
		.is_folder = kind == RECORD_FILE_FOLDER,
	};
	char *name __autofree = NULL;
	size_t len = strlen(path);
	int err;

	if (kind == RECORD_FILE_ANY && (streq(path, "-") || streq(path, "/dev/stdout")))
		return record_file__over(file, STDOUT_FILENO);

	/* A shell completes a folder's name with a slash, which must not be in that of the old one. */
	while (opts.is_folder && len > 1 && path[len - 1] == '/')
		len--;
	name = strndup(path, len);

	*file = record_file__new();
	if (!*file || !name)
		return -ENOMEM;
	err = outfile__open(&(*file)->out, name, &opts) ?: write_to(*file, (*file)->out.fd);
	if (err || kind != RECORD_FILE_FOLDER)
		return err;

	(*file)->writer.is_in_folder = true;
	(*file)->writer.part_fd = outfile__create_part(&(*file)->out, 0);
	return min((*file)->writer.part_fd, 0);
}

int record_file__create_part(struct record_file **part, struct record_file *file, u32 number)
{
	int fd __autoclose = outfile__create_part(&file->out, number);
	int err = fd < 0 ? fd : record_file__over(part, fd);

	if (err)
		return err;
	(*part)->writer.main = &file->writer;
	(*part)->writer.name = file->writer.name;
	(*part)->writer.env = file->writer.env;
	(*part)->writer.opts = file->writer.opts;
	return writer__start_part(&(*part)->writer);
}

void record_file__absorb(struct record_file *file, struct record_file *part)
{
	if (part->counts.samples)
		file->first_time = file->counts.samples ? min(file->first_time, part->first_time) :
							  part->first_time;
	file->last_time = max(file->last_time, part->last_time);
	file->counts.samples += part->counts.samples;
	file->writer.unpacked_size += part->writer.unpacked_size;
	file->writer.parts_size += part->writer.size;
	part->counts.samples = part->writer.unpacked_size = part->writer.size = 0;
}

/*
 * A sample in user space has no kernel chain, and 'perf script' shows not even the address of a
 * sample whose chain is empty. So that address becomes its chain.
 */
static bool lacks_leaf(const struct event *event, const struct perf_event_header *sample)
{
	size_t chain = event->layout.fixed_size;

	return (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER &&
	       event->attr.exclude_callchain_user &&
	       !event__has(event, PERF_SAMPLE_READ | PERF_SAMPLE_STACK_USER) &&
	       sample->size >= chain + sizeof(u64) && sample->size < RECORD_MAX_SIZE / 2 &&
	       !load_u64((const u8 *)sample + chain, false);
}

static void add_with_leaf(const struct event *event, const struct perf_event_header *sample,
			  struct buf *out)
{
	size_t begin = out->len, before = event->layout.fixed_size, after = before + sizeof(u64);
	const u8 *bytes = (const u8 *)sample;
	u64 chain[] = { 2, PERF_CONTEXT_USER, load_u64(bytes + event->layout.ip, false) };

	buf__add(out, bytes, before);
	buf__add(out, chain, sizeof(chain));
	buf__add(out, bytes + after, sample->size - after);
	record__end(out, begin);
}

int record_file__add_sample(struct record_file *file, const struct event *event,
			    const struct perf_event_header *sample)
{
	u64 time = load_u64((const u8 *)sample + event->layout.time, false);

	file->first_time = file->counts.samples++ ? min(file->first_time, time) : time;
	file->last_time = max(file->last_time, time);

	if (lacks_leaf(event, sample))
		add_with_leaf(event, sample, &file->writer.records);
	else
		buf__add(&file->writer.records, sample, sample->size);
	return writer__added(&file->writer);
}

int record_file__add_missed(struct record_file *file, u32 nr)
{
	u64 word = nr;

	file->counts.missed_progs += nr;
	return nr ? writer__add_note(&file->writer, NOTE_MISSED_PROGS, &word, sizeof(word)) : 0;
}

int record_file__finish(struct record_file *file)
{
	struct writer *writer = &file->writer;
	int jit_err = jit_saver__finish(&file->jit), err;

	writer->env->first_sample_time = file->first_time;
	writer->env->last_sample_time = file->last_time;
	err = code_saver__write_all(&file->kernel_code, writer) ?: writer__finish(writer);
	err = err ?: jit_err;
	writer->env->first_sample_time = writer->env->last_sample_time = 0;

	file->counts.bytes = writer->size + writer->parts_size;
	file->counts.progs = writer->progs.ids.nr;

	/* NFS reports a full disk only now. */
	if (close(writer->fd) && !err)
		err = writer__fail(writer, last_error());
	writer->fd = -1;
	if (writer->is_in_folder && close(take_fd(&writer->part_fd)) && !err)
		err = writer__fail(writer, last_error());
	return err;
}

void record_file__delete(struct record_file *file)
{
	if (!file)
		return;
	close_fd(&file->writer.fd);
	close_fd(&file->writer.part_fd);
	jit_saver__deinit(&file->jit);
	writer__deinit(&file->writer);
	code_saver__deinit(&file->kernel_code);
	outfile__close(&file->out);
	free(file);
}

int record_file__rename(struct record_file *file, const char *path)
{
	int err = outfile__rename(&file->out, path);

	file->writer.name = file->out.path;
	return err;
}

int record_file__archive(struct record_file *file)
{
	struct buf path __autobuf = {};
	u64 stamp = clock_nsec(CLOCK_REALTIME) / CENTISECOND;

	do {
		time_t seconds = stamp / 100;
		struct tm local;
		char date[32];

		strftime(date, sizeof(date), "%Y%m%d%H%M%S", localtime_r(&seconds, &local));
		path.len = 0;
		buf__printf(&path, "%s.%s%02llu", file->out.path, date, stamp++ % 100);
	} while (!path.err && !access(buf__string(&path), F_OK));

	return path.err ?: record_file__rename(file, buf__string(&path));
}
