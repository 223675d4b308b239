// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/locate/locate.h"

#include <elfutils/libdwelf.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <zlib.h>

#include "base/file.h"
#include "base/log.h"
#include "symbol/elf/build-id.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* One pass over the candidates. After a find or an error, further tries do nothing. */
struct lookup {
	const struct search *search;
	const char *section; /* that the file must have; NULL for the code */
	const u32 *crc; /* that it must have, if there is no build id to go by */
	uid_t code_owner; /* root if the object itself was not found */
	struct elf_file *file;
	bool saw_other_build;
	int err;
};

struct origin origin__of(const struct perf_env *env)
{
	struct origin origin;

	snprintf(origin.release, sizeof(origin.release), "%s", env->os_release ?: "");
	snprintf(origin.hostname, sizeof(origin.hostname), "%s", env->hostname ?: "");
	snprintf(origin.arch, sizeof(origin.arch), "%s", env->arch ?: "");
	return origin;
}

bool origin__may_be_here(const struct origin *origin)
{
	struct utsname here;

	return !uname(&here) && (!*origin->release || streq(origin->release, here.release)) &&
	       (!*origin->hostname || streq(origin->hostname, here.nodename));
}

static bool origin__can_run(const struct origin *origin, u16 machine)
{
	static const struct {
		const char *prefix;
		u16 machines[2];
	} families[] = {
		{ "x86", { EM_X86_64, EM_386 } },
		{ "i686", { EM_386 } },
		{ "aarch64", { EM_AARCH64, EM_ARM } },
		{ "arm", { EM_AARCH64, EM_ARM } },
		{ "ppc", { EM_PPC64, EM_PPC } },
		{ "s390", { EM_S390 } },
		{ "riscv", { EM_RISCV } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		if (starts_with(origin->arch, families[i].prefix))
			return machine == families[i].machines[0] ||
			       machine == families[i].machines[1];
	}
	return true;
}

void search_roots__init(struct search_roots *roots, const char *symfs)
{
	/* perf passes its buildid.dir setting on to its subcommands in this variable. */
	const char *cache = symfs ? NULL : getenv("PERF_BUILDID_DIR");
	const char *home = symfs ?: getenv("HOME");

	*roots = (struct search_roots){ .symfs = symfs ?: "" };
	if (cache || home)
		snprintf(roots->cache, sizeof(roots->cache), cache ? "%s" : "%s/.debug",
			 cache ?: home);
}

struct search search__for(const struct search_roots *roots, const struct perf_env *env,
			  const struct dso *dso)
{
	const struct build_id *listed = perf_env__build_id(env, dso->path);

	return (struct search){
		.roots = roots,
		.dso = dso,
		.origin = origin__of(env),
		.build_id = listed && !dso->build_id.size ? *listed : dso->build_id,
	};
}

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
	if (!lookup->crc)
		return origin__can_run(&lookup->search->origin, file->header.e_machine);

	bytes = elf_rawfile(file->elf, &size);
	return bytes && crc32_z(0, (const u8 *)bytes, size) == *lookup->crc;
}

static bool is_over(const struct lookup *lookup)
{
	return lookup->err || lookup->file->elf;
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
	if (len > 0 && len < PATH_MAX)
		judge(lookup, elf_file__open(lookup->file, path));
}

/*
 * Tries @folder/@prefix@name, a place where we only guess that a file may be. In a folder such as
 * /tmp, anyone can put one there, and can give it the right build id or checksum too.
 */
static void try_in_folder(struct lookup *lookup, const char *folder, const char *prefix,
			  const char *name)
{
	struct elf_file *file = lookup->file;
	struct stat st;

	if (is_over(lookup))
		return;
	try_path(lookup, "%s/%s%s", folder, prefix, name);
	if (!file->elf || uid__is_root_or_self(file->owner) || file->owner == lookup->code_owner ||
	    (!stat(*folder ? folder : "/", &st) && !(st.st_mode & S_IWOTH)))
		return;

	pr_warn("%s/%s%s is not used: it is uid %u's, in a folder that anyone can write to; chown it to yourself if you trust it",
		folder, prefix, name, file->owner);
	elf_file__close(file);
}

static void try_cache(struct lookup *lookup, const char *leaf)
{
	const struct search *search = lookup->search;
	struct build_id_text id = build_id__text(&search->build_id);

	if (search->build_id.size && *search->roots->cache)
		try_path(lookup, "%s/.build-id/%.2s/%s%s", search->roots->cache, id.hex, id.hex + 2,
			 leaf);
}

