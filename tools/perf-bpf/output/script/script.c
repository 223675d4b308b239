// SPDX-License-Identifier: GPL-2.0-only
/* All threads format slices of the recording, and take turns to write them. */
#include "output/script/script.h"

#include <sys/utsname.h>

#include "base/log.h"
#include "format/registers.h"
#include "output/script/event-files.h"
#include "output/script/counts.h"
#include "output/script/line.h"

struct script {
	struct recording *recording;
	const struct script_opts *opts;
	struct buf *out;

	ARRAY(struct event_format) formats; /* by event index */
	bool is_serial; /* a line depends on the lines before it */
	struct event_files files;
	struct utsname host;
	struct strpool labels;
	struct frame_cache frames;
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

/* record -k notes the time of day and the samples' clock at one moment. */
static int find_wall_clock(const struct perf_env *env, u64 *offset)
{
	const struct buf *section = &env->sections[FEATURE_CLOCK_DATA];
	struct cursor in = cursor__over(section->data, section->len, env->events.swap);
	u64 wall_time, time;

	if (!cursor__skip(&in, 2 * sizeof(u32)) || !cursor__u64(&in, &wall_time) ||
	    !cursor__u64(&in, &time))
		return pr_fail(-EINVAL,
			       "the recording does not give the time of day; leave tod out of -F, or record with -k mono");
	*offset = wall_time - time;
	return 0;
}

static bool is_named(const struct event *event, const char *name)
{
	return name && streq(event->name, name);
}

static int check_event_name(const struct event_list *events, const char *name, const char *flag)
{
	array__for_each(event, &events->all) {
		if (is_named(*event, name))
			return 0;
	}
	return name ? pr_fail(-ENOENT,
			      "the recording has no event '%s' for %s; --header-only lists those that it has",
			      name, flag) :
		      0;
}

static int choose_format(struct script *script, const struct event *event, int name_width)
{
	struct buf label __autobuf = {};
	const struct perf_env *env = &script->recording->session.env;
	struct event_format format = {
		.is_newer = (script->opts->dialect ?: script_dialect__of(env->version ?: "")) ==
			    LIKE_NEWER_PERF,
		.shows_chain = !script->opts->hides_chains &&
			       event__has(event, PERF_SAMPLE_CALLCHAIN),
		.registers = register_names(env->arch ?: script->host.machine),
		.turns_on = is_named(event, script->opts->switch_on),
		.turns_off = is_named(event, script->opts->switch_off),
	};
	int err = script_fields__for_event(&script->opts->fields, event, format.shows_chain,
					   &format.fields);

	if (!err && (format.fields & SHOW_TOD))
		err = find_wall_clock(env, &format.wall_clock_offset);
	if (!attr__is_bpf_output(&event->attr) && format.fields != SHOW_BPF_OUTPUT)
		format.fields &= ~SHOW_BPF_OUTPUT;
	script->is_serial |= !!(format.fields &
				(SHOW_DATA_SRC | INSN_FIELDS | BLOCK_FIELDS | SHOW_SRCCODE));
	format.shows_chain &= !!(format.fields & SHOW_IP);
	buf__textf(&label, "%*s: ", name_width, event->name);
	format.label = strpool__intern(&script->labels, buf__string(&label));
	format.label_len = label.len;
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
	frame_cache__trim(&script->frames, &script->recording->session.env);
	array__for_each(event, &events->all)
		name_width = max(name_width, strlen((*event)->name));

	script->formats.nr = 0;
	array__for_each(event, &events->all)
		err = err ?: choose_format(script, *event, name_width);

	/* A pipe has named its events by the time of its first sample. */
	if (err || !script->recording->session.reader.stats.by_type[PERF_RECORD_SAMPLE])
		return err;
	err = check_event_name(events, script->opts->switch_on, "--switch-on");
	err = err ?: check_event_name(events, script->opts->switch_off, "--switch-off");
	if (!err && script->opts->splits_by_event)
		err = event_files__open(&script->files, recording__name(script->recording), events);
	return err;
}

static bool is_shown(const struct shown_records *shows, u32 type)
{
	switch (type) {
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return shows->tasks;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return shows->mmaps;
	case PERF_RECORD_KSYMBOL:
		return shows->bpf || shows->text_pokes;
	case PERF_RECORD_BPF_EVENT:
		return shows->bpf;
	case PERF_RECORD_TEXT_POKE:
		return shows->text_pokes;
	case PERF_RECORD_LOST:
		return shows->lost;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return shows->switches;
	case PERF_RECORD_NAMESPACES:
		return shows->namespaces;
	case PERF_RECORD_CGROUP:
		return shows->cgroups;
	case RECORD_FINISHED_ROUND:
		return shows->rounds;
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
	    !is_shown(&script->opts->shows, record.type))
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

	*printer = *printer ?:
			      script_printer__new(script->recording, script->opts, &script->frames);
	if (!*printer)
		return -ENOMEM;

	(*printer)->out.len = 0;
	for (size_t i = 0; !err && i < slice.nr; i++) {
		slice__prefetch(slice, i);
		err = format_record(script, *printer, &slice.refs[i]);
	}
	return err ?: frame_texts__flush(&(*printer)->texts, &(*printer)->out);
}

static int visit_slice(void *ctx, struct slice slice)
{
	struct script *script = ctx;

	return script->is_serial ? 0 : format_slice(script, slice);
}

/* Samples go to their events' files, and other records to the output. */
static int split_slice(struct script *script, struct slice slice)
{
	int err = 0;

	for (const struct record_ref *ref = slice.refs; !err && ref < slice.refs + slice.nr;
	     ref++) {
		struct buf *text;

		err = format_slice(script, (struct slice){ ref, 1 });
		if (err)
			return err;
		text = &script->printers[0]->out;
		if (ref->event)
			err = event_files__add(&script->files, ref->member, text);
		else
			buf__add(script->out, text->data, text->len);
	}
	return err ?: script->out->err;
}

static int write_slice(void *ctx, struct slice slice)
{
	struct script *script = ctx;
	const struct buf *text;

	if (script->opts->splits_by_event)
		return split_slice(script, slice);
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
	struct script script = {
		recording,
		opts,
		out,
		.is_serial = opts->since_start || opts->since_previous || opts->switch_on ||
			     opts->switch_off || opts->splits_by_event,
	};
	struct stat_reader counts __cleanup(stat_reader__deinit) = { script__print_counts, out };
	struct visitor visitor = {
		.reading.in_time_order = true,
		.reading.with_sideband = memcmp(&opts->shows, &(struct shown_records){},
						sizeof(opts->shows)) != 0,
		.reading.as_stored = opts->shows.rounds,
		.ctx = &script,
		.reading.counts = &counts,
		.prepare = prepare,
		.visit = visit_slice,
		.commit = write_slice,
	};
	struct unnamed unnamed __cleanup(unnamed__deinit) = {};
	int err;

	uname(&script.host);
	err = frame_cache__init(&script.frames) ?: session__run(&recording->session, &visitor);
	err = err ?: event_files__close(&script.files, out);
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		if (!err && script.printers[i])
			err = unnamed__merge(&unnamed, &script.printers[i]->texts.unnamed);
		script_printer__delete(script.printers[i]);
	}
	if (!err && !session__verdict(&recording->session))
		unnamed__tell(&unnamed, recording);
	frame_cache__deinit(&script.frames);
	event_files__deinit(&script.files);
	strpool__deinit(&script.labels);
	array__deinit(&script.formats);
	return err;
}
