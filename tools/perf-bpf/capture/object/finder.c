// SPDX-License-Identifier: GPL-2.0-only
#include "capture/object/finder.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "base/fd-limit.h"
#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/copier.h"
#include "capture/bpf/info.h"
#include "capture/object/mapped-files.h"
#include "capture/object/places.h"
#include "capture/object/unsampled.h"
#include "capture/system/clock.h"
#include "capture/system/thread.h"
#include "format/record.h"
#include "format/sideband.h"

#define MAX_HOLDERS 4

/* Each new program that waits keeps descriptors of its loader's. */
#define MAX_WAITING_LOADS 32

/* For one program, and for all that are left at the end. Only a stuck file system needs so long. */
#define SEARCH_NSEC (2 * NSEC_PER_SEC)
#define FINISH_NSEC (3 * NSEC_PER_SEC)

/*
 * New programs may never be sampled, so they get at most 1/LOAD_FACTOR of the time, in bursts of up to
 * MAX_SAVINGS. Beyond that, they too wait for their first sample.
 */
#define LOAD_FACTOR 50
#define MAX_SAVINGS (500 * NSEC_PER_MSEC)

/* A program that has lines. It is forgotten a round after its unload, when no more samples can come. */
struct tracked_prog {
	u32 id;
	u32 holders[MAX_HOLDERS]; /* pids; its loader first, if we saw that */
	enum {
		NOT_SEARCHED,
		WAITING,
		SEARCHED,
	} state;
	bool is_sampled, is_handed_out;
	bool has_loader; /* among @holders */
	u32 rounds_gone;
	struct inlines *inlines; /* NULL if no object came close */
};

struct job {
	struct tracked_prog *prog;
	int fd; /* keeps the program loaded until we have read it; or -1 */
	struct loader *loader; /* as it was at the load; or NULL */
};

struct object_finder {
	bool is_frugal;
	struct unsampled unsampled; /* the engine's thread's */

	/* The thread's own. */
	struct named_objects named;
	struct mapped_files mapped;
	struct catalog catalog;

	pthread_t thread;
	bool has_thread;
	int wakeup; /* an eventfd */

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t job_ended;
	struct hash_index by_id;
	ARRAY(struct tracked_prog *) progs;
	ARRAY(struct job) jobs;
	u64 paid_at; /* when the searches for new programs so far will have been saved up for */
	bool owners_are_known, is_stopping, has_results;
	u32 nr_gone;
	int err;
};

static void job__deinit(struct job *job)
{
	close_fd(&job->fd);
	loader__delete(job->loader);
}

/* Takes @loader, which may be NULL. If @pid is not 0, the files that it had mapped are tried too. */
static int search_with(struct object_finder *finder, struct inlines_search *search,
		       struct loader *loader, u32 pid, u64 deadline)
{
	int err = loader && pid ? mapped_files__list(&finder->mapped, pid, &loader->mapped) : 0;

	if (!err && loader)
		err = loader__search(loader, &finder->catalog, search, deadline);
	loader__delete(loader);
	return err;
}

/* The user may well be in the folder that the program was built in. */
static struct loader *ourselves(void)
{
	struct loader *loader = loader__of_user(geteuid());

	if (loader) {
		loader->access.may_read_all = true;
		loader->ignores_source_paths = true;
		loader->cwd = get_current_dir_name();
	}
	return loader;
}

/*
 * For a loader that has gone, or whose root lacks the usual folders. If it had a root of its own, the
 * paths in its BTF were not meant for ours.
 */
static struct loader *its_user(const struct prog *prog, bool has_seen_root)
{
	struct loader *loader = loader__of_user(prog->info.created_by_uid);

	if (loader)
		loader->ignores_source_paths = has_seen_root;
	return loader;
}

static int search_everywhere(struct object_finder *finder, struct inlines_search *search,
			     struct job *job, const u32 *holders)
{
	u64 deadline = now_nsec() + SEARCH_NSEC;
	int err = named_objects__offer(&finder->named, search);
	bool has_process = false;

	for (int i = 0; !err && i < MAX_HOLDERS && !inlines_search__is_complete(search); i++) {
		struct loader *loader = take_pointer(job->loader);

		if (!loader && holders[i])
			loader = loader__of_process(holders[i]);
		has_process |= !!loader;
		err = search_with(finder, search, loader, holders[i], deadline);
	}
	if (!err && !inlines_search__is_complete(search))
		err = search_with(finder, search, its_user(search->prog, has_process),
				  has_process ? 0 : holders[0], deadline);
	if (!err && !inlines_search__is_complete(search))
		err = search_with(finder, search, ourselves(), 0, deadline);
	return err;
}

