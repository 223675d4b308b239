// SPDX-License-Identifier: GPL-2.0-only
/* All threads format slices of the recording, and take turns to write them. */
#include "output/script/script.h"

#include "output/script/counts.h"
#include "output/script/line.h"

struct script {
	struct recording *recording;
	const struct script_opts *opts;
	struct buf *out;

	ARRAY(struct event_format) formats; /* by event index */
	bool is_serial; /* a line's padding depends on the lines before it */
	struct strpool labels;
	struct script_printer *printers[MAX_WORKERS];
};

enum script_dialect script_dialect__of(const char *version)
{
	unsigned long major, minor;
	char *end;

	major = strtoul(version, &end, 10);
	if (end == version || *end != '.')
		return LIKE_RECORDER;
	minor = strtoul(end + 1, NULL, 10);
	return major > 6 || (major == 6 && minor >= 5) ? LIKE_NEWER_PERF : LIKE_OLDER_PERF;
}

static int choose_format(struct script *script, const struct event *event, int name_width)
{
	struct buf label __autobuf = {};
	const char *version = script->recording->session.env.version ?: "";
	struct event_format format = {
		.is_newer = (script->opts->dialect ?: script_dialect__of(version)) ==
			    LIKE_NEWER_PERF,
		.shows_chain = !script->opts->hides_chains &&
			       event__has(event, PERF_SAMPLE_CALLCHAIN),
	};
	int err = script_fields__for_event(&script->opts->fields, event, format.shows_chain,
					   &format.fields);

	script->is_serial |= !!(format.fields & SHOW_DATA_SRC);
	format.shows_chain &= !!(format.fields & SHOW_IP);
	buf__textf(&label, "%*s: ", name_width, event->name);
	format.label = strpool__intern(&script->labels, buf__string(&label));
	if (!err && (label.err || !format.label))
		err = -ENOMEM;
	return err ?: array__push(&script->formats, format);
}

/* In a pipe, events and their names come with the records. */
static int prepare(void *ctx)
{
	struct script *script = ctx;
	const struct event_list *events = &script->recording->session.env.events;
	int err = recording__load_formats(script->recording);
	size_t name_width = 0;

	recording__prefetch(script->recording);
	array__for_each(event, &events->all)
		name_width = max(name_width, strlen((*event)->name));

	script->formats.nr = 0;
	array__for_each(event, &events->all)
		err = err ?: choose_format(script, *event, name_width);
	return err;
}

static bool is_shown(const struct script_opts *opts, u32 type)
{
	switch (type) {
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return opts->shows_task_events;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return opts->shows_mmap_events;
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_BPF_EVENT:
		return opts->shows_bpf_events;
	case PERF_RECORD_LOST:
		return opts->shows_lost_events;
	default:
		return false;
	}
}

static int format_record(const struct script *script, struct script_printer *printer,
			 const struct record_ref *ref)
{
	struct session *session = &script->recording->session;
	struct sideband record;
	struct sample sample;

	if (session__sample(session, ref, &sample))
		return script_printer__sample(printer, &script->formats.items[ref->member],
					      session__event(session, ref), &sample, ref->when);

	if (ref->event || !script->formats.nr ||
	    !sideband__parse(&record, &session->env.events, ref->data, ref->size) ||
	    !is_shown(script->opts, record.type))
		return 0;
	return script_printer__sideband(printer,
					&script->formats
						 .items[record.event ? record.event->index : 0],
					&record, ref->when);
}

static int format_slice(struct script *script, struct slice slice)
{
	struct script_printer **printer = &script->printers[slice.worker];
	int err = 0;

	*printer = *printer ?: script_printer__new(script->recording, script->opts);
	if (!*printer)
		return -ENOMEM;

	(*printer)->out.len = 0;
	for (size_t i = 0; !err && i < slice.nr; i++) {
		slice__prefetch(slice, i);
		err = format_record(script, *printer, &slice.refs[i]);
	}
	return err;
}

static int visit_slice(void *ctx, struct slice slice)
{
	struct script *script = ctx;

	return script->is_serial ? 0 : format_slice(script, slice);
}

static int write_slice(void *ctx, struct slice slice)
{
	struct script *script = ctx;
	const struct buf *text;

	if (script->is_serial) {
		int err = format_slice(script, (struct slice){ slice.refs, slice.nr });

		if (err)
			return err;
	}
	text = &script->printers[script->is_serial ? 0 : slice.worker]->out;
	return buf__pass_on(script->out, text->data, text->len);
}

int script__print(struct recording *recording, const struct script_opts *opts, struct buf *out)
{
	struct script script = { recording, opts, out };
	struct stat_reader counts __cleanup(stat_reader__deinit) = { script__print_counts, out };
	struct visitor visitor = {
		.reading.in_time_order = true,
		.reading.with_sideband = opts->shows_task_events || opts->shows_mmap_events ||
					 opts->shows_bpf_events || opts->shows_lost_events,
		.ctx = &script,
		.reading.counts = &counts,
		.prepare = prepare,
		.visit = visit_slice,
		.commit = write_slice,
	};
	int err = session__run(&recording->session, &visitor);
	struct unnamed unnamed __cleanup(unnamed__deinit) = {};

	for (size_t i = 0; i < MAX_WORKERS; i++) {
		if (!err && script.printers[i])
			err = unnamed__merge(&unnamed, &script.printers[i]->texts.unnamed);
		script_printer__delete(script.printers[i]);
	}
	if (!err && !session__verdict(&recording->session))
		unnamed__tell(&unnamed, recording);
	strpool__deinit(&script.labels);
	array__deinit(&script.formats);
	return err;
}
