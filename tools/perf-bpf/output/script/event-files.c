// SPDX-License-Identifier: GPL-2.0-only
#include "output/script/event-files.h"

#include "base/fd-limit.h"
#include "base/log.h"

static int open_file(struct event_files *files, const char *path, const char *recording)
{
	struct event_file *file;
	int err;

	array__for_each(known, &files->all) {
		if (streq((*known)->path, path))
			return array__push(&files->by_event, *known);
	}

	file = calloc(1, sizeof(*file));
	if (!file || array__push(&files->all, file)) {
		free(file);
		return -ENOMEM;
	}
	file->file = NO_OUTFILE;
	file->path = strdup(path);
	err = file->path ? fd_limit__check(1) : -ENOMEM;
	err = err ?: outfile__check(path, recording);
	err = err ?: outfile__open(&file->file, path, &(struct outfile_opts){});
	err = err ?: outfile__commit(&file->file);
	file->out = buf__for_fd(file->file.fd);
	return err ?: array__push(&files->by_event, file);
}

int event_files__open(struct event_files *files, const char *recording,
		      const struct event_list *events)
{
	int err = 0;

	while (!err && files->by_event.nr < events->all.nr) {
		struct buf path __autobuf = {};

		buf__printf(&path, "%s.", recording);
		buf__textf(&path, "%s.dump", events->all.items[files->by_event.nr]->name);

		/* As in "cpu/cycles/". A recording must not choose the folder. */
		for (size_t i = strlen(recording); i < path.len; i++) {
			if (path.data[i] == '/')
				path.data[i] = '_';
		}
		err = path.err ?: open_file(files, buf__string(&path), recording);
	}
	return err;
}

static int check_writes(const struct event_file *file)
{
	if (!file->out.err || file->out.err == -ENOMEM)
		return file->out.err;
	return pr_fail(file->out.err, "cannot write %s: %s; leave out --per-event-dump", file->path,
		       strerror(-file->out.err));
}

int event_files__add(struct event_files *files, u32 event, struct buf *text)
{
	struct event_file *file = files->by_event.items[event];

	file->nr_samples += text->len > 0;
	file->size += text->len;
	buf__add(&file->out, text->data, text->len);
	text->len = 0;
	return check_writes(file);
}

int event_files__close(struct event_files *files, struct buf *out)
{
	array__for_each(at, &files->all) {
		struct event_file *file = *at;
		int err = buf__flush(&file->out) ? check_writes(file) : outfile__close(&file->file);

		if (err)
			return err;
		buf__textf(out, "[ perf script: Wrote %.3f MB %s (%llu samples) ]",
			   (double)file->size / MiB, file->path, file->nr_samples);
		buf__putc(out, '\n');
	}
	return 0;
}

void event_files__deinit(struct event_files *files)
{
	array__for_each(file, &files->all) {
		outfile__close(&(*file)->file);
		buf__deinit(&(*file)->out);
		free((*file)->path);
		free(*file);
	}
	array__deinit(&files->all);
	array__deinit(&files->by_event);
}