static int look_up(struct object_finder *finder, struct job *job,
		   const struct tracked_prog *tracked, struct inlines **inlines)
{
	struct inlines_search search __cleanup(inlines_search__deinit) = {};
	struct perf_env env __cleanup(perf_env__deinit) = {};
	int err = perf_env__fetch_prog(&env, tracked->id);

	close_fd(&job->fd);
	if (err)
		return err == -ENOMEM ? err : 0;
	err = inlines_search__init(&search, &env, perf_env__find_prog(&env, tracked->id));
	err = err ?: search_everywhere(finder, &search, job, tracked->holders);
	return err ?: inlines_search__take(&search, inlines);
}

/* The index of the next job that can start, or the number of jobs. */
static size_t next_job(const struct object_finder *finder)
{
	size_t i = 0;

	while (i < finder->jobs.nr && !finder->owners_are_known &&
	       !finder->jobs.items[i].prog->holders[0])
		i++;
	return i;
}

/* Takes what @job holds. */
static void add_job(struct object_finder *finder, struct job job)
{
	if (array__push(&finder->jobs, job)) {
		job__deinit(&job);
		finder->err = -ENOMEM;
		return;
	}
	job.prog->state = WAITING;
	eventfd_write(finder->wakeup, 1);
}

/* Drops the lock while it searches. A program that is WAITING is not forgotten meanwhile. */
static void run_job(struct object_finder *finder, size_t index)
{
	struct job job __cleanup(job__deinit) = finder->jobs.items[index];
	struct tracked_prog copy = *job.prog;
	struct inlines *inlines = NULL;
	u64 start = now_nsec();
	int err;

	memmove(finder->jobs.items + index, finder->jobs.items + index + 1,
		(--finder->jobs.nr - index) * sizeof(job));
	pthread_mutex_unlock(&finder->lock);
	err = look_up(finder, &job, &copy, &inlines);
	pthread_mutex_lock(&finder->lock);

	if (!copy.is_sampled)
		finder->paid_at = max(finder->paid_at, start) + (now_nsec() - start) * LOAD_FACTOR;
	finder->err = finder->err ?: err;
	job.prog->inlines = inlines;
	job.prog->state = SEARCHED;
	if (!inlines && job.prog->has_loader && !copy.has_loader)
		add_job(finder, (struct job){ job.prog, -1 });
	finder->has_results = true;
	pthread_cond_broadcast(&finder->job_ended);
}

static void *find_objects(void *arg)
{
	struct object_finder *finder = arg;
	struct pollfd fds[] = { { finder->wakeup, POLLIN },
				{ mapped_files__fd(&finder->mapped), POLLIN } };

	pthread_mutex_lock(&finder->lock);
	while (!finder->is_stopping) {
		size_t index = next_job(finder);

		if (index < finder->jobs.nr) {
			run_job(finder, index);
			continue;
		}
		pthread_mutex_unlock(&finder->lock);
		catalog__rest(&finder->catalog);
		poll(fds, ARRAY_SIZE(fds), -1);
		eventfd_read(finder->wakeup, &(eventfd_t){ 0 });
		mapped_files__read(&finder->mapped);
		pthread_mutex_lock(&finder->lock);
	}
	pthread_mutex_unlock(&finder->lock);
	return NULL;
}

int object_finder__start(struct object_finder **result, const struct object_finder_opts *opts)
{
	struct object_finder *finder = *result = calloc(1, sizeof(*finder));
	int err;

	if (!finder)
		return -ENOMEM;
	finder->is_frugal = opts->is_frugal;
	pthread_mutex_init(&finder->lock, NULL);
	cond__init_monotonic(&finder->job_ended);

	finder->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	err = finder->wakeup < 0 ? last_error() : named_objects__open(&finder->named, &opts->paths);
	if (err)
		return err;
	if (!opts->is_frugal)
		mapped_files__open(&finder->mapped);

	err = thread__start(&finder->thread, find_objects, finder);
	finder->has_thread = !err;
	return err;
}

/* False if the thread is stuck in a file system that does not answer. */
static bool stop_thread(struct object_finder *finder)
{
	struct timespec until =
		timespec_of(clock_nsec(CLOCK_REALTIME) + SEARCH_NSEC + NSEC_PER_SEC);

	pthread_mutex_lock(&finder->lock);
	finder->is_stopping = true;
	pthread_mutex_unlock(&finder->lock);
	eventfd_write(finder->wakeup, 1);
	return !pthread_timedjoin_np(finder->thread, NULL, &until);
}

static void forget(struct object_finder *finder, struct tracked_prog *prog)
{
	hash_index__remove(&finder->by_id, hash_u64(prog->id), prog);
	unsampled__remove(&finder->unsampled, prog->id);
	inlines__delete(prog->inlines);
	free(prog);
}

