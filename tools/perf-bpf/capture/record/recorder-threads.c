// SPDX-License-Identifier: GPL-2.0-only
/*
 * --threads. Each thread drains the samples of some CPUs into a part of the recording's folder, when a
 * ring is filling up and at the end of each round. All other records go the usual way, into the first part.
 *
 * Only the main thread saves programs, JIT names and kernel code. So each thread sets aside the few samples
 * that bring a new process or kernel address, and the main thread looks at just those.
 */
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/eventfd.h>

#include "base/file.h"
#include "base/id-set.h"
#include "base/log.h"
#include "capture/record/recorder-state.h"
#include "capture/system/cpu-groups.h"
#include "capture/system/thread.h"

#define DIR_FORMAT_VERSION 1
#define MAX_CPUS 65536U
#define NR_RECENT 16384

struct part {
	struct parts *parts;
	const struct cpu_group *group;
	pthread_t thread;
	bool has_thread;
	int wake; /* an eventfd */

	pthread_mutex_t lock; /* for the rest */
	struct rings rings;
	struct record_file *file;
	struct buf news; /* samples that are set aside, and the records of losses */
	struct id_set pids[2]; /* sampled in this round: without user code, and with it */
	u64 *recent; /* kernel addresses; NULL if no code is saved */
	bool must_end;
	int err;
};

struct parts {
	struct recorder *recorder;
	struct cpu_groups groups;
	sem_t done; /* a thread posts it each time that it has been woken */
	size_t nr;
	struct part all[];
};

static bool is_new_address(struct part *part, u64 addr)
{
	u64 *recent = &part->recent[hash_u64(addr) % NR_RECENT], before = *recent;

	*recent = addr;
	return before != addr;
}

static bool has_new_address(struct part *part, const struct event *event,
			    const struct perf_event_header *record)
{
	struct sample sample;
	bool is_new;

	if (!part->recent ||
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL ||
	    !sample__parse(&sample, event, (const u8 *)record, record->size))
		return false;

	is_new = is_new_address(part, sample.ip);
	for (u32 i = 0; i < sample.chain.nr && words__at(sample.chain, i) != PERF_CONTEXT_USER; i++)
		is_new |= is_new_address(part, words__at(sample.chain, i));
	return is_new;
}

static int add_sample(struct part *part, const struct perf_event_header *record)
{
	const struct event *event = recorder__event_of_wanted(part->parts->recorder, record);
	int is_new_pid;

	if (!event)
		return 0;
	is_new_pid = id_set__add(&part->pids[sample__has_user_code(event, record)],
				 load_u32((const u8 *)record + event->layout.tid, false));
	if (is_new_pid < 0)
		return is_new_pid;
	if (has_new_address(part, event, record) || is_new_pid)
		buf__add(&part->news, record, record->size);
	return part->news.err ?: record_file__add_sample(part->file, event, record);
}

static int add_record(void *ctx, const struct perf_event_header *record)
{
	struct part *part = ctx;

	if (likely(record->type == PERF_RECORD_SAMPLE))
		return add_sample(part, record);
	if (record->type != PERF_RECORD_LOST && record->type != PERF_RECORD_LOST_SAMPLES)
		return writer__add(&part->file->writer, record, record->size);
	buf__add(&part->news, record, record->size);
	return part->news.err;
}

/* The CPUs may be closed to us, as in a container. The thread then runs wherever it may. */
static void move_to(const struct id_list *cpus)
{
	size_t nr = min(cpus->ids.items[cpus->ids.nr - 1], MAX_CPUS - 1) + 1;
	cpu_set_t *set = CPU_ALLOC(nr);

	if (!set)
		return;
	CPU_ZERO_S(CPU_ALLOC_SIZE(nr), set);
	array__for_each(cpu, &cpus->ids)
		CPU_SET_S(*cpu, CPU_ALLOC_SIZE(nr), set);
	if (sched_setaffinity(0, CPU_ALLOC_SIZE(nr), set))
		pr_warn("a thread of --threads cannot run on CPU %u, and so runs on any",
			cpus->ids.items[0]);
	CPU_FREE(set);
}

static void *write_part(void *arg)
{
	struct part *part = arg;
	struct pollfd fds[] = {
		{ part->wake, POLLIN },
		{ part->rings.all.nr ? part->rings.epoll : -1, POLLIN },
	};
	int err = thread__set_priority(part->parts->recorder->opts->priority);
	bool must_end = false;

	move_to(&part->group->affinity);
	while (!must_end) {
		eventfd_t unused;
		bool is_woken;

		poll(fds, err ? 1 : ARRAY_SIZE(fds), -1);
		is_woken = fds[0].revents && !eventfd_read(part->wake, &unused);

		pthread_mutex_lock(&part->lock);
		if (fds[1].revents)
			rings__acknowledge(&part->rings);
		rings__mark(&part->rings);
		err = err ?: rings__drain(&part->rings, add_record, part);
		part->err = err = err ?: writer__flush(&part->file->writer);
		must_end = is_woken && part->must_end;
		pthread_mutex_unlock(&part->lock);

		if (is_woken)
			sem_post(&part->parts->done);
	}
	return NULL;
}

