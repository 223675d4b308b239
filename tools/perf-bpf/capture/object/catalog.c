// SPDX-License-Identifier: GPL-2.0-only
#include "capture/object/catalog.h"

#include <ctype.h>
#include <sys/stat.h>

#include "base/file.h"

/* Real agents are a few hundred MiB, with up to a few hundred objects. */
#define MAX_SCANNED GiB
#define MAX_OBJECTS 1024
#define LEAST_COST (MAX_SCANNED / MAX_OBJECTS) /* of anything that looks like one */
#define MAX_MENTIONS 64
#define MAX_FILES 16384

/* Chunks overlap, so that a path is whole in one of them. */
#define CHUNK_SIZE (256 * KiB)
#define OVERLAP 256

struct cataloged_object {
	u64 offset, size;
	ARRAY(u64) names; /* hashes */
};

struct cataloged_file {
	ARRAY(struct cataloged_object) objects;
	struct word_list mentioned;
	u64 cost; /* of its objects, in bytes */
	const char *problem; /* if the file itself is an object, but a damaged one */
};

void catalog__rest(struct catalog *catalog)
{
	bpf_object_file__close(&catalog->open);
	catalog->open_object = NULL;
}

void catalog__deinit(struct catalog *catalog)
{
	catalog__rest(catalog);
	array__for_each(file, &catalog->files) {
		array__for_each(object, &(*file)->objects)
			array__deinit(&object->names);
		array__deinit(&(*file)->objects);
		word_list__deinit(&(*file)->mentioned);
		free(*file);
	}
	array__deinit(&catalog->files);
	hash_index__deinit(&catalog->index);
}

static int read_object(struct catalog *catalog, const struct candidate *candidate,
		       const struct cataloged_object *object)
{
	struct buf name __autobuf = {};

	catalog__rest(catalog);
	buf__printf(&name, "%s%s", object->offset ? "the object inside " : "", candidate->path);
	return name.err ?:
			  bpf_object_file__read(&catalog->open, buf__string(&name), candidate->fd,
						object->offset, object->size);
}

static int add_object(struct catalog *catalog, const struct candidate *candidate,
		      struct cataloged_file *file, struct cataloged_object object)
{
	int err;

	file->cost += max(object.size, LEAST_COST);
	if (!object.size)
		return 0;

	err = read_object(catalog, candidate, &object);
	if (err == -EBADMSG && !object.offset)
		file->problem = catalog->open.problem;
	array__for_each(func, &catalog->open.funcs)
		err = err ?: array__push(&object.names, hash_string(func->name));
	err = err ?: array__push(&file->objects, object);
	if (err)
		array__deinit(&object.names);
	return err == -ENOMEM ? err : 0;
}

/* A loader may have the path of its object built in. */
static int add_mentions(struct cataloged_file *file, const char *chunk, size_t len)
{
	for (const char *end = chunk; (end = memmem(end, chunk + len - end, ".o", sizeof(".o")));) {
		const char *start = end;

		while (start > chunk && isgraph((u8)start[-1]))
			start--;
		end += strlen(".o");
		if (start > chunk && file->mentioned.words.nr < MAX_MENTIONS &&
		    !word_list__has(&file->mentioned, start) &&
		    word_list__add(&file->mentioned, start, end - start))
			return -ENOMEM;
	}
	return 0;
}

static int scan_executable(struct catalog *catalog, const struct candidate *candidate,
			   struct cataloged_file *file)
{
	char *chunk __autofree = malloc(CHUNK_SIZE + OVERLAP);
	int err = chunk ? 0 : -ENOMEM;

	for (u64 offset = 0; !err && offset < MAX_SCANNED; offset += CHUNK_SIZE) {
		ssize_t len = file__pread_full(candidate->fd, chunk, CHUNK_SIZE + OVERLAP, offset);

		if (len < SELFMAG || (!offset && memcmp(chunk, ELFMAG, SELFMAG) != 0))
			break;
		for (const char *at = chunk; !err && file->cost < MAX_SCANNED; at++) {
			struct cataloged_object object = {};

			at = memmem(at, chunk + len - at, ELFMAG, SELFMAG);
			if (!at || at >= chunk + CHUNK_SIZE)
				break;
			object.offset = offset + (at - chunk);
			object.size = bpf_object_file__size_at(candidate->fd, object.offset);
			err = add_object(catalog, candidate, file, object);
		}
		err = err ?: add_mentions(file, chunk, len);
	}
	return err;
}

static int find_file(struct catalog *catalog, const struct candidate *candidate,
		     const struct stat *st, struct cataloged_file **result)
{
	const u64 key[] = { st->st_dev,		st->st_ino,	     st->st_size,
			    st->st_ctim.tv_sec, st->st_ctim.tv_nsec, !!candidate->mentioned };
	u64 hash = hash_bytes(0, key, sizeof(key));
	struct cataloged_file *file;
	int err = 0;

	*result = hash_index__first(&catalog->index, hash);
	if (*result)
		return 0;
	if (catalog->files.nr == MAX_FILES)
		catalog__deinit(catalog);

	*result = file = calloc(1, sizeof(*file));
	if (!file || array__push(&catalog->files, file)) {
		free(file);
		return -ENOMEM;
	}
	if (bpf_object_file__starts_at(candidate->fd, 0))
		err = add_object(catalog, candidate, file,
				 (struct cataloged_object){ 0, st->st_size });
	else if (candidate->mentioned)
		err = scan_executable(catalog, candidate, file);
	return err ?: hash_index__add(&catalog->index, hash, file);
}

static bool may_match(const struct cataloged_object *object, const struct inlines_search *search)
{
	array__for_each(wanted, &search->funcs) {
		u64 hash = hash_string(wanted->name);

		array__for_each(name, &object->names) {
			if (*name == hash && !wanted->calls)
				return true;
		}
	}
	return false;
}

int catalog__offer(struct catalog *catalog, const struct candidate *candidate,
		   struct inlines_search *search)
{
	struct cataloged_file *file;
	struct stat st;
	int err;

	if (fstat(candidate->fd, &st) || !S_ISREG(st.st_mode))
		return 0;
	err = find_file(catalog, candidate, &st, &file);
	if (err)
		return err;

	if (file->problem && candidate->is_loaders)
		err = inlines_search__suspect(search, candidate->path, file->problem);
	array__for_each(path, &file->mentioned.words)
		err = err ?: word_list__add(candidate->mentioned, *path, strlen(*path));
	array__for_each(object, &file->objects) {
		if (err || !may_match(object, search) ||
		    (catalog->open_object != object && read_object(catalog, candidate, object)))
			continue;
		catalog->open_object = object;
		err = inlines_search__offer(search, &catalog->open);
	}
	return err;
}
