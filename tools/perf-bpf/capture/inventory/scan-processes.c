// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who holds each program and map, and the probes that programs are attached to without a link.
 *
 * The kernel does not remember who loaded a program, and monitoring tools open programs too. So we go
 * by what else a process holds: a loader keeps the program's BTF and its link, and an observer
 * keeps neither.
 */
#include <stdio.h>

#include "base/id-set.h"
#include "base/parse.h"
#include "capture/inventory/scan.h"

#define PROC_PATH_SIZE 64

enum fd_kind {
	FD_OTHER,
	FD_PROG,
	FD_LINK,
	FD_PERF_EVENT,
	FD_BTF,
	FD_MAP,
};

/* What one process holds of one program. */
struct holding {
	u32 prog_id;
	u32 holds; /* HOLDS_* */
	bool is_older; /* the program was loaded before the process started */
};

struct process {
	u32 pid;
	ARRAY(struct holding) holdings;
	struct id_set btfs;
	ARRAY(u32) maps;
};

static void process__deinit(struct process *process)
{
	array__deinit(&process->holdings);
	id_set__deinit(&process->btfs);
	array__deinit(&process->maps);
}

static enum fd_kind fd_kind(int fds, const char *fd)
{
	char target[32];
	ssize_t len = readlinkat(fds, fd, target, sizeof(target) - 1);

	target[max(len, 0)] = '\0';
	if (streq(target, "anon_inode:bpf-prog"))
		return FD_PROG;
	if (streq(target, "anon_inode:bpf_link") || streq(target, "anon_inode:bpf-link"))
		return FD_LINK;
	if (streq(target, "anon_inode:btf"))
		return FD_BTF;
	if (streq(target, "anon_inode:bpf-map"))
		return FD_MAP;
	return streq(target, "anon_inode:[perf_event]") ? FD_PERF_EVENT : FD_OTHER;
}

static void describe(struct scan *scan, struct owner *owner)
{
	char path[PROC_PATH_SIZE], text[4 * KiB];
	const char *field;
	u64 uid;

	snprintf(path, sizeof(path), "/proc/%u/status", owner->pid);
	owner->uid = read_proc_number(path, "Uid:", &uid) ? uid : U32_MAX;

	snprintf(path, sizeof(path), "/proc/%u/comm", owner->pid);
	field = read_proc_field(path, "", text, sizeof(text));
	owner->comm = scan__printf(scan, "%s", field ?: "");

	snprintf(path, sizeof(path), "/proc/%u/cgroup", owner->pid);
	field = read_proc_field(path, "0::", text, sizeof(text));
	owner->cgroup = scan__printf(scan, "%s", field ?: "");
}

static void say_owner(struct scan *scan, u32 prog_id, const struct owner *owner)
{
	size_t begin = scan->out->len;

	if (scan->listener.ctx)
		scan->listener.add_owner(scan->listener.ctx, prog_id, owner);
	fact__write_owner(prog_id, owner, scan->out);
	scan__keep_if_new(scan, begin);
}

void scan__loader(struct scan *scan, u32 prog_id, u32 pid)
{
	struct owner owner = { pid, .is_loader = true };

	describe(scan, &owner);
	say_owner(scan, prog_id, &owner);
}

static u32 prog_on_perf_event(struct scan *scan, u32 pid, int fd)
{
	char name[PATH_MAX] = "";
	struct probe probe = { .name = name };
	u32 size = sizeof(name), id;

	if (bpf_task_fd_query(pid, fd, 0, name, &size, &id, &probe.type, &probe.offset,
			      &probe.addr))
		return 0;
	scan__probe(scan, id, &probe);
	return id;
}

static void visit_fd(struct scan *scan, struct process *process, enum fd_kind kind, int fd)
{
	static const char *const keys[] = {
		[FD_PROG] = "prog_id:",
		[FD_LINK] = "prog_id:",
		[FD_BTF] = "btf_id:",
		[FD_MAP] = "map_id:",
	};
	struct holding holding = { .holds = kind == FD_PROG ? HOLDS_PROG : HOLDS_LINK };
	char path[PROC_PATH_SIZE];
	u64 id = 0;

	snprintf(path, sizeof(path), "/proc/%u/fdinfo/%d", process->pid, fd);
	if (kind == FD_PERF_EVENT)
		id = prog_on_perf_event(scan, process->pid, fd);
	else
		read_proc_number(path, keys[kind], &id);

	holding.prog_id = id;
	if (id && kind == FD_BTF)
		scan__check(scan, min(id_set__add(&process->btfs, id), 0));
	else if (id && kind == FD_MAP)
		scan__check(scan, array__push(&process->maps, id));
	else if (id)
		scan__check(scan, array__push(&process->holdings, holding));
}

