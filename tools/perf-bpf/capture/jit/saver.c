// SPDX-License-Identifier: GPL-2.0-only
#include "capture/jit/saver.h"

#include <sys/mman.h>

#include "capture/jit/thread.h"
#include "capture/system/clock.h"
#include "format/record.h"
#include "format/sideband.h"

/* Writing more at once could keep us from the rings for too long. */
#define MAX_BYTES_PER_ROUND (2 * MiB)

/* A process that has had anonymous code. */
struct jit_candidate {
	u64 mapped; /* when it last gained such code */
	u64 renewed; /* when it last called exec, or its pid went to a new process */
	bool was_asked_for;
};

void jit_saver__init(struct jit_saver *saver, struct writer *writer, u64 max_size)
{
	/* A file has each part twice, and half of it is to be left for samples. */
	u64 budget = min(max_size / 4, JIT_MAX_SAVED);

	*saver = (struct jit_saver){ writer, budget, clock_nsec(CLOCK_REALTIME) };
}

void jit_saver__deinit(struct jit_saver *saver)
{
	jit_thread__delete(take_pointer(saver->thread));
	hash_index__deinit(&saver->candidates);
	array__deinit(&saver->changes);
	array__deinit(&saver->sampled);
	arena__deinit(&saver->arena);
}

static int ask(struct jit_saver *saver, struct jit_request request)
{
	const struct event *event = saver->writer->env->events.all.items[0];
	int err = saver->thread ? 0 : jit_thread__start(&saver->thread, saver->budget, event);

	if (err)
		free(request.path);
	return err ?: jit_thread__ask(saver->thread, request);
}

static int add_code(struct jit_saver *saver, u32 pid, u64 time)
{
	struct jit_candidate *candidate = hash_index__find_u64(&saver->candidates, pid);

	if (!candidate) {
		candidate = arena__alloc(&saver->arena, sizeof(*candidate));
		if (!candidate || hash_index__add_u64(&saver->candidates, pid, candidate))
			return -ENOMEM;
	}
	candidate->mapped = max(candidate->mapped, time);
	return 0;
}

static int add_mapping(struct jit_saver *saver, const struct mmap_record *mmap, u64 time)
{
	char *path;

	if (!(mmap->prot & PROT_EXEC))
		return 0;
	if (mmap_record__is_anonymous(mmap))
		return add_code(saver, mmap->pid, time);
	if (!jitdump_path__pid(mmap->path))
		return 0;

	path = strdup(mmap->path);
	return path ? ask(saver, (struct jit_request){ mmap->pid, 0, path, mmap->inode }) : -ENOMEM;
}

static int add_record(struct jit_saver *saver, const struct sideband *record)
{
	struct task_change change = { record->id.time };

	if (record->type == PERF_RECORD_MMAP2)
		return add_mapping(saver, &record->mmap, record->id.time);
	if (record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC))
		change.pid = record->comm.pid;
	if (record->type == PERF_RECORD_FORK && record->task.pid == record->task.tid &&
	    !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
		change = (struct task_change){ record->id.time, record->task.pid,
					       record->task.ppid };
	return change.pid ? array__push(&saver->changes, change) : 0;
}

int jit_saver__add_records(struct jit_saver *saver, const void *records, size_t size)
{
	struct perf_event_header header;
	int err = 0;

	if (!saver->writer)
		return 0;

	for (size_t at = 0; !err && at < size; at += header.size) {
		const u8 *bytes = (const u8 *)records + at;
		struct sideband record;

		header = record__header(bytes, false);
		if ((header.type == PERF_RECORD_MMAP2 || header.type == PERF_RECORD_COMM ||
		     header.type == PERF_RECORD_FORK) &&
		    sideband__parse(&record, &saver->writer->env->events, bytes, header.size))
			err = add_record(saver, &record);
	}
	return err;
}

static bool has_code(const struct jit_candidate *candidate)
{
	return candidate && candidate->mapped >= candidate->renewed;
}

static int apply_change(struct jit_saver *saver, const struct task_change *change)
{
	struct jit_candidate *candidate = hash_index__find_u64(&saver->candidates, change->pid);

	if (candidate) {
		candidate->renewed = max(candidate->renewed, change->time);
		candidate->was_asked_for = false;
	}
	if (!change->parent || !has_code(hash_index__find_u64(&saver->candidates, change->parent)))
		return 0;
	return add_code(saver, change->pid, change->time);
}

static int ask_if_it_has_code(struct jit_saver *saver, u32 pid)
{
	struct jit_candidate *candidate = hash_index__find_u64(&saver->candidates, pid);

	if (!has_code(candidate) || candidate->was_asked_for)
		return 0;
	candidate->was_asked_for = true;

	/* Code that was mapped while we were recording is in no file from before that. */
	return ask(saver, (struct jit_request){ pid, candidate->mapped ? saver->began : 0 });
}

static int compare_changes(const void *a, const void *b)
{
	return compare(((const struct task_change *)a)->time,
		       ((const struct task_change *)b)->time);
}

static int ask_for_sampled(struct jit_saver *saver)
{
	int err = 0;

	array__sort(&saver->changes, compare_changes);
	array__for_each(change, &saver->changes)
		err = err ?: apply_change(saver, change);
	array__for_each(pid, &saver->sampled)
		err = err ?: ask_if_it_has_code(saver, *pid);
	saver->changes.nr = saver->sampled.nr = saver->last_sampled = 0;
	return err;
}

int jit_saver__end_round(struct jit_saver *saver)
{
	int err = ask_for_sampled(saver);

	if (err || !saver->thread)
		return err;

	/*
	 * What it reads now goes out with the next round. Readers are a round behind, so even in a pipe
	 * they have the names before the samples.
	 */
	jit_thread__wake(saver->thread);
	return jit_thread__write(saver->thread, saver->writer, MAX_BYTES_PER_ROUND);
}

int jit_saver__finish(struct jit_saver *saver)
{
	int err = ask_for_sampled(saver);

	if (err || !saver->thread)
		return err;
	jit_thread__stop(saver->thread);
	return jit_thread__write(saver->thread, saver->writer, SIZE_MAX);
}
