// SPDX-License-Identifier: GPL-2.0-only
#include "capture/record/record-file.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/system/clock.h"

#define CENTISECOND (10 * NSEC_PER_MSEC)

static struct record_file *record_file__new(void)
{
	struct record_file *file = calloc(1, sizeof(*file));

	if (file) {
		file->out = NO_OUTFILE;
		file->writer.fd = -1;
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

int record_file__create(struct record_file **file, const char *path, bool needs_regular)
{
	struct outfile_opts opts = {
		.is_private = true,
		.keeps_old = true,
		.needs_regular = needs_regular,
	};

	if (!needs_regular && (streq(path, "-") || streq(path, "/dev/stdout")))
		return record_file__over(file, STDOUT_FILENO);

	*file = record_file__new();
	if (!*file)
		return -ENOMEM;
	return outfile__open(&(*file)->out, path, &opts) ?: write_to(*file, (*file)->out.fd);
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

	file->counts.bytes = writer->size;
	file->counts.progs = writer->progs.ids.nr;

	/* NFS reports a full disk only now. */
	if (close(writer->fd) && !err)
		err = writer__fail(writer, last_error());
	writer->fd = -1;
	return err;
}

void record_file__delete(struct record_file *file)
{
	if (!file)
		return;
	close_fd(&file->writer.fd);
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