/* In nanoseconds since boot, rounded down to a clock tick. 0 if unknown. */
static u64 start_time(u32 pid)
{
	enum {
		FIELD_COMM = 2,
		FIELD_START_TIME = 22
	};
	char path[PROC_PATH_SIZE], text[KiB];
	const char *at;

	snprintf(path, sizeof(path), "/proc/%u/stat", pid);
	at = read_proc_field(path, "", text, sizeof(text));
	at = at ? strrchr(at, ')') : NULL;
	for (int field = FIELD_COMM; at && field < FIELD_START_TIME; field++)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)) : 0;
}

static int compare_holdings(const void *a, const void *b)
{
	return compare(((const struct holding *)a)->prog_id, ((const struct holding *)b)->prog_id);
}

/* Leaves one holding for each program, and completes it. */
static void merge_holdings(struct process *process)
{
	u64 started_at = start_time(process->pid);
	size_t kept = 0;

	array__sort(&process->holdings, compare_holdings);
	array__for_each(holding, &process->holdings) {
		struct bpf_prog_info info;

		if (kept && process->holdings.items[kept - 1].prog_id == holding->prog_id) {
			process->holdings.items[kept - 1].holds |= holding->holds;
		} else if (bpf__prog_info(holding->prog_id, &info)) {
			holding->holds |= id_set__has(&process->btfs, info.btf_id) ? HOLDS_BTF : 0;
			holding->is_older = info.load_time < started_at;
			process->holdings.items[kept++] = *holding;
		}
	}
	process->holdings.nr = kept;
}

/* These open links as well as programs, just to read about them. */
static bool is_inspection_tool(const char *comm)
{
	return streq(comm, "perf-bpf") || streq(comm, "perf") || streq(comm, "bpftool") ||
	       streq(comm, "bpftop");
}

/* One holder for each map is enough, and a parent is usually found before its children. */
static void say_maps(struct scan *scan, const struct process *process, const struct owner *holder)
{
	array__for_each(id, &process->maps) {
		if (*id <= scan->newest_map && scan__is_new(scan, hash_mix(hash_u64(*id), FD_MAP)))
			fact__write_map_holder(*id, holder, scan->out);
	}
}

static void say_holdings(struct scan *scan, struct process *process)
{
	struct owner owner = { process->pid };
	bool is_observer = false;
	u32 proof;

	describe(scan, &owner);
	merge_holdings(process);
	if (!is_inspection_tool(owner.comm))
		say_maps(scan, process, &owner);

	/*
	 * A process that holds a program older than itself, and nothing else of it, is watching
	 * programs rather than loading them.
	 */
	array__for_each(holding, &process->holdings)
		is_observer |= holding->is_older && holding->holds == HOLDS_PROG;
	proof = HOLDS_BTF;
	if (!is_inspection_tool(owner.comm))
		proof |= is_observer ? HOLDS_LINK : HOLDS_LINK | HOLDS_PROG;

	array__for_each(holding, &process->holdings) {
		owner.holds = holding->holds;
		if (owner.holds & proof)
			say_owner(scan, holding->prog_id, &owner);
	}
}

static void visit_process(struct scan *scan, u32 pid)
{
	struct process visited __cleanup(process__deinit) = { pid };
	__autoclosedir DIR *fds = NULL;
	char path[PROC_PATH_SIZE];
	struct dirent *entry;

	snprintf(path, sizeof(path), "/proc/%u/fd", pid);
	fds = opendir(path);
	for (bool is_first = true; (entry = next_entry(fds)); is_first = false) {
		enum fd_kind kind = fd_kind(dirfd(fds), entry->d_name);

		/* This leaves out kernel threads, which have no files and can number thousands. */
		if (is_first)
			scan__check(scan, array__push(&scan->pids, pid));
		if (kind != FD_OTHER)
			visit_fd(scan, &visited, kind, strtol(entry->d_name, NULL, 10));
	}
	if (visited.holdings.nr || visited.maps.nr)
		say_holdings(scan, &visited);
}

static void visit_loaders(struct scan *scan)
{
	struct id_set seen __cleanup(id_set__deinit) = {};

	array__for_each(recent_load, scan->recent_loads) {
		int is_new = id_set__add(&seen, recent_load->loader);

		scan__check(scan, min(is_new, 0));
		if (is_new > 0)
			visit_process(scan, recent_load->loader);
	}
}

static void visit_all(struct scan *scan)
{
	__autoclosedir DIR *proc = opendir("/proc");
	struct dirent *entry;
	u64 pid;

	while ((entry = next_entry(proc))) {
		if (parse_u64(entry->d_name, &pid))
			visit_process(scan, pid);
	}

	/* Before Linux 6.6, only a process that still has the perf event open can say what it is. */
	array__for_each(id, &scan->vague_links) {
		if (!hash_index__find_u64(&scan->on_perf_event, *id))
			scan__attach(scan, *id, (struct attach_point){ "perf_link" });
	}
}

void scan__processes(struct scan *scan)
{
	if (scan->recent_loads)
		visit_loaders(scan);
	else
		visit_all(scan);
}