static int add_part(struct parts *parts, const struct cpu_group *group)
{
	const struct engine *engine = &parts->recorder->engine;
	struct event_fds opened __cleanup(event_fds__forget) = {};
	struct part *part = &parts->all[parts->nr++];

	*part = (struct part){ parts, group, .wake = eventfd(0, EFD_CLOEXEC) };
	pthread_mutex_init(&part->lock, NULL);
	if (part->wake < 0)
		return last_error();
	return event_fds__select(&opened, &engine->fds, false, &group->cpus) ?:
		       engine__map_rings(engine, &part->rings, &opened);
}

int parts__new(struct parts **result, struct recorder *recorder)
{
	const struct id_list *cpus = &recorder->engine.target.cpus;
	struct buf *format = &recorder->engine.env.sections[FEATURE_DIR_FORMAT];
	struct parts *parts = calloc(1, sizeof(*parts) + cpus->ids.nr * sizeof(struct part));
	int err;

	*result = parts;
	if (!parts)
		return -ENOMEM;
	parts->recorder = recorder;
	sem_init(&parts->done, 0, 0);
	buf__u64(format, DIR_FORMAT_VERSION);

	err = format->err ?: cpu_groups__init(&parts->groups, recorder->opts->threads, cpus);
	array__for_each(group, &parts->groups.all)
		err = err ?: add_part(parts, group);
	return err;
}

int parts__start(struct parts *parts)
{
	struct record_file *file = parts->recorder->file;
	int err = 0;

	for (size_t i = 0; !err && i < parts->nr; i++) {
		struct part *part = &parts->all[i];

		if (code_saver__is_on(&file->kernel_code)) {
			part->recent = calloc(NR_RECENT, sizeof(*part->recent));
			if (!part->recent)
				return -ENOMEM;
		}
		err = record_file__create_part(&part->file, file, i + 1) ?:
			      thread__start(&part->thread, write_part, part);
		part->has_thread = !err;
	}
	return err;
}

static int read_news(struct recorder *recorder, const struct buf *news)
{
	const struct perf_event_header *record;
	int err = 0;

	for (size_t at = 0; !err && at < news->len; at += record->size) {
		record = (const void *)(news->data + at);
		if (record->type == PERF_RECORD_SAMPLE)
			err = recorder__save_for(recorder,
						 recorder__event_of_wanted(recorder, record),
						 record);
		else
			err = recorder__add_loss(recorder, record, record->size);
	}
	return err;
}

static int collect(struct recorder *recorder, struct part *part)
{
	struct buf news __autobuf = {};
	int err;

	pthread_mutex_lock(&part->lock);
	news = part->news;
	part->news = (struct buf){};
	id_set__deinit(&part->pids[0]);
	id_set__deinit(&part->pids[1]);
	record_file__absorb(recorder->file, part->file);
	recorder->engine.rings.may_have_filled |= part->rings.may_have_filled;
	err = part->err;
	pthread_mutex_unlock(&part->lock);
	return err ?: read_news(recorder, &news);
}

int parts__collect(struct parts *parts)
{
	size_t nr = 0;
	int err = 0;

	for (; nr < parts->nr && parts->all[nr].has_thread; nr++)
		eventfd_write(parts->all[nr].wake, 1);
	for (size_t i = 0; i < nr; i++)
		TEMP_FAILURE_RETRY(sem_wait(&parts->done));
	for (size_t i = 0; i < nr; i++)
		err = collect(parts->recorder, &parts->all[i]) ?: err;
	return err;
}

int parts__finish(struct parts *parts)
{
	int err;

	for (size_t i = 0; i < parts->nr; i++) {
		pthread_mutex_lock(&parts->all[i].lock);
		parts->all[i].must_end = true;
		pthread_mutex_unlock(&parts->all[i].lock);
	}
	err = parts__collect(parts);

	for (size_t i = 0; i < parts->nr && parts->all[i].has_thread; i++) {
		struct part *part = &parts->all[i];

		pthread_join(part->thread, NULL);
		part->has_thread = false;

		/* NFS reports a full disk only now. */
		if (close(take_fd(&part->file->writer.fd)) && !err)
			err = writer__fail(&part->file->writer, last_error());
	}
	return err;
}

void parts__delete(struct parts *parts)
{
	if (!parts)
		return;
	for (size_t i = 0; i < parts->nr; i++) {
		struct part *part = &parts->all[i];

		close_fd(&part->wake);
		rings__unmap(&part->rings);
		record_file__delete(part->file);
		buf__deinit(&part->news);
		id_set__deinit(&part->pids[0]);
		id_set__deinit(&part->pids[1]);
		free(part->recent);
		pthread_mutex_destroy(&part->lock);
	}
	cpu_groups__deinit(&parts->groups);
	sem_destroy(&parts->done);
	free(parts);
}
