// SPDX-License-Identifier: GPL-2.0-only
#include "capture/jit/thread.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "base/fd-limit.h"
#include "base/log.h"
#include "capture/jit/process.h"
#include "capture/system/clock.h"
#include "capture/system/kernfs.h"
#include "capture/system/thread.h"

#define MAX_PROCESSES 512

/* Of processes that have had no sample yet. The oldest give way. */
#define MAX_MARKERS 4096

/* When the rings fill quickly, we are woken more often than is worth a look. */
#define MIN_INTERVAL_NSEC (10 * NSEC_PER_MSEC)

/*
 * A map has no times, so a reused address has no name from one look to the next. While a map keeps
 * growing, we look more often than once a round.
 */
#define GROWING_INTERVAL_MSEC 5
#define GROWING_NSEC (500 * NSEC_PER_MSEC)

#define STOP_TIMEOUT_NSEC (5 * NSEC_PER_SEC)

typedef ARRAY(struct jit_request) request_list;

struct watched {
	struct jit_process *process;
	bool was_asked_for; /* rather than being the parent of one that was */
};

struct jit_thread {
	pthread_t id;
	int wake; /* an eventfd */
	bool is_running, is_stuck;

	pthread_mutex_t lock; /* of this group */
	request_list requests;
	ARRAY(struct jit_part) parts; /* each owns its frame */
	size_t nr_written;
	bool must_stop;
	int err;

	/* The thread's own. */
	int proc;
	struct jit_output out;
	struct watched watched[MAX_PROCESSES];
	size_t nr_watched;
	struct jit_request markers[MAX_MARKERS];
	size_t nr_markers; /* ever */
	bool has_warned;
};

static void add_part(void *ctx, const struct jit_part *part)
{
	struct jit_thread *thread = ctx;
	void *frame = malloc(part->frame_size + 1);
	struct jit_part copy = *part;

	if (frame && part->frame_size)
		memcpy(frame, part->frame, part->frame_size);
	copy.frame = frame;

	pthread_mutex_lock(&thread->lock);
	if (!frame || array__push(&thread->parts, copy)) {
		thread->err = -ENOMEM;
		free(frame);
	}
	pthread_mutex_unlock(&thread->lock);
}

static struct watched *find_watched(struct jit_thread *thread, u32 pid)
{
	for (size_t i = 0; i < thread->nr_watched; i++) {
		if (thread->watched[i].process->pid == pid)
			return &thread->watched[i];
	}
	return NULL;
}

static void unwatch(struct jit_thread *thread, struct watched *watched)
{
	jit_process__save(watched->process, true, &thread->out);
	jit_process__delete(watched->process);
	*watched = thread->watched[--thread->nr_watched];
}

/* Returns the process that it was forked from, if it still has that one's code, or 0. */
static u32 watch(struct jit_thread *thread, u32 pid, u64 not_before, bool was_asked_for)
{
	struct jit_process *process;

	if (thread->nr_watched == MAX_PROCESSES || fd_limit__check(MAX_JIT_PROCESS_FDS)) {
		if (!thread->has_warned)
			pr_warn("too many processes have JIT code to save the names of all; choose some with -p or -G");
		thread->has_warned = true;
		return 0;
	}

	process = jit_process__new(thread->proc, pid, not_before, &thread->out);
	if (!process)
		return 0;
	thread->watched[thread->nr_watched++] = (struct watched){ process, was_asked_for };

	for (size_t i = 0; i < min(thread->nr_markers, MAX_MARKERS); i++) {
		const struct jit_request *marker = &thread->markers[i];

		if (marker->pid == pid)
			jit_process__add_dump(process, marker->path, marker->inode);
	}
	return process->parent;
}

static void serve(struct jit_thread *thread, const struct jit_request *request)
{
	struct watched *known = find_watched(thread, request->pid);
	u32 parent;

	if (request->path) {
		struct jit_request *slot = &thread->markers[thread->nr_markers++ % MAX_MARKERS];

		free(slot->path);
		*slot = *request;
		if (known)
			jit_process__add_dump(known->process, request->path, request->inode);
		return;
	}
	if (known && !known->was_asked_for) {
		known->was_asked_for = true;
		return;
	}

	/* It has called exec, and so may have another root by now. */
	if (known)
		unwatch(thread, known);

	/* The parent that compiled a worker's code may be idle itself. */
	parent = watch(thread, request->pid, request->not_before, true);
	while (parent && !find_watched(thread, parent))
		parent = watch(thread, parent, 0, false);
}

static bool has_growing_map(const struct jit_process *process)
{
	return process->map_grew && now_nsec() - process->map_grew < GROWING_NSEC;
}

