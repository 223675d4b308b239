// SPDX-License-Identifier: GPL-2.0-only
#include "machine/timeline.h"

#include <stdio.h>
#include <sys/mman.h>

struct thread {
	const struct history *tasks;
	const char *late_comm;
};

static const struct task *task_at(const struct timeline *timeline, u32 tid, u64 when,
				  struct span *valid)
{
	const struct thread *thread = hash_index__find_u64(&timeline->threads, tid);

	return thread ? history__at(thread->tasks, when, valid) : NULL;
}

struct task timeline__find_task(const struct timeline *timeline, u32 pid, u32 tid, u64 when,
				struct span *valid)
{
	const struct task *task = task_at(timeline, tid, when, valid);

	if (likely(task))
		return *task;

	task = task_at(timeline, pid, when, valid);
	return (struct task){ .space = task ? task->space : NULL, .pid = pid };
}

const char *timeline__late_comm(const struct timeline *timeline, u32 tid)
{
	const struct thread *thread = hash_index__find_u64(&timeline->threads, tid);

	return thread ? thread->late_comm : NULL;
}

static struct thread *thread_of(struct timeline *timeline, u32 tid)
{
	struct thread *thread = hash_index__find_u64(&timeline->threads, tid);

	if (thread)
		return thread;
	thread = arena__alloc(&timeline->arena, sizeof(*thread));
	return thread && !hash_index__add_u64(&timeline->threads, tid, thread) ? thread : NULL;
}

static int set_task(struct timeline *timeline, u32 tid, struct task task)
{
	const struct task *copy = arena__copy(&timeline->arena, &task, sizeof(task));
	struct thread *thread = thread_of(timeline, tid);

	if (!copy || !thread || !task.space)
		return -ENOMEM;
	timeline->threads_version++;
	return history__push(&thread->tasks, &timeline->arena, copy, timeline->now);
}

static struct address_space *new_space(struct timeline *timeline, u32 pid,
				       const struct address_space *parent)
{
	struct address_space space = {
		.parent = parent,
		.fork_time = timeline->now,
		.id = ++timeline->nr_spaces,
		.pid = pid,
	};

	return arena__copy(&timeline->arena, &space, sizeof(space));
}

/* All threads of a process share the space of its first. */
static struct address_space *space_of_process(struct timeline *timeline, u32 pid)
{
	struct task leader = timeline__task(timeline, pid, pid, timeline->now);

	if (leader.space)
		return leader.space;
	leader.space = new_space(timeline, pid, NULL);
	return set_task(timeline, pid, leader) ? NULL : leader.space;
}

/* An exec keeps the old mappings: until it returns, call chains still point into them. */
static int apply_comm(struct timeline *timeline, const struct comm_record *comm)
{
	struct task task = timeline__task(timeline, comm->pid, comm->tid, timeline->now);
	const char *name = strpool__intern(&timeline->strings, comm->name);
	struct thread *thread = thread_of(timeline, comm->tid);

	if (!name || !thread)
		return -ENOMEM;
	if (!task.comm)
		thread->late_comm = name;

	task.comm = name;
	task.has_exited = false;
	task.space = task.space ?: space_of_process(timeline, comm->pid);
	return set_task(timeline, comm->tid, task);
}

static int apply_fork(struct timeline *timeline, const struct sideband *record)
{
	const struct task_record *fork = &record->task;
	struct task parent = timeline__task(timeline, fork->ppid, fork->ptid, timeline->now);
	struct task child = { .pid = fork->pid };

	/*
	 * If the parent's tid is known under another pid, it was reused without our seeing it.
	 * Inherit nothing from it.
	 */
	if (parent.pid != fork->ppid)
		parent = (struct task){};
	child.comm = parent.comm;

	/*
	 * FORK_EXEC marks a synthesized record for an existing process, whose own mappings follow.
	 */
	if (fork->pid != fork->tid)
		child.space = space_of_process(timeline, fork->pid);
	else if (record->misc & PERF_RECORD_MISC_FORK_EXEC)
		child.space = new_space(timeline, fork->pid, NULL);
	else
		child.space = new_space(timeline, fork->pid, parent.space);
	return set_task(timeline, fork->tid, child);
}

