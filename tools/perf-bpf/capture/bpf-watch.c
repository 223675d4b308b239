// SPDX-License-Identifier: GPL-2.0-only
#include "capture/bpf-watch.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/bpf-info.h"
#include "capture/ring.h"
#include "capture/survey.h"
#include "capture/synth.h"

#define RING_SIZE (256 * KiB)

struct bpf_watch {
	struct bpf_watch_opts opts;
	struct event_list events; /* the one that we listen with */
	struct event_fds fds;
	bool may_fetch;

	pthread_t thread;
	bool has_thread;
	int stop; /* an eventfd */

	pthread_mutex_t lock; /* for the rest */
	struct rings rings;
	struct survey *survey;
	struct bpf_news news;
	int err;
};

static int save_prog(struct bpf_watch *watch, u32 id)
{
	int err = perf_env__fetch_prog(&watch->news.env, id);

	if (err == -ENOMEM)
		return err;
	watch->news.nr_missed += !!err;
	return 0;
}

static int relay(void *ctx, const struct perf_event_header *raw)
{
	struct bpf_watch *watch = ctx;
	struct sideband record;
	int err = 0;

	if ((raw->type != PERF_RECORD_KSYMBOL && raw->type != PERF_RECORD_BPF_EVENT &&
	     raw->type != PERF_RECORD_LOST) ||
	    !sideband__parse(&record, &watch->events, (const u8 *)raw, raw->size))
		return 0;

	if (record.type == PERF_RECORD_BPF_EVENT && record.bpf.type == PERF_BPF_EVENT_PROG_LOAD) {
		err = watch->may_fetch ? save_prog(watch, record.bpf.id) : 0;
		if (watch->survey)
			survey__loaded(watch->survey, record.bpf.id, record.id.pid);
	}
	if (record.type == PERF_RECORD_LOST)
		record.lost.id = watch->opts.event->ids.items[0];

	synthesize(&record, watch->opts.event, &watch->news.records);
	return err ?: watch->news.records.err;
}

static void catch_up(struct bpf_watch *watch)
{
	rings__mark(&watch->rings);
	watch->err = watch->err ?: rings__drain(&watch->rings, relay, watch);
}

static void *listen_for_loads(void *arg)
{
	struct bpf_watch *watch = arg;
	struct pollfd fds[] = { { watch->stop, POLLIN }, { watch->rings.epoll, POLLIN } };

	while (!fds[0].revents) {
		poll(fds, ARRAY_SIZE(fds), -1);
		pthread_mutex_lock(&watch->lock);
		rings__acknowledge(&watch->rings);
		catch_up(watch);
		pthread_mutex_unlock(&watch->lock);
	}
	return NULL;
}

static int open_listener(struct bpf_watch *watch)
{
	struct event_specs specs __cleanup(event_specs__deinit) = {};
	struct target machine __cleanup(target__deinit) = {};
	struct event_spec *spec;
	struct event *event;
	int err;

	spec = event_specs__add(&specs, "dummy:u", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	if (!spec)
		return -ENOMEM;
	event_spec__exclude_kernel(spec);
	spec->attr.ksymbol = spec->attr.bpf_event = spec->attr.sample_id_all = true;
	spec->attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	spec->attr.inherit = spec->attr.watermark = true;
	spec->attr.wakeup_watermark = 1;

	err = target__init(&machine, &(struct target_opts){}, 0);
	if (!err && event_fds__try_open(&watch->fds, &specs, &machine))
		err = event_fds__open(&watch->fds, &specs, watch->opts.fallback);
	return err							    ?:
		       event_list__add(&watch->events, &spec->attr, &event) ?:
		       rings__map(&watch->rings, &watch->fds, RING_SIZE, false);
}

/* A loader that closes its program at once must find us ahead of it, if we are allowed to be. */
static int start_thread(struct bpf_watch *watch)
{
	int err;

	watch->stop = eventfd(0, EFD_CLOEXEC);
	err = watch->stop < 0 ? errno :
				pthread_create(&watch->thread, NULL, listen_for_loads, watch);
	if (err)
		return pr_fail(-err, "cannot start a thread: %s; raise 'ulimit -u' and 'ulimit -n'",
			       strerror(err));

	watch->has_thread = true;
	pthread_setname_np(watch->thread, "perf-bpf-watch");
	pthread_setschedparam(watch->thread, SCHED_FIFO, &(struct sched_param){ 1 });
	return 0;
}

int bpf_watch__start(struct bpf_watch **result, const struct bpf_watch_opts *opts)
{
	struct bpf_watch *watch = calloc(1, sizeof(*watch));
	pthread_mutexattr_t inherits;

	if (!watch)
		return -ENOMEM;
	*result = watch;
	watch->opts = *opts;
	watch->stop = -1;
	watch->may_fetch = !bpf__may_list_progs();

	pthread_mutexattr_init(&inherits);
	pthread_mutexattr_setprotocol(&inherits, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&watch->lock, &inherits);
	pthread_mutexattr_destroy(&inherits);

	return open_listener(watch) ?: start_thread(watch);
}

void bpf_watch__delete(struct bpf_watch *watch)
{
	if (!watch)
		return;
	if (watch->has_thread) {
		eventfd_write(watch->stop, 1);
		pthread_join(watch->thread, NULL);
	}
	close_fd(&watch->stop);
	rings__unmap(&watch->rings);
	event_fds__close(&watch->fds);
	event_list__deinit(&watch->events);
	bpf_news__deinit(&watch->news);
	pthread_mutex_destroy(&watch->lock);
	free(watch);
}

int bpf_watch__take(struct bpf_watch *watch, struct bpf_news *news)
{
	int err;

	pthread_mutex_lock(&watch->lock);
	catch_up(watch);
	*news = watch->news;
	watch->news = (struct bpf_news){};
	err = watch->err;
	pthread_mutex_unlock(&watch->lock);
	return err;
}

void bpf_watch__tell(struct bpf_watch *watch, struct survey *survey)
{
	pthread_mutex_lock(&watch->lock);
	watch->survey = survey;
	pthread_mutex_unlock(&watch->lock);
}