/* A container's files may be deleted soon after its process exits, so those are saved at once. */
static void wait_until_woken(struct jit_thread *thread)
{
	struct pollfd fds[MAX_PROCESSES + 1];
	eventfd_t count;

	do {
		size_t nr = thread->nr_watched;
		int timeout = -1;

		for (size_t i = 0; i < nr; i++) {
			fds[i] = (struct pollfd){ thread->watched[i].process->pidfd, POLLIN };
			if (has_growing_map(thread->watched[i].process))
				timeout = GROWING_INTERVAL_MSEC;
		}
		fds[nr] = (struct pollfd){ thread->wake, POLLIN };
		poll(fds, nr + 1, timeout);

		while (nr--) {
			if (fds[nr].revents)
				unwatch(thread, &thread->watched[nr]);
			else if (has_growing_map(thread->watched[nr].process))
				jit_process__save(thread->watched[nr].process, false, &thread->out);
		}
	} while (eventfd_read(thread->wake, &count));
}

static void *run(void *arg)
{
	struct jit_thread *thread = arg;
	bool must_stop = false;
	u64 next_look = 0;

	thread->proc = kernfs__open_proc();
	while (!must_stop) {
		request_list requests;

		wait_until_woken(thread);
		pthread_mutex_lock(&thread->lock);
		requests = thread->requests;
		thread->requests = (request_list){};
		must_stop = thread->must_stop;
		pthread_mutex_unlock(&thread->lock);

		array__for_each(request, &requests)
			serve(thread, request);
		array__deinit(&requests);

		if (must_stop || now_nsec() < next_look)
			continue;
		for (size_t i = 0; i < thread->nr_watched; i++)
			jit_process__save(thread->watched[i].process, false, &thread->out);
		next_look = now_nsec() + MIN_INTERVAL_NSEC;
	}

	while (thread->nr_watched)
		unwatch(thread, &thread->watched[0]);
	clock_probe__deinit(&thread->out.probe);
	close_fd(&thread->proc);
	return NULL;
}

int jit_thread__start(struct jit_thread **result, u64 budget, const struct event *event)
{
	struct jit_thread *thread = calloc(1, sizeof(*thread));
	int err;

	*result = thread;
	if (!thread)
		return -ENOMEM;
	pthread_mutex_init(&thread->lock, NULL);
	thread->out = (struct jit_output){ add_part, thread, .budget = budget };
	thread->out.probe.clock = (struct sample_clock){ event->attr.use_clockid,
							 event->attr.clockid };
	thread->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	err = thread->wake < 0 ? last_error() : thread__start(&thread->id, run, thread);
	thread->is_running = !err;
	return err;
}

int jit_thread__ask(struct jit_thread *thread, struct jit_request request)
{
	int err;

	pthread_mutex_lock(&thread->lock);
	err = array__push(&thread->requests, request);
	pthread_mutex_unlock(&thread->lock);
	if (err)
		free(request.path);
	return err;
}

void jit_thread__wake(struct jit_thread *thread)
{
	eventfd_write(thread->wake, 1);
}

void jit_thread__stop(struct jit_thread *thread)
{
	struct timespec deadline = timespec_of(clock_nsec(CLOCK_REALTIME) + STOP_TIMEOUT_NSEC);

	if (!thread->is_running)
		return;
	thread->is_running = false;

	pthread_mutex_lock(&thread->lock);
	thread->must_stop = true;
	pthread_mutex_unlock(&thread->lock);
	jit_thread__wake(thread);

	thread->is_stuck = pthread_timedjoin_np(thread->id, NULL, &deadline);
	if (!thread->is_stuck)
		return;
	pthread_detach(thread->id);
	pr_warn("some names of JIT code are not saved: a file system does not answer; check the mounts of the processes");
}

/* Returns 1 if there is a part, whose frame is then the caller's. */
static int take_part(struct jit_thread *thread, struct jit_part *part)
{
	int result;

	pthread_mutex_lock(&thread->lock);
	result = thread->err ?: thread->nr_written < thread->parts.nr;
	if (result > 0)
		*part = thread->parts.items[thread->nr_written++];
	else if (!result)
		thread->nr_written = thread->parts.nr = 0;
	pthread_mutex_unlock(&thread->lock);
	return result;
}

int jit_thread__write(struct jit_thread *thread, struct writer *writer, size_t max_bytes)
{
	struct jit_part part;
	int err = 0;

	for (size_t bytes = 0; !err && bytes < max_bytes; bytes += part.frame_size) {
		int result = take_part(thread, &part);

		if (result <= 0)
			return result;
		err = writer__add_jit_part(writer, &part);
		free((void *)part.frame);
	}
	return err;
}

void jit_thread__delete(struct jit_thread *thread)
{
	if (!thread)
		return;

	/* One that is stuck may yet wake, and use all of this. */
	jit_thread__stop(thread);
	if (thread->is_stuck)
		return;

	array__for_each(request, &thread->requests)
		free(request->path);
	for (size_t i = 0; i < MAX_MARKERS; i++)
		free(thread->markers[i].path);
	for (size_t i = thread->nr_written; i < thread->parts.nr; i++)
		free((void *)thread->parts.items[i].frame);
	array__deinit(&thread->requests);
	array__deinit(&thread->parts);
	close_fd(&thread->wake);
	pthread_mutex_destroy(&thread->lock);
	free(thread);
}