struct dso *timeline__new_dso(struct timeline *timeline, size_t size, enum dso_kind kind,
			      const char *path, const char *name)
{
	struct dso *dso = arena__alloc(&timeline->arena, size);

	if (!dso)
		return NULL;
	dso->kind = kind;
	dso->index = timeline->nr_dsos++;
	dso->path = strpool__intern(&timeline->strings, path);
	dso->name = strpool__intern(&timeline->strings, name);
	dso->label = dso->path;
	return dso->path && dso->name ? dso : NULL;
}

static u64 hash_file(const char *path, const struct build_id *id, const struct inode_id *inode)
{
	return hash_bytes(hash_bytes(hash_string(path), id->bytes, id->size), inode,
			  sizeof(*inode));
}

static struct dso *find_file(const struct timeline *timeline, enum dso_kind kind, const char *path,
			     const struct build_id *id, const struct inode_id *inode)
{
	struct dso *dso;

	hash_index__for_each(dso, &timeline->files, hash_file(path, id, inode)) {
		if (dso->kind == kind && streq(dso->path, path) &&
		    !memcmp(&dso->build_id, id, sizeof(*id)) &&
		    !memcmp(&dso->inode, inode, sizeof(*inode)))
			break;
	}
	return dso;
}

/* One path can be many files: in containers, and before and after an upgrade. */
static struct dso *intern_file(struct timeline *timeline, enum dso_kind kind, const char *path,
			       const char *name, const struct mmap_record *mmap)
{
	struct inode_id inode = kind == DSO_FILE ? mmap_record__inode(mmap) : (struct inode_id){};
	struct inode_id in_proc = { inode.major, inode.minor, inode.number };
	struct build_id id = kind == DSO_ANON ? (struct build_id){} : mmap->build_id;
	struct dso *dso = find_file(timeline, kind, path, &id, &inode);

	/* The mappings that were there at the start come from /proc, which shows no generation. */
	dso = dso ?: find_file(timeline, kind, path, &id, &in_proc);
	if (dso)
		return dso;

	dso = timeline__new_dso(timeline, sizeof(*dso), kind, path, name);
	if (!dso || hash_index__add(&timeline->files, hash_file(path, &id, &inode), dso))
		return NULL;
	dso->build_id = id;
	dso->inode = inode;
	dso->mapped_by = mmap->pid;
	return dso;
}

/* A 64-bit kernel has another vdso for 32-bit programs, and perf lists its build id apart. */
static const char *vdso_path(const struct timeline *timeline, const struct mmap_record *mmap)
{
	bool has_64_bits = strstr(timeline->env->arch ?: "", "64");

	return has_64_bits && mmap->start <= U32_MAX ? "[vdso32]" : "[vdso]";
}

static struct dso *dso_of(struct timeline *timeline, const struct mmap_record *mmap)
{
	const char *slash = strrchr(mmap->path, '/');
	enum dso_kind kind = mmap_record__is_anonymous(mmap) ? DSO_ANON : DSO_FILE;
	char path[32], name[32];
	struct dso *jit;

	if (streq(mmap->path, "[vdso]"))
		return intern_file(timeline, DSO_VDSO, vdso_path(timeline, mmap), mmap->path, mmap);

	if (kind != DSO_ANON || !(mmap->prot & PROT_EXEC))
		return intern_file(timeline, kind, mmap->path, slash ? slash + 1 : mmap->path,
				   mmap);

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", (int)mmap->pid);
	snprintf(name, sizeof(name), "[JIT] tid %d", (int)mmap->pid);
	jit = intern_file(timeline, kind, path, name, mmap);
	if (jit)
		jit->pid = mmap->pid;
	return jit;
}

