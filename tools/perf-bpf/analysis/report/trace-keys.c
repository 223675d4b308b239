// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/trace-keys.h"

const struct sort_key *trace_keys__intern(struct trace_keys *keys, const char *name)
{
	struct trace_key *added = &keys->items[keys->nr];
	const char *dot;

	array__for_each(known, keys) {
		if (streq(known->name, name))
			return &known->key;
	}
	if (keys->nr == MAX_TRACE_KEYS || strlen(name) >= sizeof(added->name))
		return NULL;

	keys->nr++;
	memcpy(added->name, name, strlen(name) + 1);
	dot = strrchr(added->name, '.');
	added->key = (struct sort_key){
		.name = added->name,
		.title = dot ? dot + 1 : added->name,
		.scope = SCOPE_STACK,
		.details = BY_PAYLOAD,
		.by_number = true,
		.none = "N/A",
		.is_right_aligned = true,
	};
	return &added->key;
}

/* As in perf, a part of an event's name will do. */
static bool is_for_event(const struct sort_key *key, const struct event *event)
{
	size_t len = key->title - key->name;

	return event->attr.type == PERF_TYPE_TRACEPOINT &&
	       (!len || memmem(event->name, strlen(event->name), key->name, len - 1));
}

/* Returns -ENOENT if @event lacks it. */
static int find_field(const struct sort_key *key, struct recording *recording,
		      const struct event *event, struct trace_field *field)
{
	int err = recording__load_formats(recording);

	if (err || !recording->tracing || !is_for_event(key, event))
		return err ?: -ENOENT;
	return tracing__field(recording->tracing, event->attr.config, key->title, field);
}

int trace_key__exists(const struct sort_key *key, const struct profiles *profiles)
{
	struct trace_field field;

	array__for_each(profile, &profiles->all) {
		array__for_each(event, &profile__env(*profile)->events.all) {
			int err = find_field(key, &(*profile)->recording, *event, &field);

			if (err != -ENOENT)
				return err ?: 1;
		}
	}
	return 0;
}

static const char *field_name(const struct recording *recording, const struct event *event,
			      u32 index)
{
	if (!recording->tracing || event->attr.type != PERF_TYPE_TRACEPOINT)
		return NULL;
	return tracing__field_name(recording->tracing, event->attr.config, index);
}

int trace_keys__list(const struct profiles *profiles, struct buf *out)
{
	array__for_each(profile, &profiles->all) {
		struct recording *recording = &(*profile)->recording;
		int err = recording__load_formats(recording);
		const char *name;

		if (err)
			return err;
		/* The dot tells a field such as "comm" from the key of that name. */
		array__for_each(event, &profile__env(*profile)->events.all) {
			for (u32 i = 0; (name = field_name(recording, *event, i)); i++)
				buf__printf(out, "%s.%s", out->len ? "," : "", name);
		}
	}
	return out->err;
}

/* Adds the value of "NAME=VALUE" in @text, which has a name for flags and the like. */
static bool add_formatted(const char *text, const char *name, struct buf *out)
{
	size_t len = strlen(name);

	for (; *text; text += strcspn(text, " "), text += strspn(text, " ")) {
		if (!strncmp(text, name, len) && text[len] == '=') {
			buf__add(out, text + len + 1, strcspn(text + len + 1, " \n"));
			return true;
		}
	}
	return false;
}

static void add_raw(const struct trace_field *field, const struct payload *payload, struct buf *out)
{
	u32 len = 0;
	const char *bytes = trace_field__bytes(field, payload->raw, payload->size, &len);

	if (!field->is_array)
		buf__printf(out, field->is_signed ? "%lld" : "%llu",
			    trace_field__number(field, payload->raw, payload->size));
	else if (bytes && field->is_string)
		buf__add(out, bytes, strnlen(bytes, len));
	for (u32 i = 0; bytes && field->is_array && !field->is_string && i < len; i++)
		buf__hex(out, (u8)bytes[i], 2, '0');
}

int key_subject__raw_trace(const struct key_subject *subject, struct buf *out)
{
	const struct event *event = profile__event(subject->profile, subject->stack->key.event);
	const struct recording *recording = &subject->profile->recording;
	struct trace_field field;
	const char *name;

	for (u32 i = 0; (name = field_name(recording, event, i)); i++) {
		int err = tracing__field(recording->tracing, event->attr.config, name, &field);

		if (err)
			return err;
		buf__printf(out, " %s=", name);
		add_raw(&field, subject->stack->payload, out);
	}
	return 0;
}

int trace_key__describe(const struct sort_key *key, const struct key_subject *subject,
			struct key_value *value)
{
	const struct event *event = profile__event(subject->profile, subject->stack->key.event);
	const struct payload *payload = subject->stack->payload;
	struct recording *recording = &subject->profile->recording;
	struct buf whole __autobuf = {}, text __autobuf = {};
	struct trace_field field;
	int err = find_field(key, recording, event, &field);

	if (err)
		return err == -ENOENT ? 0 : err;

	value->number = field.is_array ? 0 :
					 trace_field__number(&field, payload->raw, payload->size);
	value->min_width = min(field.is_array ? field.size : strlen("0x") + 2ULL * field.size,
			       UINT8_MAX);
	if (!field.is_array && !subject->opts->is_raw)
		tracing__print(recording->tracing, event->attr.config, payload->raw, payload->size,
			       &whole);
	if (!add_formatted(buf__string(&whole), key->title, &text))
		add_raw(&field, payload, &text);
	return whole.err ?: key_subject__keep_text(subject, &text, value);
}
