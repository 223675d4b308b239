// SPDX-License-Identifier: GPL-2.0-only
#include "output/script/frames.h"

#include <endian.h>

#include "base/pages.h"
#include "base/text.h"

#define MAX_CACHE_SIZE (14 * MiB)
#define NR_SLOTS BIT(18)
#define MAX_PROBES 8

/* Nearly every line is shorter. A copy of fixed size has no branch to mispredict. */
#define COPY_SIZE 96

/* Few enough to stay in the CPU's cache. */
#define MAX_QUEUED_FRAMES 256
#define FRAMES_AHEAD 16

int frame_cache__init(struct frame_cache *cache)
{
	*cache = (struct frame_cache){
		.slots = alloc_pages(NR_SLOTS * sizeof(*cache->slots)),
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	return cache->slots ? 0 : -ENOMEM;
}

void frame_cache__deinit(struct frame_cache *cache)
{
	arena__deinit(&cache->arena);
	free(cache->slots);
}

void frame_cache__trim(struct frame_cache *cache, const struct perf_env *env)
{
	/* In a pipe, a program's inlined calls come a little after its first samples. */
	if (cache->size >= MAX_CACHE_SIZE ||
	    (cache->size && cache->nr_inlines != env->nr_inlines)) {
		memset(cache->slots, 0, NR_SLOTS * sizeof(*cache->slots));
		arena__deinit(&cache->arena);
		cache->size = 0;
	}
	cache->nr_inlines = env->nr_inlines;
}

static struct frame_text *new_text(struct frame_texts *texts, const struct buf *from)
{
	size_t size = max(offsetof(struct frame_text, text) + from->len,
			  offsetof(struct frame_text, start) + COPY_SIZE);
	struct frame_cache *cache = texts->cache;
	struct frame_text *text;

	if (texts->is_cache_full) {
		text = arena__alloc(&texts->uncached, size);
	} else {
		pthread_mutex_lock(&cache->lock);
		text = arena__alloc(&cache->arena, size);
		cache->size += size;
		pthread_mutex_unlock(&cache->lock);
	}

	if (text) {
		text->len = from->len;
		memcpy(text->text, from->data, from->len);
	}
	return text;
}

void frame_texts__deinit(struct frame_texts *texts)
{
	unnamed__deinit(&texts->unnamed);
	arena__deinit(&texts->uncached);
	buf__deinit(&texts->scratch);
	array__deinit(&texts->frames);
	array__deinit(&texts->chains);
	buf__deinit(&texts->between_chains);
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
	return out->err ? NULL : new_text(texts, out);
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
		text->start[0] = '\t';
		put_address(text->start + 1, frame->at.addr);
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

static __noinline const struct frame_text *add_text(struct frame_texts *texts,
						    const struct address *address, u64 fields,
						    u64 key, size_t slot)
{
	struct frame frame = address__frame(address);
	struct frame_text *text;

	/* It cannot be emptied before the end of the batch. */
	texts->is_cache_full = texts->cache->size >= MAX_CACHE_SIZE;
	arena__deinit(&texts->uncached);

	text = format_frame(texts, &frame, fields);
	if (text && !texts->is_cache_full) {
		text->key = key;
		atomic_store_explicit(&texts->cache->slots[slot % NR_SLOTS], text,
				      memory_order_release);
	}
	return text;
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

/* If all the slots that it may have are taken, it takes the last of them. */
static inline const struct frame_text *find_text(struct frame_texts *texts,
						 const struct address *address, u64 fields, u64 key)
{
	for (size_t probe = 0;; probe++) {
		const struct frame_text *text =
			atomic_load_explicit(&texts->cache->slots[(key + probe) % NR_SLOTS],
					     memory_order_acquire);

		if (likely(text && text->key == key))
			return text;
		if (!text || probe == MAX_PROBES)
			return add_text(texts, address, fields, key, key + probe);
	}
}

const struct frame_text *frame_texts__get(struct frame_texts *texts, const struct address *address,
					  u64 fields)
{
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

static inline int print_line(const struct frame_text *text, const struct address *address,
			     u64 shown, struct buf *out)
{
	const char *line = (const char *)text + offsetof(struct frame_text, start);
	size_t len = sizeof(text->start) + text->len;
	char *to = buf__extend(out, len + COPY_SIZE);

	if (!to)
		return out->err;
	out->len -= COPY_SIZE;

	if (likely(len <= COPY_SIZE))
		memcpy(to, line, COPY_SIZE);
	else
		memcpy(to, line, len);
	if (!address->at.dso || shown != address->at.addr)
		put_address(to + 1, shown);
	return 0;
}

static inline void prefetch_text(const struct frame_texts *texts, size_t index)
{
	u64 key = texts->frames.items[min(index, texts->frames.nr - 1)].key;
	const void *text = atomic_load_explicit(&texts->cache->slots[key % NR_SLOTS],
						memory_order_relaxed);

	prefetch(text);
	prefetch((const void *)((uintptr_t)text + 64));
}

static int print_chain(struct frame_texts *texts, const struct queued_chain *chain, size_t first,
		       struct buf *out)
{
	unnamed__add_samples(&texts->unnamed, 1);
	for (size_t i = first; i < chain->end; i++) {
		const struct address *address = &texts->frames.items[i].address;
		const struct frame_text *text;

		prefetch_text(texts, i + FRAMES_AHEAD);
		text = find_text(texts, address, chain->fields, texts->frames.items[i].key);
		if (!text ||
		    (text->is_unnamed && unnamed__add_frame(&texts->unnamed, address->at.dso)))
			return -ENOMEM;
		for (; text; text = text->outer) {
			if (print_line(text, address,
				       chain->shows_offsets ? address->at.addr : address->ip, out))
				return out->err;
		}
	}
	return 0;
}

int frame_texts__flush(struct frame_texts *texts, struct buf *out)
{
	const struct queued_chain *chains = texts->chains.items;
	struct buf *between = &texts->between_chains;
	size_t nr = texts->chains.nr, end = out->len;
	int err = 0;

	if (!nr || out->err)
		return out->err;
	for (size_t i = 0; i < min(texts->frames.nr, FRAMES_AHEAD); i++)
		prefetch_text(texts, i);

	between->len = 0;
	buf__add(between, out->data + chains[0].at, end - chains[0].at);
	if (between->err)
		return between->err;
	out->len = chains[0].at;

	for (size_t i = 0; !err && i < nr; i++) {
		size_t len = (i + 1 < nr ? chains[i + 1].at : end) - chains[i].at;

		err = print_chain(texts, &chains[i], i ? chains[i - 1].end : 0, out);
		if (len)
			buf__add(out, between->data + (chains[i].at - chains[0].at), len);
	}
	texts->frames.nr = texts->chains.nr = 0;
	return err ?: out->err;
}

int frame_texts__queue_chain(struct frame_texts *texts, const address_list *chain, u64 fields,
			     bool shows_offsets, struct buf *out)
{
	struct queued_frame *frame;

	if (array__reserve(&texts->frames, chain->nr + 1) || array__reserve(&texts->chains, 1))
		return -ENOMEM;

	frame = texts->frames.items + texts->frames.nr;
	array__for_each(address, chain) {
		*frame = (struct queued_frame){ *address, key_of(address, fields) };
		prefetch(&texts->cache->slots[frame++->key % NR_SLOTS]);
	}
	texts->frames.nr += chain->nr;
	texts->chains.items[texts->chains.nr++] = (struct queued_chain){ out->len, texts->frames.nr,
									 fields, shows_offsets };
	return texts->frames.nr < MAX_QUEUED_FRAMES ? 0 : frame_texts__flush(texts, out);
}
