// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/sched/format.h"

#include "base/log.h"

#define NEEDED_SAMPLE_BITS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW)

static const struct tracepoint {
	const char *name;
	enum sched_kind kind;
	const char *current, *current_comm, *target, *target_comm, *value, *dest_cpu;
} tracepoints[] = {
	{ "sched:sched_switch", SCHED_SWITCH, "prev_pid", "prev_comm", "next_pid", "next_comm",
	  "prev_state" },
	{ "sched:sched_waking", SCHED_WAKEUP, "common_pid", NULL, "pid", "comm" },
	{ "sched:sched_wakeup", SCHED_WAKEUP, "common_pid", NULL, "pid", "comm" },
	{ "sched:sched_wakeup_new", SCHED_WAKEUP, "common_pid", NULL, "pid", "comm" },
	{ "sched:sched_stat_runtime", SCHED_RUNTIME, NULL, NULL, "pid", "comm", "runtime" },
	{ "sched:sched_migrate_task", SCHED_MIGRATION, "common_pid", NULL, "pid", "comm",
	  "orig_cpu", "dest_cpu" },
};

void sched_formats__deinit(struct sched_formats *formats)
{
	array__deinit(&formats->layouts);
}

static bool is_tracepoint(const struct tracing *tracing, const struct event *event,
			  const char *name)
{
	const char *own = tracing__name(tracing, event->attr.config);

	return event->attr.type == PERF_TYPE_TRACEPOINT && own && streq(own, name);
}

static const struct event *first_event(const struct tracing *tracing, const struct perf_env *env,
				       const char *name)
{
	array__for_each(event, &env->events.all) {
		if (is_tracepoint(tracing, *event, name))
			return *event;
	}
	return NULL;
}

static int find_field(struct tracing *tracing, const struct event *event, const char *name,
		      struct trace_field *field)
{
	int err = name ? tracing__field(tracing, event->attr.config, name, field) : 0;

	if (err == -ENOENT)
		pr_err("the recording's %s has no field '%s'; record again with 'perf bpf sched record'",
		       tracing__name(tracing, event->attr.config), name);
	return err;
}

static int check_tid(const struct tracepoint *point, const struct trace_field *tid,
		     struct sched_layout *layout)
{
	if (tid->size != sizeof(u32) || tid->offset > RECORD_MAX_SIZE)
		return pr_fail(-EBADMSG, "the recording's format of %s is damaged; record it again",
			       point->name);

	layout->min_size = max(layout->min_size, tid->offset + tid->size);
	return 0;
}

static int find_fields(struct tracing *tracing, const struct event *event,
		       const struct tracepoint *point, struct sched_layout *layout)
{
	const struct {
		const char *name;
		struct trace_field *field;
	} wanted[] = {
		{ point->current, &layout->current.tid },
		{ point->current_comm, &layout->current.comm },
		{ point->target, &layout->target.tid },
		{ point->target_comm, &layout->target.comm },
		{ point->value, &layout->value },
		{ point->dest_cpu, &layout->dest_cpu },
	};
	int err = 0;

	if ((event->attr.sample_type & NEEDED_SAMPLE_BITS) != NEEDED_SAMPLE_BITS)
		return pr_fail(-ENODATA,
			       "the samples of %s lack their thread, time, CPU or payload; record with 'perf bpf sched record'",
			       point->name);

	layout->kind = point->kind;
	for (size_t i = 0; !err && i < ARRAY_SIZE(wanted); i++)
		err = find_field(tracing, event, wanted[i].name, wanted[i].field);
	if (!err && point->current)
		err = check_tid(point, &layout->current.tid, layout);
	return err ?: check_tid(point, &layout->target.tid, layout);
}

/* The letters have changed between kernels. Each format lists them: { 0x01, "S" }, { 0x02, "D" } */
static void find_states(struct sched_formats *formats, const char *format)
{
	const char *at = strstr(format, "__print_flags(");
	size_t nr = 0;

	while (at && nr < MAX_TASK_STATES && (at = strchr(at, '{')) && (at = strchr(at, '"'))) {
		at++;
		formats->states[nr++] = *at > ' ' && *at <= '~' ? *at : '?';
	}
	if (!nr)
		strcpy(formats->states, "SDTtXZPI");
}

static int describe_event(struct sched_formats *formats, struct tracing *tracing,
			  const struct perf_env *env, const struct tracepoint *point)
{
	const struct event *event = first_event(tracing, env, point->name);

	/* With both, each wake-up is there twice, and sched_waking is the earlier. */
	if (!event || (streq(point->name, "sched:sched_wakeup") &&
		       first_event(tracing, env, "sched:sched_waking")))
		return 0;

	if (point->kind == SCHED_SWITCH) {
		formats->has_switches = true;
		formats->has_chains = event__has(event, PERF_SAMPLE_CALLCHAIN);
		find_states(formats, tracing__format(tracing, event->attr.config));
	}
	return find_fields(tracing, event, point, &formats->layouts.items[event->index]);
}

int sched_formats__update(struct sched_formats *formats, const struct perf_env *env)
{
	size_t nr_events = env->events.all.nr;
	struct tracing *tracing;
	int err;

	if (formats->layouts.nr == nr_events || !env->sections[FEATURE_TRACING_DATA].len)
		return 0;

	formats->layouts.nr = 0;
	err = array__reserve(&formats->layouts, nr_events) ?: tracing__new(&tracing, env);
	if (err)
		return err;

	formats->layouts.nr = nr_events;
	memset(formats->layouts.items, 0, nr_events * sizeof(*formats->layouts.items));
	for (size_t i = 0; !err && i < ARRAY_SIZE(tracepoints); i++)
		err = describe_event(formats, tracing, env, &tracepoints[i]);
	tracing__delete(tracing);
	return err;
}
