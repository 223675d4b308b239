// SPDX-License-Identifier: GPL-2.0-only
#include "capture/bpf/watch.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/event/ring.h"
#include "capture/event/sampling.h"
#include "capture/synth/synth.h"

/*
 * The ring is smaller for a user who may not open programs. Such a user probably has little locked
 * memory, and needs it for samples.
 */
#define RING_SIZE (256 * KiB)
#define MODEST_RING_SIZE (64 * KiB)

/*
 * If the output is stuck, stop reading at about 10,000 programs. The kernel then counts the rest as
 * lost.
 */
#define MAX_BACKLOG (4 * MiB)
#define PAUSE_MSEC 50

/* The JIT code of half a dozen instructions, on the architecture with the longest prologue. */
#define MAX_PROBE_SIZE 160

struct bpf_watch {
	struct bpf_watch_opts opts;
	struct event_specs specs; /* the one that we listen with */
	struct event_list events; /* likewise */
	struct event_fds fds;
	u32 own_pid;

	pthread_t thread;
	bool has_thread;
	int stop; /* an eventfd */

	pthread_mutex_t lock; /* for the rest */
	struct rings rings;
	struct bpf_saver saver;
	struct bpf_updates updates;
	u64 nr_lost;
	u32 prober; /* the thread whose last symbol looked like a feature probe's, or 0 */
	int err;
};

/*
 * To learn what the kernel can do, libbpf loads tiny programs and closes them without running them.
 * They have no name, a name of one letter, or one of libbpf's own.
 */
static bool is_feature_probe(const struct sideband *symbol)
{
	const char *name = bpf_symbol__name(symbol->ksymbol.name);

	return name && symbol->ksymbol.len <= MAX_PROBE_SIZE &&
	       (strlen(name) <= 1 || starts_with(name, "libbpf_") || streq(name, "det_arg_ctx"));
}

static int notice_load(struct bpf_watch *watch, const struct sideband *record)
{
	bool is_expendable = record->id.pid == watch->own_pid ||
			     (watch->prober && record->id.tid == watch->prober);
	int err = bpf_saver__save(&watch->saver, record->bpf.id, is_expendable);

	watch->prober = 0;
	watch->opts.on_load(watch->opts.ctx, record->bpf.id, record->id.pid);
	return err;
}

static int relay(void *ctx, const struct perf_event_header *raw)
{
	struct bpf_watch *watch = ctx;
	const struct event *event = watch->opts.event;
	struct sideband record;
	int err = 0;

	if ((raw->type != PERF_RECORD_KSYMBOL && raw->type != PERF_RECORD_BPF_EVENT &&
	     raw->type != PERF_RECORD_LOST) ||
	    !sideband__parse(&record, &watch->events, (const u8 *)raw, raw->size))
		return 0;

	/* A program's symbols come just before the record of its load. */
	if (record.type == PERF_RECORD_KSYMBOL)
		watch->prober = is_feature_probe(&record) && !record.ksymbol.flags ? record.id.tid :
										     0;
	if (record.type == PERF_RECORD_BPF_EVENT && record.bpf.type == PERF_BPF_EVENT_PROG_LOAD)
		err = notice_load(watch, &record);
	if (record.type == PERF_RECORD_LOST)
		record.lost.id = event->ids.nr ? event->ids.items[0] : 0;

	synthesize(&record, event, &watch->updates.records);
	return err ?: watch->updates.records.err;
}

static void catch_up(struct bpf_watch *watch)
{
	rings__mark(&watch->rings);
	watch->err = watch->err ?: rings__drain(&watch->rings, relay, watch);
	watch->err = watch->err ?: bpf_saver__take_copies(&watch->saver);
}

static bool is_stuck(const struct bpf_watch *watch)
{
	return watch->err || watch->updates.records.len > MAX_BACKLOG;
}

static void *listen_for_loads(void *arg)
{
	struct bpf_watch *watch = arg;
	struct bpf_copier *copier = watch->saver.copier;
	struct pollfd fds[] = {
		{ watch->stop, POLLIN },
		{ watch->rings.epoll, POLLIN },
		{ copier ? bpf_copier__fd(copier) : -1, POLLIN },
	};
	bool must_pause = false;

	while (!fds[0].revents) {
		poll(fds, must_pause ? 1 : ARRAY_SIZE(fds), must_pause ? PAUSE_MSEC : -1);

		pthread_mutex_lock(&watch->lock);
		rings__acknowledge(&watch->rings);
		must_pause = is_stuck(watch);
		if (!must_pause)
			catch_up(watch);
		pthread_mutex_unlock(&watch->lock);
	}
	return NULL;
}

