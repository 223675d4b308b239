// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <dirent.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "internal.h"
#include "programs.h"

/* Alive at once. Their entries are allocated beforehand, since the scheduler cannot wait. */
#define MAX_TASKS 32768

/* The inode of the first pid namespace is part of the kernel's ABI. */
#define INIT_PID_NAMESPACE 0xeffffffcU
#define KERNEL_MINOR_BITS 20

EMBED_BPF(follower)

static struct bpf_map *map_of(const struct bperf_follower *follower, const char *name)
{
	return bpf_object__find_map_by_name(follower->object, name);
}

static struct bpf_program *prog_of(const struct bperf_follower *follower, const char *name)
{
	return bpf_object__find_program_by_name(follower->object, name);
}

static struct follower_config config_for(const union bperf_key *event,
					 const struct bperf_opts *opts)
{
	struct follower_config config = {
		.counts_switches = event->attr.type == PERF_TYPE_SOFTWARE &&
				   event->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES,
		.starts_on_exec = !!(opts->flags & BPERF_F_START_ON_EXEC),
	};
	struct stat ns;

	if (opts->cgroup_fd)
		config.scope = SCOPE_CGROUP;
	else if (opts->nr_pids || opts->nr_tids)
		config.scope = SCOPE_TASKS;

	if (!stat("/proc/self/ns/pid", &ns) && ns.st_ino != INIT_PID_NAMESPACE) {
		config.pid_ns_dev = (__u64)major(ns.st_dev) << KERNEL_MINOR_BITS | minor(ns.st_dev);
		config.pid_ns_ino = ns.st_ino;
	}
	return config;
}

static int borrow_events(const struct bperf_follower *follower, const struct bperf_leader *leader)
{
	int fd __autoclose = bperf_leader__open_events(leader);

	return fd < 0 ? fd : bpf_map__reuse_fd(map_of(follower, "bperf_events"), fd);
}

static int load(struct bperf_follower *follower, const struct bperf_leader *leader,
		const struct follower_config *config, bool inherits)
{
	bool has_tasks = config->scope == SCOPE_TASKS;
	__u32 nr_tasks = has_tasks ? MAX_TASKS : 1;
	int err;

	follower->object = open_object();
	if (!follower->object)
		return -errno;

	bpf_program__set_autoload(prog_of(follower, "bperf_fork"), has_tasks && inherits);
	bpf_program__set_autoload(prog_of(follower, "bperf_exec"), config->starts_on_exec);
	bpf_program__set_autoload(prog_of(follower, "bperf_exit"), has_tasks);
	bpf_map__set_max_entries(map_of(follower, "bperf_tids"), nr_tasks);
	bpf_map__set_max_entries(map_of(follower, "bperf_tasks"), nr_tasks);

	err = bpf_map__set_initial_value(map_of(follower, ".rodata"), config, sizeof(*config));
	err = err ?: bpf_map__reuse_fd(map_of(follower, "bperf_diff"), leader->diff_map);
	err = err ?: borrow_events(follower, leader);
	if (!err)
		err = bpf_program__set_attach_target(prog_of(follower, "bperf_follower"),
						     leader->prog, BPF_PERF_LEADER_NAME);
	return err ?: bpf_object__load(follower->object);
}

static int attach(struct bperf_follower *follower, struct bperf_error *error)
{
	struct bpf_link **link = follower->links;
	struct bpf_program *prog;

	bpf_object__for_each_program(prog, follower->object) {
		if (!bpf_program__autoload(prog))
			continue;
		*link = bpf_program__attach(prog);
		if (*link++)
			continue;
		if (errno == E2BIG)
			return bperf_fail(error, BPERF_STEP_FOLLOWER, -E2BIG,
					  "the leader has all the followers that the kernel allows; "
					  "end one of its users");
		return bperf_refused(error, BPERF_STEP_FOLLOWER, -errno,
				     "attach the follower (fexit)");
	}
	return 0;
}

