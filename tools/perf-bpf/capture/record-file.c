// SPDX-License-Identifier: GPL-2.0-only
#include "capture/record-file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/clock.h"

#define PRIVATE 0600
#define CENTISECOND (10 * NSEC_PER_MSEC)

static int take_fd(struct record_file **result, int fd, const char *path, bool is_pipe)
{
	struct record_file *file = calloc(1, sizeof(*file));

	if (!file) {
		close(fd);
		return -ENOMEM;
	}
	*result = file;
	file->path = path ? strdup(path) : NULL;
	file->writer = (struct writer){
		.name = file->path ?: "the output",
		.fd = fd,
		.is_pipe = is_pipe,
	};

	if (isatty(fd))
		return pr_fail(-EINVAL,
			       "a recording is not for a terminal; pipe it, or use -o FILE");
	return path && !file->path ? -ENOMEM : 0;
}

int record_file__over(struct record_file **file, int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	if (copy < 0)
		return pr_fail(last_error(), "cannot use the output: %m; use -o FILE");
	return take_fd(file, copy, NULL, true);
}

static int keep_old(const char *path)
{
	struct buf old __autobuf = {};
	struct stat st;

	if (stat(path, &st) || !S_ISREG(st.st_mode) || !st.st_size)
		return 0;
	buf__printf(&old, "%s.old", path);
	if (!old.err && rename(path, buf__string(&old)))
		return pr_fail(last_error(), "cannot rename %s to %s: %m; use another -o FILE",
			       path, buf__string(&old));
	return old.err;
}

int record_file__create(struct record_file **file, const char *path)
{
	struct stat st;
	int err, fd;

	if (streq(path, "-") || streq(path, "/dev/stdout"))
		return record_file__over(file, STDOUT_FILENO);

	err = keep_old(path);
	if (err)
		return err;
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, PRIVATE);
	if (fd < 0 || fstat(fd, &st))
		return pr_fail(last_error(), "cannot create %s: %m; use another -o FILE", path);

	/* An empty file may have been there, for all to read, and we write kernel addresses. */
	if (S_ISREG(st.st_mode) && st.st_mode & 077 && fchmod(fd, PRIVATE))
		pr_warn("others can read %s, which will have kernel addresses in it", path);
	return take_fd(file, fd, path, !S_ISREG(st.st_mode));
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
	int err;

	writer->env->first_sample_time = file->first_time;
	writer->env->last_sample_time = file->last_time;
	err = writer__finish(writer);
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
	writer__deinit(&file->writer);
	free(file->path);
	free(file);
}

int record_file__rename(struct record_file *file, const char *path)
{
	char *copy __autofree = strdup(path);

	if (!copy)
		return -ENOMEM;
	if (rename(file->path, path))
		return pr_fail(last_error(), "cannot rename %s to %s: %m; use another -o FILE",
			       file->path, path);
	free(file->path);
	file->writer.name = file->path = take_pointer(copy);
	return 0;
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
		buf__printf(&path, "%s.%s%02llu", file->path, date, stamp++ % 100);
	} while (!path.err && !access(buf__string(&path), F_OK));

	return path.err ?: record_file__rename(file, buf__string(&path));
}