static int open_listener(struct bpf_watch *watch)
{
	size_t ring_size = watch->saver.may_fetch && !watch->opts.is_frugal ? RING_SIZE :
									      MODEST_RING_SIZE;
	struct event_specs *specs = &watch->specs;
	struct target machine __cleanup(target__deinit) = {};
	struct event_spec *spec;
	struct event *event;
	int err;

	spec = event_specs__add(specs, "dummy:u", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	if (!spec)
		return -ENOMEM;
	event_spec__exclude_kernel(spec);
	spec->attr.ksymbol = spec->attr.bpf_event = spec->attr.sample_id_all = true;
	spec->attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	spec->attr.read_format = PERF_FORMAT_LOST;
	spec->attr.inherit = spec->attr.watermark = true;
	spec->attr.wakeup_watermark = 1;
	attr__copy_clock(&spec->attr, &watch->opts.event->attr);

	err = target__init(&machine, &(struct target_opts){}, 0);
	if (!err && event_fds__try_open(&watch->fds, specs, &machine))
		err = event_fds__open(&watch->fds, specs, watch->opts.fallback);
	err = err ?: event_list__add(&watch->events, &spec->full_attr, &event);
	return err ?: rings__map(&watch->rings, &watch->fds, ring_size, false);
}

/* It is real-time if we are allowed that, so that it runs before a loader can close its program. */
static int start_thread(struct bpf_watch *watch)
{
	int err;

	watch->stop = eventfd(0, EFD_CLOEXEC);
	err = watch->stop < 0 ? last_error() : 0;
	err = err ?: -pthread_create(&watch->thread, NULL, listen_for_loads, watch);
	if (err)
		return pr_fail(err, "cannot start a thread: %s; raise 'ulimit -u', -n or -v",
			       strerror(-err));

	watch->has_thread = true;
	pthread_setname_np(watch->thread, "perf-bpf-watch");
	pthread_setschedparam(watch->thread, SCHED_FIFO, &(struct sched_param){ 1 });
	return 0;
}

int bpf_watch__start(struct bpf_watch **result, const struct bpf_watch_opts *opts)
{
	struct bpf_watch *watch = calloc(1, sizeof(*watch));
	pthread_mutexattr_t inherits;
	int err;

	if (!watch)
		return -ENOMEM;
	*result = watch;
	watch->opts = *opts;
	watch->stop = -1;
	watch->own_pid = getpid();

	pthread_mutexattr_init(&inherits);
	pthread_mutexattr_setprotocol(&inherits, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&watch->lock, &inherits);
	pthread_mutexattr_destroy(&inherits);

	err = bpf_saver__init(&watch->saver, opts->capture, &watch->updates);
	err = err ?: open_listener(watch);
	return err ?: start_thread(watch);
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
	event_specs__deinit(&watch->specs);
	bpf_saver__deinit(&watch->saver);
	bpf_updates__deinit(&watch->updates);
	pthread_mutex_destroy(&watch->lock);
	free(watch);
}

/* Reading the lost count interrupts each CPU, so do it only if a ring may have been full. */
static int recover_from_losses(struct bpf_watch *watch)
{
	u64 before = watch->nr_lost;

	if (!watch->rings.may_have_filled)
		return 0;
	watch->rings.may_have_filled = false;
	watch->nr_lost = event_fds__count_lost(&watch->fds, &watch->specs);
	return watch->nr_lost > before ? bpf_saver__fill_gap(&watch->saver, watch->opts.event) : 0;
}

int bpf_watch__take(struct bpf_watch *watch, struct bpf_updates *updates)
{
	bool wants_fentry;
	int err;

	pthread_mutex_lock(&watch->lock);
	catch_up(watch);
	err = watch->err = watch->err ?: recover_from_losses(watch);
	bpf_saver__count_missed(&watch->saver);

	*updates = watch->updates;
	watch->updates = (struct bpf_updates){};
	wants_fentry = watch->saver.wants_fentry;
	watch->saver.wants_fentry = false;
	pthread_mutex_unlock(&watch->lock);

	if (wants_fentry)
		bpf_saver__move_to_fentry(&watch->saver);
	return err;
}