static int add_thread(int tids, __u32 tid)
{
	if (!tid || tid > INT_MAX || (kill(tid, 0) && errno == ESRCH))
		return -ESRCH;
	return bpf_map_update_elem(tids, &tid, &tid, BPF_ANY) ? -errno : 0;
}

static int add_process(int tids, __u32 pid)
{
	struct dirent *entry;
	char path[32];
	DIR *threads;
	int err = 0;

	snprintf(path, sizeof(path), "/proc/%u/task", pid);
	threads = opendir(path);
	if (!threads)
		return errno == ENOENT ? -ESRCH : -errno;

	/* A thread may end while we look. */
	while ((!err || err == -ESRCH) && (entry = readdir(threads)))
		err = add_thread(tids, strtoul(entry->d_name, NULL, 10));
	closedir(threads);
	return err == -ESRCH ? 0 : err;
}

/* Outside the first pid namespace, BPF learns our numbers only for tasks that are in ours. */
static bool is_out_of_sight(const struct follower_config *config, __u32 id)
{
	struct stat ns;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u/ns/pid", id);
	return config->pid_ns_ino && (stat(path, &ns) || ns.st_ino != config->pid_ns_ino);
}

static int add_target(const struct bperf_follower *follower, const struct follower_config *config,
		      const struct bperf_opts *opts, struct bperf_error *error)
{
	int cgroup = bpf_map__fd(map_of(follower, "bperf_cgroup"));
	int tids = bpf_map__fd(map_of(follower, "bperf_tids"));

	if (opts->cgroup_fd &&
	    bpf_map_update_elem(cgroup, &(__u32){ 0 }, &opts->cgroup_fd, BPF_ANY))
		return bperf_fail(error, BPERF_STEP_TARGET, -errno,
				  "cannot follow the cgroup: %m; name one of cgroup v2");

	for (size_t i = 0; i < opts->nr_pids + opts->nr_tids; i++) {
		bool is_process = i < opts->nr_pids;
		__u32 id = is_process ? opts->pids[i] : opts->tids[i - opts->nr_pids];
		int err = is_process ? add_process(tids, id) : add_thread(tids, id);

		if (err)
			return bperf_fail(error, BPERF_STEP_TARGET, err,
					  "cannot follow task %u: %s; name up to %u running threads",
					  id, strerror(-err), MAX_TASKS);
		if (is_out_of_sight(config, id))
			return bperf_fail(error, BPERF_STEP_TARGET, -EXDEV,
					  "/proc shows task %u in another pid namespace; "
					  "count from that one, or from the host",
					  id);
	}
	return 0;
}

int bperf_follower__open(struct bperf_follower *follower, const struct bperf_leader *leader,
			 const union bperf_key *event, const struct bperf_opts *opts,
			 struct bperf_error *error)
{
	struct follower_config config = config_for(event, opts);
	int err = load(follower, leader, &config, !(opts->flags & BPERF_F_NO_INHERIT));

	if (err)
		return bperf_refused(error, BPERF_STEP_FOLLOWER, err, "load the follower (fexit)");

	/* In this order, so that no task of ours forks or exits unseen. */
	return attach(follower, error) ?: add_target(follower, &config, opts, error);
}

void bperf_follower__close(struct bperf_follower *follower)
{
	for (size_t i = 0; i < sizeof(follower->links) / sizeof(*follower->links); i++)
		bpf_link__destroy(follower->links[i]);
	bpf_object__close(follower->object);
}

static int read_only_entry(const struct bperf_follower *follower, const char *map, void *value)
{
	int fd = bpf_map__fd(map_of(follower, map));

	return bpf_map_lookup_elem(fd, &(__u32){ 0 }, value) ? -errno : 0;
}

int bperf_follower__read(const struct bperf_follower *follower, struct bperf_reading *by_cpu)
{
	return read_only_entry(follower, "bperf_sum", by_cpu);
}

long bperf_follower__missed_tasks(const struct bperf_follower *follower)
{
	__u64 missed = 0;

	return read_only_entry(follower, ".bss", &missed) ?: (long)missed;
}
