// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <fcntl.h>
#include <sys/syscall.h>

#include "internal.h"

#define TRACEPOINT "sched_switch"
#define HELPER "bpf_perf_event_read_value"
#define MAX_LEADER_MAPS 64

EMBED_BPF(leader)

/* A CPU that is offline gives -ENODEV, and one of another kind than the event's gives -ENOENT. */
static bool is_elsewhere(int err)
{
	return err == -ENODEV || err == -ENOENT;
}

static int open_event(const union bperf_key *event, int cpu)
{
	union bperf_key copy = *event; /* the kernel may write to it */
	int fd = syscall(SYS_perf_event_open, &copy, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static int cannot_open(int err, struct bperf_error *error)
{
	bool is_denied = err == -EACCES || err == -EPERM;

	return bperf_fail(error, BPERF_STEP_EVENT, err,
			  "cannot open the event on every CPU: %s; %s", strerror(-err),
			  is_denied ? "sharing takes root or CAP_SYS_ADMIN" :
				      "'perf list' shows what this machine counts");
}

int bperf_leader__probe(const union bperf_key *event, int nr_cpus, struct bperf_error *error)
{
	union bperf_key idle = *event;
	int fd __autoclose = -ENODEV;

	idle.attr.disabled = true;
	for (int cpu = 0; cpu < nr_cpus && is_elsewhere(fd); cpu++)
		fd = open_event(&idle, cpu);
	return fd < 0 ? cannot_open(fd, error) : 0;
}

static int install_events(int array, const union bperf_key *event, int nr_cpus,
			  struct bperf_error *error)
{
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		int fd __autoclose = open_event(event, cpu);

		if (fd < 0 && !is_elsewhere(fd))
			return cannot_open(fd, error);
		if (fd >= 0 && bpf_map_update_elem(array, &cpu, &fd, BPF_ANY))
			return bperf_refused(error, BPERF_STEP_LEADER, -errno,
					     "give the event to the leader");
	}
	return 0;
}

/* libbpf_probe_bpf_helper() of libbpf 1.1 does not know the second wording. */
static bool lacks_helper(const char *log)
{
	return strstr(log, "unknown func " HELPER) || strstr(log, "cannot use helper " HELPER);
}

static int load(struct bpf_object *object, int nr_cpus, struct bperf_error *error)
{
	struct bpf_program *prog = bpf_object__find_program_by_name(object, BPF_PERF_LEADER_NAME);
	struct bpf_map *events = bpf_object__find_map_by_name(object, "bperf_events");
	char log[16384] = "";
	int err;

	err = bpf_map__set_max_entries(events, nr_cpus);
	err = err ?: bpf_program__set_log_buf(prog, log, sizeof(log)) ?: bpf_object__load(object);

	if (err && lacks_helper(log))
		return bperf_fail(error, BPERF_STEP_LEADER, -EOPNOTSUPP,
				  "cannot load the leader: this kernel lacks the " HELPER
				  " helper; use one that has it");
	return err ? bperf_refused(error, BPERF_STEP_LEADER, err, "load the leader") : 0;
}

static int attach(struct bperf_leader *leader, const struct bpf_object *object,
		  struct bperf_error *error)
{
	int prog = bpf_program__fd(bpf_object__find_program_by_name(object, BPF_PERF_LEADER_NAME));
	int diff_map = bpf_object__find_map_fd_by_name(object, "bperf_diff");

	leader->prog = fcntl(prog, F_DUPFD_CLOEXEC, 0);
	leader->diff_map = leader->prog < 0 ? -1 : fcntl(diff_map, F_DUPFD_CLOEXEC, 0);
	leader->link = leader->diff_map < 0 ? -1 : bpf_raw_tracepoint_open(TRACEPOINT, prog);
	if (leader->link < 0)
		return bperf_refused(error, BPERF_STEP_LEADER, -errno,
				     "attach the leader to " TRACEPOINT);
	return 0;
}

int bperf_leader__start(struct bperf_leader *leader, const union bperf_key *event, int nr_cpus,
			struct bperf_error *error)
{
	struct bpf_object *object = open_object();
	int err;

	if (!object)
		return bperf_refused(error, BPERF_STEP_LEADER, -errno, "open the leader");

	err = load(object, nr_cpus, error);
	if (!err)
		err = install_events(bpf_object__find_map_fd_by_name(object, "bperf_events"), event,
				     nr_cpus, error);
	if (!err)
		err = attach(leader, object, error);
	bpf_object__close(object);
	return err;
}

/* Leaves the rest of @ids as it is. */
static int list_maps(int prog, __u32 ids[MAX_LEADER_MAPS])
{
	struct bpf_prog_info info = { .nr_map_ids = MAX_LEADER_MAPS, .map_ids = (uintptr_t)ids };

	return get_info(prog, &info, sizeof(info));
}

static int check_uses_map(int prog, __u32 map_id)
{
	__u32 ids[MAX_LEADER_MAPS] = {};
	int err = list_maps(prog, ids);

	for (size_t i = 0; !err && i < MAX_LEADER_MAPS; i++) {
		if (ids[i] == map_id)
			return 0;
	}
	return err ?: -ENOENT;
}

int bperf_leader__open_events(const struct bperf_leader *leader)
{
	__u32 ids[MAX_LEADER_MAPS] = {};
	int err = list_maps(leader->prog, ids);

	for (size_t i = 0; !err && i < MAX_LEADER_MAPS && ids[i]; i++) {
		struct bpf_map_info info = {};
		int fd = bpf_map_get_fd_by_id(ids[i]);

		err = fd < 0 ? fd : get_info(fd, &info, sizeof(info));
		if (info.type == BPF_MAP_TYPE_PERF_EVENT_ARRAY)
			return fd;
		close_fd(&fd);
	}
	return err ?: -ENOENT;
}

/* Ids come round again, so a dead entry can name somebody else's link. */
static int open_entry(struct bperf_leader *leader, const struct perf_event_attr_map_entry *entry)
{
	struct bpf_link_info link = {};
	int err;

	leader->link = bpf_link_get_fd_by_id(entry->link_id);
	if (leader->link < 0 || get_info(leader->link, &link, sizeof(link)))
		return -errno;
	if (link.type != BPF_LINK_TYPE_RAW_TRACEPOINT)
		return -ENOENT;

	leader->prog = bpf_prog_get_fd_by_id(link.prog_id);
	if (leader->prog < 0)
		return -errno;

	/* Check first: just opening a stranger's program array can keep it loaded for good. */
	err = check_uses_map(leader->prog, entry->diff_map_id);
	if (err)
		return err;
	leader->diff_map = bpf_map_get_fd_by_id(entry->diff_map_id);
	return leader->diff_map < 0 ? -errno : 0;
}

int bperf_leader__hold(struct bperf_leader *leader, const struct perf_event_attr_map_entry *entry)
{
	int err = open_entry(leader, entry);

	if (err)
		bperf_leader__release(leader);
	return err;
}

void bperf_leader__release(struct bperf_leader *leader)
{
	close_fd(&leader->diff_map);
	close_fd(&leader->prog);
	close_fd(&leader->link);
}

int bperf_leader__entry(const struct bperf_leader *leader, struct perf_event_attr_map_entry *entry)
{
	struct bpf_link_info link = {};
	struct bpf_map_info map = {};
	int err = get_info(leader->link, &link, sizeof(link));

	err = err ?: get_info(leader->diff_map, &map, sizeof(map));
	*entry = (struct perf_event_attr_map_entry){ .link_id = link.id, .diff_map_id = map.id };
	return err;
}

int bperf_leader__flush(const struct bperf_leader *leader, int cpu)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

	/* A CPU that is offline has nothing to pass on. */
	return bpf_prog_test_run_opts(leader->prog, &opts) && errno != ENXIO ? -errno : 0;
}
