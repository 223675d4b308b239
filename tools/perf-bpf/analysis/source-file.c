// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/source-file.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"

#define MAX_SOURCE_SIZE (16 * MiB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum verdict {
	CONTRADICTED,
	UNTESTED,
	CONFIRMED
};

int source_dir__check(const char *dir)
{
	struct stat st;

	if (dir && (stat(dir, &st) || !S_ISDIR(st.st_mode)))
		return pr_fail(-ENOTDIR,
			       "%s is not a folder; give --source-dir the one that holds the program's source",
			       dir);
	return 0;
}

void source_files__deinit(struct source_files *files)
{
	array__for_each(file, &files->all) {
		free((*file)->path);
		buf__deinit(&(*file)->text);
		array__deinit(&(*file)->lines);
		free(*file);
	}
	array__deinit(&files->all);
	hash_index__deinit(&files->by_path);
}

static int read_lines(struct source_file *file)
{
	int fd __autoclose = file__open_regular(file->path);
	const char *line, *end;
	struct cursor in;
	struct stat st;

	/* Files in procfs claim to be empty, and some never end. */
	if (fd < 0 || fstat(fd, &st) || !st.st_size || (u64)st.st_size > MAX_SOURCE_SIZE ||
	    file__read_fd(fd, &file->text))
		return file->text.err;

	line = buf__string(&file->text);
	in = cursor__over(line, file->text.err ? 0 : file->text.len, false);
	if (starts_with(line, BYTE_ORDER_MARK))
		cursor__skip(&in, strlen(BYTE_ORDER_MARK));

	while (cursor__line(&in, &line, &end)) {
		file->text.data[end - file->text.data] = '\0';
		if (array__push(&file->lines, line))
			return -ENOMEM;
	}
	return file->text.err;
}

static int open_file(struct source_files *files, const char *path, struct source_file **result)
{
	struct source_file *file;

	hash_index__for_each(*result, &files->by_path, hash_string(path)) {
		if (streq((*result)->path, path))
			return 0;
	}

	*result = file = calloc(1, sizeof(*file));
	if (!file || array__push(&files->all, file)) {
		free(file);
		return -ENOMEM;
	}
	file->path = strdup(path);
	if (!file->path || hash_index__add(&files->by_path, hash_string(path), file))
		return -ENOMEM;
	return read_lines(file);
}

static bool same_but_for_spaces(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " \t\r");
		b += strspn(b, " \t\r");
		if (!*a || *a != *b)
			return *a == *b;
	}
}

static enum verdict judge(const struct source_file *file, const char *path,
			  const struct bpf_lines *known)
{
	enum verdict verdict = UNTESTED;

	array__for_each(entry, &known->entries) {
		const char *text = source_file__line(file, entry->line);

		if (!entry->line || !streq(plain_path(entry->file), path))
			continue;
		if (!text || (*entry->text && !same_but_for_spaces(entry->text, text)))
			return CONTRADICTED;
		if (*skip_indent(entry->text))
			verdict = CONFIRMED;
	}
	return verdict;
}

/* The program was built somewhere else, so try each tail of its path, the longest first. */
static int find_in_dir(struct source_files *files, const char *path, const struct bpf_lines *known,
		       const struct source_file **result)
{
	struct source_file *file, *stale = NULL;

	for (const char *tail = path; tail; tail = strchr(tail, '/')) {
		struct buf whole __autobuf = {};

		tail += strspn(tail, "/");
		if (strstr(tail, "../"))
			continue;

		buf__printf(&whole, "%s/%s", files->dir, tail);
		if (open_file(files, buf__string(&whole), &file) || whole.err)
			return -ENOMEM;
		if (!file->lines.nr)
			continue;
		if (judge(file, path, known) != CONTRADICTED) {
			*result = file;
			return 0;
		}
		stale = stale ?: file;
	}

	if (stale && !stale->has_warned) {
		pr_warn("%s is not what the program was built from, and is left out; point --source-dir at that version",
			stale->path);
		stale->has_warned = true;
	}
	return 0;
}

int source_files__find(struct source_files *files, const char *path, const struct bpf_lines *known,
		       const struct source_file **result)
{
	struct source_file *file;
	int err = 0;

	*result = NULL;
	if (files->dir)
		err = find_in_dir(files, path, known, result);
	if (err || *result)
		return err;

	err = open_file(files, path, &file);
	if (!err && judge(file, path, known) == CONFIRMED)
		*result = file;
	return err;
}
