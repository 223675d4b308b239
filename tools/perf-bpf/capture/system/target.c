// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/target.h"

#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/fd-limit.h"
#include "base/hash.h"
#include "base/log.h"
#include "capture/system/kernfs.h"
#include "format/count.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"

void target_opts__deinit(struct target_opts *opts)
{
	id_list__deinit(&opts->cpus);
	id_list__deinit(&opts->pids);
	id_list__deinit(&opts->tids);
}

int cpus__online(struct id_list *cpus)
{
	char line[4096];
	int err = file__read_line(ONLINE_CPUS, line, sizeof(line)) ?: id_list__parse(cpus, line);

	if (err && err != -ENOMEM)
		pr_err("cannot read " ONLINE_CPUS ": %s; mount sysfs on /sys", strerror(-err));
	return err;
}

/* The kernel makes a CPU's topology folder anew each time that it comes on line. */
u64 cpus__generation(void)
{
	struct id_list cpus __cleanup(id_list__deinit) = {};
	u64 hash = 0;

	if (cpus__online(&cpus))
		return 0;
	array__for_each(cpu, &cpus.ids) {
		struct stat folder = {};
		char path[64];

		snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/topology", *cpu);
		stat(path, &folder);
		hash = hash_mix(hash_mix(hash, *cpu), folder.st_ino);
	}
	return hash;
}

static int choose_cpus(struct target *target, const struct id_list *wanted)
{
	int err = cpus__online(&target->cpus);

	if (err || !wanted->ids.nr)
		return err;
	array__for_each(cpu, &wanted->ids) {
		if (!id_list__has(&target->cpus, *cpu))
			return pr_fail(-ENODEV,
				       "CPU %u is not online; " ONLINE_CPUS " lists those that are",
				       *cpu);
	}
	memcpy(target->cpus.ids.items, wanted->ids.items, wanted->ids.nr * sizeof(u32));
	target->cpus.ids.nr = wanted->ids.nr;
	return 0;
}

static int find_process(int proc, u32 tid, u32 *pid)
{
	struct buf status __autobuf = {};
	const char *tgid;

	if (kernfs__read(proc, &status, "%u/status", tid) == -ENOMEM)
		return -ENOMEM;
	tgid = strstr(buf__string(&status), "\nTgid:");
	if (!tgid)
		return pr_fail(-ESRCH, "there is no process or thread %u; 'ps -eT' lists them",
			       tid);
	*pid = strtoul(tgid + strlen("\nTgid:"), NULL, 10);
	return 0;
}

static bool has_process(const struct target *target, u32 pid)
{
	array__for_each(thread, &target->threads) {
		if (thread->pid == pid && thread->may_vanish)
			return true;
	}
	return false;
}

static int add_process(struct target *target, int proc, u32 pid)
{
	struct word_list tids __cleanup(word_list__deinit) = {};
	struct target_thread thread = { pid, pid, .may_vanish = true };
	int err = 0;

	if (kernfs__list(proc, &tids, "%u/task", pid) || !tids.words.nr)
		return array__push(&target->threads, thread);

	array__for_each(name, &tids.words) {
		thread.tid = strtoul(*name, NULL, 10);
		err = err ?: array__push(&target->threads, thread);
	}
	return err;
}

static int add_threads(struct target *target, int proc, u32 tid, bool with_siblings)
{
	struct target_thread thread = { .tid = tid };
	int err = find_process(proc, tid, &thread.pid);

	if (err || has_process(target, thread.pid))
		return err;
	return with_siblings ? add_process(target, proc, thread.pid) :
			       array__push(&target->threads, thread);
}

