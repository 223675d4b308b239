// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/sort.h"

static const struct sort_key *const tables[] = { basic_sort_keys, bpf_sort_keys, mem_sort_keys,
						 branch_sort_keys };

const struct sort_key *sort_key__find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct sort_key *key = tables[i]; key->name; key++) {
			if (streq(key->name, name) || (key->alias && streq(key->alias, name)))
				return key;
		}
	}
	return NULL;
}

void sort_keys__list(struct buf *out)
{
	const char *separator = "";

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct sort_key *key = tables[i]; key->name; key++, separator = ", ")
			buf__printf(out, "%s%s", separator, key->name);
	}
}

void sort_key__print(const struct sort_key *key, const struct key_value *value, struct buf *out)
{
	if (key->print)
		key->print(value, out);
	else
		buf__text(out, value->text ?: key->none);
}

int key_subject__keep_text(const struct key_subject *subject, struct buf *text,
			   struct key_value *value)
{
	value->text = text->err ? NULL : strpool__intern(subject->strings, buf__string(text));
	return value->text ? 0 : -ENOMEM;
}

bool key_value__nonzero(const struct key_value *value, u64 *number)
{
	*number = value->number;
	return value->number;
}

static int compare_texts(const char *a, const char *b)
{
	if (a == b)
		return 0;
	return a && b ? strcmp(a, b) : compare(!a, !b);
}

int sort_key__compare(const struct sort_key *key, const struct key_value *a,
		      const struct key_value *b)
{
	int by_number = compare(a->number, b->number);
	int order = key->by_number ? by_number : 0;

	order = order ?: compare_texts(a->text, b->text);
	order = order ?: by_number;
	order = order ?: compare_texts(a->object, b->object);
	order = order ?: compare(a->is_inlined, b->is_inlined);
	return key->is_descending ? -order : order;
}
