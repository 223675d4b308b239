// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/sched/trace.h"

#include "base/log.h"

/*
 * An idle CPU may write nothing for a long time, so limit how much is held back for it. This is
 * twice the size of perf's ring.
 */
#define HELD_PER_CPU (128 * KiB)
#define MAX_HELD (4 * MiB)

#define RELEASE_INTERVAL 256

/* Only two threads have work here, and reading is the slower half. So spend memory to read less twice. */
#define READER_MAX_HELD (16 * MiB)

void sched_trace__deinit(struct sched_trace *trace)
{
	array__for_each(cpu, &trace->cpus)
		gaps__deinit(&cpu->gaps);
	array__deinit(&trace->cpus);
	gaps__deinit(&trace->gaps);
	sched_decoder__deinit(&trace->decoder);
}

static u64 measure(const struct sched_trace *trace, u64 from, u64 until)
{
	if (!from || from > until || gaps__overlap(&trace->gaps, from, until))
		return UNKNOWN_TIME;
	return until - from;
}

static void begin_turn(struct sched_trace *trace, struct sched_task *task, u32 cpu, u64 start)
{
	/* We missed its switch out, so the times that we have belong to an earlier wait. */
	if (task->where == TASK_ON_CPU)
		task->left_at = task->ready_at = 0;

	task->turn = (struct sched_turn){
		.start = start,
		.wait = measure(trace, task->left_at, start),
		.delay = measure(trace, task->ready_at, start),
		.waited_as = task->left_as,
		.is_first = task->where == TASK_UNSEEN,
	};
	task->where = TASK_ON_CPU;
	task->cpu = cpu;
}

static void arrive(struct sched_trace *trace, const struct sched_event *event)
{
	struct sched_cpu *cpu = &trace->cpus.items[event->cpu];
	struct sched_task *task = event->target;

	begin_turn(trace, task, event->cpu, event->time);
	trace->nr_spoilt_delays += task->tid && task->ready_at && task->turn.delay == UNKNOWN_TIME;
	cpu->current = task;
	cpu->switched_at = event->time;
}

static void leave(struct sched_trace *trace, const struct sched_event *event)
{
	const struct sched_cpu *cpu = &trace->cpus.items[event->cpu];
	struct sched_task *task = event->current;

	/*
	 * We missed its switch in. Assume the earliest possible time, which cannot overstate a
	 * delay.
	 */
	if (cpu->current != task || task->cpu != event->cpu) {
		u64 earliest = max(cpu->switched_at, max(task->left_at, task->ready_at));

		begin_turn(trace, task, event->cpu, cpu->switched_at ? earliest : 0);
	}
	if (task->turn.start > event->time ||
	    gaps__overlap(&cpu->gaps, task->turn.start, event->time))
		task->turn = (struct sched_turn){ .wait = UNKNOWN_TIME, .delay = UNKNOWN_TIME };

	task->where = TASK_OFF_CPU;
	task->left_at = event->time;
	task->left_as = event->state;
	task->ready_at = event->state == 'R' ? event->time : 0;
	task->was_woken = false;
	task->is_followed = true;
}

/*
 * Waking a task that is running or preempted has no effect. A second wake-up without a switch in
 * between means that we missed its run.
 */
static void wake(struct sched_task *task, u64 time)
{
	if (task->where == TASK_ON_CPU || (task->ready_at && !task->was_woken))
		return;
	if (task->was_woken)
		task->left_at = 0;

	task->where = TASK_OFF_CPU;
	task->ready_at = time;
	task->was_woken = true;
}

static int handle_event(struct sched_trace *trace, const struct sched_event *event)
{
	switch (event->kind) {
	case SCHED_SWITCH:
		trace->nr_switches++;
		leave(trace, event);
		arrive(trace, event);
		break;
	case SCHED_ARRIVAL:
		trace->nr_arrivals++;
		event->target->is_followed = true;
		if (trace->cpus.items[event->cpu].current == event->target)
			return 0;
		arrive(trace, event);
		break;
	case SCHED_WAKEUP:
		trace->nr_wakeups++;
		wake(event->target, event->time);
		break;
	case SCHED_RUNTIME:
		if (event->target->where == TASK_UNSEEN)
			event->target->where = TASK_ON_CPU;
		break;
	case SCHED_RENAME:
		event->target->comm = event->comm;
		return 0;
	}
	return trace->handler->handle(trace->handler->ctx, event);
}

/* Any loss that has not been reported yet starts after this time. */
static u64 confirmed_time(const struct sched_trace *trace)
{
	u64 time = U64_MAX;

	array__for_each(cpu, &trace->cpus) {
		if (cpu->newest)
			time = min(time, cpu->confirmed ?: cpu->newest);
	}
	return time;
}

static int release_events(struct sched_trace *trace, u64 until)
{
	size_t limit = min(max(trace->cpus.nr, 1) * HELD_PER_CPU, MAX_HELD);
	typeof(trace->decoder.events) *held = &trace->decoder.events;
	size_t at = trace->nr_handled;
	int err = 0;

	while (!err && at < held->nr && (held->items[at].time <= until || held->nr - at > limit))
		err = handle_event(trace, &held->items[at++]);

	if (at > held->nr / 2) {
		held->nr -= at;
		memmove(held->items, held->items + at, held->nr * sizeof(*held->items));
		at = 0;
	}
	trace->nr_handled = at;
	return err;
}

