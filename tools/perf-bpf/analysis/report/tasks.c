// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/tasks.h"

/* To an address space, mappings with other permissions are of another object, so it keeps them apart. */
struct mapped_file {
	struct dso dso;
	u32 prot, flags;
};

static struct listed_task *task_of(struct task_tree *tree, u32 pid, u32 tid)
{
	struct listed_task *task = hash_index__find_u64(&tree->by_tid, tid);

	if (task)
		return task;
	task = arena__copy(&tree->arena, &(struct listed_task){ pid, tid, NO_PID }, sizeof(*task));
	if (!task || hash_index__add_u64(&tree->by_tid, tid, task) ||
	    array__push(&tree->tasks, task))
		return NULL;
	return task;
}

static struct address_space *space_of(const struct task_tree *tree, u32 pid)
{
	const struct listed_task *first = hash_index__find_u64(&tree->by_tid, pid);

	return first ? first->space : NULL;
}

static int add_fork(struct task_tree *tree, const struct sideband *record, u64 now)
{
	const struct task_record *fork = &record->task;
	const struct listed_task *parent = task_of(tree, fork->ppid, fork->ptid);
	struct listed_task *child = task_of(tree, fork->pid, fork->tid);
	struct address_space space = { .parent = space_of(tree, fork->ppid), .fork_time = now };

	if (!parent || !child)
		return -ENOMEM;
	*child = (struct listed_task){ fork->pid, fork->tid, fork->ptid };

	/* FORK_EXEC marks a process from before the recording, whose own mappings follow. */
	if (fork->pid != fork->tid || !space.parent || (record->misc & PERF_RECORD_MISC_FORK_EXEC))
		return 0;
	child->space = arena__copy(&tree->arena, &space, sizeof(space));
	return child->space ? 0 : -ENOMEM;
}

static const struct dso *file_of(struct task_tree *tree, const struct mmap_record *mmap)
{
	u64 hash = hash_mix(hash_mix(hash_string(mmap->path), mmap->inode),
			    (u64)mmap->prot << 32 | mmap->flags);
	struct mapped_file *file = hash_index__first(&tree->files, hash);

	if (file)
		return &file->dso;
	file = arena__alloc(&tree->arena, sizeof(*file));
	if (!file)
		return NULL;
	*file = (struct mapped_file){
		.dso = { mmap_record__is_anonymous(mmap) ? DSO_ANON : DSO_FILE,
			 .path = arena__strdup(&tree->arena, mmap->path),
			 .inode = mmap_record__inode(mmap) },
		.prot = mmap->prot,
		.flags = mmap->flags,
	};
	return file->dso.path && !hash_index__add(&tree->files, hash, file) ? &file->dso : NULL;
}

static int add_mapping(struct task_tree *tree, const struct mmap_record *mmap, u64 now)
{
	struct listed_task *first = task_of(tree, mmap->pid, mmap->pid);
	const struct mapping mapping = { mmap->start, mapping__end(mmap->start, mmap->len),
					 mmap->pgoff, file_of(tree, mmap) };

	if (first && !first->space)
		first->space = arena__alloc(&tree->arena, sizeof(*first->space));
	if (!first || !first->space || !mapping.dso)
		return -ENOMEM;
	return address_space__map(first->space, &tree->arena, &mapping, now);
}

static int add_record(struct task_tree *tree, const struct sideband *record, u64 now)
{
	struct listed_task *task;

	switch (record->type) {
	case PERF_RECORD_FORK:
		return add_fork(tree, record, now);
	case PERF_RECORD_COMM:
		task = task_of(tree, record->comm.pid, record->comm.tid);
		if (task && (record->misc & PERF_RECORD_MISC_COMM_EXEC))
			task->space = NULL;
		return task ? 0 : -ENOMEM;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!tree->wants_mappings ||
		    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
			return 0;
		return add_mapping(tree, &record->mmap, now);
	default:
		return 0;
	}
}

static int add_slice(void *ctx, struct slice slice)
{
	struct task_tree *tree = ctx;
	int err = 0;

	for (const struct record_ref *ref = slice.refs; !err && ref < slice.refs + slice.nr;
	     ref++) {
		struct sideband record;

		if (!ref->event &&
		    sideband__parse(&record, &tree->session->env.events, ref->data, ref->size))
			err = add_record(tree, &record, ++tree->nr_records);
	}
	return err;
}

