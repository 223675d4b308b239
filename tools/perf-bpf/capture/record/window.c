// SPDX-License-Identifier: GPL-2.0-only
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/record/window-state.h"
#include "capture/system/clock.h"
#include "format/sideband.h"

#define MIN_RING_SIZE (64 * KiB)
#define MAX_RING_SIZE (512 * KiB)

/* A ring is drained each second, and has room for four seconds of the deepest stacks. */
#define RING_BYTES_PER_HZ (4 * KiB)

#define EARLY_NSEC (500 * NSEC_PER_MSEC)

/* Of run statistics, so that no interval goes without. */
#define WINDOWS_PER_INTERVAL 4

/* At a very high rate, the window holds fewer intervals rather than more memory. */
#define MAX_KEPT_SIZE (128 * MiB)

#define ZSTD_LEVEL 1
#define MAX_UNPACKED_SIZE (256 * KiB)
#define CHECK_PERIOD (60 * NSEC_PER_SEC)

static bool is_always_on(const struct window *window)
{
	return window->opts->keep_nsec;
}

static void interval__deinit(struct interval *interval)
{
	buf__deinit(&interval->in_bpf);
	buf__deinit(&interval->elsewhere);
	buf__deinit(&interval->packed);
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

static void count_lost(struct window *window, const struct perf_event_header *raw)
{
	struct sideband record;

	if (!sideband__parse(&record, &window->engine.env.events, (const u8 *)raw, raw->size))
		return;
	window->nr_lost += record.lost.count;
	window->current.counts.lost += record.lost.count;
}

static bool is_about_tasks(u32 type)
{
	return type == PERF_RECORD_COMM || type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT ||
	       type == PERF_RECORD_MMAP2;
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
	if (window->opts->follows_tasks && is_about_tasks(record->type))
		return window__add_task_record(window, record);
	if (record->type == PERF_RECORD_LOST)
		count_lost(window, record);
	if (record->type == PERF_RECORD_SAMPLE)
		event = event_list__of_sample(&window->engine.env.events, bytes, record->size);
	if (event && sample__parse(&sample, event, bytes, record->size)) {
		bool is_in_kernel = sample__cpumode(&sample) == PERF_RECORD_MISC_KERNEL;

		interval->counts.all++;
		interval->counts.in_kernel += is_in_kernel;
		interval->counts.exact += !!(sample.misc & PERF_RECORD_MISC_EXACT_IP);
		interval->first_time = min(interval->first_time ?: U64_MAX, sample.time);
		interval->last_time = max(interval->last_time, sample.time);
		if (loaded_progs__mark(&window->progs, &sample, interval->number))
			to = &interval->in_bpf;
		if (is_in_kernel && !window->opts->follows_tasks &&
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
				       "%s is a tracepoint, which has no cost to bill; use 'perf bpf record', or top --by symbol",
				       spec->name);
	}
	return 0;
}

static u64 ring_size(u64 frequency)
{
	u64 size = MIN_RING_SIZE;

	while (size < MAX_RING_SIZE && (!frequency || size < frequency * RING_BYTES_PER_HZ))
		size *= 2;
	return size;
}

/* Chooses what costs least, since a window may be left open for days. */
static void configure_engine(struct window *window)
{
	struct engine_opts *opts = &window->opts->engine;

	opts->inventory.is_always_on = is_always_on(window);
	opts->no_tasks = opts->sampling.for_billing = !window->opts->follows_tasks;
	opts->inventory.max_window_period = window->opts->interval_nsec / WINDOWS_PER_INTERVAL;
	opts->max_ring_size = opts->no_tasks ? ring_size(opts->sampling.frequency) : 0;
	opts->inventory.reads_on_request = opts->inventory.is_frugal = true;
	opts->objects.is_frugal = true;

	/* A program that goes before its code is saved cannot have cost much. */
	opts->bpf_capture = BPF_CAPTURE_THREAD;
}

static int start_packing(struct window *window)
{
	struct buf *feature = &window->engine.env.sections[FEATURE_COMPRESSED];

	window->zstd = ZSTD_createCCtx();
	if (!window->zstd)
		return -ENOMEM;
	ZSTD_CCtx_setParameter(window->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	zstd__describe(ZSTD_LEVEL, 0, 0, feature);
	return feature->err;
}

static void begin_interval(struct window *window, u64 number)
{
	window->current = (struct interval){ number, .started_at = clock_nsec(CLOCK_REALTIME) };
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
	window->cpus = cpus__generation();
	configure_engine(window);

	err = opts->follows_tasks ? 0 : check_events(&opts->engine.events);
	err = err ?: engine__open(engine, &opts->engine, 0);
	err = err ?: engine__listen(engine) ?: engine__describe(engine, &window->sink);
	err = err ?: window__list_cgroups(window);
	if (!err && is_always_on(window))
		err = start_packing(window);

	/* The programs so far were loaded in interval 0, before us. */
	begin_interval(window, 1);
	if (!err && opts->follows_tasks)
		err = window__start_tasks(window);
	window->current_since = now_nsec();
	return err ?: engine__start(engine) ?: start_timer(window, first_nsec, opts->interval_nsec);
}

void window__delete(struct window *window)
{
	if (!window)
		return;

	close_fd(&window->timer);
	close_fd(&window->epoll);

	interval__deinit(&window->current);
	array__for_each(interval, &window->kept)
		interval__deinit(interval);
	array__deinit(&window->kept);
	ZSTD_freeCCtx(window->zstd);
	buf__deinit(&window->earlier_map_use);
	buf__deinit(&window->kernel_records);
	buf__deinit(&window->cgroup_records);
	buf__deinit(&window->container_facts);
	buf__deinit(&window->tasks.records);
	buf__deinit(&window->next_tasks.records);
	kernel_table__deinit(&window->kernel_table);
	loaded_progs__deinit(&window->progs);
	engine__close(&window->engine);
	free(window);
}

/* A buffer may have twice the room that it needs, and there can be thousands of them. */
static void trim(struct buf *buf)
{
	char *data = buf->len ? realloc(buf->data, buf->len + 1) : NULL;

	if (data) {
		buf->data = data;
		buf->room = buf->len + 1;
	}
}

static int pack(struct window *window, struct interval *interval)
{
	int err = zstd__pack_records(window->zstd, &interval->in_bpf, &interval->packed);

	err = err ?: zstd__pack_records(window->zstd, &interval->elsewhere, &interval->packed);
	buf__deinit(&interval->in_bpf);
	buf__deinit(&interval->elsewhere);
	return err;
}

static size_t size_of(const struct interval *interval)
{
	return sizeof(*interval) + interval->in_bpf.len + interval->elsewhere.len +
	       interval->packed.len + interval->runs.len + interval->names.len;
}

/* @more is the memory that something other than the intervals takes of what is allowed. */
static bool is_overfull(const struct window *window, size_t more)
{
	const struct window_opts *opts = window->opts;

	if (!is_always_on(window))
		return window->kept.nr > WINDOW_INTERVALS ||
		       window->kept_bytes + window->tasks.records.len > MAX_KEPT_SIZE;
	return window->kept_nsec - window->kept.items->nsec >= opts->keep_nsec ||
	       window->kept_bytes + more > opts->keep_bytes;
}

static int keep_current(struct window *window)
{
	size_t unloaded = loaded_progs__unloaded_size(&window->progs);
	struct interval *interval = &window->current;

	if (array__reserve(&window->kept, 1) || (window->zstd && pack(window, interval)))
		return -ENOMEM;
	id_set__deinit(&interval->pids);
	trim(&interval->packed);
	trim(&interval->runs);
	trim(&interval->names);
	window->kept.items[window->kept.nr++] = *interval;
	window->kept_bytes += size_of(interval);
	window->kept_nsec += interval->nsec;

	for (interval = window->kept.items; window->kept.nr > 1 && is_overfull(window, unloaded);) {
		window->kept_bytes -= size_of(interval);
		window->kept_nsec -= interval->nsec;
		interval__deinit(interval);
		memmove(interval, interval + 1, --window->kept.nr * sizeof(*interval));
	}
	return 0;
}

/* Returns whether it was kept, or an error. */
static int end_interval(struct window *window, bool is_paused)
{
	u64 number = window->current.number, now = now_nsec();
	int err;

	window->current.counts.nsec = now - window->current_since;
	window->current_since = now;
	engine__end_interval(&window->engine);
	err = engine__drain(&window->engine, &window->sink) ?: window__settle_facts(window);

	/* There must always be an interval to show. */
	is_paused &= window->kept.nr > 0;
	err = err ?: is_paused ? 0 : keep_current(window);
	if (err)
		return err;
	if (is_paused)
		interval__deinit(&window->current);
	begin_interval(window, number + 1);

	err = loaded_progs__prune(&window->progs, window->kept.items->number,
				  window__last(window)->number, number);
	if (!err && window->opts->follows_tasks)
		err = window__roll_tasks(window);
	return err ?: !is_paused;
}

int window__end_interval(struct window *window)
{
	return min(end_interval(window, false), 0);
}

/* If more CPUs change while it reopens them, that fails and says so, and the next call tries again. */
static int follow_cpus(struct window *window)
{
	struct engine *engine = &window->engine;
	u64 cpus = cpus__generation();
	int err;

	if (cpus == window->cpus || window->opts->follows_tasks)
		return 0;
	err = engine__drain(engine, &window->sink) ?: engine__reopen_cpus(engine, &window->sink);
	if (!err && epoll_ctl(window->epoll, EPOLL_CTL_ADD, engine__fd(engine),
			      &(struct epoll_event){ EPOLLIN }))
		err = last_error();
	window->cpus = err ? 0 : cpus;
	return err == -ENOMEM ? err : 0;
}

/* Over months, whatever is not cleared away adds up. */
static int tidy(struct window *window)
{
	u64 number = window->current.number;

	if (window->current.in_bpf.len + window->current.elsewhere.len > MAX_UNPACKED_SIZE &&
	    pack(window, &window->current))
		return -ENOMEM;
	if (now_nsec() - window->checked_at > CHECK_PERIOD) {
		loaded_progs__check(&window->progs, number);
		window->checked_at = now_nsec();
	}
	return window__settle_facts(window) ?: loaded_progs__drop_unused(&window->progs, number);
}

int window__serve(struct window *window, bool is_paused)
{
	u64 expiries;
	bool is_due = read(window->timer, &expiries, sizeof(expiries)) > 0;
	int err = is_due ? follow_cpus(window) : 0;

	if (!err && is_due && !is_always_on(window))
		return end_interval(window, is_paused);
	err = err ?: engine__drain(&window->engine, &window->sink);
	return err || !is_due ? err : tidy(window);
}

u64 window__interval(const struct window *window)
{
	return window->current.number;
}

const struct perf_env *window__env(const struct window *window)
{
	return &window->engine.env;
}

u64 window__nr_lost(const struct window *window)
{
	return window->nr_lost;
}

struct sample_counts window__counts(const struct window *window)
{
	return window__last(window)->counts;
}

bool window__target_has_ended(const struct window *window)
{
	return engine__target_has_ended(&window->engine);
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
	u64 last = window->kept.nr ? window__last(window)->number : 0;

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
	return (double)window->kept_nsec / NSEC_PER_SEC;
}
