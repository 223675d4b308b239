// SPDX-License-Identifier: GPL-2.0-only
#include "output/common/message.h"

#include "base/text.h"
#include "format/scriptlet-abi.h"
#include "output/common/btf-value.h"
#include "output/common/quote.h"

/* The kernel rounds a sample's size up with whatever was in the ring. */
#define MAX_PADDING 7

/* Fewer printable bytes than this could just as well be a small integer. */
#define SURELY_TEXT 4

static struct cursor payload_of(const struct perf_env *env, const struct sample *sample)
{
	return cursor__over(sample->extras.raw, sample->extras.raw_size, env->events.swap);
}

static bool is_stdout(const struct sample *sample)
{
	return streq(sample->event->name, PERF_BPF_STDOUT);
}

bool message__is_from_header(const struct perf_env *env, const struct sample *sample)
{
	struct cursor in = payload_of(env, sample);
	u32 magic;

	return cursor__u32(&in, &magic) &&
	       (magic == PERF_BPF_FORMAT || magic == PERF_BPF_STRUCT || is_stdout(sample));
}

static bool print_struct(const struct perf_env *env, struct cursor *in, struct buf *out)
{
	struct btf_value value = { .swap = in->swap };
	const void *data;
	u32 size, btf_id;

	if (!cursor__u32(in, &size) || !cursor__u32(in, &btf_id) || !cursor__u32(in, &value.type) ||
	    !cursor__bytes(in, size, &data))
		return false;
	value.btf = perf_env__btf(env, btf_id);
	value.data = data;
	value.size = size;

	if (*btf_value__type_name(&value))
		buf__textf(out, "%s ", btf_value__type_name(&value));
	btf_value__print(&value, out);
	return true;
}

/* How long the text is that @in holds and nothing else, or 0. */
static size_t measure_text(const struct cursor *in)
{
	const char *text = (const char *)in->data;
	size_t len = strnlen(text, in->size);

	for (size_t at = 0, step; at < len; at += step) {
		step = text__char_length(text + at, len - at);
		if (!step || ((u8)text[at] < ' ' && !strchr("\t\n", text[at])))
			return 0;
	}
	for (size_t at = len; at + MAX_PADDING < in->size; at++) {
		if (text[at])
			return 0;
	}
	return len;
}

static void print_foreign(const struct cursor *in, struct buf *out)
{
	size_t len = measure_text(in);

	if (len >= SURELY_TEXT) {
		buf__add(out, in->data, len);
		return;
	}
	btf_value__print(&(struct btf_value){ .data = in->data, .size = in->size }, out);
	if (len) {
		buf__puts(out, "  ");
		buf__quoted(out, (const char *)in->data, len);
	}
}

static void compose(const struct perf_env *env, const struct sample *sample, struct buf *text)
{
	struct cursor in = payload_of(env, sample);
	u32 magic;

	if (!cursor__u32(&in, &magic) || (magic == PERF_BPF_FORMAT && message__format(&in, text)) ||
	    (magic == PERF_BPF_STRUCT && print_struct(env, &in, text)))
		return;

	if (is_stdout(sample) && (!magic || in.data[0]))
		buf__add(text, in.data, strnlen((const char *)in.data, in.size));
	else
		print_foreign(&in, text);
}

void message__print(const struct perf_env *env, const struct sample *sample, u32 indent,
		    struct buf *out)
{
	struct buf text __autobuf = {};
	const char *line, *end;
	struct cursor lines;

	compose(env, sample, &text);
	if (text.err)
		buf__fail(out, text.err);

	lines = cursor__over(text.data ?: "", text.len, false);
	while (cursor__line(&lines, &line, &end)) {
		char *copy;

		if (line != text.data) {
			buf__putc(out, '\n');
			buf__fill(out, ' ', indent);
		}
		copy = buf__extend(out, end - line);
		if (copy)
			text__disarm(memcpy(copy, line, end - line), end - line);
	}
}
