// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/sched/timehist.h"

#include <math.h>

#include "base/log.h"

void timehist__deinit(struct timehist *timehist)
{
	array__deinit(&timehist->tasks);
	array__deinit(&timehist->idle);
	chain_texts__delete(timehist->chains);
	sched_trace__deinit(&timehist->trace);
}

double timehist_task__spread(const struct timehist_task *task)
{
	double turns = (double)task->turns;

	if (task->turns < 2 || !task->run)
		return 0;
	return 100 * sqrt(task->run_squares / (turns - 1) / turns) / task->mean_run;
}

static u64 or_zero(u64 time)
{
	return time == UNKNOWN_TIME ? 0 : time;
}

static void add_turn(struct timehist_task *task, const struct timehist_row *row)
{
	char state = task->task.turn.waited_as;
	u64 run = or_zero(row->run);
	double offset = (double)run - task->mean_run;

	task->min_run = task->turns++ ? min(task->min_run, run) : run;
	task->max_run = max(task->max_run, run);
	task->run += run;
	task->mean_run += offset / (double)task->turns;
	task->run_squares += offset * ((double)run - task->mean_run);

	task->delay += or_zero(row->delay);
	if (state == 'R')
		task->preempt += or_zero(row->wait);
	else if (state == 'D')
		task->iowait += or_zero(row->wait);
	else
		task->sleep += or_zero(row->wait);
}

static bool has_cpu(const struct filter *filter, u32 cpu)
{
	return !filter->cpus.ids.nr || id_list__has(&filter->cpus, cpu);
}

static bool has_task(const struct filter *filter, const struct sched_task *task)
{
	return filter__has_thread(filter, task->pid == NO_PID ? task->tid : task->pid, task->tid,
				  task->comm ?: "");
}

static int emit(const struct timehist *timehist, const struct timehist_row *row)
{
	return timehist->sink->row ? timehist->sink->row(timehist->sink->ctx, row) : 0;
}

/* A run that crosses an end of the chosen time range is cut there. The wait before it is not. */
static int handle_switch(struct timehist *timehist, const struct sched_event *event)
{
	const struct sched_turn *turn = &event->current->turn;
	u64 from = timehist->chosen.from, last = timehist->chosen.until - 1;
	struct timehist_row row = { event, min(event->time, last), turn->wait, turn->delay,
				    UNKNOWN_TIME };

	timehist->first_switch = timehist->first_switch ?: max(event->time, from);
	timehist->last_switch = row.time;

	if (event->time < from || (turn->start ?: event->time) > last ||
	    !has_cpu(timehist->filter, event->cpu) || !has_task(timehist->filter, event->current))
		return 0;

	if (turn->start)
		row.run = row.time - max(turn->start, from);
	add_turn((struct timehist_task *)event->current, &row);
	return emit(timehist, &row);
}

static int handle(void *ctx, const struct sched_event *event)
{
	struct timehist *timehist = ctx;
	const struct filter *filter = timehist->filter;
	bool is_wanted;

	switch (event->kind) {
	case SCHED_SWITCH:
		return handle_switch(timehist, event);
	case SCHED_WAKEUP:
		is_wanted = timehist->opts->wakeups;
		break;
	case SCHED_MIGRATION:
		is_wanted = timehist->opts->migrations;
		if (span__has(timehist->chosen, event->time))
			((struct timehist_task *)event->target)->migrations++;
		break;
	default:
		is_wanted = event->kind == SCHED_LOSS;
	}

	if (!is_wanted || !span__has(timehist->chosen, event->time))
		return 0;
	if (event->kind != SCHED_LOSS &&
	    !(has_cpu(filter, event->cpu) &&
	      (has_task(filter, event->current) || has_task(filter, event->target))))
		return 0;
	return emit(timehist, &(struct timehist_row){ event, event->time, UNKNOWN_TIME,
						      UNKNOWN_TIME, UNKNOWN_TIME });
}

static int describe_chain(void *ctx, const struct sample *sample, const char **text)
{
	struct timehist *timehist = ctx;

	if (!timehist->chains) {
		timehist->chains = chain_texts__new(timehist->trace.recording,
						    timehist->opts->max_depth);
		if (!timehist->chains)
			return -ENOMEM;
	}
	return chain_texts__of(timehist->chains, sample, text);
}

static int begin(void *ctx)
{
	struct timehist *timehist = ctx;
	struct filter *filter = timehist->filter;
	int err = filter__prepare(filter, &timehist->trace.recording->session.env);

	if (err)
		return err;
	if (filter->spans.nr > 1)
		return pr_fail(-EINVAL, "timehist takes one range for --time, not '%s'",
			       filter->time);

	timehist->chosen = filter->spans.nr ? filter->spans.items[0] : ALL_TIME;
	return timehist->sink->begin ? timehist->sink->begin(timehist->sink->ctx) : 0;
}

static int compare_tasks(const void *left, const void *right)
{
	const struct sched_task *const *a = left, *const *b = right;

	if (!(*a)->tid && !(*b)->tid)
		return compare((*a)->cpu, (*b)->cpu);
	return compare((*a)->tid, (*b)->tid) ?: compare((*a)->left_at, (*b)->left_at);
}

static int sum_up(struct timehist *timehist)
{
	array__for_each(item, &timehist->trace.decoder.tasks) {
		const struct timehist_task *task = (const struct timehist_task *)*item;
		typeof(timehist->tasks) *list = task->task.tid ? &timehist->tasks : &timehist->idle;

		if (!task->turns)
			continue;
		if (array__push(list, task))
			return -ENOMEM;
		timehist->switches += task->turns;
		timehist->run += task->task.tid ? task->run : 0;
	}
	array__sort(&timehist->tasks, compare_tasks);
	array__sort(&timehist->idle, compare_tasks);
	timehist->first_switch = min(timehist->first_switch, timehist->last_switch);
	return 0;
}

int timehist__run(struct timehist *timehist, struct recording *recording,
		  const struct timehist_opts *opts, struct filter *filter,
		  const struct timehist_sink *sink)
{
	const struct sched_handler handler = {
		.ctx = timehist,
		.task_size = sizeof(struct timehist_task),
		.wants_next_comm = opts->next,
		.begin = begin,
		.describe_chain = opts->chains && sink->row ? describe_chain : NULL,
		.handle = handle,
		.shows_progress = !sink->row,
	};

	*timehist = (struct timehist){ .opts = opts, .filter = filter, .sink = sink };
	return sched_trace__run(&timehist->trace, recording, &handler) ?: sum_up(timehist);
}
