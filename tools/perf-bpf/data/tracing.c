// SPDX-License-Identifier: GPL-2.0-only
#include "data/tracing.h"

#include <event-parse.h>
#include <pthread.h>
#include <trace-seq.h>

#include "base/log.h"
#include "base/text.h"
#include "data/tracing-guard.h"
#include "data/tracing-section.h"
#include "env/env.h"

struct tracepoint {
	const struct trace_format *format;
	bool is_parsed;
	struct tep_event *event; /* NULL if the format is malformed */
};

struct tracing {
	struct tracing_section section;
	struct hash_index by_id;

	pthread_mutex_t lock; /* for all below, and the tracepoints */
	struct tep_handle *tep; /* NULL until a format is needed */
	struct tep_plugin_list *plugins;
	struct trace_seq text;
	u8 *payload; /* TRACE_READABLE_SIZE zeroes, between calls */
	kernel_symbol_fn resolve;
	void *resolve_ctx;
};

void tracing__delete(struct tracing *tracing)
{
	if (!tracing)
		return;
	if (tracing->tep) {
		trace_seq_destroy(&tracing->text);
		tep_unload_plugins(tracing->plugins, tracing->tep);
		tep_free(tracing->tep);
	}
	pthread_mutex_destroy(&tracing->lock);
	hash_index__deinit(&tracing->by_id);
	tracing_section__deinit(&tracing->section);
	free(tracing->payload);
	free(tracing);
}

static int index_formats(struct tracing *tracing, const struct buf *bytes)
{
	struct cursor in = cursor__over(bytes->data, bytes->len, false);
	int err = tracing_section__read(&tracing->section, &in);

	if (err == -EBADMSG)
		pr_err("the recording's tracepoint formats are damaged at byte %zu (%s); record it again",
		       in.at, in.problem);
	if (err)
		return err;

	array__for_each(format, &tracing->section.formats) {
		struct tracepoint *point;

		if (hash_index__find_u64(&tracing->by_id, format->id))
			continue;
		point = arena__alloc(&tracing->section.arena, sizeof(*point));
		if (!point || hash_index__add_u64(&tracing->by_id, format->id, point))
			return -ENOMEM;
		point->format = format;
	}
	return 0;
}

int tracing__new(struct tracing **result, const struct perf_env *env)
{
	const struct buf *bytes = &env->sections[FEATURE_TRACING_DATA];
	struct tracing *tracing = calloc(1, sizeof(*tracing));
	int err;

	if (!tracing)
		return -ENOMEM;
	pthread_mutex_init(&tracing->lock, NULL);

	err = bytes->len ? index_formats(tracing, bytes) : 0;
	if (err)
		tracing__delete(tracing);
	else
		*result = tracing;
	return err;
}

const char *tracing__name(const struct tracing *tracing, u64 id)
{
	const struct tracepoint *point = hash_index__find_u64(&tracing->by_id, id);

	return point ? point->format->name : NULL;
}

const char *tracing__format(const struct tracing *tracing, u64 id)
{
	const struct tracepoint *point = hash_index__find_u64(&tracing->by_id, id);

	return point ? point->format->text : NULL;
}

void tracing__set_resolver(struct tracing *tracing, kernel_symbol_fn resolve, void *ctx)
{
	tracing->resolve = resolve;
	tracing->resolve_ctx = ctx;
}

static char *resolve_for_tep(void *ctx, unsigned long long *addr, char **module)
{
	struct tracing *tracing = ctx;
	struct kernel_symbol symbol;

	if (!tracing->resolve || !tracing->resolve(tracing->resolve_ctx, *addr, &symbol))
		return NULL;
	*addr = symbol.start;
	*module = NULL;
	return (char *)symbol.name;
}

/* A page's "commit" field is a long of the kernel's. */
static int kernel_long_size(const struct tracing_section *section)
{
	const char *commit = strstr(section->header_page, " commit;");
	const char *size = commit ? strstr(commit, "size:") : NULL;

	if (size)
		return starts_with(size, "size:4;") ? 4 : 8;
	return section->long_size == 4 ? 4 : 8;
}

/* Strings in the kernel that payloads point at, as lines of: 0xffffffff81e0a2b8 : "text" */
static int register_strings(struct tep_handle *tep, const char *formats)
{
	char *lines __autofree = strdup(formats);
	char *rest = lines, *line, *text;
	struct buf quoted __autobuf = {};

	if (!lines)
		return -ENOMEM;

	while ((line = strsep(&rest, "\n"))) {
		u64 addr = strtoull(line, &text, 16);

		if (!starts_with(text, " : \"") || !ends_with(text + strlen(" : \""), "\""))
			continue;

		/*
		 * libtraceevent strips a final "\n", and reads before the start of a string that is
		 * too short to have one.
		 */
		quoted.len = 0;
		buf__add(&quoted, text + strlen(" : "), strlen(text) - strlen(" : \""));
		buf__puts(&quoted, ends_with(text, "\\n\"") ? "\"" : "\\n\"");
		if (quoted.err || tep_register_print_string(tep, buf__string(&quoted), addr))
			return -ENOMEM;
	}
	return 0;
}

