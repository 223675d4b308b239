// SPDX-License-Identifier: GPL-2.0-only
/* The sort keys that perf has too. */
#include "analysis/report/trace-keys.h"
#include "base/text.h"

#define ADDRESS_DIGITS 16

static int describe_comm(const struct key_subject *subject, struct key_value *value)
{
	value->text = subject->stack->key.comm;
	return 0;
}

/* A thread is one row, under the last name that it had. */
static int describe_task(const struct key_subject *subject, u32 tid, struct key_value *value)
{
	const struct timeline *timeline = &subject->profile->recording.session.timeline;
	struct buf name __autobuf = {};

	value->number = (s32)tid;
	value->text = timeline__task(timeline, tid, tid, U64_MAX - 1).comm;
	if (value->text)
		return 0;

	buf__printf(&name, ":%d", (int)tid);
	return key_subject__keep_text(subject, &name, value);
}

static int describe_thread(const struct key_subject *subject, struct key_value *value)
{
	return describe_task(subject, subject->stack->key.tid, value);
}

static int describe_process(const struct key_subject *subject, struct key_value *value)
{
	return describe_task(subject, subject->stack->key.pid, value);
}

static void print_task(const struct key_value *value, struct buf *out)
{
	buf__textf(out, "%7d:%s", (int)value->number, value->text);
}

static int describe_cpu(const struct key_subject *subject, struct key_value *value)
{
	value->number = (s32)subject->stack->key.cpu;
	return 0;
}

static int describe_socket(const struct key_subject *subject, struct key_value *value)
{
	value->number =
		topology__place(&subject->profile->topology, subject->stack->key.cpu).socket;
	return 0;
}

static void print_cpu(const struct key_value *value, struct buf *out)
{
	buf__printf(out, "%.3d", (int)value->number);
}

static bool known_id(const struct key_value *value, u64 *number)
{
	*number = value->number;
	return value->number != U64_MAX;
}

int key_subject__object(const struct key_subject *subject, struct key_value *value)
{
	const struct frame *frame = subject->frame;

	if (frame->at.dso)
		value->text = subject->opts->is_verbose ? frame->place.dso_path :
							  frame->place.dso_name;
	value->min_width = frame->place.symbol ? 0 : ADDRESS_DIGITS;
	return 0;
}

void key_subject__function(const struct key_subject *subject, struct key_value *value)
{
	const struct frame *frame = subject->frame;
	const struct place *place = &frame->place;

	if (!place->symbol) {
		value->number = subject->is_in_chain ? frame->ip : place->addr;
		return;
	}

	value->is_inlined = place__is_inlined(place, subject->inlined);
	value->text = value->is_inlined ? subject->inlined->function : place->symbol;
	value->object = place->dso_name;

	/* As in perf, reloading a program does not make a new row. The key "prog" does. */
	value->number = place->symbol_start;
	if (frame->at.dso && frame->at.dso->kind == DSO_KSYMBOL)
		value->number = 0;
}

int key_subject__symbol(const struct key_subject *subject, struct key_value *value)
{
	key_subject__function(subject, value);
	value->level = frame__level(subject->frame);
	value->min_width = value->text ? 0 : strlen("[.] 0x") + ADDRESS_DIGITS;
	value->shows_address = subject->opts->is_verbose;
	return 0;
}

int key_subject__offset(const struct key_subject *subject, struct key_value *value)
{
	const struct place *place = &subject->frame->place;
	struct buf text __autobuf = {};

	value->level = frame__level(subject->frame);
	if (!place->symbol) {
		value->number = place->addr;
		return 0;
	}
	value->object = place->dso_name;
	buf__printf(&text, "%s+0x%llx", place->symbol, place->offset);
	return key_subject__keep_text(subject, &text, value);
}

static int describe_symbol_size(const struct key_subject *subject, struct key_value *value)
{
	const struct frame *frame = subject->frame;

	if (frame->place.symbol)
		value->number = frame->at.dso->kind == DSO_KSYMBOL ? frame->at.dso->len :
								     frame->place.symbol_size;
	return 0;
}

