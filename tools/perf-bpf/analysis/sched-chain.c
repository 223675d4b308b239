// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/sched-chain.h"

#include "analysis/resolver.h"

/* Every chain starts in these, so perf looks two frames further and leaves them out. */
#define NR_SCHEDULER_FRAMES 2
static const char *const scheduler[] = { "schedule", "__schedule", "preempt_schedule" };

struct chain_text {
	const char *text;
	u32 depth;
	u32 ids[];
};

struct chain_texts {
	struct recording *recording;
	struct resolver *resolver;
	u32 max_depth;

	struct hash_index known;
	struct arena arena;
	struct chain chain;
};

struct chain_texts *chain_texts__new(struct recording *recording, u32 max_depth)
{
	struct chain_texts *texts __autofree = calloc(1, sizeof(*texts));

	if (!texts)
		return NULL;
	texts->recording = recording;
	texts->max_depth = min(max_depth, MAX_CHAIN) + NR_SCHEDULER_FRAMES;
	texts->resolver = resolver__new(recording, false);
	return texts->resolver ? take_pointer(texts) : NULL;
}

void chain_texts__delete(struct chain_texts *texts)
{
	if (!texts)
		return;
	resolver__delete(texts->resolver);
	hash_index__deinit(&texts->known);
	arena__deinit(&texts->arena);
	free(texts);
}

static bool is_scheduler(const char *symbol)
{
	for (size_t i = 0; symbol && i < ARRAY_SIZE(scheduler); i++) {
		if (streq(symbol, scheduler[i]))
			return true;
	}
	return false;
}

static const char *spell_out(struct chain_texts *texts)
{
	struct buf text __autobuf = {};

	for (u32 i = 0; i < texts->chain.depth; i++) {
		struct place place;

		if (symbolizer__name(texts->recording->symbolizer, texts->chain.frames[i]->at,
				     &place))
			return NULL;
		if (!is_scheduler(place.symbol))
			buf__printf(&text, "%s%s", text.len ? " <- " : "",
				    place.symbol ?: "[unknown]");
	}
	return text.err ? NULL : arena__strdup(&texts->arena, buf__string(&text));
}

int chain_texts__of(struct chain_texts *texts, const struct sample *sample, const char **text)
{
	const struct chain *chain = &texts->chain;
	struct chain_text *entry;
	size_t size;
	u64 hash;

	resolver__begin(texts->resolver, sample, sample->time);
	if (resolver__chain(texts->resolver, texts->max_depth, &texts->chain))
		return -ENOMEM;

	size = chain->depth * sizeof(*chain->ids);
	hash = hash_bytes(0, chain->ids, size);
	hash_index__for_each(entry, &texts->known, hash) {
		if (entry->depth == chain->depth && !memcmp(entry->ids, chain->ids, size)) {
			*text = entry->text;
			return 0;
		}
	}

	*text = spell_out(texts);
	entry = *text ? arena__alloc(&texts->arena, sizeof(*entry) + size) : NULL;
	if (!entry)
		return -ENOMEM;
	entry->text = *text;
	entry->depth = chain->depth;
	memcpy(entry->ids, chain->ids, size);
	return hash_index__add(&texts->known, hash, entry);
}
