// SPDX-License-Identifier: GPL-2.0-only
/* pprof's profile.proto. A repeated field may be spread out, so each item is written on first use. */
#include "analysis/annotate/source-file.h"
#include "analysis/bpf/payer.h"
#include "analysis/bpf/prog-name.h"
#include "format/count.h"
#include "analysis/export/over-time.h"
#include "output/export/export.h"
#include "output/export/gzip.h"
#include "output/export/protobuf.h"
#include "symbol/elf/build-id.h"
#include "symbol/locate/identity.h"

/* clang-format off */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_PERIOD_TYPE, PROFILE_PERIOD,
       PROFILE_DEFAULT_SAMPLE_TYPE = 14 };
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE, MAPPING_BUILD_ID,
       MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };
/* clang-format on */

/* It is written last, when it is known whether all its locations have names. */
struct object_use {
	const struct frame *frame; /* any of its frames */
	u64 id, end;
	bool lacks_names;
};

struct writer {
	const struct export_job *export;
	bool has_periods;
	struct buf all, message, part, string;
	struct strpool strings;
	struct hash_index string_ids, function_ids, named_locations;
	u64 nr_strings, nr_functions, nr_mappings, nr_locations;

	/* For the input at hand. */
	struct profile *profile;
	struct charger charger;
	u64 *location_ids; /* by frame */
	struct object_use *objects; /* by dso */
};

static u64 find_id(const struct hash_index *ids, u64 key)
{
	return (uintptr_t)hash_index__find_u64(ids, key);
}

static u64 keep_id(struct writer *writer, struct hash_index *ids, u64 key, u64 id)
{
	if (hash_index__add_u64(ids, key, (void *)(uintptr_t)id))
		buf__fail(&writer->all, -ENOMEM);
	return id;
}

/* Readers refuse a string that is not UTF-8. */
static u64 string_id(struct writer *writer, const char *text)
{
	const char *interned = text && *text ? strpool__intern(&writer->strings, text) : "";
	u64 id = find_id(&writer->string_ids, (uintptr_t)interned);

	if (!interned)
		buf__fail(&writer->all, -ENOMEM);
	if (id || !interned || !*interned)
		return id;

	buf__text(&writer->string, text);
	protobuf__nest(&writer->all, PROFILE_STRING, &writer->string);
	return keep_id(writer, &writer->string_ids, (uintptr_t)interned, ++writer->nr_strings);
}

static u64 function_id(struct writer *writer, const char *name, const char *file)
{
	u64 name_id = string_id(writer, name), file_id = string_id(writer, file);
	u64 key = name_id << 32 | file_id, id = find_id(&writer->function_ids, key);

	if (id)
		return id;

	id = ++writer->nr_functions;
	protobuf__number(&writer->part, FUNCTION_ID, id);
	protobuf__number(&writer->part, FUNCTION_NAME, name_id);
	protobuf__number(&writer->part, FUNCTION_SYSTEM_NAME, name_id);
	protobuf__number(&writer->part, FUNCTION_FILE, file_id);
	protobuf__nest(&writer->all, PROFILE_FUNCTION, &writer->part);
	return keep_id(writer, &writer->function_ids, key, id);
}

static void add_lines(struct writer *writer, const struct frame *frame)
{
	struct symbolizer *symbolizer = writer->profile->recording.symbolizer;
	const struct place *place = &frame->place;
	struct source_line lines[MAX_INLINED];
	int nr;

	if (place->prog)
		nr = symbolizer__lines(symbolizer, frame__site(frame), lines, MAX_INLINED);
	else
		nr = frame__inlines(frame, place, symbolizer, lines);
	if (nr < 0)
		buf__fail(&writer->all, nr);
	if (!nr)
		lines[nr++] = (struct source_line){};

	for (int i = 0; i < nr; i++) {
		bool is_inlined = i + 1 < nr && lines[i].function;
		u64 function = function_id(writer,
					   is_inlined	 ? lines[i].function :
					   place->symbol ?:
							   "[unknown]",
					   lines[i].file ? plain_path(lines[i].file) : NULL);

		protobuf__number(&writer->part, LINE_FUNCTION, function);
		protobuf__number(&writer->part, LINE_NUMBER, lines[i].line);
		protobuf__nest(&writer->message, LOCATION_LINE, &writer->part);
	}
}

