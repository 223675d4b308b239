// SPDX-License-Identifier: GPL-2.0-only
#include "capture/object/places.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "capture/system/clock.h"

#define MAX_FOLDER_ENTRIES 8192

/* A "*" at the end stands for each folder in there. */
static const char *const usual_folders[] = {
	"/usr/lib/bpf",
	"/usr/lib64/bpf",
	"/usr/lib/x86_64-linux-gnu/bpf",
	"/usr/lib/aarch64-linux-gnu/bpf",
	"/usr/local/lib/bpf",
	"/usr/lib/calico/bpf",
	"/var/lib/tetragon",
	"/var/run/cilium/state",
	"/var/run/cilium/state/templates/*",
};

/* Where builds leave their objects, from the folder of the source or of the executable. */
static const char *const nearby_folders[] = { "", "/.output", "/build", "/bpf" };

struct places {
	const struct loader *loader;
	struct catalog *catalog;
	struct inlines_search *search;
	u64 deadline;

	struct word_list mentioned; /* in its executable and libraries */
	struct word_list folders; /* that have been searched; all single files come before them */
	int err;
};

static bool is_over(const struct places *places)
{
	return places->err || inlines_search__is_complete(places->search) ||
	       now_nsec() > places->deadline;
}

/* Closes @fd, which may be an error. */
static void try_fd(struct places *places, int fd, const char *path, bool may_embed)
{
	struct candidate candidate = { fd, path, !places->folders.words.nr,
				       may_embed ? &places->mentioned : NULL };

	if (fd >= 0)
		places->err = catalog__offer(places->catalog, &candidate, places->search);
	close_fd(&fd);
}

static void try_file(struct places *places, const char *path, bool may_embed)
{
	if (!is_over(places))
		try_fd(places, loader__open(places->loader, path), path, may_embed);
}

static void try_folder(struct places *places, const char *folder, bool in_subfolders)
{
	char path[PATH_MAX];
	struct dirent *entry;
	DIR *dir;
	int fd;

	if (is_over(places) || word_list__has(&places->folders, folder))
		return;
	places->err = word_list__add(&places->folders, folder, strlen(folder));
	fd = loader__open(places->loader, folder);
	dir = fd < 0 ? NULL : fdopendir(fd);
	if (!dir) {
		close_fd(&fd);
		return;
	}

	for (int i = 0; i < MAX_FOLDER_ENTRIES && !is_over(places) && (entry = readdir(dir)); i++) {
		if (snprintf(path, sizeof(path), "%s/%s", folder, entry->d_name) >= PATH_MAX)
			continue;
		if (in_subfolders && entry->d_name[0] != '.')
			try_folder(places, path, false);
		else if (ends_with(entry->d_name, ".o"))
			try_file(places, path, false);
	}
	closedir(dir);
}

/* @folder is the first @len bytes of @path. */
static void try_near(struct places *places, const char *path, size_t len)
{
	char folder[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(nearby_folders); i++) {
		if (snprintf(folder, sizeof(folder), "%.*s%s", (int)len, path, nearby_folders[i]) <
		    PATH_MAX)
			try_folder(places, folder, false);
	}
}

static void try_beside(struct places *places, const char *file)
{
	const char *slash = strrchr(file, '/');

	if (slash)
		try_near(places, file, slash - file);
}

static void try_usual_folders(struct places *places)
{
	char folder[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(usual_folders); i++) {
		size_t len = strcspn(usual_folders[i], "*");

		snprintf(folder, sizeof(folder), "%.*s", (int)len, usual_folders[i]);
		try_folder(places, folder, usual_folders[i][len]);
	}
}

/* Files that are objects themselves come first, since an executable takes far longer to read. */
static void try_files(struct places *places, bool may_embed)
{
	const struct loader *loader = places->loader;

	array__for_each(file, &loader->held) {
		if (!is_over(places) && (!may_embed || file == loader->held.items))
			try_fd(places, access__reopen(&loader->access, file->fd), file->path,
			       may_embed);
	}
	array__for_each(path, &loader->mapped.words)
		try_file(places, *path, may_embed);
}

static int try_everywhere(void *ctx)
{
	struct places *places = ctx;
	const struct loader *loader = places->loader;

	try_files(places, false);
	array__for_each(path, &loader->arguments.words)
		try_file(places, *path, false);
	try_files(places, true);
	array__for_each(path, &places->mentioned.words)
		try_file(places, *path, false);

	/* An object that was linked or stripped often has the compiler's output lying beside it. */
	if (loader->cwd)
		try_near(places, loader->cwd, strlen(loader->cwd));
	if (loader->held.nr)
		try_beside(places, loader->held.items->path);
	array__for_each(path, &loader->mapped.words) {
		if (ends_with(*path, ".o"))
			try_beside(places, *path);
	}
	array__for_each(path, &loader->arguments.words) {
		try_folder(places, *path, false);
		try_beside(places, *path);
	}
	array__for_each(func, &places->search->funcs) {
		if (!loader->ignores_source_paths)
			try_beside(places, func->loaded.lines.entries.items->file);
	}

	try_usual_folders(places);
	return places->err;
}

int loader__search(const struct loader *loader, struct catalog *catalog,
		   struct inlines_search *search, u64 deadline)
{
	struct places places = { loader, catalog, search, deadline };
	int err = is_over(&places) ? 0 : access__run(&loader->access, try_everywhere, &places);

	word_list__deinit(&places.mentioned);
	word_list__deinit(&places.folders);
	return err == -ENOMEM ? err : 0;
}