static int map_user(struct timeline *timeline, const struct mmap_record *mmap)
{
	struct task task = timeline__task(timeline, mmap->pid, mmap->tid, timeline->now);
	struct address_space *space = task.space ?: space_of_process(timeline, mmap->pid);
	struct dso *dso = dso_of(timeline, mmap);
	struct mapping mapping = {
		.start = mmap->start,
		.end = mapping__end(mmap->start, mmap->len),
		.pgoff = mmap->pgoff,
		.dso = dso,
		.is_shared = mmap->flags & MAP_SHARED,
		.is_from_before = !timeline->now,
	};

	if (!space || !mapping.dso || timeline__add_jit_marker(timeline, mmap))
		return -ENOMEM;

	if (!dso->code_len && (mmap->prot & PROT_EXEC))
		dso->code_len = mmap->len;

	/* Old kernels give the vdso's address as its offset. */
	if (mapping.dso->kind == DSO_VDSO)
		mapping.pgoff = 0;
	return address_space__map(space, &timeline->arena, &mapping, timeline->now);
}

static int apply_mmap(struct timeline *timeline, const struct sideband *record)
{
	switch (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
		return timeline__map_kernel(timeline, &record->mmap);
	case PERF_RECORD_MISC_GUEST_KERNEL:
	case PERF_RECORD_MISC_GUEST_USER:
		return 0;
	default:
		return map_user(timeline, &record->mmap);
	}
}

/*
 * Keeps the thread: it can still be sampled while it exits, and a FORK will tell us if its tid is
 * reused.
 */
static int apply_exit(struct timeline *timeline, const struct task_record *exit)
{
	const struct task *known = task_at(timeline, exit->tid, timeline->now, &(struct span){});

	if (!known)
		return 0;
	return set_task(timeline, exit->tid,
			(struct task){ known->comm, known->space, known->pid, true });
}

/* The kernel never reuses a cgroup's id, so it needs no history. */
static int apply_cgroup(struct timeline *timeline, const struct cgroup_record *cgroup)
{
	const char *path;

	if (timeline__cgroup(timeline, cgroup->id))
		return 0;
	path = strpool__intern(&timeline->strings, cgroup->path);
	return path ? hash_index__add_u64(&timeline->cgroups, cgroup->id, (void *)path) : -ENOMEM;
}

int timeline__apply(struct timeline *timeline, const struct sideband *record, u64 when)
{
	timeline->now = max(timeline->now, when);

	switch (record->type) {
	case PERF_RECORD_COMM:
		return apply_comm(timeline, &record->comm);
	case PERF_RECORD_FORK:
		return apply_fork(timeline, record);
	case PERF_RECORD_EXIT:
		return apply_exit(timeline, &record->task);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return apply_mmap(timeline, record);
	case PERF_RECORD_CGROUP:
		return apply_cgroup(timeline, &record->cgroup);
	case PERF_RECORD_KSYMBOL:
		return timeline__add_ksymbol(timeline, record);
	case PERF_RECORD_BPF_EVENT:
		if (record->bpf.type != PERF_BPF_EVENT_PROG_LOAD)
			return 0;
		return timeline__load_prog(timeline, record);
	default:
		return 0;
	}
}

int timeline__init(struct timeline *timeline, const struct perf_env *env)
{
	*timeline = (struct timeline){
		.env = env,
		.kernel = { .parent = &timeline->kernel_image, .fork_time = U64_MAX },
	};
	return apply_comm(timeline, &(struct comm_record){ .name = "swapper" });
}

void timeline__deinit(struct timeline *timeline)
{
	array__deinit(&timeline->unclaimed);
	hash_index__deinit(&timeline->loaders);
	hash_index__deinit(&timeline->jit_markers);
	hash_index__deinit(&timeline->cgroups);
	hash_index__deinit(&timeline->files);
	hash_index__deinit(&timeline->threads);
	strpool__deinit(&timeline->strings);
	arena__deinit(&timeline->arena);
}
