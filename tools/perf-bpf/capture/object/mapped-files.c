// SPDX-License-Identifier: GPL-2.0-only
#include "capture/object/mapped-files.h"

#include "base/cursor.h"

/* It wakes us after some 200 mappings. The rest is for those that come before we get a CPU. */
#define RING_SIZE (128 * KiB)
#define WAKE_AT (16 * KiB)

#define MAX_LISTED 64

void mapped_files__open(struct mapped_files *files)
{
	struct target machine __cleanup(target__deinit) = {};
	struct event_spec *spec = event_specs__add(&files->specs, "dummy:u", PERF_TYPE_SOFTWARE,
						   PERF_COUNT_SW_DUMMY);

	if (!spec)
		return;
	event_spec__exclude_kernel(spec);
	spec->attr.mmap_data = true;
	spec->attr.watermark = true;
	spec->attr.wakeup_watermark = WAKE_AT;
	if (target__init(&machine, &(struct target_opts){}, 0) ||
	    event_fds__try_open(&files->fds, &files->specs, &machine) ||
	    rings__map(&files->rings, &files->fds, RING_SIZE, false))
		mapped_files__close(files);
}

void mapped_files__close(struct mapped_files *files)
{
	rings__unmap(&files->rings);
	event_fds__close(&files->fds);
	event_specs__deinit(&files->specs);
	for (size_t i = 0; i < MAX_MAPPED_FILES; i++)
		free(files->latest[i].path);
	memset(files, 0, sizeof(*files));
}

/* Every exec maps libraries and locales, which would soon push out the files that we want. */
static bool may_be_object(const char *path)
{
	return path[0] == '/' && path[1] != '/' && !strstr(basename(path), ".so") &&
	       !starts_with(path, "/usr/lib/locale/");
}

static int add_mapping(void *ctx, const struct perf_event_header *record)
{
	struct cursor in = cursor__over(record + 1, record->size - sizeof(*record), false);
	struct mapped_files *files = ctx;
	struct mapped_file *file = &files->latest[files->nr % MAX_MAPPED_FILES];
	const char *path;
	u64 offset;
	u32 pid;

	/* Between the pid and the offset are the thread, the address and the length. */
	if (record->type != PERF_RECORD_MMAP || !cursor__u32(&in, &pid) ||
	    !cursor__skip(&in, sizeof(u32) + 2 * sizeof(u64)) || !cursor__u64(&in, &offset) ||
	    offset || !cursor__string(&in, &path) || !may_be_object(path))
		return 0;

	free(file->path);
	*file = (struct mapped_file){ pid, strdup(path) };
	files->nr++;
	return 0;
}

void mapped_files__read(struct mapped_files *files)
{
	if (!files->rings.all.nr)
		return;
	rings__acknowledge(&files->rings);
	rings__mark(&files->rings);
	rings__drain(&files->rings, add_mapping, files);
}

int mapped_files__list(struct mapped_files *files, u32 pid, struct word_list *paths)
{
	size_t limit = paths->words.nr + MAX_LISTED;

	mapped_files__read(files);
	for (u64 age = 1; age <= min(files->nr, MAX_MAPPED_FILES) && paths->words.nr < limit;
	     age++) {
		const struct mapped_file *file =
			&files->latest[(files->nr - age) % MAX_MAPPED_FILES];

		if (file->pid == pid && file->path && !word_list__has(paths, file->path) &&
		    word_list__add(paths, file->path, strlen(file->path)))
			return -ENOMEM;
	}
	return 0;
}