static inline int hear_from(struct sched_trace *trace, u32 index, u64 time)
{
	struct sched_cpu *cpu;

	while (unlikely(index >= trace->cpus.nr)) {
		if (array__push(&trace->cpus, (struct sched_cpu){}))
			return -ENOMEM;
	}
	cpu = &trace->cpus.items[index];
	cpu->confirmed = cpu->newest;
	cpu->newest = time;
	return 0;
}

/*
 * Some kernels give a LOST record a later time than the record after it. So that record does not
 * show that the gap has ended.
 */
static int add_gap(struct sched_trace *trace, u32 index, u64 until)
{
	bool is_anywhere = index >= trace->cpus.nr;
	u64 from = is_anywhere ? confirmed_time(trace) : trace->cpus.items[index].confirmed;
	struct span gap = { min(from, until), until };
	int err = gaps__add(&trace->gaps, gap);

	for (size_t i = 0; !err && i < trace->cpus.nr; i++) {
		if (is_anywhere || i == index)
			err = gaps__add(&trace->cpus.items[i].gaps, gap);
	}
	return err;
}

static int add_sideband(struct sched_trace *trace, const struct record_ref *ref)
{
	struct sideband record;
	int err = 0;

	if (!sideband__parse(&record, &trace->recording->session.env.events, ref->data, ref->size))
		return 0;

	if (record.type == PERF_RECORD_LOST) {
		trace->nr_losses++;
		trace->nr_lost += record.lost.count;
		err = add_gap(trace, record.id.cpu, ref->when);
	} else if (record.type == PERF_RECORD_SWITCH && record.id.cpu < SCHED_MAX_CPUS) {
		err = hear_from(trace, record.id.cpu, ref->when);
	}
	return err ?: sched_decoder__sideband(&trace->decoder, &record, ref->when);
}

/* For the switch that was just decoded. */
static int add_chain(struct sched_trace *trace, const struct record_ref *ref)
{
	struct sched_event *event = &trace->decoder.events.items[trace->decoder.events.nr - 1];
	struct sample sample;

	if (!session__sample(&trace->recording->session, ref, &sample))
		return 0;
	return trace->handler->describe_chain(trace->handler->ctx, &sample, &event->chain);
}

static int add_sample(struct sched_trace *trace, const struct record_ref *ref)
{
	const struct sched_formats *formats = &trace->decoder.formats;
	const struct sched_layout *layout;
	struct sched_sample sample;
	int err;

	if (ref->member != ref->event->index || ref->member >= formats->layouts.nr)
		return 0;
	layout = &formats->layouts.items[ref->member];
	if (layout->kind == SCHED_IGNORED)
		return 0;
	if (unlikely(!sched_sample__parse(&sample, layout, ref))) {
		trace->recording->session.nr_bad_samples++;
		return 0;
	}

	err = hear_from(trace, sample.cpu, sample.time);
	if (err || (layout->kind == SCHED_RUNTIME && !trace->handler->wants_runtime))
		return err;

	err = sched_decoder__sample(&trace->decoder, layout, &sample);
	if (!err && layout->kind == SCHED_SWITCH && formats->has_chains &&
	    trace->handler->describe_chain)
		err = add_chain(trace, ref);
	return err;
}

static int begin(struct sched_trace *trace)
{
	if (!trace->decoder.formats.has_switches)
		return pr_fail(-ENODATA,
			       "%s has no sched:sched_switch events; record them with 'perf bpf sched record'",
			       recording__name(trace->recording));

	trace->has_begun = true;
	return trace->handler->begin ? trace->handler->begin(trace->handler->ctx) : 0;
}

static int prepare(void *ctx)
{
	struct sched_trace *trace = ctx;
	const struct session *session = &trace->recording->session;
	int err = sched_formats__update(&trace->decoder.formats, &session->env);

	if (trace->handler->describe_chain && trace->decoder.formats.has_chains)
		recording__prefetch(trace->recording);

	/* In a pipe, all events are declared before the first sample. */
	if (!err && !trace->has_begun && session->reader.stats.by_type[PERF_RECORD_SAMPLE])
		err = begin(trace);
	return err;
}

static int commit(void *ctx, struct slice slice)
{
	struct sched_trace *trace = ctx;
	int err = 0;

	for (size_t i = 0; !err && i < slice.nr; i++) {
		const struct record_ref *ref = &slice.refs[i];

		slice__prefetch(slice, i);
		err = ref->event ? add_sample(trace, ref) : add_sideband(trace, ref);
		if (!err && trace->has_begun && !(++trace->nr_records % RELEASE_INTERVAL))
			err = release_events(trace, confirmed_time(trace));
	}
	return err;
}

int sched_trace__run(struct sched_trace *trace, struct recording *recording,
		     const struct sched_handler *handler)
{
	const struct record_stats *stats = &recording->session.reader.stats;
	const struct visitor visitor = {
		.reading = { .in_time_order = true,
			     .with_sideband = true,
			     .max_held = READER_MAX_HELD },
		.ctx = trace,
		.prepare = prepare,
		.commit = commit,
		.shows_progress = handler->shows_progress,
	};
	int err;

	*trace = (struct sched_trace){
		.recording = recording,
		.handler = handler,
		.decoder = { handler->task_size, handler->wants_next_comm },
	};
	err = session__run(&recording->session, &visitor);
	if (!err && !trace->has_begun)
		err = begin(trace);

	/*
	 * A ring that stayed full until the end had no room for its LOST record. Only the totals
	 * show that loss.
	 */
	if (!err && stats->lost_samples > trace->nr_lost) {
		trace->nr_losses++;
		trace->nr_lost = stats->lost_samples;
		err = add_gap(trace, NO_CPU, U64_MAX);
	}
	return err ?: release_events(trace, U64_MAX);
}
