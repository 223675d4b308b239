// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/annotate/source-file.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"

#define MAX_SOURCE_SIZE (16 * MiB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A checkout also holds such files as .env and .git/config, and the recording chooses the name. */
static const char *const source_suffixes[] = { ".c",  ".h",   ".cc",  ".cpp", ".cxx",
					       ".hh", ".hpp", ".tcc", ".inc", ".rs",
					       ".go", ".zig", ".bt",  ".s",   ".S" };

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
	free(files->real_dir);
}

static bool has_source_suffix(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(source_suffixes); i++) {
		if (ends_with(path, source_suffixes[i]))
			return true;
	}
	return false;
}

/* The rest of @path after @dir, or NULL if it is not inside. Both are from realpath(). */
static char *path_below(char *path, const char *dir)
{
	size_t len = streq(dir, "/") ? 0 : strlen(dir);

	return !strncmp(path, dir, len) && path[len] == '/' ? path + len + 1 : NULL;
}

/* Follows no link in @path, since one could have been put there after we resolved it. */
static int open_below(const char *dir, char *path)
{
	int folder __autoclose = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	while (folder >= 0 && strchr(path, '/')) {
		int parent __autoclose = folder;

		folder = openat(parent, strsep(&path, "/"),
				O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	}
	return folder < 0 ? last_error() : file__open_regular_at(folder, path, O_NOFOLLOW);
}

/* Opens @path if it is a source file inside the user's folder, once all links are resolved. */
static int open_source(const struct source_files *files, const char *path)
{
	char *real __autofree = realpath(path, NULL);
	char *below;

	if (!real)
		return last_error();

	if (!files->dir)
		return has_source_suffix(real) ? open_below("/", real + 1) : -EPERM;

	below = path_below(real, files->real_dir);
	if (!below) {
		pr_warn("%s leads outside %s, and is left out; give --source-dir a folder that holds the file itself",
			path, files->dir);
		return -EPERM;
	}
	if (!has_source_suffix(below)) {
		pr_warn("%s is not a source file by its suffix, and is left out", real);
		return -EPERM;
	}
	return open_below(files->real_dir, below);
}

static int read_lines(const struct source_files *files, struct source_file *file)
{
	int fd __autoclose = open_source(files, file->path);
	const char *line, *end;
	struct stat *st = &file->stat;
	struct cursor in;

	/* Files in procfs claim to be empty, and some never end. */
	if (fd < 0 || fstat(fd, st) || !st->st_size || (u64)st->st_size > MAX_SOURCE_SIZE ||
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
	return read_lines(files, file);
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

/* What the recording says of a file. */
struct evidence {
	const struct bpf_lines *lines; /* may be NULL */
	u32 last_line;
};

static bool contradicts(const struct source_file *file, const char *path, struct evidence known)
{
	if (!known.lines)
		return file->lines.nr < known.last_line;

	array__for_each(entry, &known.lines->entries) {
		const char *text = source_file__line(file, entry->line);

		if (!entry->line || !streq(plain_path(entry->file), path))
			continue;
		if (!text || (*entry->text && !same_but_for_spaces(entry->text, text)))
			return true;
	}
	return false;
}

/* The program was built somewhere else, so try each tail of its path, the longest first. */
static int find_in_dir(struct source_files *files, const char *path, struct evidence known,
		       const struct source_file **result)
{
	struct source_file *file, *stale = NULL;
	u32 depth = 0;

	files->real_dir = files->real_dir ?: realpath(files->dir, NULL);
	if (!files->real_dir)
		return errno == ENOMEM ? -ENOMEM : 0;

	for (const char *tail = path; tail; tail = strchr(tail, '/'), depth++) {
		struct buf whole __autobuf = {};

		tail += strspn(tail, "/");
		if (!*tail || strstr(tail, "../") ||
		    (files->nr_stripped && depth != files->nr_stripped))
			continue;

		buf__printf(&whole, "%s/%s", files->dir, tail);
		if (open_file(files, buf__string(&whole), &file) || whole.err)
			return -ENOMEM;
		if (!file->lines.nr)
			continue;
		if (!contradicts(file, path, known)) {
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
	*result = NULL;
	return files->dir ? find_in_dir(files, path, (struct evidence){ known }, result) : 0;
}

/* Whoever owns a binary chose the paths in it, so it must not get us to show anyone else's files. */
static bool could_be_read_by(const struct source_file *file, uid_t owner)
{
	char *real __autofree = realpath(file->path, NULL);

	return file->stat.st_uid == owner ||
	       (real && starts_with(real, "/usr/") && (file->stat.st_mode & S_IROTH));
}

int source_files__find_native(struct source_files *files, const char *path, u32 last_line,
			      const struct stat *binary, const struct source_file **result)
{
	struct source_file *file;

	*result = NULL;
	if (files->dir)
		return find_in_dir(files, path, (struct evidence){ NULL, last_line }, result);
	if (!binary || path[0] != '/')
		return 0;

	if (open_file(files, path, &file))
		return -ENOMEM;
	if (!file->lines.nr || !could_be_read_by(file, binary->st_uid))
		return 0;

	if (file->stat.st_mtime <= binary->st_mtime && file->lines.nr >= last_line) {
		*result = file;
	} else if (!file->has_warned) {
		pr_warn("%s has changed since the code was built, and is left out; point --source-dir at that version",
			path);
		file->has_warned = true;
	}
	return 0;
}

int source_files__read(struct source_files *files, const char *path,
		       const struct source_file **result)
{
	struct source_file *file;
	int err = open_file(files, path, &file);

	*result = !err && file->lines.nr ? file : NULL;
	return err;
}
