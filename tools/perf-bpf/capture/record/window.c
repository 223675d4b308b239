// SPDX-License-Identifier: GPL-2.0-only
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/record/window-state.h"
#include "capture/system/clock.h"

#define RING_SIZE (512 * KiB)
#define EARLY_NSEC (500 * NSEC_PER_MSEC)

/* Of run statistics, so that no interval goes without. */
#define WINDOWS_PER_INTERVAL 4

/* At a very high rate, the window holds fewer intervals rather than more memory. */
#define MAX_KEPT_SIZE (128 * MiB)

static void interval__deinit(struct interval *interval)
{
	buf__deinit(&interval->in_bpf);
	buf__deinit(&interval->elsewhere);
	buf__deinit(&interval->runs);
	buf__deinit(&interval->names);
	id_set__deinit(&interval->pids);
}

static int add_progs(void *ctx, struct bpf_updates *updates)
{
	struct window *window = ctx;

	return loaded_progs__learn(&window->progs, updates, window->current.number);
}

/* The symbols are parsed once here, rather than for each excerpt. */
static int add_kernel(void *ctx, const struct buf *records)
{
	struct window *window = ctx;
	const struct buf *frame = &window->engine.symbols.frame;

	buf__add(&window->kernel_records, records->data, records->len);
	if (!frame->len || window->kernel_records.err)
		return window->kernel_records.err;
	return kernel_table__read_zstd(&window->kernel_table, frame->data, frame->len);
}

static int add_record(void *ctx, const struct perf_event_header *record)
{
	struct window *window = ctx;
	struct interval *interval = &window->current;
	struct buf *to = &interval->elsewhere;
	const u8 *bytes = (const u8 *)record;
	const struct event *event = NULL;
	struct sample sample;

	if (record->type == PERF_RECORD_CGROUP)
		return window__add_cgroup(window, record);
	if (record->type == PERF_RECORD_SAMPLE)
		event = event_list__of_sample(&window->engine.env.events, bytes, record->size);
	if (event && sample__parse(&sample, event, bytes, record->size)) {
		interval->first_time = min(interval->first_time ?: U64_MAX, sample.time);
		interval->last_time = max(interval->last_time, sample.time);
		if (loaded_progs__mark(&window->progs, &sample, interval->number))
			to = &interval->in_bpf;
		if (sample__cpumode(&sample) == PERF_RECORD_MISC_KERNEL &&
		    window__name_process(window, sample.pid))
			return -ENOMEM;
	}
	buf__add(to, record, record->size);
	return to->err;
}

static int start_timer(struct window *window, u64 first, u64 nsec)
{
	struct itimerspec period = { timespec_of(nsec), timespec_of(first) };
	struct epoll_event readable = { EPOLLIN };

	window->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	window->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (window->timer < 0 || window->epoll < 0 ||
	    timerfd_settime(window->timer, 0, &period, NULL) ||
	    epoll_ctl(window->epoll, EPOLL_CTL_ADD, window->timer, &readable) ||
	    epoll_ctl(window->epoll, EPOLL_CTL_ADD, engine__fd(&window->engine), &readable))
		return pr_fail(last_error(), "cannot set a timer: %m; raise 'ulimit -n'");
	return 0;
}

static int check_events(const struct event_specs *events)
{
	array__for_each(spec, &events->all) {
		if (spec->tracepoint)
			return pr_fail(-EINVAL,
				       "%s is a tracepoint, which top does not sample; use 'perf bpf record'",
				       spec->name);
	}
	return 0;
}

/* Chooses what costs least, since a window may be left open for days. */
static void configure_engine(struct engine_opts *opts, u64 interval_nsec)
{
	opts->no_tasks = opts->sampling.for_billing = true;
	opts->inventory.max_window_period = interval_nsec / WINDOWS_PER_INTERVAL;
	opts->max_ring_size = RING_SIZE;
	opts->inventory.reads_on_request = opts->inventory.is_frugal = true;
	opts->objects.is_frugal = true;

	/* A program that goes before its code is saved cannot have cost much. */
	opts->bpf_capture = BPF_CAPTURE_THREAD;
}

