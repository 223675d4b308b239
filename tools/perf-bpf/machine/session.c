// SPDX-License-Identifier: GPL-2.0-only
#include "machine/session.h"

#include "base/log.h"
#include "base/progress.h"
#include "base/turns.h"
#include "format/off-cpu-event.h"

#define SLICE_RECORDS 256

/* The tasks of a batch. */
enum {
	READ_NEXT,
	UPDATE_TIMELINE,
	FIRST_SLICE,
};

struct pass {
	struct session *session;
	const struct visitor *visitor;
	struct batch *current, *next;
	size_t slice_records;
	bool has_begun;
	struct turns turns; /* by task: the timeline has the first, and then each commit one */
};

int session__open(struct session *session, struct source source, unsigned int jobs)
{
	int err;

	memset(session, 0, sizeof(*session));
	err = reader__open(&session->reader, source, &session->env);
	if (err)
		return err;

	session->workers = workers__new(jobs);
	return session->workers ? timeline__init(&session->timeline, &session->env) : -ENOMEM;
}

void session__close(struct session *session)
{
	array__deinit(&session->events);
	workers__delete(session->workers);
	timeline__deinit(&session->timeline);
	reader__close(&session->reader);
	perf_env__deinit(&session->env);
}

static int describe(struct session *session, const struct batch *batch)
{
	const struct event_list *events = &session->env.events;
	int err = reader__describe(&session->reader, batch);

	while (!err && session->events.nr < events->all.nr) {
		const struct event *event = events->all.items[session->events.nr];

		err = array__push(&session->events, event);
	}
	return err;
}

static int update_timeline(struct session *session, struct batch *batch)
{
	int err = 0;

	for (size_t i = 0; !err && i < batch->sideband.nr; i++) {
		const struct record_ref *ref = &batch->sideband.items[i];
		struct sideband record;

		if (sideband__parse(&record, &session->env.events, ref->data, ref->size))
			err = timeline__apply(&session->timeline, &record, ref->when);
	}
	batch->sideband.nr = 0;
	return err;
}

static int visit_slice(struct pass *pass, size_t task, unsigned int worker)
{
	const record_refs *records = &pass->current->records;
	const struct visitor *visitor = pass->visitor;
	struct task_items items = items_of_task(records->nr, pass->slice_records,
						task - FIRST_SLICE);
	struct slice slice = { records->items + items.first, items.end - items.first, worker };
	int err = 0;

	if (turns__wait(&pass->turns, FIRST_SLICE) && visitor->visit)
		err = visitor->visit(visitor->ctx, slice);
	if (!visitor->commit)
		return err;

	if (turns__wait(&pass->turns, task) && !err)
		err = visitor->commit(visitor->ctx, slice);
	return turns__end(&pass->turns, err);
}

static int run_task(void *ctx, size_t task, unsigned int worker)
{
	struct pass *pass = ctx;

	if (task >= FIRST_SLICE)
		return visit_slice(pass, task, worker);
	if (task == UPDATE_TIMELINE)
		return turns__end(&pass->turns, update_timeline(pass->session, pass->current));
	return pass->current->is_last ? 0 : reader__fill(&pass->session->reader, pass->next, false);
}

static int run_batch(struct pass *pass)
{
	const struct visitor *visitor = pass->visitor;
	struct session *session = pass->session;
	size_t nr_records = pass->current->records.nr;
	int err = describe(session, pass->current);

	/* Usually a task, but prepare() should learn of the kernel early, to load its symbols. */
	if (!err && (!nr_records || !pass->has_begun))
		err = update_timeline(session, pass->current);
	pass->has_begun = true;
	if (!err && visitor->prepare)
		err = visitor->prepare(visitor->ctx);
	if (err || (!nr_records && pass->current->is_last))
		return err;
	if (!nr_records)
		return reader__fill(&session->reader, pass->next, true);

	/*
	 * If there is no visit() to run in parallel, several slices would only move data between
	 * CPU caches.
	 */
	pass->slice_records = visitor->visit ? SLICE_RECORDS : nr_records;
	pass->turns.current = UPDATE_TIMELINE;
	return workers__run(session->workers,
			    FIRST_SLICE + nr_tasks_for(nr_records, pass->slice_records), run_task,
			    pass);
}

/* --off-cpu loses samples when its maps are full, and no ring is. */
static const char *cure_for_losses(const struct reader *reader)
{
	array__for_each(event, &reader->env->events.all) {
		if (!reader->stats.lost_records && streq((*event)->name, OFF_CPU_EVENT))
			return "--off-cpu had no room for their sleeps, so record fewer threads";
	}
	return "use larger rings (-m) or a lower rate (-F)";
}

static void report_losses(struct session *session)
{
	const struct record_stats *stats = &session->reader.stats;
	u64 lost = max(stats->lost_records, stats->lost_samples);
	struct input *input = &session->reader.input;

	if (session->nr_bad_samples && !input->is_damaged) {
		pr_err("%s is damaged: %llu samples do not match their event; copy it afresh, or record again",
		       input->source.name, (u64)session->nr_bad_samples);
		input->is_damaged = true;
	}
	if (input->is_damaged)
		return;

	if (input->is_cut)
		pr_warn("%s was cut short; using the %llu whole records before the cut",
			input->source.name, stats->total);
	if (lost)
		pr_warn("%llu records were lost while recording; %s", lost,
			cure_for_losses(&session->reader));
	if (stats->throttles)
		pr_warn("the kernel throttled sampling %llu times, so some time is missing; use a lower rate (-F)",
			stats->throttles);
	if (stats->by_type[RECORD_AUXTRACE])
		pr_warn("%s holds a hardware trace, which is left out; perf can decode it",
			input->source.name);
	if (stats->orphans)
		pr_warn("%llu samples belong to no event of the recording, and are left out",
			stats->orphans);
}

int session__run(struct session *session, const struct visitor *visitor)
{
	struct batch batches[2] = {};
	struct pass pass = {
		.session = session,
		.visitor = visitor,
		.turns = TURNS_INITIALIZER,
	};
	struct progress progress;
	int err;

	progress__init(&progress, "Reading", visitor->shows_progress);
	session->reader.opts = visitor->reading;
	err = reader__fill(&session->reader, &batches[0], true);

	for (int i = 0; !err; i ^= 1) {
		pass.current = &batches[i];
		pass.next = &batches[i ^ 1];
		err = run_batch(&pass);
		if (pass.current->is_last)
			break;
		progress__update(&progress, reader__progress(&session->reader),
				 session->reader.input.source.size);
	}

	progress__end(&progress);
	batch__deinit(&batches[0]);
	batch__deinit(&batches[1]);
	reader__finish(&session->reader);
	if (!err && !visitor->tells_of_losses)
		report_losses(session);
	return err;
}