static int add_user(struct target *target, int proc, const char *user)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	const struct passwd *account = getpwnam(user);
	u64 uid = account ? account->pw_uid : 0, pid;
	struct stat st;
	int err;

	if (!account && !parse_u64(user, &uid) && !streq(user, ANY_USER))
		return pr_fail(-ENOENT,
			       "cannot find user '%s'; give the number that 'id -u' prints", user);

	target->is_user = true;
	err = kernfs__list(proc, &names, ".");
	array__for_each(name, &names.words) {
		if (!err && parse_u64(*name, &pid) && pid != (u64)getpid() &&
		    !fstatat(proc, *name, &st, 0) && (st.st_uid == uid || streq(user, ANY_USER)))
			err = add_process(target, proc, pid);
	}
	if (!err && !target->threads.nr)
		return pr_fail(-ESRCH, "user %s has no process; start one first, or use -a", user);
	return err;
}

static int add_named_threads(struct target *target, const struct target_opts *opts)
{
	int proc __autoclose = kernfs__open_proc();
	int err = 0;

	if (proc < 0)
		return pr_fail(proc, "/proc is not that of this pid namespace; mount one that is");
	if (opts->user)
		return add_user(target, proc, opts->user);
	array__for_each(pid, &opts->pids.ids)
		err = err ?: add_threads(target, proc, *pid, true);
	array__for_each(tid, &opts->tids.ids)
		err = err ?: add_threads(target, proc, *tid, false);
	return err;
}

int cgroup__open(const char *name)
{
	int root __autoclose = kernfs__open_cgroups();
	const char *below = name + strspn(name, "/");
	int fd;

	fd = openat(root, *below ? below : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 && starts_with(name, "/sys/fs/cgroup"))
		fd = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	if (root < 0)
		return pr_fail(root, "cannot find cgroup '%s'; mount cgroup2 on /sys/fs/cgroup",
			       name);
	return pr_fail(-ENOENT, "cannot open cgroup '%s': %m; name it as /proc/PID/cgroup does",
		       name);
}

static int add_cgroups(struct target *target, const char *list)
{
	char *copy __autofree = strdup(list), *rest = copy;

	if (!copy)
		return -ENOMEM;
	for (const char *name; (name = strsep(&rest, ","));) {
		int fd = -1;

		if (array__reserve(&target->cgroups, 1))
			return -ENOMEM;
		if (*name)
			fd = fd_limit__check(1) ?: cgroup__open(name);
		if (*name && fd < 0)
			return fd;
		target->cgroups.items[target->cgroups.nr++] = fd;
	}
	return 0;
}

int target__init(struct target *target, const struct target_opts *opts, pid_t workload)
{
	bool has_threads = target_opts__has_tasks(opts);
	struct target_thread only = { ALL_THREADS, ALL_THREADS };
	int err;

	*target = (struct target){};
	if (opts->user &&
	    (opts->pids.ids.nr || opts->tids.ids.nr || opts->all_cpus || opts->cgroups))
		return pr_fail(-EINVAL, "-u does not go with -a, -p, -t or -G; choose one");
	if (has_threads && (opts->all_cpus || opts->cgroups))
		return pr_fail(-EINVAL, "-p and -t do not go with %s; leave one of them out",
			       opts->cgroups ? "-G" : "-a");

	err = choose_cpus(target, &opts->cpus);
	if (!err && opts->cgroups)
		err = add_cgroups(target, opts->cgroups);
	if (err || has_threads)
		return err ?: add_named_threads(target, opts);

	target->is_workload = workload && !opts->all_cpus && !opts->cpus.ids.nr && !opts->cgroups;
	if (target->is_workload)
		only.pid = only.tid = workload;
	return array__push(&target->threads, only);
}

int target__widen(struct target *target, const struct target *from)
{
	*target = (struct target){ .is_workload = from->is_workload, .is_user = from->is_user };
	array__for_each(thread, &from->threads) {
		if (array__push(&target->threads, *thread))
			return -ENOMEM;
	}
	return cpus__online(&target->cpus);
}

void target__set_per_thread(struct target *target)
{
	target->cpus.ids.items[0] = ANY_CPU;
	target->cpus.ids.nr = 1;
}

void target__deinit(struct target *target)
{
	array__for_each(fd, &target->cgroups)
		close_fd(fd);
	array__deinit(&target->cgroups);
	array__deinit(&target->threads);
	id_list__deinit(&target->cpus);
}