int window__open(struct window **result, struct window_opts *opts)
{
	u64 first_nsec = min(opts->interval_nsec, opts->starts_early ? EARLY_NSEC : U64_MAX);
	struct window *window = *result = calloc(1, sizeof(*window));
	struct engine *engine;
	int err;

	if (!window)
		return -ENOMEM;
	engine = &window->engine;
	window->opts = opts;
	window->sink = (struct engine_sink){ window, add_progs, add_kernel, add_record,
					     window__add_facts };
	window->timer = window->epoll = -1;
	window->progs.env = &engine->env;
	configure_engine(&opts->engine, opts->interval_nsec);

	err = check_events(&opts->engine.events) ?: engine__open(engine, &opts->engine, 0);
	err = err ?: engine__listen(engine) ?: engine__describe(engine, &window->sink);
	err = err ?: window__list_cgroups(window);

	/* The programs so far were loaded in interval 0, before us. */
	window->current.number = 1;
	return err ?: engine__start(engine) ?: start_timer(window, first_nsec, opts->interval_nsec);
}

void window__delete(struct window *window)
{
	if (!window)
		return;

	close_fd(&window->timer);
	close_fd(&window->epoll);

	interval__deinit(&window->current);
	for (size_t i = 0; i < window->nr_kept; i++)
		interval__deinit(&window->kept[i]);
	buf__deinit(&window->earlier_map_use);
	buf__deinit(&window->kernel_records);
	buf__deinit(&window->cgroup_records);
	buf__deinit(&window->container_facts);
	kernel_table__deinit(&window->kernel_table);
	loaded_progs__deinit(&window->progs);
	engine__close(&window->engine);
	free(window);
}

static size_t kept_size(const struct window *window)
{
	size_t size = 0;

	for (size_t i = 0; i < window->nr_kept; i++)
		size += window->kept[i].in_bpf.len + window->kept[i].elsewhere.len;
	return size;
}

static void keep_current(struct window *window)
{
	while (window->nr_kept == WINDOW_INTERVALS || kept_size(window) > MAX_KEPT_SIZE) {
		interval__deinit(&window->kept[0]);
		memmove(window->kept, window->kept + 1, --window->nr_kept * sizeof(*window->kept));
	}
	window->kept[window->nr_kept++] = window->current;
}

int window__serve(struct window *window, bool is_paused)
{
	u64 expiries, number = window->current.number;
	bool has_ended = read(window->timer, &expiries, sizeof(expiries)) > 0;
	int err;

	if (has_ended)
		engine__end_interval(&window->engine);
	err = engine__drain(&window->engine, &window->sink);
	if (err || !has_ended)
		return err;
	err = window__finish_facts(window);
	if (err)
		return err;

	/* There must always be an interval to show. */
	is_paused &= window->nr_kept > 0;
	if (is_paused)
		interval__deinit(&window->current);
	else
		keep_current(window);
	window->current = (struct interval){ number + 1 };

	err = loaded_progs__prune(&window->progs, window->kept[0].number,
				  window->kept[window->nr_kept - 1].number, number);
	return err ?: !is_paused;
}

int window__fd(const struct window *window)
{
	return window->epoll;
}

const struct kernel_table *window__kernel_table(const struct window *window)
{
	return &window->kernel_table;
}

enum prog_age window__age(const struct window *window, u32 prog_id)
{
	const struct loaded_prog *loaded = loaded_progs__find(&window->progs, prog_id);
	u64 last = window->nr_kept ? window->kept[window->nr_kept - 1].number : 0;

	if (!prog_id)
		return PROG_IS_SETTLED;
	if (!loaded || (loaded->unloaded_in && loaded->unloaded_in <= last))
		return PROG_IS_GONE;
	if (loaded->loaded_in && loaded->loaded_in + NEW_INTERVALS > last)
		return PROG_IS_NEW;
	return PROG_IS_SETTLED;
}

u32 window__nr_progs(const struct window *window)
{
	return window->progs.nr_loaded;
}

double window__seconds(const struct window *window)
{
	u64 nsec = 0;

	for (size_t i = 0; i < window->nr_kept; i++)
		nsec += window->kept[i].nsec;
	return (double)nsec / NSEC_PER_SEC;
}
