// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/kept-objects.h"

#include "base/fd-limit.h"
#include "base/file.h"
#include "symbol/locate/locate.h"
#include "symbol/object-state.h"

struct kept_object {
	struct object *object;
	int fd; /* of its file, to tell whether that has been written over */
	struct stat stat;
	struct dso dso; /* a copy, since the recording goes first */
	char path[];
};

struct kept_objects {
	struct object_context context;
	ARRAY(struct kept_object *) all;
	struct hash_index by_path;
};

struct kept_objects *kept_objects__new(const struct perf_env *env,
				       const struct symbolizer_opts *opts)
{
	struct kept_objects *kept = calloc(1, sizeof(*kept));

	if (!kept)
		return NULL;
	kept->context = (struct object_context){ .env = env, .opts = *opts };
	search_roots__init(&kept->context.roots, opts->symfs);
	return kept;
}

static void kept_object__delete(struct kept_object *entry)
{
	object__delete(entry->object);
	close_fd(&entry->fd);
	free(entry);
}

void kept_objects__delete(struct kept_objects *kept)
{
	if (!kept)
		return;
	array__for_each(entry, &kept->all)
		kept_object__delete(*entry);
	array__deinit(&kept->all);
	hash_index__deinit(&kept->by_path);
	free(kept);
}

static u64 hash_of(const struct dso *dso)
{
	return hash_bytes(dso->inode.number, dso->path, strlen(dso->path));
}

/* A mapping that was listed in /proc has no generation. */
static bool is_same_file(const struct dso *a, const struct dso *b)
{
	struct inode_id inode = a->inode;

	if (!inode.generation || !b->inode.generation)
		inode.generation = b->inode.generation;
	return streq(a->path, b->path) && !memcmp(&inode, &b->inode, sizeof(inode)) &&
	       !memcmp(&a->build_id, &b->build_id, sizeof(a->build_id));
}

/*
 * A file that was not found is looked for again. So is one that has been written over: its names are
 * stale, and reading our mapping of it could raise SIGBUS.
 */
static bool is_current(const struct kept_object *entry)
{
	struct stat st;

	return entry->object->code.elf && !fstat(entry->fd, &st) &&
	       st.st_size == entry->stat.st_size &&
	       !memcmp(&st.st_mtim, &entry->stat.st_mtim, sizeof(st.st_mtim));
}

static struct kept_object *add_entry(struct kept_objects *kept, const struct dso *dso)
{
	size_t size = strlen(dso->path) + 1;
	struct kept_object *entry = malloc(sizeof(*entry) + size);

	if (!entry)
		return NULL;
	entry->fd = fd_limit__check(1) ? -1 : dso__open_mapped_file(dso);
	if (entry->fd >= 0 && fstat(entry->fd, &entry->stat))
		close_fd(&entry->fd);
	entry->dso = *dso;
	entry->dso.path = entry->dso.label = memcpy(entry->path, dso->path, size);
	entry->dso.name = basename(entry->path);
	entry->object = object__new(&kept->context, &entry->dso);
	if (!entry->object || array__push(&kept->all, entry)) {
		kept_object__delete(entry);
		return NULL;
	}
	return hash_index__add(&kept->by_path, hash_of(dso), entry) ? NULL : entry;
}

struct object *kept_objects__get(struct kept_objects *kept, const struct dso *dso)
{
	struct kept_object *entry;

	hash_index__for_each(entry, &kept->by_path, hash_of(dso)) {
		if (is_same_file(&entry->dso, dso) && is_current(entry))
			break;
	}
	entry = entry ?: add_entry(kept, dso);
	if (!entry)
		return NULL;
	entry->object->nr_other_owners++;
	return entry->object;
}

void kept_objects__drop_unused(struct kept_objects *kept)
{
	size_t nr = 0;

	array__for_each(entry, &kept->all) {
		if ((*entry)->object->nr_other_owners) {
			kept->all.items[nr++] = *entry;
			continue;
		}
		hash_index__remove(&kept->by_path, hash_of(&(*entry)->dso), *entry);
		kept_object__delete(*entry);
	}
	kept->all.nr = nr;
}
