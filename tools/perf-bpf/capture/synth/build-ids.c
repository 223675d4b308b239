// SPDX-License-Identifier: GPL-2.0-only
#include "capture/synth/build-ids.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "capture/system/clock.h"
#include "capture/system/kernfs.h"
#include "symbol/elf/build-id.h"
#include "symbol/locate/identity.h"

/* A machine that makes new programs all day must not fill our memory with them. */
#define MAX_FILES 65536

struct known_file {
	struct file_key {
		struct inode_id inode;
		u64 path_hash;
	} key;
	struct build_id id; /* empty if it is no ELF file */
	struct build_id version; /* its stand-in, which changes whenever the file does */
	u64 written_at; /* in nanoseconds since 1970 */
	u64 round; /* in which it was last looked at */
	bool is_at_path, is_trusted, is_ambiguous;
};

static int add_vdso(struct perf_env *env)
{
	struct build_id_entry entry = { "[vdso]", PERF_RECORD_MISC_USER };
	ElfW(Ehdr) const *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	char *copy __autofree = NULL;
	size_t size;
	Elf *elf;

	if (!image)
		return 0;
	size = image->e_shoff + image->e_shnum * sizeof(ElfW(Shdr));
	copy = malloc(size);
	if (!copy)
		return -ENOMEM;

	elf_version(EV_CURRENT);
	elf = elf_memory(memcpy(copy, image, size), size);
	if (elf)
		build_id__of_elf(&entry.id, elf);
	elf_end(elf);
	return entry.id.size ? perf_env__add_build_id(env, &entry) : 0;
}

void build_ids__init_off(struct build_ids *ids, struct perf_env *env)
{
	int proc = kernfs__open_proc();

	*ids = (struct build_ids){ .env = env, .proc = proc, .finder.proc = proc, .is_off = true };
}

int build_ids__init(struct build_ids *ids, struct perf_env *env)
{
	build_ids__init_off(ids, env);
	ids->is_off = false;
	return add_vdso(env);
}

static void forget_files(struct build_ids *ids)
{
	hash_index__deinit(&ids->files);
	arena__deinit(&ids->arena);
}

void build_ids__deinit(struct build_ids *ids)
{
	if (ids->env)
		close_fd(&ids->proc);
	forget_files(ids);
}

void build_ids__begin_round(struct build_ids *ids, u64 newest)
{
	ids->round++;
	ids->finder.nr_scans = 0;
	ids->record_time = newest;
	ids->wall_time = clock_nsec(CLOCK_REALTIME);
}

static u64 nsec_of(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static void describe(struct known_file *file, const struct found_file *found, const char *path)
{
	struct build_id version = build_id__stand_in(path, &found->stat);

	file->is_at_path = found->is_at_path;
	file->is_trusted = found->is_trusted;
	file->is_ambiguous = found->is_ambiguous;
	if (build_id__equal(&file->version, &version))
		return;

	/* Anyone can set the first time, and a rename or a chmod changes the second. */
	file->written_at = min(nsec_of(found->stat.st_mtim), nsec_of(found->stat.st_ctim));
	file->version = version;
	if (build_id__of_fd(&file->id, found->fd) != -ENOEXEC && !build_id__is_real(&file->id))
		file->id = version;
}

/*
 * Sets @result to NULL if the file has never been opened. That is not cached, since a later try may
 * work.
 */
static int find_file(struct build_ids *ids, const struct mmap_record *mmap,
		     struct known_file **result)
{
	struct file_key key = { mmap_record__inode(mmap), hash_string(mmap->path) };
	u64 hash = hash_bytes(0, &key, sizeof(key));
	struct found_file found;
	struct known_file *file;
	int fd __autoclose = -1;

	hash_index__for_each(file, &ids->files, hash) {
		if (!memcmp(&file->key, &key, sizeof(key)))
			break;
	}
	*result = file;
	if ((file && file->round == ids->round && !file->is_ambiguous) ||
	    !file_finder__open(&ids->finder, mmap, &found))
		return 0;
	fd = found.fd;

	if (!file) {
		if (ids->files.nr == MAX_FILES)
			forget_files(ids);
		file = arena__copy(&ids->arena, &(struct known_file){ key }, sizeof(*file));
		if (!file || hash_index__add(&ids->files, hash, file))
			return -ENOMEM;
	}
	file->round = ids->round;
	describe(file, &found, mmap->path);
	*result = file;
	return 0;
}

/* A short-lived program can be overwritten before we read its record, and still keep its inode. */
static bool was_overwritten(const struct build_ids *ids, const struct known_file *file, u64 time)
{
	u64 mapped_by = ids->wall_time - (ids->record_time - time);

	/* A file server's clock may be ahead of ours. */
	return time && time <= ids->record_time && file->written_at > mapped_by &&
	       file->written_at <= clock_nsec(CLOCK_REALTIME);
}

static void put_in_record(struct sideband *record, const struct build_id *id)
{
	record->misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	record->mmap.build_id = *id;
}

static int put_id(struct build_ids *ids, struct sideband *record, const struct known_file *file)
{
	char name[PATH_MAX + sizeof(STAND_IN_PREFIX)];
	struct build_id_entry entry = { name, PERF_RECORD_MISC_USER, file->id };
	const char *path = record->mmap.path;
	const struct build_id *listed;

	/* perf would take a stand-in there for a real id, and then not find the file. */
	if (ids->are_in_records && !build_id__is_stand_in(&file->id)) {
		put_in_record(record, &file->id);
		return 0;
	}

	snprintf(name, sizeof(name), STAND_IN_PREFIX "%s", path);
	listed = perf_env__build_id(ids->env, path) ?: perf_env__build_id(ids->env, name);
	if (!build_id__is_stand_in(&file->id))
		entry.path = path;

	if (file->is_at_path && !listed && ids->env->build_ids.nr < MAX_FILES)
		return perf_env__add_build_id(ids->env, &entry);
	if (!listed || !build_id__equal(listed, &file->id))
		put_in_record(record, &file->id);
	return 0;
}

int build_ids__identify(struct build_ids *ids, struct sideband *record)
{
	bool is_code = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
	const struct mapping_listener *listener = &ids->listener;
	const struct mmap_record *mmap = &record->mmap;
	struct known_file *file;
	int err;

	if (ids->is_off || mmap->path[0] != '/' || !mmap->inode ||
	    (is_code && mmap_record__is_anonymous(mmap) && !(mmap->flags & MAP_HUGETLB)))
		return 0;
	err = find_file(ids, mmap, &file);
	if (err || (file && !file->id.size))
		return err;

	if (!file || was_overwritten(ids, file, record->id.time)) {
		/* Shared memory keeps its inode, which is how perf tells who shares it. */
		if (is_code ? !mmap_record__is_anonymous(mmap) :
			      perf_env__build_id(ids->env, mmap->path) != NULL) {
			put_in_record(record, &UNKNOWN_BUILD_ID);
			ids->nr_missed++;
		}
		return 0;
	}

	if (is_code && listener->ctx)
		err = listener->mapped(listener->ctx, mmap, &file->id, file->is_trusted);
	return err ?: put_id(ids, record, file);
}
