// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/sched/chain.h"

#include "analysis/profile/resolver.h"

/*
 * Every chain starts in the scheduler's own functions. As perf does, we leave those out and read
 * this many frames more.
 */
#define NR_SCHEDULER_FRAMES 2
static const char *const scheduler[] = { "schedule", "__schedule", "preempt_schedule" };

struct chain_texts {
	struct recording *recording;
	struct resolver *resolver;
	u32 max_depth;

	struct hash_index known;
	struct arena arena;
	address_list chain;
};

struct chain_texts *chain_texts__new(struct recording *recording, u32 max_depth)
{
	struct chain_texts *texts __autofree = calloc(1, sizeof(*texts));

	if (!texts)
		return NULL;
	texts->recording = recording;
	texts->max_depth = min(max_depth, MAX_CHAIN) + NR_SCHEDULER_FRAMES;
	texts->resolver = resolver__new(recording);
	return texts->resolver ? take_pointer(texts) : NULL;
}

void chain_texts__delete(struct chain_texts *texts)
{
	if (!texts)
		return;
	resolver__delete(texts->resolver);
	array__deinit(&texts->chain);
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

static char *spell_out(struct chain_texts *texts)
{
	struct buf text __autobuf = {};

	array__for_each(address, &texts->chain) {
		struct place place;

		if (symbolizer__name(texts->recording->symbolizer, address->at, &place))
			return NULL;
		if (!is_scheduler(place.symbol))
			buf__printf(&text, "%s%s", text.len ? " <- " : "",
				    place.symbol ?: "[unknown]");
	}
	return text.err ? NULL : arena__strdup(&texts->arena, buf__string(&text));
}

int chain_texts__of(struct chain_texts *texts, const struct sample *sample, const char **text)
{
	u64 fingerprint = 0;
	char *new_text;

	texts->chain.nr = 0;
	resolver__begin(texts->resolver, sample, sample->time);
	if (resolver__chain(texts->resolver, texts->max_depth, &texts->chain))
		return -ENOMEM;

	array__for_each(address, &texts->chain)
		fingerprint = hash_mix(fingerprint, address__hash(address));
	*text = hash_index__first(&texts->known, fingerprint);
	if (*text)
		return 0;

	*text = new_text = spell_out(texts);
	return new_text ? hash_index__add(&texts->known, fingerprint, new_text) : -ENOMEM;
}
