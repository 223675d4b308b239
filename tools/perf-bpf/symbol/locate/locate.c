// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/locate/locate.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/file.h"
#include "base/log.h"
#include "symbol/elf/build-id.h"
#include "symbol/locate/cache.h"
#include "symbol/locate/debug-paths.h"
#include "symbol/locate/identity.h"
#include "symbol/locate/in-root.h"

/* One pass over the candidates. After a find or an error, further tries do nothing. */
struct lookup {
	const struct search *search;
	const char *section; /* that the file must have; NULL for the code */

	/* What the next candidate is judged by, if there is no build id. */
	const u32 *crc; /* it must have this one */
	bool is_copy; /* it is known to be the mapped file, or a copy of that */

	u32 linked_crc; /* as the object's debuglink gives it */
	uid_t code_owner; /* root if the object itself was not found */
	struct elf_file *file;
	bool saw_other_build;
	int err;
};

static bool has_code(const struct elf_file *file)
{
	struct elf_section section;

	for (size_t i = 1; elf_getscn(file->elf, i); i++) {
		if (elf_file__section_at(file, i, &section) &&
		    (section.header.sh_flags & SHF_EXECINSTR))
			return true;
	}
	return !file->header.e_shnum;
}

static bool is_same_build(const struct lookup *lookup)
{
	const struct elf_file *file = lookup->file;
	const char *bytes;
	size_t size;

	if (lookup->search->build_id.size)
		return build_id__equal(&lookup->search->build_id, &file->build_id);
	if (lookup->is_copy)
		return true;
	if (!lookup->crc)
		return !lookup->search->distrusts_path &&
		       origin__can_run(&lookup->search->origin, file->header.e_machine);

	bytes = elf_rawfile(file->elf, &size);
	return bytes && crc32_z(0, (const u8 *)bytes, size) == *lookup->crc;
}

static bool is_over(const struct lookup *lookup)
{
	const struct search *search = lookup->search;

	return lookup->err || lookup->file->elf ||
	       (search->roots->ignores_vmlinux && search->dso->kind == DSO_KERNEL);
}

static void judge(struct lookup *lookup, int open_err)
{
	if (open_err) {
		lookup->err = open_err == -ENOMEM ? open_err : 0;
		return;
	}

	if (!is_same_build(lookup))
		lookup->saw_other_build = true;
	else if (lookup->section ? elf_file__has(lookup->file, lookup->section) :
				   has_code(lookup->file))
		return;
	elf_file__close(lookup->file);
}

static __printf(2, 3) void try_path(struct lookup *lookup, const char *fmt, ...)
{
	char path[PATH_MAX];
	va_list args;
	int len;

	if (is_over(lookup))
		return;

	va_start(args, fmt);
	len = vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);
	if (len <= 0 || len >= PATH_MAX)
		return;
	judge(lookup, elf_file__open(lookup->file, path));
	pr_debug("looking for the %s of %s: %s %s", lookup->section ?: "code",
		 lookup->search->dso->name, lookup->file->elf ? "found in" : "not in", path);
}

/*
 * Tries @root@path, a place where we only guess that a file may be. If @folder is one such as /tmp,
 * anyone can put a file there, and can give it the right build id or checksum too.
 */
static void try_in_folder(struct lookup *lookup, const char *folder, const char *root,
			  const char *path)
{
	struct elf_file *file = lookup->file;
	struct stat st;

	if (is_over(lookup))
		return;
	try_path(lookup, "%s%s", root, path);
	if (!file->elf || uid__is_root_or_self(file->owner) || file->owner == lookup->code_owner ||
	    (!stat(*folder ? folder : "/", &st) && !(st.st_mode & S_IWOTH)))
		return;

	pr_warn("%s%s is not used: it is uid %u's, in a folder that anyone can write to; chown it to yourself if you trust it",
		root, path, file->owner);
	elf_file__close(file);
}

static const struct build_id *id_in_cache(const struct search *search)
{
	if (!*search->roots->cache)
		return NULL;
	if (build_id__is_stand_in(&search->made_up_id))
		return &search->made_up_id;
	return search->build_id.size ? &search->build_id : NULL;
}

static void try_in_cache(struct lookup *lookup, struct cache_name folder, const char *leaf)
{
	lookup->is_copy = true;
	try_path(lookup, "%s/%s%s", lookup->search->roots->cache, folder.path, leaf);
	lookup->is_copy = false;
}

