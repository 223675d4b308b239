// SPDX-License-Identifier: GPL-2.0-only
#include "capture/synth/build-ids.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "capture/system/kernfs.h"
#include "symbol/elf/build-id.h"

/* A machine that makes new programs all day must not fill our memory with them. */
#define MAX_FILES 65536

struct mapped_file {
	struct file_key {
		u64 device, inode, generation;
	} key;
	struct build_id id;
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

int build_ids__init(struct build_ids *ids, struct perf_env *env)
{
	*ids = (struct build_ids){ .env = env, .proc = kernfs__open_proc() };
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

/*
 * Checks that the file is the mapped one by its inode alone. overlayfs and btrfs report different
 * devices in stat() and in a mapping.
 */
static bool read_if_same(const char *path, const struct mmap_record *mmap, struct build_id *id)
{
	int fd __autoclose = file__open_regular(path);
	struct stat st;

	if (fd < 0 || fstat(fd, &st) || st.st_ino != mmap->inode)
		return false;
	build_id__of_fd(id, fd);
	return true;
}

/* The path is as the process sees it, and the process may be gone. */
static bool read_id(const struct build_ids *ids, const struct mmap_record *mmap,
		    struct build_id *id)
{
	char path[PATH_MAX + 64];

	if (read_if_same(mmap->path, mmap, id))
		return true;
	snprintf(path, sizeof(path), "/proc/self/fd/%d/%u/root%s", ids->proc, mmap->pid,
		 mmap->path);
	return read_if_same(path, mmap, id);
}

/*
 * Sets @found to NULL if the file cannot be opened now. That is not cached, since a later try may
 * work.
 */
static int find_file(struct build_ids *ids, const struct mmap_record *mmap,
		     struct mapped_file **found)
{
	struct mapped_file file = {
		.key = { (u64)mmap->major << 32 | mmap->minor, mmap->inode,
			 mmap->inode_generation },
	};
	u64 hash = hash_bytes(0, &file.key, sizeof(file.key));

	hash_index__for_each(*found, &ids->files, hash) {
		if (!memcmp(&(*found)->key, &file.key, sizeof(file.key)))
			return 0;
	}
	if (!read_id(ids, mmap, &file.id))
		return 0;

	if (ids->files.nr == MAX_FILES)
		forget_files(ids);
	*found = arena__copy(&ids->arena, &file, sizeof(file));
	return *found ? hash_index__add(&ids->files, hash, *found) : -ENOMEM;
}

int build_ids__identify(struct build_ids *ids, struct sideband *record)
{
	struct mmap_record *mmap = &record->mmap;
	const struct build_id *known;
	struct mapped_file *file;
	int err;

	if (mmap->path[0] != '/' || !mmap->inode)
		return 0;
	err = find_file(ids, mmap, &file);
	if (err || !file || !file->id.size)
		return err;

	known = perf_env__build_id(ids->env, mmap->path);
	if (!known && ids->env->build_ids.nr < MAX_FILES)
		return perf_env__add_build_id(ids->env, &(struct build_id_entry){
								mmap->path, PERF_RECORD_MISC_USER,
								file->id });

	if (!known || !build_id__equal(known, &file->id)) {
		record->misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		mmap->build_id = file->id;
	}
	return 0;
}
