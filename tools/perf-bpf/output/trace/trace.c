// SPDX-License-Identifier: GPL-2.0-only
/* The pass over the records, and the lines for all but system calls. */
#include "output/common/message.h"
#include "output/trace/state.h"

static void start_event(struct tracer *tracer, const struct sample *sample, u64 duration)
{
	tracer__interrupt(tracer);
	print_line_start(tracer, tracer__shown_time(tracer, sample->time), duration,
			 tracer__comm(tracer, sample->pid, sample->tid, sample->time), sample->tid);
	tracer->nr_events++;
}

static void print_event(struct tracer *tracer, const struct sample *sample)
{
	const struct event *event = sample->event;
	struct tracing *tracing = tracer->recording->tracing;
	struct buf *out = tracer->out, *line = &tracer->line;
	bool is_output = attr__is_bpf_output(&event->attr);

	start_event(tracer, sample, UNKNOWN_TIME);
	buf__text(out, event->name);
	buf__puts(out, is_output ? ": " : "(");

	line->len = 0;
	if (is_output)
		message__print(&tracer->recording->session.env, sample, TRACE_INDENT, out);
	else if (tracing)
		tracing__print(tracing, event->attr.config, sample->extras.raw,
			       sample->extras.raw_size, line);
	buf__add(out, line->data, line->len - ends_with(buf__string(line), "\n"));
	buf__puts(out, is_output ? "\n" : ")\n");
}

/* A tracepoint, a scriptlet's line or a page fault. */
static int add_event(struct tracer *tracer, const struct sample *sample)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	bool is_fault = !event__has(sample->event, PERF_SAMPLE_RAW);
	bool is_major = attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ;
	int err = tracer__take_chain(tracer, sample, sample->time);

	if (err || (!attr__is_bpf_output(attr) && !tracer__is_deep_enough(tracer)))
		return err;
	if (is_fault)
		err = tracer__count_fault(tracer, sample, is_major);
	if (err || tracer->opts->only_summary)
		return err;

	if (is_fault) {
		start_event(tracer, sample, 0);
		tracer__print_fault(tracer, sample, is_major);
	} else {
		print_event(tracer, sample);
	}
	tracer__print_chain(tracer);
	return 0;
}

static int add_sideband(struct tracer *tracer, const struct record_ref *ref)
{
	struct sideband record;

	if (!sideband__parse(&record, &tracer->recording->session.env.events, ref->data, ref->size))
		return 0;

	if (record.type == PERF_RECORD_LOST && !tracer->opts->only_summary) {
		tracer__interrupt(tracer);
		buf__printf(tracer->out, "LOST %llu events!\n", record.lost.count);
	}
	if (record.type != PERF_RECORD_EXIT)
		return 0;
	return tracer__end_thread(tracer, record.task.tid, ref->when);
}

/* BPF programs have left these out already, but tracepoints know nothing of them. */
static bool is_ignored(const struct tracer *tracer, const struct sample *sample)
{
	return !attr__is_bpf_output(&sample->event->attr) &&
	       id_list__has(tracer->opts->ignored_pids, sample->pid);
}

/* Obeys --switch-on and --switch-off, and returns whether they leave the sample out. */
static bool is_switched_off(struct tracer *tracer, const struct sample *sample)
{
	const struct trace_opts *opts = tracer->opts;
	const char *awaited = tracer->is_switched_off ? opts->switch_on : opts->switch_off;

	if (!awaited || !streq(sample->event->name, awaited))
		return tracer->is_switched_off;
	tracer->is_switched_off = !tracer->is_switched_off;
	return !opts->shows_switches;
}

static int add_record(struct tracer *tracer, const struct record_ref *ref)
{
	struct sample sample;

	if (!session__sample(&tracer->recording->session, ref, &sample))
		return ref->event ? 0 : add_sideband(tracer, ref);
	if (!event__has(sample.event, PERF_SAMPLE_RAW | PERF_SAMPLE_ADDR) ||
	    is_ignored(tracer, &sample) || is_switched_off(tracer, &sample))
		return 0;

	tracer->start_time = tracer->start_time ?: sample.time;
	if (sample.event == tracer->syscalls)
		return tracer__add_syscall(tracer, &sample);
	return add_event(tracer, &sample);
}

static int prepare(void *ctx)
{
	struct tracer *tracer = ctx;

	array__for_each(event, &tracer->recording->session.env.events.all) {
		if (streq((*event)->name, SYSCALLS_EVENT))
			tracer->syscalls = *event;
	}
	return recording__load_formats(tracer->recording);
}

static bool is_at_limit(const struct tracer *tracer)
{
	return tracer->opts->max_events && tracer->nr_events >= tracer->opts->max_events;
}

/*
 * Even after the limit it keeps reading, or the recorder would block on writing its last records.
 */
static int add_slice(void *ctx, struct slice slice)
{
	struct tracer *tracer = ctx;
	int err = 0;

	if (tracer->has_enough)
		return 0;
	for (size_t i = 0; !err && i < slice.nr && !is_at_limit(tracer); i++)
		err = add_record(tracer, &slice.refs[i]);

	tracer->has_enough = buf__flush(tracer->out) || is_at_limit(tracer);
	if (tracer->has_enough)
		tracer->opts->enough(tracer->opts->ctx);
	return err ?: tracer->line.err;
}

int trace__print(struct recording *recording, const struct trace_opts *opts, struct buf *out)
{
	struct tracer tracer = { recording, opts, out, .printer.calls = opts->calls,
				 .is_switched_off = opts->switch_on };
	struct visitor visitor = {
		.reading = { .in_time_order = true, .with_sideband = true },
		.ctx = &tracer,
		.prepare = prepare,
		.commit = add_slice,
		.tells_of_losses = true,
	};
	int err = session__run(&recording->session, &visitor);

	if (!tracer.has_enough)
		tracer__interrupt(&tracer);
	if (tracer__end_threads(&tracer))
		err = err ?: -ENOMEM;
	if (!err && (opts->only_summary || opts->with_summary))
		trace__print_summary(&tracer.printer, tracer.ended.items, tracer.ended.nr, opts,
				     out);

	array__for_each(stats, &tracer.ended)
		thread_stats__deinit(stats);
	array__deinit(&tracer.ended);
	syscall_printer__deinit(&tracer.printer);
	resolver__delete(tracer.resolver);
	array__deinit(&tracer.chain);
	buf__deinit(&tracer.line);
	return err;
}
