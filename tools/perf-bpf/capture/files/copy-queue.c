// SPDX-License-Identifier: GPL-2.0-only
#include "capture/files/copy-queue.h"

#include <stdio.h>

#include "base/fd-limit.h"
#include "base/log.h"
#include "capture/system/clock.h"
#include "capture/system/thread.h"

#define MAX_JOBS 256
#define FDS_PER_JOB 2

/* At the end, we wait only for this many bytes of the files that are still at their paths. */
#define SPARE_BYTES_AT_END (16 * MiB)

#define MAX_WAIT_NSEC (3 * NSEC_PER_SEC)
#define CANCEL_NSEC (200 * NSEC_PER_MSEC)

struct copy_queue {
	struct store store; /* the thread's */
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock; /* of all below */
	pthread_cond_t changed;
	struct copy_job *jobs[MAX_JOBS], *current;
	size_t nr;
	bool is_ending, has_ended;

	/* The files that the report will miss. */
	u32 nr_failed;
	int first_err;
	char first_path[256];
};

struct copy_queue *copy_queue__new(u64 limit)
{
	struct copy_queue *queue = calloc(1, sizeof(*queue));

	if (!queue)
		return NULL;
	store__init(&queue->store, limit);
	pthread_mutex_init(&queue->lock, NULL);
	cond__init_monotonic(&queue->changed);
	return queue;
}

static void note_result(struct copy_queue *queue, const struct copy_job *job, int err)
{
	if (err)
		pr_debug("%s is not saved: %s", job->path, strerror(-err));
	if (!err || job->file.is_at_path || queue->nr_failed++)
		return;
	queue->first_err = err;
	snprintf(queue->first_path, sizeof(queue->first_path), "%s", job->path);
}

/* First the files that nobody could find later, and among equals the smallest. */
static struct copy_job *take_next(struct copy_queue *queue)
{
	struct copy_job **best = queue->jobs;

	for (struct copy_job **job = best + 1; job < queue->jobs + queue->nr; job++) {
		const struct found_file *a = &(*job)->file, *b = &(*best)->file;

		if ((compare(a->is_at_path, b->is_at_path) ?:
			     compare(a->stat.st_size, b->stat.st_size)) < 0)
			best = job;
	}
	queue->nr--;
	swap(*best, queue->jobs[queue->nr]);
	return queue->jobs[queue->nr];
}

static void *copy_files(void *arg)
{
	struct copy_queue *queue = arg;

	pthread_mutex_lock(&queue->lock);
	while (queue->nr || !queue->is_ending) {
		struct copy_job *job;
		int err;

		if (!queue->nr) {
			pthread_cond_wait(&queue->changed, &queue->lock);
			continue;
		}
		queue->current = job = take_next(queue);
		pthread_mutex_unlock(&queue->lock);
		err = copy_job__run(job, &queue->store);
		pthread_mutex_lock(&queue->lock);

		note_result(queue, job, err);
		queue->current = NULL;

		/* The last close of a container's file unmounts its root, which can take long. */
		pthread_mutex_unlock(&queue->lock);
		copy_job__delete(job);
		pthread_mutex_lock(&queue->lock);
	}
	queue->has_ended = true;
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
	return NULL;
}

bool copy_queue__has_room(struct copy_queue *queue)
{
	size_t nr;

	pthread_mutex_lock(&queue->lock);
	nr = queue->nr;
	pthread_mutex_unlock(&queue->lock);
	return nr < MAX_JOBS && !fd_limit__check(FDS_PER_JOB);
}

int copy_queue__add(struct copy_queue *queue, struct copy_job *job)
{
	int err = queue->has_thread ? 0 : thread__start(&queue->thread, copy_files, queue);

	queue->has_thread = !err;
	if (err) {
		copy_job__delete(job);
		return err;
	}

	pthread_mutex_lock(&queue->lock);
	queue->jobs[queue->nr++] = job;
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
	return 0;
}

static int smallest_first(const void *a, const void *b)
{
	return compare((*(struct copy_job *const *)a)->file.stat.st_size,
		       (*(struct copy_job *const *)b)->file.stat.st_size);
}

static void cancel_if_spare(struct copy_job *job, u64 *bytes)
{
	if (job && job->file.is_at_path) {
		*bytes += job->file.stat.st_size;
		job->is_cancelled = *bytes > SPARE_BYTES_AT_END;
	}
}

static bool wait_for_end(struct copy_queue *queue, u64 nsec)
{
	struct timespec deadline = timespec_of(now_nsec() + nsec);

	while (!queue->has_ended &&
	       !pthread_cond_timedwait(&queue->changed, &queue->lock, &deadline))
		;
	return queue->has_ended;
}

/* Returns false if the thread is stuck, as on a file server that does not answer. */
static bool end_thread(struct copy_queue *queue)
{
	u64 bytes = 0;

	queue->is_ending = true;
	pthread_cond_broadcast(&queue->changed);
	qsort(queue->jobs, queue->nr, sizeof(void *), smallest_first);
	for (size_t i = 0; i < queue->nr; i++)
		cancel_if_spare(queue->jobs[i], &bytes);
	cancel_if_spare(queue->current, &bytes);
	if (wait_for_end(queue, MAX_WAIT_NSEC))
		return true;

	for (; queue->nr; queue->nr--) {
		note_result(queue, queue->jobs[queue->nr - 1], -ECANCELED);
		copy_job__delete(queue->jobs[queue->nr - 1]);
	}
	if (queue->current)
		queue->current->is_cancelled = true;
	if (wait_for_end(queue, CANCEL_NSEC))
		return true;
	if (queue->current)
		note_result(queue, queue->current, -ECANCELED);
	return false;
}

static void warn_of_failures(const struct copy_queue *queue)
{
	const char *why = strerror(-queue->first_err),
		   *fix = "set PERF_BUILDID_DIR to another folder";
	char others[32] = "";

	switch (queue->first_err) {
	case -EDQUOT:
		why = "the cache is at its limit";
		fix = "raise --buildid-cache-size";
		break;
	case -ENOSPC:
		why = "the cache's disk is nearly full";
		break;
	case -EPERM:
		why = "the cache is not this user's alone";
		break;
	case -EACCES:
		why = "its process may not read it, or we may not write to the cache";
		fix = "report with --symfs";
		break;
	case -EEXIST:
		why = "two different files have had its path and build id";
		fix = "report with --symfs";
		break;
	case -ECANCELED:
	case -ESTALE:
		why = "it changed, or the recording ended, during the copy";
		fix = "record for longer";
		break;
	default:
		break;
	}
	if (queue->nr_failed > 1)
		snprintf(others, sizeof(others), " (and %u more)", queue->nr_failed - 1);
	pr_warn("%s%s is not saved, and may have no names: %s; %s", queue->first_path, others, why,
		fix);
}

void copy_queue__delete(struct copy_queue *queue)
{
	bool is_stuck;

	if (!queue)
		return;
	pthread_mutex_lock(&queue->lock);
	is_stuck = queue->has_thread && !end_thread(queue);
	if (queue->nr_failed)
		warn_of_failures(queue);
	pthread_mutex_unlock(&queue->lock);

	/* The thread may yet wake, and then needs the queue. */
	if (is_stuck) {
		pthread_detach(queue->thread);
		return;
	}
	if (queue->has_thread)
		pthread_join(queue->thread, NULL);
	store__deinit(&queue->store);
	free(queue);
}