static int describe_object_size(const struct key_subject *subject, struct key_value *value)
{
	const struct dso *dso = subject->frame->at.dso;

	if (dso)
		value->number = dso->code_len ?: dso->len;
	return 0;
}

static int describe_address(const struct key_subject *subject, struct key_value *value)
{
	struct buf text __autobuf = {};

	value->number = subject->frame->ip;
	value->min_width = strlen("0x") + ADDRESS_DIGITS;
	buf__printf(&text, "%#llx", value->number);
	return key_subject__keep_text(subject, &text, value);
}

static void print_size(const struct key_value *value, struct buf *out)
{
	if (value->number)
		buf__decimal(out, value->number, 0, ' ');
	else
		buf__puts(out, "unknown");
}

void key_value__print_symbol(const struct key_value *value, struct buf *out)
{
	if (value->shows_address)
		buf__printf(out, "%-#*llx ", ADDRESS_DIGITS + 2, value->number);
	buf__add(out, (char[]){ '[', value->level, ']', ' ' }, 4);
	if (value->text) {
		buf__text(out, value->text);
		buf__puts(out, value->is_inlined ? " (inlined)" : "");
	} else {
		buf__puts(out, value->number ? "0x" : "");
		buf__hex(out, value->number, ADDRESS_DIGITS, '0');
	}
}

static const char *shown_file(const struct key_subject *subject, const struct source_line *line)
{
	return subject->opts->shows_source_paths ? line->file : basename(line->file);
}

const char *key_subject__srcline(const struct key_subject *subject)
{
	const struct source_line *line = subject->inlined;
	struct buf text __autobuf = {};
	struct source_line innermost;

	if (!line) {
		int nr = symbolizer__lines(subject->profile->recording.symbolizer,
					   frame__site(subject->frame), &innermost, 1);

		if (nr <= 0)
			return nr ? NULL : "";
		line = &innermost;
	}
	buf__printf(&text, "%s:%s", shown_file(subject, line), line_number(line->line).text);
	return text.err ? NULL : strpool__intern(subject->strings, buf__string(&text));
}

int key_subject__line(const struct key_subject *subject, struct key_value *value)
{
	const struct place *place = &subject->frame->place;
	struct buf text __autobuf = {};

	value->text = key_subject__srcline(subject);
	if (!value->text || *value->text)
		return value->text ? 0 : -ENOMEM;

	if (place->symbol)
		buf__printf(&text, "%s+%llu", place->symbol, place->offset);
	else if (subject->frame->at.dso)
		buf__printf(&text, "%s[%llx]", place->dso_name, place->addr);
	else
		buf__puts(&text, "??:0");
	return key_subject__keep_text(subject, &text, value);
}

static int describe_srcfile(const struct key_subject *subject, struct key_value *value)
{
	const char *line = key_subject__srcline(subject);
	struct buf file __autobuf = {};

	if (!line || !*line)
		return line ? 0 : -ENOMEM;
	buf__add(&file, line, strrchr(line, ':') - line);
	return key_subject__keep_text(subject, &file, value);
}

static int describe_time(const struct key_subject *subject, struct key_value *value)
{
	const struct event *event = profile__event(subject->profile, subject->stack->key.event);
	u64 time = subject->stack->first - subject->stack->first % subject->opts->time_quantum;
	bool is_exact = subject->opts->shows_nanoseconds;
	struct buf text __autobuf = {};

	if (!event__has(event, PERF_SAMPLE_TIME))
		return 0;
	value->number = time;
	value->min_width = is_exact ? 16 : 12;
	buf__printf(&text, "%llu.%0*llu", time / NSEC_PER_SEC, is_exact ? 9 : 6,
		    time % NSEC_PER_SEC / (is_exact ? 1 : NSEC_PER_USEC));
	return key_subject__keep_text(subject, &text, value);
}

static bool known_time(const struct key_value *value, u64 *number)
{
	*number = value->number;
	return value->text;
}

