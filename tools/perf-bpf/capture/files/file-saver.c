// SPDX-License-Identifier: GPL-2.0-only
#include "capture/files/file-saver.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/id-set.h"
#include "capture/files/copy-queue.h"
#include "capture/system/clock.h"
#include "symbol/elf/build-id.h"
#include "symbol/locate/identity.h"

/* Real machines have far fewer. Past these, no more files are saved. */
#define MAX_FILES 65536
#define MAX_FILES_OF_PROCESS 4096

struct wanted_file {
	struct inode_id inode;
	struct build_id id;
	const char *path;
	u64 seen_at; /* in nanoseconds since 1970 */
	bool is_queued;
};

struct unsaved_mapping {
	struct wanted_file *file;
	u64 start, len;
};

struct process {
	ARRAY(struct unsaved_mapping) mappings;
};

struct file_saver {
	struct build_ids *ids;
	struct copy_queue *queue;
	bool wants_all;

	struct hash_index files;
	struct hash_index trusted_ids;
	struct arena arena;
	struct hash_index processes; /* by pid; only those that have had unsaved mappings */

	/* Of this round. */
	struct id_set is_sampled, has_execed;
	ARRAY(u32) sampled, exited;
	ARRAY(struct task_record) forks;
	u32 last_sampled;
};

static u64 hash_id(const struct build_id *id)
{
	return hash_bytes(0, id->bytes, id->size);
}

static void process__delete(struct process *process)
{
	if (process)
		array__deinit(&process->mappings);
	free(process);
}

static void forget_process(struct file_saver *saver, u32 pid)
{
	struct process *process = hash_index__find_u64(&saver->processes, pid);

	if (process)
		hash_index__remove(&saver->processes, hash_u64(pid), process);
	process__delete(process);
}

static int add_unsaved(struct file_saver *saver, u32 pid, struct unsaved_mapping mapping)
{
	struct process *process = hash_index__find_u64(&saver->processes, pid);

	if (mapping.file->is_queued)
		return 0;
	if (!process) {
		process = calloc(1, sizeof(*process));
		if (!process || hash_index__add_u64(&saver->processes, pid, process)) {
			free(process);
			return -ENOMEM;
		}
	}

	/* A process may load and unload the same library for ever. */
	array__for_each(known, &process->mappings) {
		if (known->file == mapping.file)
			return 0;
	}
	return process->mappings.nr < MAX_FILES_OF_PROCESS ?
		       array__push(&process->mappings, mapping) :
		       0;
}

static int add_mapping(void *ctx, const struct mmap_record *mmap, const struct build_id *id,
		       bool is_trusted)
{
	struct file_saver *saver = ctx;
	struct wanted_file wanted = { mmap_record__inode(mmap), *id }, *file;
	u64 hash = hash_bytes(hash_id(id) ^ hash_string(mmap->path), &wanted.inode,
			      sizeof(wanted.inode));

	hash_index__for_each(file, &saver->files, hash) {
		if (!memcmp(&file->inode, &wanted.inode, sizeof(wanted.inode)) &&
		    build_id__equal(&file->id, id) && streq(file->path, mmap->path))
			break;
	}
	if (!file) {
		if (saver->files.nr == MAX_FILES)
			return 0;
		wanted.seen_at = clock_nsec(CLOCK_REALTIME_COARSE);
		wanted.path = arena__strdup(&saver->arena, mmap->path);
		file = arena__copy(&saver->arena, &wanted, sizeof(wanted));
		if (!file || !file->path || hash_index__add(&saver->files, hash, file) ||
		    (is_trusted && hash_index__add(&saver->trusted_ids, hash_id(id), file)))
			return -ENOMEM;
	}
	if (saver->wants_all && file_saver__add_sample(saver, mmap->pid))
		return -ENOMEM;
	return add_unsaved(saver, mmap->pid,
			   (struct unsaved_mapping){ file, mmap->start, mmap->len });
}

int file_saver__new(struct file_saver **result, struct build_ids *ids, u64 limit)
{
	struct file_saver *saver = calloc(1, sizeof(*saver));

	*result = saver;
	if (!saver)
		return -ENOMEM;
	saver->ids = ids;
	saver->queue = copy_queue__new(limit);
	ids->listener = (struct mapping_listener){ saver, add_mapping };
	return saver->queue ? 0 : -ENOMEM;
}

void file_saver__want_all(struct file_saver *saver)
{
	saver->wants_all = true;
}

void file_saver__delete(struct file_saver *saver)
{
	if (!saver)
		return;
	saver->ids->listener = (struct mapping_listener){};
	copy_queue__delete(saver->queue);

	for (size_t i = 0; saver->processes.slots && i <= saver->processes.mask; i++)
		process__delete(saver->processes.slots[i].entry);
	hash_index__deinit(&saver->processes);
	hash_index__deinit(&saver->files);
	hash_index__deinit(&saver->trusted_ids);
	arena__deinit(&saver->arena);
	id_set__deinit(&saver->is_sampled);
	id_set__deinit(&saver->has_execed);
	array__deinit(&saver->sampled);
	array__deinit(&saver->exited);
	array__deinit(&saver->forks);
	free(saver);
}

int file_saver__add_sample(struct file_saver *saver, u32 pid)
{
	int is_new;

	if (pid == saver->last_sampled)
		return 0;
	saver->last_sampled = pid;
	is_new = id_set__add(&saver->is_sampled, pid);
	return is_new > 0 ? array__push(&saver->sampled, pid) : is_new;
}

