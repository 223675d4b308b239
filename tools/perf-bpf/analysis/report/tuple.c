// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/tuple.h"

#define AHEAD 8

void tuple_drafts__deinit(struct tuple_drafts *drafts)
{
	array__deinit(&drafts->values);
	array__deinit(&drafts->hashes);
}

/* A few names of objects and commands come again and again. */
static u64 hash_text(struct tuple_drafts *drafts, const char *text)
{
	struct hash_slot *known = &drafts->texts[hash_pointer(text) % ARRAY_SIZE(drafts->texts)];

	if (known->entry != text)
		*known = (struct hash_slot){ text ? hash_string(text) : 0, (void *)text };
	return known->hash;
}

/* Of the @nr values that have been written after the last draft. */
static int end_draft(struct tuple_drafts *drafts, size_t nr)
{
	u64 hash = 0;

	drafts->width = nr;
	while (nr--) {
		const struct key_value *value = &drafts->values.items[drafts->values.nr++];

		hash = hash_mix(hash_mix(hash, value->number), hash_text(drafts, value->text));
	}
	return array__push(&drafts->hashes, hash);
}

int tuple_drafts__add(struct tuple_drafts *drafts, const struct key_value *values, size_t nr)
{
	if (array__reserve(&drafts->values, nr + 1))
		return -ENOMEM;
	memcpy(drafts->values.items + drafts->values.nr, values, nr * sizeof(*values));
	return end_draft(drafts, nr);
}

int tuple_drafts__describe(struct tuple_drafts *drafts, const struct field_list *keys,
			   const struct key_subject *subject)
{
	int err = array__reserve(&drafts->values, keys->nr + 1);

	for (size_t i = 0; !err && i < keys->nr; i++) {
		struct key_value *value = &drafts->values.items[drafts->values.nr + i];
		const struct sort_key *key = keys->items[i].key;

		*value = (struct key_value){};
		err = key->describe ? key->describe(subject, value) :
				      trace_key__describe(key, subject, value);
	}
	return err ?: end_draft(drafts, keys->nr);
}

void tuple_set__deinit(struct tuple_set *set)
{
	hash_index__deinit(&set->index);
	arena__deinit(&set->arena);
}

static bool same_text(const char *a, const char *b)
{
	return a == b || (a && b && streq(a, b));
}

static bool has_values(const struct tuple *tuple, const struct key_value *values)
{
	for (size_t i = 0; i < tuple->nr; i++) {
		const struct key_value *a = &tuple->values[i], *b = &values[i];

		if (a->number != b->number || a->is_inlined != b->is_inlined ||
		    !same_text(a->text, b->text) || !same_text(a->object, b->object))
			return false;
	}
	return true;
}

const struct tuple *tuple_set__intern(struct tuple_set *set, const struct tuple_drafts *drafts,
				      size_t index)
{
	const struct key_value *values = drafts->values.items + index * drafts->width;
	u64 hash = drafts->hashes.items[index];
	struct tuple *tuple;

	if (index + AHEAD < drafts->hashes.nr)
		hash_index__prefetch(&set->index, drafts->hashes.items[index + AHEAD]);

	hash_index__for_each(tuple, &set->index, hash) {
		if (!has_values(tuple, values))
			continue;
		for (size_t i = 0; i < tuple->nr; i++) {
			struct key_value *known = &tuple->values[i];

			known->level = max(known->level, values[i].level);
			known->min_width = max(known->min_width, values[i].min_width);
		}
		return tuple;
	}

	tuple = arena__alloc(&set->arena, sizeof(*tuple) + drafts->width * sizeof(*values));
	if (!tuple)
		return NULL;
	tuple->id = set->nr++;
	tuple->nr = drafts->width;
	memcpy(tuple->values, values, drafts->width * sizeof(*values));
	return hash_index__add(&set->index, hash, tuple) ? NULL : tuple;
}
