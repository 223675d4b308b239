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

/* Nearly every text is shorter. A copy of fixed size has no branch to mispredict. */
#define COPY_SIZE 96

#define FRAMES_AT_ONCE 32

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

	text = out->err ? NULL :
			  arena__alloc_readable(&texts->arena, sizeof(*text) + out->len, COPY_SIZE);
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
	struct frame_text *text = format_frame(texts, &frame, fields);

	return text && !hash_index__add(&texts->known, hash, text) ? text : NULL;
}

/*
 * Without frame pointers, chains have many addresses outside any mapping. They all print alike, so
 * they share one entry.
 */
static inline u64 key_of(const struct address *address, u64 fields)
{
	return (address->at.dso ? address__hash(address) : 0) ^
	       (fields & (FRAME_FIELDS | FRAME_IS_ALONE));
}

static inline const struct frame_text *find_text(struct frame_texts *texts,
						 const struct address *address, u64 fields,
						 u64 hash)
{
	return hash_index__first(&texts->known, hash) ?: add_text(texts, address, fields, hash);
}

const struct frame_text *frame_texts__get(struct frame_texts *texts, const struct address *address,
					  u64 fields)
{
	if (texts->known.nr >= MAX_KNOWN)
		empty_cache(texts);
	return find_text(texts, address, fields, key_of(address, fields));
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

/* Sixteen digits at once, with spaces for the leading zeroes. */
static inline void put_address(char *to, u64 ip)
{
	typedef signed char bytes __attribute__((vector_size(ADDRESS_WIDTH)));
	typedef u64 words __attribute__((vector_size(ADDRESS_WIDTH)));
	static const bytes positions = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
	words halves = { ip >> 32, (u32)ip };
	bytes digits, is_blank = positions < (signed char)(__builtin_clzll(ip | 1) / 4);

	halves = (halves | halves << 16) & 0x0000ffff0000ffff;
	halves = (halves | halves << 8) & 0x00ff00ff00ff00ff;
	halves = (halves | halves << 4) & 0x0f0f0f0f0f0f0f0f;
	halves[0] = htobe64(halves[0]);
	halves[1] = htobe64(halves[1]);
	digits = (bytes)halves;
	digits += '0' + ((digits > 9) & ('a' - '0' - 10)) + (is_blank & (' ' - '0'));
	memcpy(to, &digits, sizeof(digits));
}

static inline int print_line(const struct frame_text *text, u64 ip, struct buf *out)
{
	char *to = buf__extend(out, 1 + ADDRESS_WIDTH + text->len + COPY_SIZE);

	if (!to)
		return out->err;
	out->len -= COPY_SIZE;

	*to++ = '\t';
	put_address(to, ip);
	if (likely(text->len <= COPY_SIZE))
		memcpy(to + ADDRESS_WIDTH, text->text, COPY_SIZE);
	else
		memcpy(to + ADDRESS_WIDTH, text->text, text->len);
	return 0;
}

/* Each step misses the CPU's cache, so it is taken for all frames before the next. */
static int print_frames(struct frame_texts *texts, const struct address *addresses, size_t nr,
			u64 fields, bool shows_offsets, struct buf *out)
{
	const struct frame_text *found[FRAMES_AT_ONCE];
	u64 hashes[FRAMES_AT_ONCE];

	for (size_t i = 0; i < nr; i++) {
		hashes[i] = key_of(&addresses[i], fields);
		hash_index__prefetch(&texts->known, hashes[i]);
	}
	for (size_t i = 0; i < nr; i++) {
		found[i] = find_text(texts, &addresses[i], fields, hashes[i]);
		if (!found[i])
			return -ENOMEM;
		prefetch(found[i]);
		prefetch((const char *)found[i] + COPY_SIZE / 2 + sizeof(**found));
	}

	for (size_t i = 0; i < nr; i++) {
		u64 shown = shows_offsets ? addresses[i].at.addr : addresses[i].ip;

		if (found[i]->is_unnamed &&
		    unnamed__add_frame(&texts->unnamed, addresses[i].at.dso))
			return -ENOMEM;
		for (const struct frame_text *text = found[i]; text; text = text->outer) {
			if (print_line(text, shown, out))
				return out->err;
		}
	}
	return 0;
}

int frame_texts__print_chain(struct frame_texts *texts, const address_list *chain, u64 fields,
			     bool shows_offsets, struct buf *out)
{
	int err = 0;

	/* In a pipe, a program's inlined calls come a little after its first samples. */
	if (texts->known.nr >= MAX_KNOWN ||
	    texts->nr_inlines != texts->recording->session.env.nr_inlines)
		empty_cache(texts);

	for (size_t i = 0; !err && i < chain->nr; i += FRAMES_AT_ONCE)
		err = print_frames(texts, chain->items + i, min(chain->nr - i, FRAMES_AT_ONCE),
				   fields, shows_offsets, out);
	return err;
}