static int start_library(struct tracing *tracing)
{
	const struct tracing_section *section = &tracing->section;

	if (tracing->tep)
		return 0;

	tracing->payload = tracing->payload ?: calloc(1, TRACE_READABLE_SIZE);
	tracing->tep = tracing->payload ? tep_alloc() : NULL;
	if (!tracing->tep)
		return -ENOMEM;

	trace_seq_init(&tracing->text);
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_flag(tracing->tep, TEP_NSEC_OUTPUT);
	tep_set_file_bigendian(tracing->tep, section->is_big_endian);
	tep_set_long_size(tracing->tep, kernel_long_size(section));
	tracing->plugins = tep_load_plugins(tracing->tep);

	if (tep_set_function_resolver(tracing->tep, resolve_for_tep, tracing))
		return -ENOMEM;
	return register_strings(tracing->tep, section->printk_formats);
}

static int parse_format(struct tracing *tracing, struct tracepoint *point)
{
	const struct trace_format *format = point->format;
	int err;

	if (point->is_parsed)
		return 0;

	err = start_library(tracing) ?: tracing_guard__try_format(format->system, format->text);
	if (err && err != -EBADMSG)
		return err;

	/* After an error in "print fmt" there is still an event, which prints field by field. */
	if (!err)
		tep_parse_format(tracing->tep, &point->event, format->text, strlen(format->text),
				 format->system);
	if (!point->event)
		pr_warn("the format of tracepoint %s is damaged; its fields cannot be read",
			format->name);
	point->is_parsed = true;
	return 0;
}

const char *tracing__field_name(struct tracing *tracing, u64 id, u32 index)
{
	struct tracepoint *point = hash_index__find_u64(&tracing->by_id, id);
	const struct tep_format_field *field = NULL;

	pthread_mutex_lock(&tracing->lock);
	if (point && !parse_format(tracing, point) && point->event)
		field = point->event->format.fields;
	pthread_mutex_unlock(&tracing->lock);

	while (field && index--)
		field = field->next;
	return field ? field->name : NULL;
}

int tracing__field(struct tracing *tracing, u64 id, const char *name, struct trace_field *field)
{
	struct tracepoint *point = hash_index__find_u64(&tracing->by_id, id);
	struct tep_format_field *found = NULL;
	int err;

	if (!point)
		return -ENOENT;

	pthread_mutex_lock(&tracing->lock);
	err = parse_format(tracing, point);
	if (point->event)
		found = tep_find_any_field(point->event, name);
	if (found)
		*field = trace_field__of(found);
	pthread_mutex_unlock(&tracing->lock);

	return err ?: found ? 0 : -ENOENT;
}

const void *trace_field__bytes(const struct trace_field *field, const void *raw, u32 size, u32 *len)
{
	u64 start = field->offset, end = start + field->size;

	if (field->is_dynamic && end <= size) {
		u32 place = trace_field__number(field, raw, size);

		start = (place & 0xffff) + (field->is_relative ? end : 0);
		end = start + (place >> 16);
	}
	if (end > size)
		return NULL;
	*len = end - start;
	return (const u8 *)raw + start;
}

static void print_in_hex(const u8 *raw, u32 size, struct buf *out)
{
	buf__puts(out, "[FAILED TO PARSE] raw=");
	for (u32 i = 0; i < size; i++)
		buf__hex(out, raw[i], 2, '0');
}

static void print_text(const struct trace_seq *text, struct buf *out)
{
	char *to = buf__extend(out, text->len);

	if (!to || !text->len)
		return;
	memcpy(to, text->buffer, text->len);
	text__disarm(to, text->len - (to[text->len - 1] == '\n'));
}

static void print_payload(struct tracing *tracing, struct tep_event *event, const void *raw,
			  u32 size, struct buf *out)
{
	struct tep_record record = { .data = tracing->payload, .size = size };

	if (!event || !tracing_guard__can_print(event, raw, size)) {
		print_in_hex(raw, size, out);
		return;
	}

	/* The library picks the format by the payload's own id, which must be the one we checked. */
	memcpy(tracing->payload, raw, size);
	if (tep_find_event_by_record(tracing->tep, &record) == event) {
		trace_seq_reset(&tracing->text);
		tep_print_event(tracing->tep, &tracing->text, &record, "%s", TEP_PRINT_INFO);
		if (tracing->text.state == TRACE_SEQ__GOOD)
			print_text(&tracing->text, out);
		else
			buf__fail(out, -ENOMEM);
	} else {
		print_in_hex(raw, size, out);
	}
	memset(tracing->payload, 0, size);
}

void tracing__print(struct tracing *tracing, u64 id, const void *raw, u32 size, struct buf *out)
{
	struct tracepoint *point = hash_index__find_u64(&tracing->by_id, id);
	int err;

	if (!point || !size)
		return;

	pthread_mutex_lock(&tracing->lock);
	err = parse_format(tracing, point);
	if (err)
		buf__fail(out, err);
	else
		print_payload(tracing, point->event, raw, size, out);
	pthread_mutex_unlock(&tracing->lock);
}
