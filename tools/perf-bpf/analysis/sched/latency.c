// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/sched/latency.h"

#include "base/log.h"

struct latency_task {
	struct sched_task task;
	struct latency_row row;
};

enum latency_key {
	SORT_AVG,
	SORT_MAX,
	SORT_SWITCH,
	SORT_RUNTIME,
	SORT_PID,
	NR_SORT_KEYS
};

static const char *const key_names[NR_SORT_KEYS] = { "avg", "max", "switch", "runtime", "pid" };

static enum latency_key find_key(const char *name)
{
	enum latency_key key = 0;

	while (key < NR_SORT_KEYS && !streq(name, key_names[key]))
		key++;
	return key;
}

int latency_opts__check(const struct latency_opts *opts)
{
	array__for_each(name, &opts->sort.words) {
		if (find_key(*name) == NR_SORT_KEYS)
			return pr_fail(-EINVAL,
				       "'%s' is not a sort key; use avg, max, switch, runtime or pid",
				       *name);
	}
	return 0;
}

static u64 value_of(const struct latency_row *row, enum latency_key key)
{
	switch (key) {
	case SORT_AVG:
		return latency_row__average(row);
	case SORT_MAX:
		return row->max_delay;
	case SORT_SWITCH:
		return row->switches;
	case SORT_RUNTIME:
		return row->runtime;
	default:
		return row->tid;
	}
}

static int compare_by(const struct latency_row *a, const struct latency_row *b,
		      enum latency_key key)
{
	return compare(value_of(b, key), value_of(a, key));
}

static int compare_names(const void *left, const void *right)
{
	const struct latency_row *a = left, *b = right;

	return strcmp(b->comm, a->comm) ?: compare_by(a, b, SORT_PID);
}

static int compare_rows(const void *a, const void *b, void *ctx)
{
	const struct latency_opts *opts = ctx;
	const typeof(opts->sort.words) *names = &opts->sort.words;
	int order = 0;

	for (size_t i = 0; !order && i < (names->nr ?: SORT_PID); i++)
		order = compare_by(a, b, names->nr ? find_key(names->items[i]) : i);
	return order ?: opts->by_task ? compare_by(a, b, SORT_PID) : compare_names(a, b);
}

static bool is_chosen(const struct latency *latency, u32 cpu)
{
	return !latency->opts->cpus.ids.nr || id_list__has(&latency->opts->cpus, cpu);
}

static void add_turn(struct latency_row *row, const struct sched_turn *turn)
{
	/* As in perf, a task's first switch counts, with a delay of 0. */
	if (turn->delay == UNKNOWN_TIME) {
		row->switches += turn->is_first;
		return;
	}

	row->switches++;
	row->total_delay += turn->delay;
	if (turn->delay > row->max_delay) {
		row->max_delay = turn->delay;
		row->max_end = turn->start;
	}
}

static int handle(void *ctx, const struct sched_event *event)
{
	struct latency_task *target = (struct latency_task *)event->target;

	/* One CPU may charge the task that is running on another. */
	if (event->kind == SCHED_RUNTIME &&
	    is_chosen(ctx, target->task.cpu == NO_CPU ? event->cpu : target->task.cpu))
		target->row.runtime += event->runtime;
	if ((event->kind == SCHED_SWITCH || event->kind == SCHED_ARRIVAL) &&
	    is_chosen(ctx, event->cpu))
		add_turn(&target->row, &target->task.turn);
	return 0;
}

/*
 * A recording of chosen tasks also sees others, but only when they meet ours. Their figures would
 * be incomplete, so they are not listed.
 */
static bool is_listed(const struct sched_trace *trace, const struct sched_task *task)
{
	return task->tid && (trace->nr_arrivals ? task->is_followed : task->where != TASK_UNSEEN);
}

static int list_tasks(struct latency *latency)
{
	array__for_each(task, &latency->trace.decoder.tasks) {
		struct latency_row row = ((struct latency_task *)*task)->row;

		row.comm = (*task)->comm ?: "";
		row.tid = (*task)->tid;
		row.nr_tasks = 1;
		if (is_listed(&latency->trace, *task) && array__push(&latency->rows, row))
			return -ENOMEM;
	}
	return 0;
}

static void merge_row(struct latency_row *sum, const struct latency_row *row)
{
	sum->nr_tasks++;
	sum->runtime += row->runtime;
	sum->switches += row->switches;
	sum->total_delay += row->total_delay;
	if (row->max_delay > sum->max_delay) {
		sum->max_delay = row->max_delay;
		sum->max_end = row->max_end;
	}
}

static void merge_namesakes(struct latency *latency)
{
	struct latency_row *rows = latency->rows.items;
	size_t nr = 0;

	array__sort(&latency->rows, compare_names);
	array__for_each(row, &latency->rows) {
		if (nr && streq(row->comm, rows[nr - 1].comm))
			merge_row(&rows[nr - 1], row);
		else
			rows[nr++] = *row;
	}
	latency->rows.nr = nr;
}

static void sum_and_sort(struct latency *latency)
{
	size_t nr = 0;

	array__for_each(row, &latency->rows) {
		if (!row->switches)
			continue;
		latency->runtime += row->runtime;
		latency->switches += row->switches;
		latency->rows.items[nr++] = *row;
	}
	latency->rows.nr = nr;
	if (nr)
		qsort_r(latency->rows.items, nr, sizeof(*latency->rows.items), compare_rows,
			(void *)latency->opts);
}

int latency__load(struct latency *latency, struct recording *recording,
		  const struct latency_opts *opts)
{
	const struct sched_handler handler = {
		.ctx = latency,
		.task_size = sizeof(struct latency_task),
		.wants_runtime = true,
		.handle = handle,
		.shows_progress = true,
	};
	int err;

	*latency = (struct latency){ .opts = opts };
	err = sched_trace__run(&latency->trace, recording, &handler) ?: list_tasks(latency);
	if (err)
		return err;

	if (!opts->by_task)
		merge_namesakes(latency);
	sum_and_sort(latency);
	return 0;
}

void latency__deinit(struct latency *latency)
{
	array__deinit(&latency->rows);
	sched_trace__deinit(&latency->trace);
}
