// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/locate/search.h"

#include <elf.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "symbol/elf/build-id.h"
#include "symbol/locate/cache.h"
#include "symbol/locate/identity.h"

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

bool origin__can_run(const struct origin *origin, u16 machine)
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
	*roots = (struct search_roots){ .symfs = symfs ?: "" };
	cache__find_root(roots->cache, symfs);
}

static struct build_id recorded_id(const struct perf_env *env, const struct dso *dso)
{
	const struct build_id *listed = perf_env__build_id(env, dso->path);
	char name[PATH_MAX + sizeof(STAND_IN_PREFIX)];

	if (dso->build_id.size)
		return dso->build_id;
	snprintf(name, sizeof(name), STAND_IN_PREFIX "%s", dso->path);
	listed = listed ?: perf_env__build_id(env, name);
	return listed ? *listed : dso->build_id;
}

struct search search__for(const struct search_roots *roots, const struct perf_env *env,
			  const struct dso *dso)
{
	struct build_id id = recorded_id(env, dso);
	struct search search = {
		.roots = roots,
		.dso = dso,
		.origin = origin__of(env),
		.recorded_until = env->file_modified,
		.is_perfs = !env->facts.started_at,
	};

	if (build_id__is_real(&id))
		search.build_id = id;
	else
		search.made_up_id = id;
	return search;
}

/*
 * perf reads build ids at the end of its recording, by path. If a container has gone by then, or the file
 * has been replaced, it lists the id of the wrong file: one that was there, but was not the one mapped.
 */
static bool has_id_of_wrong_file(const struct search *search, int fd, const struct stat *st)
{
	struct inode_id inode = search->dso->inode;
	struct build_id id;

	if (!search->is_perfs || !inode.number || !*search->origin.hostname ||
	    !origin__may_be_here(&search->origin) || st->st_ctime > search->recorded_until)
		return false;

	/* A disk may have another number after a reboot. */
	if (inode.major && major(st->st_dev)) {
		inode.major = major(st->st_dev);
		inode.minor = minor(st->st_dev);
	}
	return !inode_id__match(&inode, fd, st) && !build_id__of_fd(&id, fd) &&
	       build_id__equal(&id, &search->build_id);
}

bool search__is_mapped_file(const struct search *search, int fd, const struct stat *st)
{
	struct build_id stand_in = build_id__stand_in(search->dso->path, st);

	if (search->made_up_id.size)
		return build_id__equal(&search->made_up_id, &stand_in);
	return search->dso->inode.number && inode_id__match(&search->dso->inode, fd, st) &&
	       (!search->recorded_until || st->st_mtime <= search->recorded_until);
}

void search__check_path(struct search *search)
{
	const struct dso *dso = search->dso;
	int fd __autoclose = -1;
	struct stat st;
	bool exists;

	if (*search->roots->symfs || (!dso->inode.number && !search->made_up_id.size))
		return;
	fd = file__open_regular(dso->path);
	exists = fd >= 0 && !fstat(fd, &st);

	if (search->build_id.size)
		search->distrusts_path = exists && has_id_of_wrong_file(search, fd, &st);
	else
		search->distrusts_path = !exists || !search__is_mapped_file(search, fd, &st);
	if (!search->distrusts_path)
		return;

	search->build_id = (struct build_id){};
	if (build_id__equal(&search->made_up_id, &UNKNOWN_BUILD_ID))
		search->miss = MISS_NEVER_SEEN;
	else if (exists)
		search->miss = MISS_OTHER_FILE;
}