static int describe_parent(const struct key_subject *subject, struct key_value *value)
{
	const struct stack *stack = subject->stack;

	for (u32 i = stack->key.chain_start; i < stack->key.depth; i++) {
		const struct frame *frame = profile__frame(subject->profile, stack->frames[i]);

		if ((!value->text || subject->opts->prefers_outer_parent) &&
		    symbol_pattern__matches(subject->opts->parents, frame))
			value->text = frame->place.symbol;
	}
	return 0;
}

static int describe_payload(const struct key_subject *subject, struct key_value *value)
{
	const struct event *event = profile__event(subject->profile, subject->stack->key.event);
	const struct payload *payload = subject->stack->payload;
	struct recording *recording = &subject->profile->recording;
	struct buf text __autobuf = {};
	int err = recording__load_formats(recording);

	if (err || !recording->tracing || !payload || event->attr.type != PERF_TYPE_TRACEPOINT)
		return err;

	if (subject->opts->is_raw)
		err = key_subject__raw_trace(subject, &text);
	else
		tracing__print(recording->tracing, event->attr.config, payload->raw, payload->size,
			       &text);
	return err ?: key_subject__keep_text(subject, &text, value);
}

const struct sort_key basic_sort_keys[] = {
	{ "comm", NULL, "Command", SCOPE_STACK, BY_COMM, .describe = describe_comm },
	{ "pid", NULL, "    Pid:Command", SCOPE_STACK, BY_TID, true, describe_thread, print_task,
	  .as_number = known_id },
	{ "tid", NULL, "    Tid:Command", SCOPE_STACK, BY_TID, true, describe_thread, print_task,
	  .as_number = known_id },
	{ "tgid", NULL, "   Tgid:Command", SCOPE_STACK, BY_PID, true, describe_process, print_task,
	  .as_number = known_id },
	{ "cpu", NULL, "CPU", SCOPE_STACK, BY_CPU, true, describe_cpu, print_cpu,
	  .as_number = known_id },
	{ "socket", NULL, "Socket", SCOPE_STACK, BY_CPU, true, describe_socket, print_cpu,
	  .as_number = known_id, .is_right_aligned = true },
	{ "dso", NULL, "Shared Object", SCOPE_FRAME, .describe = key_subject__object,
	  .none = "[unknown]" },
	{ "sym", "symbol", "Symbol", SCOPE_FRAME, .describe = key_subject__symbol,
	  .is_ragged = true, .print = key_value__print_symbol },
	{ "srcline", NULL, "Source:Line", SCOPE_FRAME, .describe = key_subject__line,
	  .is_ragged = true },
	{ "srcfile", NULL, "Source File", SCOPE_FRAME, .describe = describe_srcfile,
	  .is_ragged = true, .none = "" },
	{ "symoff", NULL, "Symbol Offset", SCOPE_FRAME, .describe = key_subject__offset,
	  .is_ragged = true, .print = key_value__print_symbol },
	{ "symbol_size", NULL, "Symbol size", SCOPE_FRAME, 0, true, describe_symbol_size,
	  print_size, .as_number = key_value__nonzero, .is_right_aligned = true,
	  .is_descending = true },
	{ "dso_size", NULL, "DSO size", SCOPE_FRAME, 0, true, describe_object_size, print_size,
	  .as_number = key_value__nonzero, .is_right_aligned = true, .is_descending = true },
	{ "addr", NULL, "Address", SCOPE_FRAME, BY_ADDRESS, true, .describe = describe_address },
	{ "parent", NULL, "Parent symbol", SCOPE_STACK, BY_CHAIN, .describe = describe_parent,
	  .none = "[other]" },
	{ "time", NULL, "Time", SCOPE_STACK, BY_TIME, true, describe_time, .none = "N/A",
	  .as_number = known_time, .is_ragged = true },
	{ "trace", NULL, "Trace output", SCOPE_STACK, BY_PAYLOAD, .describe = describe_payload,
	  .is_ragged = true, .none = "N/A" },
	{},
};
