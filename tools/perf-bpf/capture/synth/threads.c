// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/log.h"
#include "capture/synth/jit-users.h"
#include "capture/synth/synth.h"
#include "capture/system/kernfs.h"

/* Anything here may fail because the process has ended, or is not ours to see. It is left out. */
struct synth {
	int proc;
	const struct synth_opts *opts;
	const struct event *event;
	struct build_ids *build_ids;
	struct jit_users jit_users;
	bool writes_notes;
	struct buf text;
	struct buf *out;
};

static void add_record(struct synth *synth, struct sideband *record)
{
	record->id.time = synth->opts->time;
	synthesize(record, synth->event, synth->out);
}

/* "55d0c000-55d0e000 r-xp 00002000 fe:01 1234    /usr/bin/cat" */
static bool parse_mapping(const char *line, struct mmap_record *mmap)
{
	char mode[5];
	int path = 0;
	u64 end;

	if (sscanf(line, "%llx-%llx %4s %llx %x:%x %llu %n", &mmap->start, &end, mode, &mmap->pgoff,
		   &mmap->major, &mmap->minor, &mmap->inode, &path) != 7 ||
	    strlen(mode) != 4 || strlen(line + path) >= PATH_MAX)
		return false;

	mmap->len = end - mmap->start;
	mmap->prot = (mode[0] == 'r' ? PROT_READ : 0) | (mode[1] == 'w' ? PROT_WRITE : 0) |
		     (mode[2] == 'x' ? PROT_EXEC : 0);
	mmap->flags = mode[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	mmap->path = line[path] ? line + path : "//anon";
	return true;
}

static int add_mappings(struct synth *synth, u32 pid, u32 tid)
{
	bool wants_data = synth->event->attr.mmap_data;
	int err = 0;

	buf__string(&synth->text);
	for (char *rest = synth->text.data, *line; !err && (line = strsep(&rest, "\n"));) {
		struct sideband record = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER };
		const char *mode = strchr(line, ' ');

		if (!mode || strlen(mode) < 4 ||
		    (mode[3] != 'x' && !(wants_data && mode[1] == 'r')) ||
		    !parse_mapping(line, &record.mmap))
			continue;

		record.mmap.pid = pid;
		record.mmap.tid = tid;
		if (!(record.mmap.prot & PROT_EXEC))
			record.misc |= PERF_RECORD_MISC_MMAP_DATA;
		err = build_ids__identify(synth->build_ids, &record);
		if (synth->writes_notes)
			jit_users__note(&synth->jit_users, synth->proc, &record.mmap, synth->out);
		add_record(synth, &record);
	}
	return err;
}

static void add_namespaces(struct synth *synth, u32 pid, u32 tid)
{
	static const char *const names[NR_NAMESPACES] = {
		[NET_NS_INDEX] = "net",	      [UTS_NS_INDEX] = "uts",	[IPC_NS_INDEX] = "ipc",
		[PID_NS_INDEX] = "pid",	      [USER_NS_INDEX] = "user", [MNT_NS_INDEX] = "mnt",
		[CGROUP_NS_INDEX] = "cgroup",
	};
	struct sideband record = { PERF_RECORD_NAMESPACES };
	u64 links[2 * NR_NAMESPACES];

	for (size_t i = 0; i < NR_NAMESPACES; i++) {
		struct stat st = {};
		char path[64];

		snprintf(path, sizeof(path), "%u/task/%u/ns/%s", pid, tid, names[i]);
		fstatat(synth->proc, path, &st, 0);
		links[2 * i] = st.st_dev;
		links[2 * i + 1] = st.st_ino;
	}
	record.namespaces = (struct namespaces_record){ pid, tid, { links, ARRAY_SIZE(links) } };
	add_record(synth, &record);
}

/* "17 (a (strange) name) S 1 ..." */
static void add_thread(struct synth *synth, u32 pid, u32 tid)
{
	struct sideband fork = { PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC };
	struct sideband comm = { PERF_RECORD_COMM, .comm = { pid, tid } };
	char *name, *name_end;
	u32 parent = pid;

	synth->text.len = 0;
	if (kernfs__read(synth->proc, &synth->text, "%u/task/%u/stat", pid, tid))
		return;
	name = strchr(buf__string(&synth->text), '(');
	name_end = name ? strrchr(name, ')') : NULL;
	if (!name_end || (tid == pid && sscanf(name_end, ") %*c %u", &parent) != 1))
		return;

	fork.task = (struct task_record){ .pid = pid, .ppid = parent, .tid = tid, .ptid = parent };

	/* To a reader, a later fork would be that of a new thread with the same number. */
	if (!synth->opts->time)
		add_record(synth, &fork);

	/*
	 * A kworker's name in /proc ends with its current job. The kernel's records have only the
	 * name itself.
	 */
	*name_end = '\0';
	if (name_end - name > 16)
		name[16] = '\0';
	comm.comm.name = name + 1;
	add_record(synth, &comm);
	if (synth->event->attr.namespaces)
		add_namespaces(synth, pid, tid);
}

static int add_process(struct synth *synth, u32 pid)
{
	struct word_list tids __cleanup(word_list__deinit) = {};

	if (kernfs__list(synth->proc, &tids, "%u/task", pid) == -ENOMEM)
		return -ENOMEM;

	add_thread(synth, pid, pid);
	array__for_each(name, &tids.words) {
		u32 tid = strtoul(*name, NULL, 10);

		if (tid != pid)
			add_thread(synth, pid, tid);
	}

	if (!synth->event->attr.mmap2 || synth->opts->no_mappings)
		return 0;

	/* A main thread that has ended shows no mappings, though the others run on. */
	array__for_each(name, &tids.words) {
		synth->text.len = 0;
		if (kernfs__read(synth->proc, &synth->text, "%u/task/%s/maps", pid, *name) ==
		    -EACCES)
			break;
		if (synth->text.len)
			return add_mappings(synth, pid, pid);
	}
	return synth->text.err;
}

static int add_all_processes(struct synth *synth)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	int err = kernfs__list(synth->proc, &names, ".");
	u64 pid;

	array__for_each(name, &names.words) {
		if (!err && parse_u64(*name, &pid))
			err = add_process(synth, pid);
	}
	return err;
}

static int add_target(struct synth *synth, const struct target *target)
{
	int err = 0;
	u32 last = 0;

	if (!target || target__is_cpu_wide(target))
		return add_all_processes(synth);

	array__for_each(thread, &target->threads) {
		if (!err && thread->pid != last)
			err = add_process(synth, thread->pid);
		last = thread->pid;
	}
	return err;
}

int synthesize_threads(const struct target *target, const struct synth_opts *opts,
		       struct build_ids *build_ids, struct writer *writer)
{
	struct synth synth = {
		.proc = build_ids->proc,
		.opts = opts,
		.event = build_ids->env->events.all.items[0],
		.build_ids = build_ids,
		.writes_notes = !writer->opts.no_notes,
		.out = &writer->records,
	};
	int err;

	if (opts->no_tasks)
		return 0;
	if (synth.proc < 0) {
		pr_warn("/proc is not that of this pid namespace, so processes that are already running get no names; mount one that is");
		return 0;
	}
	err = add_target(&synth, target);
	buf__deinit(&synth.text);
	return err ?: synth.out->err;
}
