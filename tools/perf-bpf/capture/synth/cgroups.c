// SPDX-License-Identifier: GPL-2.0-only
#include "capture/synth/cgroups.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "capture/synth/synth.h"
#include "capture/system/kernfs.h"
#include "env/cgroup.h"

/* The kernel allows more, but a path that long fits in no record. */
#define MAX_DEPTH 64

struct walk {
	const struct event *event; /* NULL for no records */
	struct buf *records, *facts;
	struct buf path;
	bool has_container;
};

/* Takes @fd. A cgroup that is removed meanwhile is left out. */
static void visit(struct walk *walk, int fd, int depth)
{
	struct sideband record = { PERF_RECORD_CGROUP };
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	size_t len = walk->path.len;
	struct dirent *entry;
	struct stat st;

	if (!dir || fstat(fd, &st)) {
		dir ? closedir(dir) : close(fd);
		return;
	}

	record.cgroup = (struct cgroup_record){ st.st_ino, len ? buf__string(&walk->path) : "/" };
	if (walk->event)
		synthesize(&record, walk->event, walk->records);
	walk->has_container |= *cgroup__ids(record.cgroup.path).container;
	containers__name("", record.cgroup.path, walk->facts);

	/* A folder has two links, and one more for each folder in it. */
	while (st.st_nlink != 2 && depth < MAX_DEPTH && (entry = readdir(dir))) {
		if (entry->d_type != DT_DIR || streq(entry->d_name, ".") ||
		    streq(entry->d_name, ".."))
			continue;
		buf__printf(&walk->path, "/%s", entry->d_name);
		visit(walk, openat(fd, entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
		      depth + 1);
		walk->path.len = len;
	}
	closedir(dir);
}

static int visit_all(struct walk *walk)
{
	int root __autoclose = kernfs__open_cgroups();
	int err;

	visit(walk, openat(root, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC), 0);
	err = walk->path.err ?: walk->facts->err;
	buf__deinit(&walk->path);
	return err;
}

int synthesize_cgroups(const struct event *event, struct buf *records, struct buf *facts)
{
	return visit_all(&(struct walk){ event, records, facts }) ?: records->err;
}

int containers__check_names(void)
{
	struct buf facts __autobuf = {};
	struct walk walk = { .facts = &facts };

	return visit_all(&walk) ?: walk.has_container && !facts.len ? -ENOENT : 0;
}
