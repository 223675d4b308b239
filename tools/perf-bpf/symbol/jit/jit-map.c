// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit/jit-map.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/log.h"
#include "base/parse.h"
#include "symbol/kernel/kallsyms.h"

/* A start time is worked out from whole seconds. */
#define START_TIME_ERROR_SEC 1

static bool take_number(const char **at, const char *end, u64 *value)
{
	const char *digits = *at + (end - *at > 2 && starts_with(*at, "0x") ? 2 : 0);
	const char *after = scan_hex(digits, end, value);

	if (after == digits || end - after < 2 || (*after != ' ' && *after != '\t'))
		return false;
	*at = after + 1;
	return true;
}

/* When the process with the folder @process in procfs started, by the wall clock. */
static bool read_start_time(int process, time_t *started)
{
	int fd __autoclose = file__open_regular_at(process, "stat", 0);
	struct buf text __autobuf = {};
	struct timespec uptime;
	const char *field;

	if (fd < 0 || file__read_fd(fd, &text) || clock_gettime(CLOCK_BOOTTIME, &uptime))
		return false;

	/* It is the 20th field after the name, in clock ticks since boot. */
	field = strrchr(buf__string(&text), ')');
	for (int i = 0; field && i < 20; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return false;
	*started = time(NULL) - uptime.tv_sec + strtoll(field, NULL, 10) / sysconf(_SC_CLK_TCK);
	return true;
}

/* A process that is younger than the recording has only been given the same pid. */
static bool still_runs_as(const struct perf_env *env, u32 pid, uid_t uid)
{
	int process __autoclose = -1;
	struct stat st;
	time_t started;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u", pid);
	process = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (process < 0 || fstat(process, &st) || st.st_uid != uid ||
	    !read_start_time(process, &started))
		return false;
	return !env->file_modified || started <= env->file_modified + START_TIME_ERROR_SEC;
}

static bool is_trusted(const struct perf_env *env, u32 pid, uid_t owner)
{
	const u32 *recorded = facts__jit_user(&env->facts, pid);
	struct origin origin = origin__of(env);

	/* Whoever owns the recording could put any names into it anyway. */
	if (uid__is_root_or_self(owner) || owner == env->file_owner)
		return true;

	/* Another machine's pids and uids mean nothing here. */
	if (!origin__may_be_here(&origin))
		return false;
	return recorded ? *recorded == owner : still_runs_as(env, pid, owner);
}

/* People link to the map in a container. We follow that one link if it is their own, and no more. */
static int open_link_target(const char *path)
{
	int link __autoclose = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	int folder __autoclose = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
	char target[PATH_MAX] = {};
	struct stat st;

	if (link < 0 || folder < 0 || fstat(link, &st) ||
	    readlinkat(link, "", target, sizeof(target) - 1) < 0)
		return last_error();
	if (!uid__is_root_or_self(st.st_uid) || st.st_nlink != 1)
		return -ELOOP;
	return file__open_regular_at(folder, target, O_NOFOLLOW);
}

/* Judges the file that was opened, since its path can be made to lead elsewhere at any time. */
static bool may_use(int fd, const struct dso *dso, const struct perf_env *env)
{
	struct stat st;

	if (fstat(fd, &st))
		return false;

	if (!is_trusted(env, dso->pid, st.st_uid))
		pr_warn("%s is not used: its owner, uid %u, is not known to have run process %u; chown it to yourself if you trust it",
			dso->path, st.st_uid, dso->pid);
	else if (st.st_nlink != 1)
		pr_warn("%s is not used: it is a hard link, which anyone may have made; put a copy in its place",
			dso->path);
	else if (st.st_mode & S_IWOTH)
		pr_warn("%s is not used: anyone can write to it; 'chmod o-w' it if you trust it",
			dso->path);
	else
		return true;
	return false;
}

static int open_map(const char *path)
{
	int fd = file__open_regular_at(AT_FDCWD, path, O_NOFOLLOW);

	if (fd == -ELOOP)
		fd = open_link_target(path);
	if (fd == -ELOOP)
		pr_warn("%s is not used: it is another user's symbolic link, or leads to a second link; put a copy in its place",
			path);
	return fd;
}

int symtab__add_jit_map(struct symtab *symtab, const struct dso *dso, const struct perf_env *env,
			struct buf *text)
{
	int fd __autoclose = dso->pid ? open_map(dso->path) : -ENOENT;
	const char *line, *end;
	struct cursor in;

	if (fd < 0 || !may_use(fd, dso, env) || file__read_fd(fd, text))
		return text->err;

	in = kallsyms__begin(text->data, text->len);
	while (cursor__line(&in, &line, &end)) {
		u64 start, size;

		if (!take_number(&line, end, &start) || !take_number(&line, end, &size))
			continue;
		text->data[end - text->data] = '\0';
		if (symtab__add(symtab, (struct symbol){ start, start + size, line }))
			return -ENOMEM;
	}
	return symtab__sort(symtab);
}