static void write_location(struct writer *writer, const struct frame *frame)
{
	struct object_use *object = frame->at.dso ? &writer->objects[frame->at.dso->index] : NULL;

	writer->location_ids[frame->id] = ++writer->nr_locations;
	protobuf__number(&writer->message, LOCATION_ID, writer->nr_locations);
	if (object) {
		if (!object->id)
			*object = (struct object_use){ frame, ++writer->nr_mappings };
		object->end = max(object->end, frame->at.addr + 1);
		object->lacks_names |= !frame->place.symbol && !writer->export->hides_addresses;
		protobuf__number(&writer->message, LOCATION_MAPPING, object->id);
	}
	if (!writer->export->hides_addresses)
		protobuf__number(&writer->message, LOCATION_ADDRESS, frame__site(frame).addr);
	if (frame->place.symbol || writer->export->hides_addresses)
		add_lines(writer, frame);
	protobuf__nest(&writer->all, PROFILE_LOCATION, &writer->message);
}

/* A function's tag is a hash of its code, which is all that a build id is. */
static u64 build_id_of(struct writer *writer, const struct frame *frame)
{
	const struct dso *dso = frame->at.dso;
	const struct prog *prog = frame->place.prog;
	const struct build_id *id = &dso->build_id;
	struct build_id tag = { .size = BPF_TAG_SIZE };

	if (prog) {
		memcpy(tag.bytes, prog__item(prog, PROG_TAGS, frame->place.func) ?: prog->info.tag,
		       BPF_TAG_SIZE);
		id = &tag;
	} else if (!id->size) {
		id = perf_env__build_id(profile__env(writer->profile), dso->path);
	}
	return id && build_id__is_real(id) ? string_id(writer, build_id__text(id).hex) : 0;
}

/* A file is mapped at 0 here, since its frames are offsets. Hosts then agree on its addresses. */
static void write_mapping(struct writer *writer, const struct object_use *object)
{
	const struct dso *dso = object->frame->at.dso;
	const struct prog *prog = object->frame->place.prog;
	bool has_lines = prog && prog__count(prog, PROG_JITED_LINE_INFO);
	struct buf *out = &writer->message;

	protobuf__number(out, MAPPING_ID, object->id);
	if (!writer->export->hides_addresses) {
		protobuf__number(out, MAPPING_START, dso->start);
		protobuf__number(out, MAPPING_LIMIT,
				 max(object->end, mapping__end(dso->start, dso->len)));
	}
	protobuf__number(out, MAPPING_FILE, string_id(writer, dso->path));
	protobuf__number(out, MAPPING_BUILD_ID, build_id_of(writer, object->frame));
	protobuf__number(out, MAPPING_HAS_FUNCTIONS, !object->lacks_names || dso->kind >= DSO_ANON);
	protobuf__number(out, MAPPING_HAS_FILES, has_lines);
	protobuf__number(out, MAPPING_HAS_LINES, has_lines);
	protobuf__nest(&writer->all, PROFILE_MAPPING, out);
}

static void add_label(struct writer *writer, const char *key, const char *text)
{
	if (!text || !*text)
		return;
	protobuf__number(&writer->part, LABEL_KEY, string_id(writer, key));
	protobuf__number(&writer->part, LABEL_TEXT, string_id(writer, text));
	protobuf__nest(&writer->message, SAMPLE_LABEL, &writer->part);
}

static void add_program_label(struct writer *writer, const struct place *place)
{
	struct buf name __autobuf = {};

	if (place->prog)
		prog__print_name(place->prog, profile__env(writer->profile), &name);
	add_label(writer, "program",
		  name.len ? buf__string(&name) : bpf_symbol__name(place->symbol));
}