void object_finder__delete(struct object_finder *finder)
{
	/* A stuck thread keeps all this, and goes when the process does. */
	if (!finder || (finder->has_thread && !stop_thread(finder)))
		return;

	array__for_each(job, &finder->jobs)
		job__deinit(job);
	array__for_each(prog, &finder->progs)
		forget(finder, *prog);
	array__deinit(&finder->jobs);
	array__deinit(&finder->progs);
	hash_index__deinit(&finder->by_id);
	unsampled__deinit(&finder->unsampled);
	catalog__deinit(&finder->catalog);
	mapped_files__close(&finder->mapped);
	named_objects__close(&finder->named);
	close_fd(&finder->wakeup);
	pthread_cond_destroy(&finder->job_ended);
	pthread_mutex_destroy(&finder->lock);
	free(finder);
}

/* Finds or adds it. NULL when out of memory. */
static struct tracked_prog *track(struct object_finder *finder, u32 id)
{
	struct tracked_prog *prog = hash_index__find_u64(&finder->by_id, id);

	if (prog)
		return prog;
	prog = calloc(1, sizeof(*prog));
	if (!prog || array__push(&finder->progs, prog)) {
		free(prog);
		return NULL;
	}
	prog->id = id;
	return hash_index__add_u64(&finder->by_id, id, prog) ? NULL : prog;
}

static void add_holder(struct tracked_prog *prog, u32 pid)
{
	for (int i = 0; prog && i < MAX_HOLDERS; i++) {
		if (!prog->holders[i] || prog->holders[i] == pid) {
			prog->holders[i] = pid;
			return;
		}
	}
}

static bool can_search_now(const struct object_finder *finder)
{
	return !finder->is_frugal && finder->jobs.nr < MAX_WAITING_LOADS &&
	       finder->paid_at < now_nsec() + MAX_SAVINGS * LOAD_FACTOR && !fd_limit__check(1);
}

static void add_load(struct object_finder *finder, u32 id, u32 pid)
{
	struct job job __cleanup(job__deinit) = { .fd = bpf_prog_get_fd_by_id(id) };
	struct bpf_prog_info info = {};
	bool searches_now, missed_it;

	/* While we hold it, it cannot be unloaded. So its unload comes later, and ends the tracking. */
	if (job.fd < 0 || bpf__get_info(job.fd, &info) || !info.nr_line_info ||
	    starts_with(info.name, OUR_PROG_PREFIX))
		return;

	pthread_mutex_lock(&finder->lock);
	searches_now = can_search_now(finder);
	pthread_mutex_unlock(&finder->lock);
	if (searches_now)
		job.loader = loader__of_process(pid);

	pthread_mutex_lock(&finder->lock);
	job.prog = track(finder, id);
	add_holder(job.prog, pid);

	/* On a busy machine, a first sample may get here before the loader's name, and start a search. */
	missed_it = job.prog && job.prog->state == SEARCHED && !job.prog->inlines &&
		    !job.prog->has_loader;
	if (job.prog)
		job.prog->has_loader = true;
	if (missed_it || (job.prog && job.prog->state == NOT_SEARCHED && searches_now)) {
		add_job(finder, job);
		job = (struct job){ .fd = -1 };
	}
	pthread_mutex_unlock(&finder->lock);
}

void object_finder__add_owner(void *ctx, u32 prog_id, const struct owner *owner)
{
	struct object_finder *finder = ctx;

	if (owner->is_loader)
		return add_load(finder, prog_id, owner->pid);
	pthread_mutex_lock(&finder->lock);
	add_holder(hash_index__find_u64(&finder->by_id, prog_id), owner->pid);
	pthread_mutex_unlock(&finder->lock);
}

void object_finder__owners_are_known(void *ctx)
{
	struct object_finder *finder = ctx;

	pthread_mutex_lock(&finder->lock);
	if (!finder->owners_are_known)
		eventfd_write(finder->wakeup, 1);
	finder->owners_are_known = true;
	pthread_mutex_unlock(&finder->lock);
}

static bool has_lines_to_find(const struct prog *prog)
{
	return prog__count(prog, PROG_JITED_LINE_INFO) && prog__func(prog, 0).addr &&
	       !starts_with(prog->info.name, OUR_PROG_PREFIX);
}

static int follow_loads(struct object_finder *finder, const struct perf_env *env)
{
	struct prog_tree progs = env->progs;
	struct prog *prog;

	RB_FOREACH(prog, prog_tree, &progs) {
		if (has_lines_to_find(prog) && !track(finder, prog->info.id))
			return -ENOMEM;
	}
	return 0;
}

/*
 * A search needs the program to be loaded, so a sample can no longer start one. Such programs come by the
 * thousand, all at the same address, and would slow every look-up in the set.
 */