/* Opens @path in the root of the process that had the object, or its executable if @path is NULL. */
static int open_in_process(const struct search *search, const char *path)
{
	int proc __autoclose = open("/proc", O_PATH | O_CLOEXEC), link __autoclose = -1;
	char name[32];

	snprintf(name, sizeof(name), "%u/%s", search->dso->mapped_by, path ? "root" : "exe");
	link = openat(proc, name, O_PATH | O_CLOEXEC);
	if (link < 0)
		return last_error();
	return path ? file__open_in_root(proc, link, path) : file__reopen(proc, link);
}

/* Takes @fd, which may be an error, and gives it back only if it is the file that was mapped. */
static int keep_if_mapped(const struct search *search, int fd)
{
	struct stat st;

	if (fd >= 0 && (fstat(fd, &st) || !search__is_mapped_file(search, fd, &st)))
		close_fd(&fd);
	return fd;
}

int dso__open_mapped_file(const struct dso *dso)
{
	const struct search search = { .dso = dso };
	int fd = keep_if_mapped(&search, file__open_regular(dso->path));

	if (fd < 0)
		fd = keep_if_mapped(&search, open_in_process(&search, dso->path));
	return fd < 0 ? keep_if_mapped(&search, open_in_process(&search, NULL)) : fd;
}

static void try_code_in_process(struct lookup *lookup, const char *path)
{
	const struct search *search = lookup->search;
	int fd __autoclose = is_over(lookup) ? -1 : open_in_process(search, path);
	struct stat st;

	if (fd < 0 || fstat(fd, &st) ||
	    (!search->build_id.size && !search__is_mapped_file(search, fd, &st)))
		return;
	lookup->is_copy = true;
	try_path(lookup, "/proc/self/fd/%d", fd);
	lookup->is_copy = false;
}

/* The recorder leaves an empty copy if it has met two files with this path and id. */
static bool is_disputed(const struct search *search)
{
	const struct build_id *id = id_in_cache(search);
	char path[PATH_MAX + sizeof(struct cache_name) + 8];
	struct stat st;

	if (!id)
		return false;
	snprintf(path, sizeof(path), "%s/%s/elf", search->roots->cache,
		 cache__untrusted_folder(search->dso->path, id).path);
	return !stat(path, &st) && !st.st_size;
}

/* For a recording that made no copies, and for a pipe, whose reader may be quicker than the copy. */
static void try_process(struct lookup *lookup)
{
	const struct search *search = lookup->search;

	if (*search->roots->symfs || !origin__may_be_here(&search->origin) || is_disputed(search))
		return;
	try_code_in_process(lookup, search->dso->path);
	try_code_in_process(lookup, NULL);
}

static void try_untrusted_cache(struct lookup *lookup, const char *leaf)
{
	const struct build_id *id = id_in_cache(lookup->search);

	if (id)
		try_in_cache(lookup, cache__untrusted_folder(lookup->search->dso->path, id), leaf);
}

static void try_cache(struct lookup *lookup, const char *leaf)
{
	const struct search *search = lookup->search;
	const struct build_id *id = id_in_cache(search);

	if (search->uses_untrusted)
		try_untrusted_cache(lookup, leaf);
	else if (id && !is_over(lookup) && !cache__links_to_untrusted(search->roots->cache, id))
		try_in_cache(lookup, cache__link(id), leaf);
}

static void try_debuginfod(struct lookup *lookup, enum download_kind kind)
{
	const struct search *search = lookup->search;
	struct download download = { kind, &search->build_id, search->dso->path };
	char *path __autofree = NULL;

	if (!is_over(lookup))
		path = debuginfod__fetch(search->roots->debuginfod, &download);
	if (path)
		try_path(lookup, "%s", path);
}

/* Only by build id: nothing else tells one kernel of a release from another. */
static void try_vmlinux(struct lookup *lookup)
{
	const char *root = lookup->search->roots->symfs, *release = lookup->search->origin.release;

	if (!lookup->search->build_id.size)
		return;
	try_in_folder(lookup, ".", "", "./vmlinux");
	try_path(lookup, "%s/vmlinux", root);
	try_path(lookup, "%s/boot/vmlinux", root);
	try_path(lookup, "%s/boot/vmlinux-%s", root, release);
	try_path(lookup, "%s" DEBUG_ROOT "/boot/vmlinux-%s", root, release);
	try_path(lookup, "%s" DEBUG_ROOT "/boot/vmlinux-%s.debug", root, release);
	try_path(lookup, "%s" DEBUG_ROOT "/lib/modules/%s/vmlinux", root, release);
	try_path(lookup, "%s/lib/modules/%s/build/vmlinux", root, release);
}