static void need_location(struct writer *writer, u32 frame)
{
	if (!writer->location_ids[frame])
		write_location(writer, profile__frame(writer->profile, frame));
}

/* A location that is only a name. Returns its id. */
static u64 named_location(struct writer *writer, const char *name)
{
	u64 function = function_id(writer, name, NULL);
	u64 id = find_id(&writer->named_locations, function);

	if (id)
		return id;
	protobuf__number(&writer->message, LOCATION_ID, ++writer->nr_locations);
	protobuf__number(&writer->part, LINE_FUNCTION, function);
	protobuf__nest(&writer->message, LOCATION_LINE, &writer->part);
	protobuf__nest(&writer->all, PROFILE_LOCATION, &writer->message);
	return keep_id(writer, &writer->named_locations, function, writer->nr_locations);
}

static u64 hook_location(struct writer *writer, const struct bill *bill)
{
	struct buf name __autobuf = {};

	bill__print_frame(bill, &name);
	return named_location(writer, buf__string(&name));
}

static u64 period_of(const struct writer *writer, u64 period)
{
	return writer->export->ghz ? (u64)((double)period / writer->export->ghz) : period;
}

static void add_values(struct writer *writer, struct cost cost)
{
	protobuf__varint(&writer->part, cost.samples);
	if (writer->has_periods)
		protobuf__varint(&writer->part, period_of(writer, cost.period));
	protobuf__nest(&writer->message, SAMPLE_VALUES, &writer->part);
}

static void write_unsampled(struct writer *writer, const struct event_choice *input)
{
	struct unsampled_progs progs __cleanup(unsampled_progs__deinit);

	if (unsampled_progs__init(&progs, input, writer->export->progs))
		buf__fail(&writer->all, -ENOMEM);
	array__for_each(prog, &progs.all) {
		u64 leaf = named_location(writer, prog->symbol),
		    root = named_location(writer, UNSAMPLED_FRAME);

		protobuf__varint(&writer->part, leaf);
		protobuf__varint(&writer->part, root);
		protobuf__nest(&writer->message, SAMPLE_LOCATIONS, &writer->part);
		add_values(writer, prog->cost);
		add_label(writer, "program", bpf_symbol__name(prog->symbol));
		add_label(writer, "host", profile__env(writer->profile)->hostname);
		protobuf__nest(&writer->all, PROFILE_SAMPLE, &writer->message);
	}
}

static void write_sample(struct writer *writer, const struct stack *stack)
{
	struct stack_cut cut = writer->export->flames.is_bpf_only ?
				       stack_cut__of_progs(&writer->charger, stack) :
				       stack_cut__of_chain(stack);
	const struct bill *bill = stack__bill(stack);
	const struct charged_frame *innermost;
	u64 hook = 0;

	if (stack_cut__is_empty(cut))
		return;

	/* Locations are built in the same buffers as the sample, so they all come first. */
	if (cut.has_sampled)
		need_location(writer, stack->frames[0]);
	for (u32 i = cut.first; i < cut.end; i++)
		need_location(writer, stack->frames[i]);
	if (bill && writer->export->flames.is_bpf_only)
		hook = hook_location(writer, bill);

	if (cut.has_sampled)
		protobuf__varint(&writer->part, writer->location_ids[stack->frames[0]]);
	for (u32 i = cut.first; i < cut.end; i++)
		protobuf__varint(&writer->part, writer->location_ids[stack->frames[i]]);
	if (hook)
		protobuf__varint(&writer->part, hook);
	protobuf__nest(&writer->message, SAMPLE_LOCATIONS, &writer->part);
	add_values(writer, stack->cost);

	innermost = charger__innermost(&writer->charger, stack);
	if (innermost)
		add_program_label(writer, &innermost->frame->place);
	if (bill)
		add_label(writer, bill->prog->type ? "filter" : "hook",
			  bill->prog->type ?: bill->prog->name);
	add_label(writer, "cgroup", stack__payer(stack, writer->profile).cgroup);
	add_label(writer, "comm", stack->key.comm ?: stack->origin ? stack->origin->process : NULL);
	add_label(writer, "host", profile__env(writer->profile)->hostname);
	protobuf__nest(&writer->all, PROFILE_SAMPLE, &writer->message);
}