static bool is_too_late(const struct tracked_prog *prog)
{
	return prog->rounds_gone && prog->state == NOT_SEARCHED;
}

static int await_samples(struct object_finder *finder, const struct perf_env *env)
{
	struct prog_tree progs = env->progs;
	struct prog *prog;

	RB_FOREACH(prog, prog_tree, &progs) {
		const struct tracked_prog *tracked = hash_index__find_u64(&finder->by_id,
									  prog->info.id);

		if (has_lines_to_find(prog) && !tracked->is_sampled && !is_too_late(tracked) &&
		    unsampled__add(&finder->unsampled, prog))
			return -ENOMEM;
	}
	return 0;
}

static void follow_unloads(struct object_finder *finder, const struct buf *records,
			   const struct event_list *events)
{
	for (size_t at = 0, size; finder->progs.nr && at < records->len; at += size) {
		const u8 *raw = (const u8 *)records->data + at;
		struct tracked_prog *prog;
		struct sideband record;

		size = record__header(raw, false).size;
		if (!sideband__parse(&record, events, raw, size) ||
		    record.type != PERF_RECORD_BPF_EVENT ||
		    record.bpf.type != PERF_BPF_EVENT_PROG_UNLOAD)
			continue;
		prog = hash_index__find_u64(&finder->by_id, record.bpf.id);
		if (prog && !prog->rounds_gone) {
			prog->rounds_gone = 1;
			finder->nr_gone++;
		}
	}
}

int object_finder__follow(struct object_finder *finder, const struct bpf_updates *updates,
			  const struct event_list *events)
{
	int err;

	pthread_mutex_lock(&finder->lock);
	err = follow_loads(finder, &updates->env);
	follow_unloads(finder, &updates->records, events);
	err = err ?: await_samples(finder, &updates->env);
	pthread_mutex_unlock(&finder->lock);
	return err;
}

bool object_finder__wants_samples(const struct object_finder *finder)
{
	return !unsampled__is_empty(&finder->unsampled);
}

void object_finder__add_sample(struct object_finder *finder, const struct sample *sample)
{
	for (u32 id; (id = unsampled__take(&finder->unsampled, sample));) {
		struct tracked_prog *prog;

		pthread_mutex_lock(&finder->lock);
		prog = hash_index__find_u64(&finder->by_id, id);
		prog->is_sampled = finder->has_results = true;
		if (prog->state == NOT_SEARCHED)
			add_job(finder, (struct job){ prog, -1 });
		pthread_mutex_unlock(&finder->lock);
	}
}

static int hand_out(const struct object_finder *finder, struct tracked_prog *prog,
		    struct perf_env *env)
{
	struct inlines *copy = inlines__copy(prog->inlines);

	if (!copy)
		return -ENOMEM;
	if (!finder->is_frugal)
		object_problem__warn(copy->problem, copy->object, copy->reason);
	perf_env__insert_inlines(env, copy);
	prog->is_handed_out = true;
	return 0;
}

int object_finder__take(struct object_finder *finder, struct perf_env *env, bool again)
{
	size_t kept = 0;
	int err;

	pthread_mutex_lock(&finder->lock);
	err = finder->err;
	if (!again && !finder->has_results && !finder->nr_gone) {
		pthread_mutex_unlock(&finder->lock);
		return err;
	}

	array__for_each(entry, &finder->progs) {
		struct tracked_prog *prog = *entry;

		if (!err && prog->inlines && prog->is_sampled && (again || !prog->is_handed_out))
			err = hand_out(finder, prog, env);
		if (!again && prog->rounds_gone && prog->state != WAITING &&
		    prog->rounds_gone++ > 1) {
			forget(finder, prog);
			finder->nr_gone--;
		} else {
			finder->progs.items[kept++] = prog;
		}
	}
	finder->progs.nr = kept;
	finder->has_results &= again;
	pthread_mutex_unlock(&finder->lock);
	return err;
}

static bool has_sampled_work(const struct object_finder *finder)
{
	array__for_each(prog, &finder->progs) {
		if ((*prog)->is_sampled && (*prog)->state == WAITING)
			return true;
	}
	return false;
}

void object_finder__finish(struct object_finder *finder)
{
	struct timespec until = timespec_of(now_nsec() + FINISH_NSEC);
	int err = 0;

	object_finder__owners_are_known(finder);
	pthread_mutex_lock(&finder->lock);
	while (!err && has_sampled_work(finder))
		err = pthread_cond_timedwait(&finder->job_ended, &finder->lock, &until);
	pthread_mutex_unlock(&finder->lock);
	if (err)
		pr_warn("gave up looking for some programs' object files; for their inlined functions, give --bpf-object");
}