static void try_code(struct lookup *lookup)
{
	const struct search *search = lookup->search;
	const struct dso *dso = search->dso;

	if (dso->path[0] == '/')
		try_path(lookup, "%s%s", search->roots->symfs, dso->path);
	if (search->uses_process)
		try_process(lookup);
	try_cache(lookup, dso->kind == DSO_VDSO ? "/vdso" : "/elf");
	try_cache(lookup, ""); /* as perf kept it before 4.8 */

	if (dso->kind == DSO_KERNEL)
		try_vmlinux(lookup);
	if (dso->kind == DSO_VDSO && !is_over(lookup) &&
	    (search->build_id.size || (streq(dso->path, "[vdso]") && *search->origin.release &&
				       origin__may_be_here(&search->origin))))
		judge(lookup, elf_file__open_own_vdso(lookup->file));
}

static void try_debug_path(void *ctx, const struct debug_path *candidate)
{
	struct lookup *lookup = ctx;
	const char *root = lookup->search->roots->symfs, *path = lookup->search->dso->path;
	char folder[PATH_MAX];

	lookup->crc = candidate->is_linked ? &lookup->linked_crc : NULL;
	if (lookup->search->uses_process && !is_over(lookup)) {
		int fd __autoclose = open_in_process(lookup->search, candidate->path);

		if (fd >= 0)
			try_path(lookup, "/proc/self/fd/%d", fd);
	}
	if (candidate->is_beside) {
		snprintf(folder, sizeof(folder), "%s%.*s", root, (int)(strrchr(path, '/') - path),
			 path);
		try_in_folder(lookup, folder, root, candidate->path);
	} else {
		try_path(lookup, "%s%s", root, candidate->path);
	}
	lookup->crc = NULL;
}

int search__open_code(struct search *search, struct elf_file *file)
{
	struct lookup lookup = { .search = search, .file = file };

	*file = (struct elf_file){};
	search__check_path(search);
	try_code(&lookup);
	if (lookup.saw_other_build && !search->distrusts_path)
		search->miss = MISS_OTHER_BUILD;

	if (!is_over(&lookup) && search->dso->kind == DSO_FILE && search->dso->path[0] == '/') {
		try_untrusted_cache(&lookup, "/elf");
		search->uses_untrusted = file->elf;
		try_process(&lookup);
		search->uses_process = file->elf && !search->uses_untrusted;
		try_debuginfod(&lookup, DOWNLOAD_CODE);
	}
	if (file->elf && !search->build_id.size && !search->distrusts_path)
		search->build_id = file->build_id;
	return lookup.err;
}

int search__open_debug(const struct search *search, const struct elf_file *code,
		       const char *section, struct elf_file *file)
{
	struct lookup lookup = { .search = search, .section = section, .file = file };
	struct debug_query query = { &search->build_id, search->dso->path };

	*file = (struct elf_file){};
	lookup.code_owner = code->owner;
	if (code->elf)
		query.link = dwelf_elf_gnu_debuglink(code->elf, &lookup.linked_crc);

	try_cache(&lookup, "/debug");
	debug_paths__visit(&query, try_debug_path, &lookup);
	try_code(&lookup);

	/* Nearly all code unwinds by its own .eh_frame, so that is not worth a download. */
	if (!streq(section, ".debug_frame"))
		try_debuginfod(&lookup, DOWNLOAD_DEBUG);
	return lookup.err;
}

int search__open_shared(const struct search *search, const char *path, const struct build_id *id,
			struct elf_file *file)
{
	struct search shared = { .roots = search->roots, .dso = search->dso, .build_id = *id };
	struct lookup lookup = { .search = &shared, .section = ".debug_str", .file = file };

	*file = (struct elf_file){};
	try_cache(&lookup, "/debug");
	debug_paths__visit(&(struct debug_query){ id, "" }, try_debug_path, &lookup);
	if (path[0] == '/')
		try_path(&lookup, "%s%s", search->roots->symfs, path);
	try_debuginfod(&lookup, DOWNLOAD_DEBUG);
	return lookup.err;
}

int search__open_split(const struct search *search, const char *folder, const char *name,
		       uid_t owner, struct elf_file *file)
{
	struct search split = *search;
	struct lookup lookup = {
		.search = &split,
		.section = ".debug_info.dwo",
		.code_owner = owner,
		.file = file,
	};
	char in_root[PATH_MAX], path[PATH_MAX];

	*file = (struct elf_file){};
	split.build_id.size = 0;
	split.distrusts_path = false; /* the unit's id decides */
	if (snprintf(in_root, sizeof(in_root), "%s%s", search->roots->symfs, folder) < PATH_MAX &&
	    snprintf(path, sizeof(path), "/%s", name) < PATH_MAX)
		try_in_folder(&lookup, in_root, in_root, path);
	return lookup.err;
}
