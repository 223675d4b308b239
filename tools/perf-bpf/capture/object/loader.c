// SPDX-License-Identifier: GPL-2.0-only
#include "capture/object/loader.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/cursor.h"
#include "base/fd-limit.h"
#include "capture/system/kernfs.h"

/* A server can have a million sockets, but a loader opens its object before them. */
#define MAX_FD 256
#define MAX_PATHS 256

static struct loader *new_loader(void)
{
	struct loader *loader = fd_limit__check(MAX_LOADER_FDS + 1) ? NULL :
								      calloc(1, sizeof(*loader));

	if (loader)
		access__init(&loader->access, kernfs__open_proc());
	return loader;
}

void loader__delete(struct loader *loader)
{
	if (!loader)
		return;
	array__for_each(file, &loader->held) {
		close_fd(&file->fd);
		free(file->path);
	}
	array__deinit(&loader->held);
	word_list__deinit(&loader->arguments);
	word_list__deinit(&loader->mapped);
	close_fd(&loader->access.proc);
	access__deinit(&loader->access);
	free(loader->cwd);
	free(loader);
}

struct loader *loader__of_user(uid_t uid)
{
	struct loader *loader = new_loader();

	if (!loader)
		return NULL;
	loader->access.uid = uid;
	loader->access.root = open("/", O_PATH | O_CLOEXEC);
	return loader;
}

static bool read_link(int dir, const char *name, char path[PATH_MAX])
{
	ssize_t len = readlinkat(dir, name, path, PATH_MAX - 1);

	path[max(len, 0)] = '\0';
	return *path == '/';
}

static void hold(struct loader *loader, int dir, const char *name)
{
	struct held_file file;
	char path[PATH_MAX];

	if (!read_link(dir, name, path) || starts_with(path, "/dev/") ||
	    array__reserve(&loader->held, 1))
		return;
	file = (struct held_file){ openat(dir, name, O_PATH | O_CLOEXEC),
				   strdup(access__inside(&loader->access, path)) };
	if (file.fd >= 0 && file.path) {
		loader->held.items[loader->held.nr++] = file;
		return;
	}
	close_fd(&file.fd);
	free(file.path);
}

static void hold_open_files(struct loader *loader, int dir)
{
	int table_fd __autoclose = openat(dir, "fd", O_PATH | O_CLOEXEC);
	char name[16];

	for (int fd = 0; fd < MAX_FD && loader->held.nr <= MAX_OPEN_FILES; fd++) {
		snprintf(name, sizeof(name), "%d", fd);
		hold(loader, table_fd, name);
	}
}

static void add_path(struct word_list *paths, const char *path)
{
	if (*path && paths->words.nr < MAX_PATHS && !word_list__has(paths, path))
		word_list__add(paths, path, strlen(path));
}

static void read_arguments(struct loader *loader, int dir)
{
	struct buf text __autobuf = {};
	const char *word;
	struct cursor in;

	kernfs__read(dir, &text, "cmdline");
	in = cursor__over(text.data, text.len, false);
	while (cursor__string(&in, &word)) {
		const char *value = strchr(word, '=');

		add_path(&loader->arguments, value ? value + 1 : word);
	}
}

static void read_mappings(struct loader *loader, int dir)
{
	struct buf text __autobuf = {};
	char *rest;

	if (kernfs__read(dir, &text, "maps") || !*buf__string(&text))
		return;
	for (char *line = strtok_r(text.data, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		const char *path = strchr(line, '/');

		if (path)
			add_path(&loader->mapped, access__inside(&loader->access, path));
	}
}

struct loader *loader__of_process(u32 pid)
{
	struct loader *loader = new_loader();
	char path[PATH_MAX];
	int dir_fd __autoclose = -1;

	if (!loader)
		return NULL;

	/* Through one descriptor, so that all is of one process even if its pid is reused. */
	snprintf(path, sizeof(path), "%u", pid);
	dir_fd = openat(loader->access.proc, path, O_PATH | O_CLOEXEC);
	if (!access__take_root(&loader->access, dir_fd) ||
	    !access__take_rights(&loader->access, dir_fd)) {
		loader__delete(loader);
		return NULL;
	}

	if (read_link(dir_fd, "cwd", path))
		loader->cwd = strdup(access__inside(&loader->access, path));
	read_arguments(loader, dir_fd);
	hold(loader, dir_fd, "exe");
	hold_open_files(loader, dir_fd);
	read_mappings(loader, dir_fd);
	return loader;
}

int loader__open(const struct loader *loader, const char *path)
{
	const char *folder = *path == '/' ? "" : loader->cwd;
	char whole[PATH_MAX];

	if (!folder || snprintf(whole, sizeof(whole), "%s/%s", folder, path) >= (int)sizeof(whole))
		return -ENOENT;
	return access__open(&loader->access, whole);
}
