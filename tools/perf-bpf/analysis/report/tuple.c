// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/tuple.h"

void tuple_set__deinit(struct tuple_set *set)
{
	hash_index__deinit(&set->index);
	arena__deinit(&set->arena);
}

/* A few names of objects and commands come again and again. */
static u64 hash_text(struct tuple_set *set, const char *text)
{
	struct hash_slot *known = &set->texts[hash_pointer(text) % ARRAY_SIZE(set->texts)];

	if (known->entry != text)
		*known = (struct hash_slot){ text ? hash_string(text) : 0, (void *)text };
	return known->hash;
}

static u64 hash_values(struct tuple_set *set, const struct key_value *values, size_t nr)
{
	u64 hash = nr;

	for (const struct key_value *value = values; value < values + nr; value++)
		hash = hash_mix(hash_mix(hash, value->number), hash_text(set, value->text));
	return hash;
}

static bool same_text(const char *a, const char *b)
{
	return a == b || (a && b && streq(a, b));
}

static bool has_values(const struct tuple *tuple, const struct key_value *values, size_t nr)
{
	for (size_t i = 0; i < nr && tuple->nr == nr; i++) {
		const struct key_value *a = &tuple->values[i], *b = &values[i];

		if (a->number != b->number || a->is_inlined != b->is_inlined ||
		    !same_text(a->text, b->text) || !same_text(a->object, b->object))
			return false;
	}
	return tuple->nr == nr;
}

const struct tuple *tuple_set__intern(struct tuple_set *set, const struct key_value *values,
				      size_t nr)
{
	u64 hash = hash_values(set, values, nr);
	struct tuple *tuple;

	hash_index__for_each(tuple, &set->index, hash) {
		if (!has_values(tuple, values, nr))
			continue;
		for (size_t i = 0; i < nr; i++) {
			struct key_value *known = &tuple->values[i];

			known->level = max(known->level, values[i].level);
			known->min_width = max(known->min_width, values[i].min_width);
		}
		return tuple;
	}

	tuple = arena__alloc(&set->arena, sizeof(*tuple) + nr * sizeof(*values));
	if (!tuple)
		return NULL;
	tuple->id = set->nr++;
	tuple->nr = nr;
	memcpy(tuple->values, values, nr * sizeof(*values));
	return hash_index__add(&set->index, hash, tuple) ? NULL : tuple;
}

static int describe(const struct field_list *keys, const struct key_subject *subject,
		    struct key_value *values)
{
	int err = 0;

	for (size_t i = 0; !err && i < keys->nr; i++) {
		const struct sort_key *key = keys->items[i].key;

		values[i] = (struct key_value){};
		err = key->describe ? key->describe(subject, &values[i]) :
				      trace_key__describe(key, subject, &values[i]);
	}
	return err;
}

int tuple_set__describe(struct tuple_set *set, const struct field_list *keys,
			const struct key_subject *subject, const struct tuple **tuple)
{
	struct key_value values[MAX_FIELDS];
	int err = describe(keys, subject, values);

	if (err)
		return err;
	*tuple = tuple_set__intern(set, values, keys->nr);
	return *tuple ? 0 : -ENOMEM;
}

void tuple_set__prefetch(struct tuple_set *set, const struct field_list *keys,
			 const struct key_subject *subject)
{
	struct key_value values[MAX_FIELDS];

	if (!describe(keys, subject, values))
		hash_index__prefetch(&set->index, hash_values(set, values, keys->nr));
}
