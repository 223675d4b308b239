// SPDX-License-Identifier: GPL-2.0-only
/* Who holds each program, and the probes that they attached it to without a link. */
#include <stdio.h>

#include "base/id-set.h"
#include "base/parse.h"
#include "capture/inventory/scan.h"

#define PROC_PATH_SIZE 64

enum fd_kind {
	FD_OTHER,
	FD_PROG,
	FD_LINK,
	FD_PERF_EVENT
};

/* Described when it first turns out to hold something. */
struct process {
	struct owner owner;
	bool is_described;
};

static enum fd_kind fd_kind(int fds, const char *fd)
{
	char target[32];
	ssize_t len = readlinkat(fds, fd, target, sizeof(target) - 1);

	target[max(len, 0)] = '\0';
	if (streq(target, "anon_inode:bpf-prog"))
		return FD_PROG;
	if (streq(target, "anon_inode:bpf_link") || streq(target, "anon_inode:bpf-link"))
		return FD_LINK;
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
	char path[PROC_PATH_SIZE];
	u64 id = 0;

	if (kind == FD_PERF_EVENT) {
		id = prog_on_perf_event(scan, process->owner.pid, fd);
	} else {
		snprintf(path, sizeof(path), "/proc/%u/fdinfo/%d", process->owner.pid, fd);
		read_proc_number(path, "prog_id:", &id);
	}
	if (!id)
		return;

	if (!process->is_described)
		describe(scan, &process->owner);
	process->is_described = true;

	/* We, or another of us, hold programs for a moment just to read about them. */
	if (kind == FD_PROG && streq(process->owner.comm, "perf-bpf"))
		return;
	say_owner(scan, id, &process->owner);
}

static void visit_process(struct scan *scan, u32 pid)
{
	struct process process = { .owner.pid = pid };
	DIR *fds __autoclosedir = NULL;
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
			visit_fd(scan, &process, kind, strtol(entry->d_name, NULL, 10));
	}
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
	DIR *proc __autoclosedir = opendir("/proc");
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
