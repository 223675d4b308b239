// SPDX-License-Identifier: GPL-2.0-only
/* The records that describe the recording itself, rather than something that happened in it. */
#include "base/log.h"
#include "data/feature.h"
#include "data/reader.h"
#include "data/stat-records.h"

#define EVENT_UPDATE_NAME 2

static int read_feature(struct cursor *in, struct perf_env *env)
{
	u64 bit;

	if (!cursor__u64(in, &bit))
		return cursor__fail(in, "header feature has no number");
	return feature__read(bit, in, env);
}

static int read_event_update(struct cursor *in, struct perf_env *env)
{
	struct event *event;
	const char *name;
	u64 kind, id;

	if (!cursor__u64(in, &kind) || !cursor__u64(in, &id))
		return cursor__fail(in, "record is too short for its type");

	event = event_list__find(&env->events, id);
	if (kind != EVENT_UPDATE_NAME || !event || !cursor__string(in, &name))
		return 0;
	return event__set_name(event, name);
}

static int read_time_conv(struct cursor *in, struct perf_env *env)
{
	u64 shift, mult, zero;

	/* A perf that could not link the TSC to the time of samples leaves them zero. */
	if (cursor__u64(in, &shift) && cursor__u64(in, &mult) && cursor__u64(in, &zero) &&
	    shift < 64) {
		env->counter_zero = zero;
		env->counter_nsec_per_tick = (double)mult / (double)BIT(shift);
	}
	return 0;
}

static int read_missed_progs(struct cursor *in, struct perf_env *env)
{
	u64 nr;

	if (!cursor__u64(in, &nr))
		return cursor__fail(in, "note is too short for its kind");
	env->nr_missed_progs += nr;
	return 0;
}

static int apply_note(const struct note *note, struct cursor *in, struct perf_env *env)
{
	switch (note->kind) {
	case NOTE_FEATURE:
		return read_feature(in, env);
	case NOTE_KALLSYMS:
		buf__add(&env->kallsyms, in->data, in->size);
		return env->kallsyms.err;
	case NOTE_MISSED_PROGS:
		return read_missed_progs(in, env);
	case NOTE_KERNEL_CODE:
		return kernel_code__read(&env->kernel_code, in);
	case NOTE_FACTS:
		return facts__read(&env->facts, in);
	default:
		return 0;
	}
}

static int read_note(struct reader *reader, struct cursor *in)
{
	struct note *note = &reader->note;
	int result = note__add_part(note, in);

	if (result <= 0)
		return result;
	if (note->version > NOTE_VERSION) {
		if (!reader->has_newer_notes)
			pr_warn("%s is from a later perf-bpf; upgrade to see all that is in it",
				reader->input.source.name);
		reader->has_newer_notes = true;
		return 0;
	}

	*in = cursor__over(note->data.data, note->data.len, in->swap);
	return apply_note(note, in, reader->env);
}

static int describe(struct reader *reader, u32 type, struct cursor *in)
{
	if (type == RECORD_BUILD_ID)
		return build_id_entry__read(in, reader->env);
	if (type == RECORD_EVENT_TYPE)
		return record__is_note(in->data, in->size) ? read_note(reader, in) : 0;

	in->at = RECORD_HEADER_SIZE;
	if (type == RECORD_TIME_CONV)
		return read_time_conv(in, reader->env);
	return type == RECORD_FEATURE ? read_feature(in, reader->env) :
					read_event_update(in, reader->env);
}

int reader__describe(struct reader *reader, const struct batch *batch)
{
	bool swap = reader->stream.swap;
	struct cursor in;

	array__for_each(ref, &batch->descriptions) {
		struct perf_event_header header = record__header(ref->data, swap);
		int err;

		in = cursor__over(ref->data, header.size, swap);
		err = record__is_of_counts(header.type) ? 0 : describe(reader, header.type, &in);
		if (!err && reader->opts.counts && header.type != RECORD_EVENT_TYPE)
			err = stat_reader__add(reader->opts.counts, &reader->env->events, &in);
		if (err == -EBADMSG)
			input__damaged(&reader->input, ref->offset, in.problem);
		else if (err)
			return err;
	}

	in = cursor__over(batch->tracing_data.data, batch->tracing_data.len, swap);
	return in.size ? feature__read(FEATURE_TRACING_DATA, &in, reader->env) : 0;
}