static int compare_tids(const void *left, const void *right)
{
	const struct listed_task *const *a = left, *const *b = right;

	return compare((*a)->tid, (*b)->tid);
}

static struct listed_task *parent_of(const struct task_tree *tree, const struct listed_task *task)
{
	return task->tid ? hash_index__find_u64(&tree->by_tid, task->parent_tid) : NULL;
}

/* Adds @root and those of its descendants that are not listed yet, in the room that there is. */
static void list_family(struct task_tree *tree, struct listed_task *root)
{
	struct listed_task *task = root;

	root->depth = root->tid ? 1 : 0;
	for (;;) {
		struct listed_task *child = task->first_child;

		if (!task->is_listed)
			tree->tasks.items[tree->tasks.nr++] = task;
		task->is_listed = true;
		if (!child && task == root)
			return;
		if (!child) {
			task = parent_of(tree, task);
			continue;
		}
		task->first_child = child->next_sibling;
		if (!child->is_listed) {
			child->depth = task->depth + 1;
			task = child;
		}
	}
}

static int sort_into_tree(struct task_tree *tree)
{
	size_t nr = tree->tasks.nr;
	struct listed_task **by_tid __autofree = reallocarray(NULL, nr, sizeof(void *));

	if (!by_tid)
		return -ENOMEM;
	array__sort(&tree->tasks, compare_tids);
	memcpy(by_tid, tree->tasks.items, nr * sizeof(void *));
	tree->tasks.nr = 0;

	for (size_t i = nr; i--;) {
		struct listed_task *task = by_tid[i], *parent = parent_of(tree, task);

		task->comm = timeline__task(&tree->session->timeline, task->pid, task->tid,
					    U64_MAX - 1)
				     .comm;
		if (parent) {
			task->next_sibling = parent->first_child;
			parent->first_child = task;
		}
	}
	for (size_t i = 0; i < nr; i++) {
		if (!parent_of(tree, by_tid[i]))
			list_family(tree, by_tid[i]);
	}

	/* With a tid that was used again, a thread can seem to descend from itself. */
	for (size_t i = 0; i < nr; i++) {
		if (!by_tid[i]->is_listed)
			list_family(tree, by_tid[i]);
	}
	return 0;
}

int task_tree__read(struct task_tree *tree, struct session *session, bool with_mappings)
{
	const struct visitor visitor = {
		.reading = { .in_time_order = true, .with_sideband = true },
		.ctx = tree,
		.commit = add_slice,
		.shows_progress = true,
	};

	*tree = (struct task_tree){ .session = session, .wants_mappings = with_mappings };
	if (!task_of(tree, 0, 0))
		return -ENOMEM;
	return session__run(session, &visitor) ?: sort_into_tree(tree);
}

void task_tree__deinit(struct task_tree *tree)
{
	array__deinit(&tree->tasks);
	hash_index__deinit(&tree->by_tid);
	hash_index__deinit(&tree->files);
	arena__deinit(&tree->arena);
}

/* Also sets @end to where the answer may change. */
static const struct mapping *mapping_at(const struct address_space *space, u64 addr, u64 *end)
{
	struct span valid = ALL_TIME, extent = { 0, U64_MAX };
	const struct mapping *mapping = address_space__find_around(space, addr, U64_MAX - 1, &valid,
								   &extent);

	*end = extent.until;
	return mapping;
}

bool task_tree__next_mapping(const struct task_tree *tree, const struct listed_task *task, u64 addr,
			     struct mmap_record *found)
{
	const struct address_space *space = space_of(tree, task->pid);
	const struct mapping *mapping = NULL;
	const struct mapped_file *file;
	u64 end = addr, next;

	while (space && !mapping && end < U64_MAX) {
		addr = end;
		mapping = mapping_at(space, addr, &end);
	}
	if (!mapping)
		return false;
	while (end < U64_MAX && mapping_at(space, end, &next) == mapping)
		end = next;

	file = (const struct mapped_file *)mapping->dso;
	*found = (struct mmap_record){
		.start = addr,
		.len = end - addr,
		.pgoff = file->dso.kind == DSO_FILE ? mapping__locate(mapping, addr).addr : 0,
		.inode = file->dso.inode.number,
		.prot = file->prot,
		.flags = file->flags,
		.path = file->dso.path,
	};
	return true;
}
