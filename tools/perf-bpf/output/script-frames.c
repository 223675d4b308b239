// SPDX-License-Identifier: GPL-2.0-only
#include "output/script-frames.h"

#include <endian.h>

#define ADDRESS_WIDTH 16

void frame_texts__deinit(struct frame_texts *texts)
{
	for (size_t i = 0; i < ARRAY_SIZE(texts->by_fields); i++)
		array__deinit(&texts->by_fields[i]);
	arena__deinit(&texts->arena);
	buf__deinit(&texts->scratch);
}

static int format_srcline(const struct frame_texts *texts, const struct frame *frame,
			  const struct place *place, const struct source_line *level,
			  struct buf *out)
{
	struct source_line line;
	int nr = level ? 1 :
			 symbolizer__lines(texts->recording->symbolizer, frame__site(frame), &line,
					   1);

	if (nr < 0 || !frame->at.dso)
		return min(nr, 0);

	level = level ?: &line;
	buf__puts(out, "\n  ");
	if (nr)
		buf__textf(out, "%s:%u", basename(level->file), level->line);
	else
		buf__textf(out, "%s[%llx]", place->dso_name, place->addr);
	return 0;
}

static struct frame_text *format_level(struct frame_texts *texts, const struct frame *frame,
				       const struct place *place, const struct source_line *level,
				       u32 fields)
{
	bool is_inlined = place__is_inlined(place, level);
	struct buf *out = &texts->scratch;
	struct frame_text *text;

	out->len = 0;
	if (fields & SHOW_SYM) {
		buf__putc(out, ' ');
		buf__text(out, is_inlined ? level->function : place->symbol ?: "[unknown]");
		if ((fields & SHOW_SYMOFF) && place->symbol) {
			buf__puts(out, "+0x");
			buf__hex(out, place->offset, 0, ' ');
		}
	}
	if ((fields & SHOW_DSO) && !is_inlined) {
		buf__puts(out, " (");
		buf__text(out, place->dso_path);
		if ((fields & SHOW_DSOFF) && frame->at.dso && frame->at.dso->kind == DSO_FILE)
			buf__printf(out, "+0x%llx", place->addr);
		buf__putc(out, ')');
	}
	if ((fields & SHOW_SRCLINE) && format_srcline(texts, frame, place, level, out))
		return NULL;
	buf__puts(out, is_inlined ? " (inlined)\n" : "\n");

	text = out->err ? NULL : arena__alloc(&texts->arena, sizeof(*text) + out->len);
	if (text) {
		text->len = out->len;
		memcpy(text->text, out->data, out->len);
	}
	return text;
}

static struct frame_text *format_frame(struct frame_texts *texts, const struct frame *frame,
				       u32 fields)
{
	struct symbolizer *symbolizer = texts->recording->symbolizer;
	struct source_line levels[MAX_INLINED];
	struct frame_text *text = NULL;
	struct place place;
	int nr = symbolizer__name(symbolizer, frame->at, &place);

	if (!nr && texts->shows_inlines)
		nr = frame__inlines(frame, &place, symbolizer, levels);
	if (nr < 0)
		return NULL;

	for (int i = max(nr, 1) - 1; i >= 0; i--) {
		const struct frame_text *outer = text;

		text = format_level(texts, frame, &place, nr ? &levels[i] : NULL, fields);
		if (!text)
			return NULL;
		text->outer = outer;
		text->offset = frame->cpumode == PERF_RECORD_MISC_USER ? frame->at.addr : 0;
		text->is_wanted_place = filter__has_place(texts->filter, &place);
		text->is_wanted_prog = filter__has_prog(texts->filter,
							&texts->recording->session.env, frame,
							&place);
	}
	return text;
}

const struct frame_text *frame_texts__add(struct frame_texts *texts, const struct frame *frame,
					  u32 fields)
{
	typeof(texts->by_fields[0]) *known = &texts->by_fields[fields];

	while (known->nr <= frame->id) {
		if (array__push(known, NULL))
			return NULL;
	}
	return known->items[frame->id] = format_frame(texts, frame, fields);
}

/* Spreads the eight digits over the bytes of a word, and turns them all into text at once. */
static inline void put_hex32(char *to, u32 value)
{
	const u64 ones = 0x0101010101010101;
	u64 digits = value;

	digits = (digits | digits << 16) & 0x0000ffff0000ffff;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
	digits = (digits | digits << 4) & 0x0f0f0f0f0f0f0f0f;
	digits += '0' * ones + ((digits + 6 * ones) >> 4 & ones) * ('a' - '0' - 10);
	digits = htobe64(digits);
	memcpy(to, &digits, sizeof(digits));
}

static inline void put_address(char *to, u64 ip)
{
	put_hex32(to, ip >> 32);
	put_hex32(to + 8, ip);
	for (int zeroes = __builtin_clzll(ip | 1) / 4; zeroes > 0; zeroes--)
		to[zeroes - 1] = ' ';
}

int frame_texts__print_chain(struct frame_texts *texts, const struct chain *chain, u32 fields,
			     bool shows_offsets, struct buf *out)
{
	for (u32 i = 0; i < chain->depth; i++) {
		const struct frame_text *text = frame_texts__get(texts, chain->frames[i],
								 chain->ids[i], fields);

		if (!text)
			return -ENOMEM;
		for (; text; text = text->outer) {
			char *to = buf__extend(out, 1 + ADDRESS_WIDTH + text->len);

			if (!to)
				return out->err;
			*to = '\t';
			put_address(to + 1,
				    shows_offsets && text->offset ? text->offset : chain->ips[i]);
			memcpy(to + 1 + ADDRESS_WIDTH, text->text, text->len);
		}
	}
	return 0;
}