/* Only by build id: nothing else tells one kernel of a release from another. */
static void try_vmlinux(struct lookup *lookup)
{
	const char *root = lookup->search->roots->symfs, *release = lookup->search->origin.release;

	if (!lookup->search->build_id.size)
		return;
	try_in_folder(lookup, ".", "", "vmlinux");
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
	try_cache(lookup, dso->kind == DSO_VDSO ? "/vdso" : "/elf");
	try_cache(lookup, ""); /* as perf kept it before 4.8 */

	if (dso->kind == DSO_KERNEL)
		try_vmlinux(lookup);
	if (dso->kind == DSO_VDSO && !is_over(lookup) &&
	    (search->build_id.size || (streq(dso->path, "[vdso]") && *search->origin.release &&
				       origin__may_be_here(&search->origin))))
		judge(lookup, elf_file__open_own_vdso(lookup->file));
}

static void try_debuglink(struct lookup *lookup, const struct elf_file *code, const char *folder,
			  int dir_len)
{
	const char *root = lookup->search->roots->symfs, *path = lookup->search->dso->path;
	const char *link;
	u32 crc;

	link = code->elf ? dwelf_elf_gnu_debuglink(code->elf, &crc) : NULL;
	if (!link)
		return;

	lookup->crc = &crc;
	try_in_folder(lookup, folder, "", link);
	try_in_folder(lookup, folder, ".debug/", link);
	try_path(lookup, "%s" DEBUG_ROOT "%.*s/%s", root, dir_len, path, link);
	lookup->crc = NULL;
}

static void try_debug_by_path(struct lookup *lookup, const struct elf_file *code)
{
	const char *root = lookup->search->roots->symfs, *path = lookup->search->dso->path;
	const char *base = strrchr(path, '/');
	char folder[PATH_MAX];

	snprintf(folder, sizeof(folder), "%s%.*s", root, (int)(base - path), path);
	lookup->code_owner = code->owner;
	try_debuglink(lookup, code, folder, base - path);
	try_path(lookup, "%s" DEBUG_ROOT "%s.debug", root, path);
	try_path(lookup, "%s" DEBUG_ROOT "%s", root, path);
	if (starts_with(path, "/usr/lib/"))
		try_path(lookup, "%s" DEBUG_ROOT "%s", root, path + strlen("/usr"));
	try_in_folder(lookup, folder, ".debug/", base + 1);
}

int search__open_code(struct search *search, struct elf_file *file)
{
	struct lookup lookup = { .search = search, .file = file };

	*file = (struct elf_file){};
	try_code(&lookup);

	if (file->elf && !search->build_id.size)
		search->build_id = file->build_id;
	if (!is_over(&lookup) && lookup.saw_other_build && search->dso->path[0] == '/')
		pr_warn("%s%s is not the build that was recorded%s%s, so it is not used; point --symfs at a copy of that build",
			search->roots->symfs, search->dso->path, search->build_id.size ? ", " : "",
			build_id__text(&search->build_id).hex);
	return lookup.err;
}

static void try_debug_by_id(struct lookup *lookup)
{
	const struct search *search = lookup->search;
	struct build_id_text id = build_id__text(&search->build_id);

	try_cache(lookup, "/debug");
	if (search->build_id.size)
		try_path(lookup, "%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug", search->roots->symfs,
			 id.hex, id.hex + 2);
}

int search__open_debug(const struct search *search, const struct elf_file *code,
		       const char *section, struct elf_file *file)
{
	struct lookup lookup = { .search = search, .section = section, .file = file };

	*file = (struct elf_file){};
	try_debug_by_id(&lookup);
	if (search->dso->path[0] == '/')
		try_debug_by_path(&lookup, code);
	try_code(&lookup);
	return lookup.err;
}

int search__open_shared(const struct search *search, const char *path, const struct build_id *id,
			struct elf_file *file)
{
	struct search shared = { .roots = search->roots, .build_id = *id };
	struct lookup lookup = { .search = &shared, .section = ".debug_str", .file = file };

	*file = (struct elf_file){};
	try_debug_by_id(&lookup);
	if (path[0] == '/')
		try_path(&lookup, "%s%s", search->roots->symfs, path);
	return lookup.err;
}
