// SPDX-License-Identifier: GPL-2.0-only
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/record/window-state.h"
#include "capture/synth/host.h"
#include "capture/synth/synth.h"
#include "capture/system/clock.h"
#include "capture/system/privilege.h"

#define RING_SIZE (512 * KiB)
#define EARLY_NSEC (500 * NSEC_PER_MSEC)

/* At a very high rate, the window holds fewer intervals rather than more memory. */
#define MAX_KEPT_SIZE (128 * MiB)

static void interval__deinit(struct interval *interval)
{
	buf__deinit(&interval->in_bpf);
	buf__deinit(&interval->elsewhere);
	buf__deinit(&interval->runs);
}

static int list_events(struct window *window)
{
	struct event_list *events = &window->env.events;
	int err = 0;

	array__for_each(spec, &window->opts->events.all) {
		union full_attr full = spec->full_attr;
		struct event *event;

		full.attr.ksymbol = full.attr.bpf_event = !events->all.nr;
		err = event_list__add(events, &full, &event) ?: event__set_name(event, spec->name);
		if (err)
			return err;
	}
	array__for_each(fd, &window->fds.all)
		err = err ?: event_list__add_id(events, events->all.items[fd->spec], fd->id);
	return err;
}

static int open_events(struct window *window)
{
	struct record_opts *opts = window->opts;
	int err = target__init(&window->target, &opts->target, 0);

	array__for_each(spec, &opts->events.all) {
		if (!err && spec->tracepoint)
			err = pr_fail(-EINVAL,
				      "%s is a tracepoint, which top does not sample; use 'perf bpf record'",
				      spec->name);
	}
	err = err ?: sampling__configure(&opts->events, &opts->sampling, &window->target);
	err = err ?: event_fds__open(&window->fds, &opts->events, &window->target);
	err = err ?: rings__map(&window->rings, &window->fds, RING_SIZE, false);
	return err ?: list_events(window);
}

static int learn_kernel(struct window *window)
{
	const struct buf *frame = &window->symbols.frame;
	struct privilege privilege = privilege__probe();
	int err = kernel_symbols__wait(&window->symbols);

	if (!err && frame->len)
		err = kernel_table__read_zstd(&window->kernel_table, frame->data, frame->len);
	else if (!err)
		pr_warn("samples will have no names: %s", privilege__why_no_addresses(&privilege));
	return err ?: synthesize_kernel(&window->symbols, &window->env, &window->kernel_records);
}

static int read_loaded_progs(struct window *window)
{
	struct loaded_prog_iter iter = { .event = window->env.events.all.items[0] };
	struct bpf_updates updates __cleanup(bpf_updates__deinit) = {};
	struct buf text __autobuf = {};
	int err = 0;

	while (!err && !iter.is_over) {
		err = loaded_prog_iter__next(&iter, &updates);
		err = err ?: residents__learn(&window->residents, &updates, 0);
		bpf_updates__deinit(&updates);
	}

	err = err ?: learn_kernel(window);
	if (err || !iter.has_stubs)
		return err;
	err = kernel_symbols__read_rest(&window->symbols, &text);
	err = err ?: loaded_prog_iter__add_symbols(&iter, &text, &updates.records);
	return err ?: residents__learn(&window->residents, &updates, 0);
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
	    epoll_ctl(window->epoll, EPOLL_CTL_ADD, window->rings.epoll, &readable))
		return pr_fail(last_error(), "cannot set a timer: %m; raise 'ulimit -n'");
	return 0;
}

static int watch_bpf(struct window *window)
{
	/* A program that goes before its code is saved cannot have cost much. */
	struct bpf_watch_opts opts = {
		.capture = BPF_CAPTURE_THREAD,
		.event = window->env.events.all.items[0],
		.fallback = &window->target,
	};

	return bpf_watch__start(&window->watch, &opts);
}

