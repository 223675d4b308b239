// SPDX-License-Identifier: GPL-2.0-only
#include "output/script/frames.h"

#include "base/text.h"

#include <endian.h>

#define ADDRESS_WIDTH 16

/*
 * The cache's size. In a larger one, a look-up misses the CPU's cache and is as slow as formatting
 * again.
 */
#define MAX_KNOWN 24000

void frame_texts__deinit(struct frame_texts *texts)
{
	unnamed__deinit(&texts->unnamed);
	hash_index__deinit(&texts->known);
	arena__deinit(&texts->arena);
	buf__deinit(&texts->scratch);
}

static int format_srcline(const struct frame_texts *texts, const struct frame *frame,
			  const struct place *place, const struct source_line *level,
			  struct buf *out)
{
	struct source_line line;
	int nr = 1;

	if (level)
		line = *level;
	else
		nr = symbolizer__lines(texts->recording->symbolizer, frame__site(frame), &line, 1);
	if (nr < 0 || !frame->at.dso)
		return min(nr, 0);

	buf__puts(out, "\n  ");
	if (nr)
		buf__textf(out, "%s:%s",
			   texts->opts->shows_full_paths ? line.file : basename(line.file),
			   line_number(line.line).text);
	else
		buf__textf(out, "%s[%llx]", place->dso_name, place->addr);
	return 0;
}

static struct frame_text *format_level(struct frame_texts *texts, const struct frame *frame,
				       const struct place *place, const struct source_line *level,
				       u64 fields)
{
	bool is_inlined = level && place__is_inlined(place, level);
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
		if ((fields & SHOW_DSOFF) && frame->at.dso &&
		    (frame->at.dso->kind == DSO_FILE || frame->at.dso->kind == DSO_MODULE))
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
				       u64 fields)
{
	struct symbolizer *symbolizer = texts->recording->symbolizer;
	struct source_line levels[MAX_INLINED];
	struct frame_text *text = NULL;
	struct place place;
	int nr = 0;

	if (symbolizer__name(symbolizer, frame->at, &place))
		return NULL;
	if (!(fields & FRAME_IS_ALONE))
		nr = frame__inlines(frame, &place, symbolizer, levels);
	if (nr < 0)
		return NULL;

	for (int i = max(nr, 1) - 1; i >= 0; i--) {
		const struct frame_text *outer = text;

		text = format_level(texts, frame, &place, nr ? &levels[i] : NULL, fields);
		if (!text)
			return NULL;
		text->outer = outer;
		text->is_unnamed = (fields & SHOW_SYM) && frame->at.dso && !place.symbol;
		text->is_wanted_place = filter__has_place(texts->opts->filter, &place);
		text->is_wanted_prog = filter__has_prog(texts->opts->filter,
							&texts->recording->session.env, frame,
							&place);
		text->ends_chain = place.symbol &&
				   word_list__has(&texts->opts->last_frames, place.symbol);
	}
	return text;
}

static void empty_cache(struct frame_texts *texts)
{
	hash_index__clear(&texts->known);
	arena__deinit(&texts->arena);
	texts->nr_inlines = texts->recording->session.env.nr_inlines;
}

static const struct frame_text *add_text(struct frame_texts *texts, const struct address *address,
					 u64 fields, u64 hash)
{
	struct frame frame = address__frame(address);
	struct frame_text *text;

	if (texts->known.nr == MAX_KNOWN)
		empty_cache(texts);
	text = format_frame(texts, &frame, fields);
	return text && !hash_index__add(&texts->known, hash, text) ? text : NULL;
}

inline const struct frame_text *frame_texts__get(struct frame_texts *texts,
						 const struct address *address, u64 fields)
{
	/*
	 * Without frame pointers, chains have many addresses outside any mapping. They all print
	 * alike, so they share one entry.
	 */
	u64 hash = (address->at.dso ? address__hash(address) : 0) ^
		   (fields & (FRAME_FIELDS | FRAME_IS_ALONE));

	return hash_index__first(&texts->known, hash) ?: add_text(texts, address, fields, hash);
}

int frame_texts__cut_chain(struct frame_texts *texts, address_list *chain, u64 fields)
{
	for (size_t i = 0; i < chain->nr; i++) {
		const struct frame_text *text = frame_texts__get(texts, &chain->items[i], fields);

		if (!text)
			return -ENOMEM;
		if (text->ends_chain)
			chain->nr = i + 1;
	}
	return 0;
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

int frame_texts__print_chain(struct frame_texts *texts, const address_list *chain, u64 fields,
			     bool shows_offsets, struct buf *out)
{
	/* In a pipe, a program's inlined calls come a little after its first samples. */
	if (unlikely(texts->nr_inlines != texts->recording->session.env.nr_inlines))
		empty_cache(texts);

	array__for_each(address, chain) {
		const struct frame_text *text = frame_texts__get(texts, address, fields);

		if (!text ||
		    (text->is_unnamed && unnamed__add_frame(&texts->unnamed, address->at.dso)))
			return -ENOMEM;
		for (; text; text = text->outer) {
			char *to = buf__extend(out, 1 + ADDRESS_WIDTH + text->len);

			if (!to)
				return out->err;
			*to = '\t';
			put_address(to + 1, shows_offsets ? address->at.addr : address->ip);
			memcpy(to + 1 + ADDRESS_WIDTH, text->text, text->len);
		}
	}
	return 0;
}