static void write_input(struct writer *writer, const struct event_choice *input)
{
	struct profile *profile = input->profile;
	u32 nr_dsos = profile->recording.session.timeline.nr_dsos;
	u64 *location_ids __autofree = calloc(profile__nr_frames(profile) + 1, sizeof(u64));
	struct object_use *objects __autofree = calloc(nr_dsos + 1, sizeof(*objects));

	if (charger__init(&writer->charger, profile) || !location_ids || !objects) {
		charger__deinit(&writer->charger);
		buf__fail(&writer->all, -ENOMEM);
		return;
	}
	writer->profile = profile;
	writer->location_ids = location_ids;
	writer->objects = objects;

	array__for_each(stack, &profile->stacks) {
		if (event_choice__has(input, (*stack)->key.event))
			write_sample(writer, *stack);
	}
	write_unsampled(writer, input);
	for (u32 i = 0; i < nr_dsos; i++) {
		if (objects[i].id)
			write_mapping(writer, &objects[i]);
	}
	if (writer->charger.err)
		buf__fail(&writer->all, writer->charger.err);
	charger__deinit(&writer->charger);
}

static void write_value_type(struct writer *writer, u32 field, const char *type, const char *unit)
{
	protobuf__number(&writer->part, VALUE_TYPE, string_id(writer, type));
	protobuf__number(&writer->part, VALUE_UNIT, string_id(writer, unit));
	protobuf__nest(&writer->all, field, &writer->part);
}

static const char *period_type(const struct event *event)
{
	return event__is_cycles(event) ? "cycles" : event->name;
}

/* Time has the names that Go gives a CPU profile, which is what stores look for. */
static void write_heading(struct writer *writer)
{
	const struct event_choice *first = writer->export->inputs.items;
	bool is_time = attr__is_clock(&first->event->attr) || writer->export->ghz;
	const char *type = is_time ? "cpu" : period_type(first->event);
	const char *unit = is_time ? "nanoseconds" : "count";
	bool by_period = writer->has_periods && writer->export->flames.is_by_period;
	u64 duration = 0, start = 0;

	protobuf__nest(&writer->all, PROFILE_STRING, &writer->string);
	write_value_type(writer, PROFILE_SAMPLE_TYPE, "samples", "count");
	if (writer->has_periods)
		write_value_type(writer, PROFILE_SAMPLE_TYPE, type, unit);
	write_value_type(writer, PROFILE_PERIOD_TYPE, type, unit);

	array__for_each(input, &writer->export->inputs) {
		u64 time = profile__start_time(input->profile);

		duration += input->profile->last_time - input->profile->first_time;
		start = time && (!start || time < start) ? time : start;
	}
	protobuf__number(&writer->all, PROFILE_TIME, start);
	protobuf__number(&writer->all, PROFILE_DURATION, duration);
	protobuf__number(&writer->all, PROFILE_PERIOD,
			 period_of(writer, first->whole.period / (first->whole.samples ?: 1)));
	protobuf__number(&writer->all, PROFILE_DEFAULT_SAMPLE_TYPE,
			 string_id(writer, by_period ? type : "samples"));
}

void export__print_pprof(const struct export_job *export, struct buf *out)
{
	struct writer writer = { export, export__has_one_event(export) };

	write_heading(&writer);
	array__for_each(input, &export->inputs)
		write_input(&writer, input);
	buf__gzip(out, &writer.all);

	buf__deinit(&writer.all);
	buf__deinit(&writer.message);
	buf__deinit(&writer.part);
	buf__deinit(&writer.string);
	strpool__deinit(&writer.strings);
	hash_index__deinit(&writer.string_ids);
	hash_index__deinit(&writer.function_ids);
	hash_index__deinit(&writer.named_locations);
}