int window__open(struct window **result, struct record_opts *opts, u64 interval_nsec,
		 bool starts_early)
{
	u64 first_nsec = starts_early ? min(interval_nsec, EARLY_NSEC) : interval_nsec;
	struct window *window = *result = calloc(1, sizeof(*window));
	int err;

	if (!window)
		return -ENOMEM;
	window->opts = opts;
	window->timer = window->epoll = -1;
	window->residents.env = &window->env;
	window->current.number = 1;
	opts->inventory.reads_on_request = opts->inventory.is_frugal = true;

	kernel_symbols__start(&window->symbols, false);
	err = open_events(window) ?: perf_env__describe_host(&window->env);
	err = err ?: watch_bpf(window) ?: read_loaded_progs(window);
	err = err ?: inventory__start(&window->inventory, &opts->inventory);
	err = err ?: bpf_watch__tell(window->watch, window->inventory);
	err = err ?: event_fds__enable(&window->fds);
	return err ?: start_timer(window, first_nsec, interval_nsec);
}

void window__delete(struct window *window)
{
	if (!window)
		return;

	bpf_watch__delete(window->watch);
	inventory__delete(window->inventory);
	event_fds__close(&window->fds);
	rings__unmap(&window->rings);
	close_fd(&window->timer);
	close_fd(&window->epoll);
	target__deinit(&window->target);

	interval__deinit(&window->current);
	for (size_t i = 0; i < window->nr_kept; i++)
		interval__deinit(&window->kept[i]);
	buf__deinit(&window->kernel_records);
	kernel_table__deinit(&window->kernel_table);
	kernel_symbols__deinit(&window->symbols);
	residents__deinit(&window->residents);
	perf_env__deinit(&window->env);
	free(window);
}

static int add_record(void *ctx, const struct perf_event_header *record)
{
	struct window *window = ctx;
	struct interval *interval = &window->current;
	struct buf *to = &interval->elsewhere;
	const u8 *bytes = (const u8 *)record;
	const struct event *event = NULL;
	struct sample sample;

	if (record->type == PERF_RECORD_SAMPLE)
		event = event_list__of_sample(&window->env.events, bytes, record->size);
	if (event && sample__parse(&sample, event, bytes, record->size)) {
		interval->first_time = min(interval->first_time ?: U64_MAX, sample.time);
		interval->last_time = max(interval->last_time, sample.time);
		if (residents__mark(&window->residents, &sample, interval->number))
			to = &interval->in_bpf;
	}
	buf__add(to, record, record->size);
	return to->err;
}

/* In this order, every sample comes after the programs that it can be in. */
static int drain(struct window *window)
{
	struct bpf_updates updates __cleanup(bpf_updates__deinit) = {};
	int err;

	rings__acknowledge(&window->rings);
	rings__mark(&window->rings);
	err = bpf_watch__take(window->watch, &updates);
	err = err ?: residents__learn(&window->residents, &updates, window->current.number);
	return err ?: rings__drain(&window->rings, add_record, window);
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
		inventory__read(window->inventory);
	err = drain(window);
	if (err || !has_ended)
		return err;
	err = window__take_facts(window);
	if (err)
		return err;

	is_paused &= window->nr_kept > 0;
	if (is_paused)
		interval__deinit(&window->current);
	else
		keep_current(window);
	window->current = (struct interval){ number + 1 };

	err = residents__prune(&window->residents, window->kept[0].number,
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
	const struct resident *resident = residents__find(&window->residents, prog_id);
	u64 last = window->nr_kept ? window->kept[window->nr_kept - 1].number : 0;

	if (!prog_id)
		return PROG_IS_SETTLED;
	if (!resident || (resident->unloaded && resident->unloaded <= last))
		return PROG_IS_GONE;
	if (resident->loaded && resident->loaded + NEW_INTERVALS > last)
		return PROG_IS_NEW;
	return PROG_IS_SETTLED;
}

u32 window__nr_progs(const struct window *window)
{
	return window->residents.nr_loaded;
}

double window__seconds(const struct window *window)
{
	u64 nsec = 0;

	for (size_t i = 0; i < window->nr_kept; i++)
		nsec += window->kept[i].nsec;
	return (double)nsec / NSEC_PER_SEC;
}