int file_saver__add_task(struct file_saver *saver, const struct sideband *record)
{
	const struct task_record *task = &record->task;

	if (record->type == PERF_RECORD_FORK)
		return task->pid == task->tid ? array__push(&saver->forks, *task) : 0;
	if (record->type == PERF_RECORD_EXIT)
		return task->pid == task->tid ? array__push(&saver->exited, task->pid) : 0;
	if (!(record->misc & PERF_RECORD_MISC_COMM_EXEC))
		return 0;

	if (!id_set__has(&saver->is_sampled, record->comm.pid))
		forget_process(saver, record->comm.pid);
	return min(id_set__add(&saver->has_execed, record->comm.pid), 0);
}

static int earliest_first(const void *a, const void *b)
{
	return compare(((const struct task_record *)a)->time,
		       ((const struct task_record *)b)->time);
}

static int inherit_mappings(struct file_saver *saver)
{
	int err = 0;

	array__sort(&saver->forks, earliest_first);
	array__for_each(fork, &saver->forks) {
		const struct process *parent = hash_index__find_u64(&saver->processes, fork->ppid);

		if (!parent || fork->pid == fork->ppid ||
		    id_set__has(&saver->has_execed, fork->pid))
			continue;
		array__for_each(mapping, &parent->mappings)
			err = err ?: add_unsaved(saver, fork->pid, *mapping);
	}
	return err;
}

static int open_process(const struct access *access, u32 pid)
{
	char name[16];

	snprintf(name, sizeof(name), "%u", pid);
	return openat(access->proc, name, O_PATH | O_CLOEXEC);
}

/* A process that has gone could read at least what everybody can. */
static void take_rights(struct access *access, u32 pid)
{
	int process_fd __autoclose = open_process(access, pid);

	if (geteuid()) {
		access->uid = geteuid();
		access->gid = getegid();
	}
	if (process_fd >= 0)
		access__take_rights(access, process_fd);
}

/* A container may share a trusted file with us, but must not supply the debug file for it. */
static void take_root(struct access *access, u32 pid, const struct found_file *file)
{
	int process_fd __autoclose = open_process(access, file->guide ?: pid);

	if (process_fd >= 0 && access__take_root(access, process_fd) &&
	    (access->has_our_mounts || !file->is_trusted))
		return;
	access__deinit(access);
	if (file->is_at_path)
		access->root = open("/", O_PATH | O_CLOEXEC);
}

static bool is_still(const struct wanted_file *file, const struct found_file *found)
{
	struct build_id id = build_id__stand_in(file->path, &found->stat);
	const struct timespec *written = &found->stat.st_mtim;

	/* A real id is checked in the copy. A stand-in also changes when the file is merely removed. */
	return !build_id__is_stand_in(&file->id) || build_id__equal(&id, &file->id) ||
	       (!found->stat.st_nlink &&
		written->tv_sec * NSEC_PER_SEC + written->tv_nsec < file->seen_at);
}

/* If the file cannot be opened through this process, another that maps it may have more luck. */
static int queue_copy(struct file_saver *saver, u32 pid, const struct unsaved_mapping *mapping)
{
	struct wanted_file *file = mapping->file;
	struct mmap_record mmap = {
		.pid = pid,
		.start = mapping->start,
		.len = mapping->len,
		.major = file->inode.major,
		.minor = file->inode.minor,
		.inode = file->inode.number,
		.inode_generation = file->inode.generation,
		.prot = PROT_EXEC,
		.path = file->path,
	};
	struct copy_job *job = calloc(1, sizeof(*job));

	if (!job)
		return -ENOMEM;
	access__init(&job->access, saver->ids->proc);
	job->path = strdup(file->path);
	if (!file_finder__open(&saver->ids->finder, &mmap, &job->file) || !job->path ||
	    !is_still(file, &job->file)) {
		copy_job__delete(job);
		return 0;
	}

	take_root(&job->access, pid, &job->file);
	take_rights(&job->access, pid);
	job->id = file->id;
	job->is_id_taken = hash_index__first(&saver->trusted_ids, hash_id(&file->id));
	file->is_queued = true;
	return copy_queue__add(saver->queue, job);
}

/* What finds no room in the queue waits for the process's next sample. */
static int save_files_of(struct file_saver *saver, u32 pid)
{
	struct process *process = hash_index__find_u64(&saver->processes, pid);
	int err = 0;

	for (; process && process->mappings.nr && !err; process->mappings.nr--) {
		const struct unsaved_mapping *last =
			&process->mappings.items[process->mappings.nr - 1];

		if (last->file->is_queued)
			continue;
		if (!copy_queue__has_room(saver->queue))
			return 0;
		err = queue_copy(saver, pid, last);
	}
	forget_process(saver, pid);
	return err;
}

int file_saver__end_round(struct file_saver *saver)
{
	int err = inherit_mappings(saver);
	size_t nr_sampled = saver->sampled.nr;

	array__for_each(pid, &saver->sampled)
		err = err ?: save_files_of(saver, *pid);
	array__for_each(pid, &saver->exited)
		forget_process(saver, *pid);

	id_set__deinit(&saver->is_sampled);
	id_set__deinit(&saver->has_execed);
	saver->sampled.nr = saver->exited.nr = saver->forks.nr = 0;
	saver->last_sampled = 0;

	/* Those that found no room in the queue may have no sample to bring them back. */
	for (size_t i = 0; saver->wants_all && !err && i < nr_sampled; i++) {
		if (hash_index__find_u64(&saver->processes, saver->sampled.items[i]))
			err = file_saver__add_sample(saver, saver->sampled.items[i]);
	}
	return err;
}
